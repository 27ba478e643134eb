# curvezoo run model=m41
defaults:
  - reducer: rates
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: direct
