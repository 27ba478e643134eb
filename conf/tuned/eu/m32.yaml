forecaster:
  mlp:
    learning_rate: 0.004497
    batch_size: 37
    hidden: [4]
    activation: relu
tuning: {trials: 68, market: eu, until: '2014-11-28'}
