forecaster:
  mlp:
    learning_rate: 0.001563
    batch_size: 96
    hidden: [8, 8]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
