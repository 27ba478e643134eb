# curvezoo run model=m21
defaults:
  - reducer: ae
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: factor
