forecaster:
  mlp:
    learning_rate: 0.01816
    batch_size: 78
    hidden: [9, 6]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
