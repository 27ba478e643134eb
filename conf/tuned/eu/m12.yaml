forecaster:
  mlp:
    learning_rate: 0.002204
    batch_size: 36
    hidden: [10]
    activation: relu
tuning: {trials: 68, market: eu, until: '2014-11-28'}
