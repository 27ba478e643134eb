forecaster:
  mlp:
    learning_rate: 0.02517
    batch_size: 46
    hidden: [6]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
