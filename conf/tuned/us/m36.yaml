reducer:
  ae:
    hidden: []
    activation: relu
    learning_rate: 0.0007646
    batch_size: 31
forecaster:
  mlp:
    learning_rate: 0.001413
    batch_size: 35
    hidden: [9]
    activation: sigmoid
tuning: {trials: 68, market: us, until: '2014-11-28'}
