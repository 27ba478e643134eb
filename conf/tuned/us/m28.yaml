forecaster:
  mlp:
    learning_rate: 0.001257
    batch_size: 90
    hidden: [8]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
