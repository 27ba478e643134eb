import numpy as np
import pandas as pd

from curvezoo.zoo.curves import nelson_siegel


def three_factor_curves(days, months, seed=1):
    """Daily Nelson-Siegel curves with a little noise, whose factors are random walks."""
    rng, loadings = np.random.default_rng(seed), nelson_siegel(months / 12, 0.6).T
    rates = (np.array([6, -1, 0]) + rng.normal(0, 0.015, (days, 3)).cumsum(axis=0)) @ loadings
    dates = pd.bdate_range(end="2025-02-28", periods=days, name="date")
    noisy = rates + rng.normal(0, 0.002, rates.shape)
    return pd.DataFrame(noisy.round(4), dates, [f"{month}M" for month in months])
