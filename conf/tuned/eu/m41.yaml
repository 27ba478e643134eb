forecaster:
  mlp:
    learning_rate: 0.0246
    batch_size: 30
    hidden: [5, 6]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
