forecaster:
  mlp:
    learning_rate: 0.008135
    batch_size: 37
    hidden: [7, 10]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
