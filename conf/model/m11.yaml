# curvezoo run model=m11
defaults:
  - reducer: dns
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: factor
