forecaster:
  mlp:
    learning_rate: 0.02855
    batch_size: 100
    hidden: [8, 7]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
