# curvezoo run model=m42
defaults:
  - reducer: rates
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: direct
