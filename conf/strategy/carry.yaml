# curvezoo run model=default strategy=carry
# Of nine weightings of carry and trend, this had the best timing IR for model=default on validation.
defaults:
  - default
  - _self_
carry: 0.3
