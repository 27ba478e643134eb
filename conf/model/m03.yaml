# curvezoo run model=m03
defaults:
  - reducer: ae
  - forecaster: ar
  - _self_
mode: factor
