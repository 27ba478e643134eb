# curvezoo run model=m19
defaults:
  - reducer: pca
  - compressor: ae
  - forecaster: mlp
  - _self_
mode: factor
