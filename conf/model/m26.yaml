# curvezoo run model=m26
defaults:
  - reducer: dns
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: direct
