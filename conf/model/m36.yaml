# curvezoo run model=m36
defaults:
  - reducer: ae
  - forecaster: mlp
  - _self_
mode: direct
