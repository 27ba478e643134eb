# curvezoo study market=eu
name: eu
title: Euro area AAA government bonds
source: eu
curve: null
macro: null
proxy: null
periods:
  validation: "2005-01-01"
  test: "2014-12-01"
  live: "2025-03-01"
phases: ["2019-09-01", "2021-12-01", "2023-10-01"]
# The real-time database has pauses of up to a year in employment and wages.
series:
  EMPDE: {category: activity, transform: growth, lag: 2, max_age: 13, key: bundesbank/BBKRT.M.DE.S.L.BE1.CA010.P.A}
  INDPRODE: {category: activity, transform: growth, lag: 2, key: bundesbank/BBKRT.M.DE.Y.I.IP1.AA020.C.I}
  PAYEMSDE: {category: activity, transform: growth, lag: 2, max_age: 13, key: bundesbank/BBKRT.M.DE.Y.L.DE2.AA022.V.I}
  CPIDE: {category: inflation, transform: growth, key: bundesbank/BBKRT.M.DE.Y.P.PC1.PC100.R.I}
  PPIDE: {category: inflation, transform: growth, key: bundesbank/BBKRT.M.DE.S.P.PP1.PP100.R.I}
settings:
  D: [EMPDE, INDPRODE, CPIDE, PPIDE]
  E: [EMPDE, INDPRODE, PAYEMSDE, CPIDE, PPIDE]
  F: [EMPDE, INDPRODE, CPIDE]
default_setting: E
