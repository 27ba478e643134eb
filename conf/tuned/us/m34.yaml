forecaster:
  mlp:
    learning_rate: 0.002882
    batch_size: 81
    hidden: [7]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
