# curvezoo run model=m10
defaults:
  - reducer: dns
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: factor
