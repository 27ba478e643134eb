# curvezoo run model=m39
defaults:
  - reducer: ae
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: direct
