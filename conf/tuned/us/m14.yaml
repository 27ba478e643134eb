forecaster:
  mlp:
    learning_rate: 0.01142
    batch_size: 46
    hidden: [4]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
