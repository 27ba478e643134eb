forecaster:
  mlp:
    learning_rate: 0.007739
    batch_size: 73
    hidden: [7, 4]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
