# curvezoo run model=m18
defaults:
  - reducer: pca
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: factor
