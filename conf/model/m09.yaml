# curvezoo run model=m09
defaults:
  - reducer: dns
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: factor
