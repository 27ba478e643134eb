# curvezoo run model=m28
defaults:
  - reducer: afns
  - forecaster: mlp
  - _self_
mode: direct
