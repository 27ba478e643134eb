forecaster:
  mlp:
    learning_rate: 0.0006015
    batch_size: 54
    hidden: [7]
    activation: tanh
tuning: {trials: 68, market: us, until: '2014-11-28'}
