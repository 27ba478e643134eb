forecaster:
  mlp:
    learning_rate: 0.02389
    batch_size: 28
    hidden: [3]
    activation: tanh
tuning: {trials: 68, market: us, until: '2014-11-28'}
