# curvezoo run model=m35
defaults:
  - reducer: pca
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: direct
