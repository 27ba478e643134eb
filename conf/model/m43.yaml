# curvezoo run model=m43
defaults:
  - reducer: rates
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: direct
