# curvezoo run model=m27
defaults:
  - reducer: dns
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: direct
