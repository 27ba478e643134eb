reducer:
  ae:
    hidden: []
    activation: relu
    learning_rate: 0.0007646
    batch_size: 31
tuning: {trials: 68, market: us, until: '2014-11-28'}
