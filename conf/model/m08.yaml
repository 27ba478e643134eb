# curvezoo run model=m08
defaults:
  - reducer: dns
  - forecaster: mlp
  - _self_
mode: factor
