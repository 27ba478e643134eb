forecaster:
  mlp:
    learning_rate: 0.02293
    batch_size: 34
    hidden: [10]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
