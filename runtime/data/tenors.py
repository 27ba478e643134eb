"""Tenor labels, such as `3M` and `10Y`."""

from collections.abc import Iterable

import numpy as np

from curvezoo.zoo.types import Array

_YEARS = {"D": 1 / 365, "W": 7 / 365, "M": 1 / 12, "Y": 1.0}


def tenor_years(labels: Iterable[str]) -> Array:
    return np.array([float(label[:-1]) * _YEARS[label[-1]] for label in labels])
