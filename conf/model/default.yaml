# curvezoo run model=default
defaults:
  - forecaster: ridge
  - _self_
mode: direct
anchor: true
features:
  slopes: {}
  momentum: {}
