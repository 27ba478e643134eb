reducer:
  ae:
    hidden: [5]
    activation: relu
    learning_rate: 0.0006413
    batch_size: 57
forecaster:
  mlp:
    learning_rate: 0.01095
    batch_size: 76
    hidden: [9]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
