# curvezoo run model=m23
defaults:
  - reducer: ae
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: factor
