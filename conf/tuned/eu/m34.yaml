forecaster:
  mlp:
    learning_rate: 0.008678
    batch_size: 40
    hidden: [7, 9]
    activation: sigmoid
tuning: {trials: 68, market: eu, until: '2014-11-28'}
