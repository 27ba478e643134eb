import numpy as np
import pandas as pd


def three_factor_curves(days, months, seed=1):
    """Daily Nelson-Siegel curves with a little noise, whose factors are random walks."""
    rng, years = np.random.default_rng(seed), months / 12
    slope = -np.expm1(-0.6 * years) / (0.6 * years)
    loadings = np.array([np.ones(len(years)), slope, slope - np.exp(-0.6 * years)])
    rates = (np.array([6, -1, 0]) + rng.normal(0, 0.015, (days, 3)).cumsum(axis=0)) @ loadings
    dates = pd.bdate_range(end="2025-02-28", periods=days, name="date")
    noisy = rates + rng.normal(0, 0.002, rates.shape)
    return pd.DataFrame(noisy.round(4), dates, [f"{month}M" for month in months])
