# curvezoo study market=file market.curve=curves.csv
name: file
source: file
curve: null
macro: null
units: percent
quote: zero
compounding: continuous
periods:
  validation: null
  test: null
  live: null
