# curvezoo run model=m05
defaults:
  - reducer: pca
  - forecaster: var
  - _self_
mode: factor
