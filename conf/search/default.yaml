trials: 60
