# curvezoo study market=us
name: us
title: US Treasuries
source: us
since: "1987-04-01"
curve: null
macro: null
periods:
  validation: "2005-01-01"
  test: "2014-12-01"
  live: "2025-03-01"
phases: ["2018-02-01", "2021-07-01", "2022-11-01"]
series:
  USPRIV: {category: activity, transform: growth, key: fred/USPRIV, alfred: true}
  INDPRO: {category: activity, transform: growth, key: fred/INDPRO, alfred: true}
  PAYEMS: {category: activity, transform: growth, key: fred/PAYEMS, alfred: true}
  CPIAUCSL: {category: inflation, transform: growth, key: fred/CPIAUCSL, alfred: true}
  PPIACO: {category: inflation, transform: growth, key: fred/PPIACO, alfred: true}
  SPREAD: {category: inflation, key: fred/DBAA, minus: fred/DAAA}
settings:
  A: [USPRIV, INDPRO, CPIAUCSL, SPREAD]
  B: [USPRIV, INDPRO, PAYEMS, CPIAUCSL, PPIACO, SPREAD]
  C: [PAYEMS, SPREAD]
default_setting: B
raw_only: [C]
