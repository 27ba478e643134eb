# curvezoo run model=m29
defaults:
  - reducer: afns
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: direct
