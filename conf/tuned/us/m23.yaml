reducer:
  ae:
    hidden: []
    activation: relu
    learning_rate: 0.0007646
    batch_size: 31
compressor:
  ae: {activation: relu, learning_rate: 0.04333, batch_size: 37}
forecaster:
  mlp:
    learning_rate: 0.001867
    batch_size: 98
    hidden: [8, 8]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
