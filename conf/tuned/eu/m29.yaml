forecaster:
  mlp:
    learning_rate: 0.0369
    batch_size: 95
    hidden: [5, 4]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
