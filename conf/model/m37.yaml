# curvezoo run model=m37
defaults:
  - reducer: ae
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: direct
