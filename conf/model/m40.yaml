# curvezoo run model=m40
defaults:
  - reducer: rates
  - forecaster: mlp
  - _self_
mode: direct
