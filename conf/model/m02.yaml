# curvezoo run model=m02
defaults:
  - reducer: pca
  - forecaster: ar
  - _self_
mode: factor
