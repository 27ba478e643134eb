forecaster:
  mlp:
    learning_rate: 0.001697
    batch_size: 41
    hidden: [9]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
