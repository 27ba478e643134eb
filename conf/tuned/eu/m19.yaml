compressor:
  ae: {activation: relu, learning_rate: 0.0001248, batch_size: 57}
forecaster:
  mlp:
    learning_rate: 0.07439
    batch_size: 91
    hidden: [5, 5]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
