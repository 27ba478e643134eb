# curvezoo run model=m06
defaults:
  - reducer: ae
  - forecaster: var
  - _self_
mode: factor
