# curvezoo run model=m32
defaults:
  - reducer: pca
  - forecaster: mlp
  - _self_
mode: direct
