"""Maximum likelihood for the AFNS model, by Fisher scoring with BFGS corrections."""

from collections import deque
from contextlib import suppress

import numpy as np

from curvezoo.zoo.curves import Curves
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.reducers.afns_likelihood import Likelihood, update
from curvezoo.zoo.reducers.afns_model import Parameters
from curvezoo.zoo.types import Array, State

FEWEST_ROWS = 24
TOLERANCE = 1e-5
"""The search ends when a full step promises less log likelihood than this."""
MEMORY = 8
LONGEST_STEP = 1.0


def estimate(curves: Curves, correlated: bool, floor: float, max_iterations: int) -> State:
    """The system's matrices, the filter's gains and the log likelihood. `floor` is in percent."""
    rows, tenors = curves.rates.shape
    if tenors < 3 or rows < FEWEST_ROWS:
        raise CurvezooError(
            f"The afns reducer needs at least 3 tenors and {FEWEST_ROWS} rows of history, and got "
            f"{tenors} and {rows}. Use a fuller curve, begin the period later, or choose another reducer"
        )
    best = maximise(Parameters(curves, correlated, floor), max_iterations)
    system = best.system
    return {
        **{name: np.array(field) for name, field in system._asdict().items()},
        "first_gain": update(system, system.stationary)[0],
        "gain": update(system, best.smoothed.predicted_state_cov[..., -1])[0],
        "log_likelihood": np.array(best.value),
    }


def maximise(parameters: Parameters, max_iterations: int) -> Likelihood:
    lowest = parameters.lowest()
    here = Likelihood(parameters, parameters.start())
    secants: deque[tuple[Array, Array]] = deque(maxlen=MEMORY)
    for _ in range(max_iterations):
        step = _step(here, secants, lowest)
        if step @ here.score < 2 * TOLERANCE:
            return here
        if there := _search(here, step, lowest):
            secants.append((there.vector - here.vector, here.score - there.score))
            here = there
        elif secants:
            secants.clear()
        else:
            break
    raise CurvezooError(
        f"The AFNS estimate on {len(parameters.curves)} rows did not converge. Check the curve for wrong "
        f"units or stale values, or raise model.reducer.noise_floor or model.reducer.max_iterations "
        f"({max_iterations})"
    )


def _step(here: Likelihood, secants: deque[tuple[Array, Array]], lowest: Array) -> Array:
    """Newton's step in the parameters that their bounds do not hold."""
    curvature = here.information()
    curvature += np.diag(1e-9 * np.diag(curvature) + 1e-6)
    for moved, turned in secants:
        expected = curvature @ moved
        if moved @ turned > 1e-3 * moved @ expected:
            curvature += np.outer(turned, turned) / (moved @ turned) - np.outer(expected, expected) / (
                moved @ expected
            )
    bound = here.vector <= lowest
    held = bound & (here.score < 0)
    while True:
        step = np.zeros_like(here.vector)
        step[~held] = np.linalg.solve(curvature[np.ix_(~held, ~held)], here.score[~held])
        if not (outward := bound & (step < 0)).any():
            return step
        held |= outward


def _search(here: Likelihood, step: Array, lowest: Array) -> Likelihood | None:
    """The first point with a higher likelihood, of ever shorter steps."""
    step = step * min(1, LONGEST_STEP / np.abs(step).max())
    for shrink in 0.3 ** np.arange(12):
        with suppress(np.linalg.LinAlgError):
            there = Likelihood(here.parameters, np.maximum(here.vector + shrink * step, lowest))
            if there.value > here.value:
                return there
    return None
