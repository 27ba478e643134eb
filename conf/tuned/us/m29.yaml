forecaster:
  mlp:
    learning_rate: 0.009479
    batch_size: 47
    hidden: [3, 4]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
