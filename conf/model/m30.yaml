# curvezoo run model=m30
defaults:
  - reducer: afns
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: direct
