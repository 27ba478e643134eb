forecaster:
  mlp:
    learning_rate: 0.008424
    batch_size: 96
    hidden: [6]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
