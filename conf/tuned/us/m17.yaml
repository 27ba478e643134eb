forecaster:
  mlp:
    learning_rate: 0.006793
    batch_size: 27
    hidden: [6, 4]
    activation: relu
tuning: {trials: 68, market: us, until: '2014-11-28'}
