# curvezoo run model=m33
defaults:
  - reducer: pca
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: direct
