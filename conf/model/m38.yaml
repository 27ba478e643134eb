# curvezoo run model=m38
defaults:
  - reducer: ae
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: direct
