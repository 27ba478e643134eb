forecaster:
  mlp:
    learning_rate: 0.00309
    batch_size: 99
    hidden: [4, 3]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
