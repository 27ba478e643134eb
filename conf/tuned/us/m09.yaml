forecaster:
  mlp:
    learning_rate: 0.06228
    batch_size: 84
    hidden: [8, 9]
    activation: sigmoid
tuning: {trials: 68, market: us, until: '2014-11-28'}
