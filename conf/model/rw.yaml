# curvezoo run model=rw
defaults:
  - forecaster: rw
  - _self_
mode: direct
