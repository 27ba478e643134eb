forecaster:
  mlp:
    learning_rate: 0.007828
    batch_size: 29
    hidden: [3]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
