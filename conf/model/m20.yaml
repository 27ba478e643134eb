# curvezoo run model=m20
defaults:
  - reducer: ae
  - forecaster: mlp
  - _self_
mode: factor
