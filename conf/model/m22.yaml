# curvezoo run model=m22
defaults:
  - reducer: ae
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: factor
