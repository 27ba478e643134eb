# curvezoo run model=m16
defaults:
  - reducer: pca
  - forecaster: mlp
  - _self_
mode: factor
