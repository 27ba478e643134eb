# curvezoo run model=m01
defaults:
  - reducer: dns
  - forecaster: ar
  - _self_
mode: factor
