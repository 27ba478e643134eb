forecaster:
  mlp:
    learning_rate: 0.02266
    batch_size: 97
    hidden: [4, 5]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
