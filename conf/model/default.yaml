# curvezoo run model=default
# Chosen on the US and euro validation periods by tests/benchmarks/choose_default.py.
defaults:
  - forecaster: ridge
  - _self_
mode: direct
anchor: true
features:
  slopes: {months: [6, 12, 24]}
  momentum: {months: [3, 6, 12, 24], weeks: [4, 13]}
forecaster:
  penalty: 0.5
  intercept: false
  volatility_weights: true
tuning: {trials: 92, until: "2014-11-28"}
