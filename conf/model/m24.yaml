# curvezoo run model=m24
defaults:
  - reducer: dns
  - forecaster: mlp
  - _self_
mode: direct
