forecaster:
  mlp:
    learning_rate: 0.001713
    batch_size: 59
    hidden: [8]
    activation: relu
tuning: {trials: 68, market: eu, until: '2014-11-28'}
