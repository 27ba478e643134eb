"""The current-coupon study: a day's change in the mortgage coupon, from the same day's market moves."""
