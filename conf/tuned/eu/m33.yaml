forecaster:
  mlp:
    learning_rate: 0.02838
    batch_size: 83
    hidden: [4]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
