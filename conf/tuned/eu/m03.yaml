reducer:
  ae:
    hidden: [5]
    activation: relu
    learning_rate: 0.0006413
    batch_size: 57
tuning: {trials: 68, market: eu, until: '2014-11-28'}
