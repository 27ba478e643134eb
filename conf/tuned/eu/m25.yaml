forecaster:
  mlp:
    learning_rate: 0.03285
    batch_size: 92
    hidden: [4, 4]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
