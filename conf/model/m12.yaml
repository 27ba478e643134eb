# curvezoo run model=m12
defaults:
  - reducer: afns
  - forecaster: mlp
  - _self_
mode: factor
