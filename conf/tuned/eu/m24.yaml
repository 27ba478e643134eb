forecaster:
  mlp:
    learning_rate: 0.007745
    batch_size: 46
    hidden: [7]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
