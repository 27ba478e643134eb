reducer:
  ae:
    hidden: []
    activation: relu
    learning_rate: 0.0007646
    batch_size: 31
forecaster:
  mlp:
    learning_rate: 0.0004148
    batch_size: 63
    hidden: [8, 10]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
