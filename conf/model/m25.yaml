# curvezoo run model=m25
defaults:
  - reducer: dns
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: direct
