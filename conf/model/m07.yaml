# curvezoo run model=m07
defaults:
  - reducer: afns
  - forecaster: kalman
  - _self_
mode: factor
