"""Chooses features and hidden size by their cross-validated explained variance."""

from collections.abc import Callable, Sequence

import numpy as np

from curvezoo.runtime.coupon.regression import Regression

Choice = tuple[tuple[str, ...], int]
"""Features and a hidden size."""


def search(
    fit: Callable[[Sequence[Choice]], Sequence[Regression]],
    pool: Sequence[str],
    fixed: Sequence[str] | None,
    sizes: Sequence[int],
) -> tuple[Regression, list[Regression]]:
    """The best of all that were tried, and those. `fit` gets many choices at once, to fit side by side.

    From the 10-year rate alone, it adds or drops the feature that helps most until none does, then tries
    every size, and goes on until neither helps. So no neighbour of the result scores higher.
    """
    tried: dict[Choice, Regression] = {}

    def best_with(choices: list[Choice]) -> Choice:
        new = [choice for choice in choices if choice not in tried]
        tried.update(zip(new, fit(new), strict=True))
        return max(tried, key=lambda choice: np.nan_to_num(tried[choice].score, nan=-np.inf))

    best = best_with([(tuple(fixed or ["par10y"]), sorted(sizes)[len(sizes) // 3])])
    while True:
        features, hidden = best
        toggled = [tuple(name for name in pool if (name in features) != (name == other)) for other in pool]
        found = best_with([(some, hidden) for some in toggled if some and not fixed])
        if found == best:
            found = best_with([(features, size) for size in dict.fromkeys(sizes)])
        if found == best:
            return tried[best], list(tried.values())
        best = found
