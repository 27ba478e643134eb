forecaster:
  mlp:
    learning_rate: 0.001957
    batch_size: 98
    hidden: [10]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
