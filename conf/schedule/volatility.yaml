# Also refit when the last month was twice as volatile as the last two years.
volatility_jump: 2.0
