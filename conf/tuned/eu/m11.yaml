compressor:
  ae: {activation: relu, learning_rate: 0.0001248, batch_size: 57}
forecaster:
  mlp:
    learning_rate: 0.003223
    batch_size: 87
    hidden: [8]
    activation: relu
tuning: {trials: 68, market: eu, until: '2014-11-28'}
