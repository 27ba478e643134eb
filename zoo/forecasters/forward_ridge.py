"""Forward rates, corrected by a regression whose coefficients start from those pooled over markets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from curvezoo.zoo.contract import Feature, History, Mode
from curvezoo.zoo.curves import interpolation
from curvezoo.zoo.features.shape import CurveForwards
from curvezoo.zoo.forecasters.reestimated import Reestimated
from curvezoo.zoo.priors import Prior
from curvezoo.zoo.series import fading_mean, volatility
from curvezoo.zoo.types import Array, Positive, State, Years

PRIOR_WEEKS = (1, 4, 13, 52)
PRIOR_MONTHS = (3, 12, 24, 60, 120)
"""The horizons and tenors of a prior. Between them it is linear in their logs, and beyond them flat."""
NEAR = 1.5
"""A market's tenor stands for one of the prior's if the ratio of the longer to the shorter is below this."""


@dataclass(frozen=True)
class ForwardRidge(Reestimated):
    """Forward rates come true, but for a correction that a ridge regression learns at each tenor.

    The regressors are that tenor's forward spread, the same less its usual size, and the model's inputs.
    There is no constant, and a pair counts less the more volatile the curve was at its origin. The
    penalty draws the coefficients towards the prior's, or without one towards plain forward rates.
    """

    kind: ClassVar[str] = "forward_ridge"
    title: ClassVar[str] = "forward rates with a ridge correction"
    modes: ClassVar[tuple[Mode, ...]] = ("direct",)
    changes: ClassVar[bool] = True
    needs_inputs: ClassVar[bool] = False
    own_features: ClassVar[tuple[Feature, ...]] = (CurveForwards(),)

    penalty: Positive = 0.03
    """The penalty on coefficients that have no prior, and on the prior's own. 1 halves a lone effect."""
    usual_half_life: Years | None = 2.5
    """The half-life of the mean that gives a forward spread's usual size. Null leaves that input out."""
    prior: Prior | None = None
    """The pooled coefficients to start from, as the name of a file in `priors/`."""
    prior_years: Years = 20
    """The prior weighs as much as so many years of the market's own history."""

    def predict(self, state: State, x: Array) -> Array:
        return state["constant"] + x @ state["slopes"]

    def pooled(self, histories: Sequence[History], weeks: int) -> dict[str, float]:
        """Return a prior's values for a horizon of `weeks`, from some markets' histories at that horizon."""
        sums: dict[int, Array] = {}
        for history in histories:
            moments = self._moments(history, len(history) - 1)[0]
            for months in PRIOR_MONTHS:
                distance = np.abs(np.log(12 * history.curves.years / months))
                if distance.min() < np.log(NEAR):
                    sums[months] = sums.get(months, 0) + moments[distance.argmin()]
        return {
            _column(name, months, weeks): float(value)
            for months, total in sorted(sums.items())
            for name, value in zip(self._names(histories[0]), _ridge(total, 0, self.penalty), strict=True)
        }

    def estimates(self, history: History, first: int) -> Iterator[State]:
        """Solve for all the rows at once."""
        tenors, prior = history.series.shape[1], self._prior(history, first)
        years = (np.arange(first, len(history)) + 1 - history.horizon) / history.curves.per_year
        # Without a prior, plain forward rates weigh as much as a year, which steadies a short history.
        absent = np.isnan(prior)
        penalty = absent * self.penalty + np.where(absent, 1, self.prior_years) / years[:, None, None]
        solved = _ridge(self._moments(history, first), np.nan_to_num(prior), penalty)
        own = 2 if self.usual_half_life else 1
        for coefficients, usual in zip(solved, self._usual(history)[first:], strict=True):
            on_spread = np.eye(tenors) * (1 + coefficients[:, :own].sum(axis=1))
            yield {
                "slopes": np.vstack([on_spread, coefficients[:, own:].T]),
                "constant": -usual * coefficients[:, 1:own].sum(axis=1),
            }

    def _names(self, history: History) -> list[str]:
        unusual = ["unusual forward spread"] if self.usual_half_life else []
        return ["forward spread", *unusual, *history.names[history.series.shape[1] :]]

    def _usual(self, history: History) -> Array:
        """Return the (rows, tenors) usual size of each forward spread, which stands for its term premium."""
        spreads = history.x[:, : history.series.shape[1]]
        return fading_mean(spreads, (self.usual_half_life or np.inf) * history.curves.per_year)

    def _moments(self, history: History, first: int) -> Array:
        """Return X'WX beside X'Wy for each tenor, as they were known on each row from `first`.

        The shape is (rows - first, tenors, regressors, regressors + 1).
        """
        (x, changes), curves = history.pairs(), history.curves
        pairs, tenors = changes.shape
        spreads = x[:, :tenors]
        own = [spreads, spreads - self._usual(history)[:pairs]] if self.usual_half_life else [spreads]
        shared = np.broadcast_to(x[:, tenors:], (tenors, pairs, x.shape[1] - tenors))
        table = np.dstack([*(column.T for column in own), shared, (changes - spreads).T])

        # Dividing by the variance puts every market on one scale. The floor keeps a spell of pinned
        # rates from outweighing all else, and the first rows, whose variance is a guess, count less.
        variance = np.mean(volatility(curves.rates[:pairs], curves.rows_in(26)) ** 2, axis=1)
        floored = variance + 0.25 * fading_mean(variance, np.inf) + 1e-6
        weights = np.nan_to_num(np.minimum(np.arange(pairs) / curves.rows_in(26), 1) / floored)
        weighted = table[..., :-1] * weights[:, None]

        known = first + 1 - history.horizon
        so_far = weighted[:, :known].mT @ table[:, :known]
        later = np.einsum("tpk,tpl->ptkl", weighted[:, known:], table[:, known:])
        return np.cumsum([so_far, *later], axis=0)

    def _prior(self, history: History, first: int) -> Array:
        """Return the (rows - first, tenors, regressors) prior on each row's date, or NaN if there is none."""
        prior, dates, curves = self.prior or Prior(), history.dates[first:], history.curves
        names = self._names(history)
        cells = [_column(*cell) for cell in product(names, PRIOR_MONTHS, PRIOR_WEEKS)]
        table = prior.table(dates, cells).reshape(len(dates), len(names), -1)
        shares = np.kron(
            interpolation(np.log(PRIOR_MONTHS), np.log(12 * curves.years)),
            interpolation(np.log(PRIOR_WEEKS), np.log([52 * history.horizon / curves.per_year])),
        )
        with np.errstate(invalid="ignore"):
            return (np.nan_to_num(table) @ shares / (~np.isnan(table) @ shares)).mT


def _column(regressor: str, months: int, weeks: int) -> str:
    return f"{months}M in {weeks}w: {regressor}"


def _ridge(moments: Array, centre: Array | float, penalty: Array | float) -> Array:
    """Return the (..., regressors) ridge coefficients.

    Each is drawn towards `centre`, by `penalty` times its regressor's own sum of squares.
    """
    gram, target = moments[..., :-1], moments[..., -1]
    # A regressor that has always been zero keeps its centre.
    pull = penalty * np.diagonal(gram, axis1=-2, axis2=-1) + 1e-9
    normal = gram + pull[..., None] * np.eye(gram.shape[-1])
    return np.linalg.solve(normal, (target + pull * centre)[..., None])[..., 0]
