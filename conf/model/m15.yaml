# curvezoo run model=m15
defaults:
  - reducer: afns
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: factor
