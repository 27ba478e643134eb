forecaster:
  mlp:
    learning_rate: 0.02062
    batch_size: 30
    hidden: [10]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
