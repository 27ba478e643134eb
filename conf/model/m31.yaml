# curvezoo run model=m31
defaults:
  - reducer: afns
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: direct
