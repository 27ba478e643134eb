forecaster:
  mlp:
    learning_rate: 0.08587
    batch_size: 89
    hidden: [7, 5]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
