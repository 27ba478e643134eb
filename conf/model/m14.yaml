# curvezoo run model=m14
defaults:
  - reducer: afns
  - compressor: pca
  - forecaster: mlp
  - _self_
mode: factor
