forecaster:
  mlp:
    learning_rate: 0.03419
    batch_size: 92
    hidden: [9, 6]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
