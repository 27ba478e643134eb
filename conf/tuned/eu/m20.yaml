reducer:
  ae:
    hidden: [5]
    activation: relu
    learning_rate: 0.0006413
    batch_size: 57
forecaster:
  mlp:
    learning_rate: 0.00174
    batch_size: 68
    hidden: [10]
    activation: relu
tuning: {trials: 68, market: eu, until: '2014-11-28'}
