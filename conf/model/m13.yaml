# curvezoo run model=m13
defaults:
  - reducer: afns
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: factor
