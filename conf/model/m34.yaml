# curvezoo run model=m34
defaults:
  - reducer: pca
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: direct
