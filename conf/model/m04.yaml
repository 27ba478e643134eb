# curvezoo run model=m04
defaults:
  - reducer: dns
  - forecaster: var
  - _self_
mode: factor
