compressor:
  ae: {activation: relu, learning_rate: 0.0001248, batch_size: 57}
forecaster:
  mlp:
    learning_rate: 0.006558
    batch_size: 90
    hidden: [4, 9]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
