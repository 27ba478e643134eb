forecaster:
  mlp:
    learning_rate: 0.004921
    batch_size: 87
    hidden: [5]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
