forecaster:
  mlp:
    learning_rate: 0.002097
    batch_size: 32
    hidden: [8, 4]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
