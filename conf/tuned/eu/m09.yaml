forecaster:
  mlp:
    learning_rate: 0.04152
    batch_size: 28
    hidden: [4]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
