# curvezoo run model=m17
defaults:
  - reducer: pca
  - compressor: raw
  - forecaster: mlp
  - _self_
mode: factor
