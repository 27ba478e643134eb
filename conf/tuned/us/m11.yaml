compressor:
  ae: {activation: relu, learning_rate: 0.04333, batch_size: 37}
forecaster:
  mlp:
    learning_rate: 0.00853
    batch_size: 38
    hidden: [10]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
