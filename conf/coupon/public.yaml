# curvezoo coupon coupon=public
# FRED's 30-year mortgage rate and Treasury yields stand in for the coupon and the swap rates.
defaults:
  - default
  - _self_
public: true
