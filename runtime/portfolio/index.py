"""A user's total-return index."""

import pandas as pd

from curvezoo.runtime.data.table import read_table
from curvezoo.runtime.portfolio.config import IndexConfig
from curvezoo.zoo.errors import CurvezooError

LONGEST_DURATION = 100


def read_index(config: IndexConfig, until: pd.Timestamp) -> pd.DataFrame:
    """The columns `level` and `duration` (years; NaN where not given), on the days that have a level."""
    assert config.path is not None
    table = read_table(
        config.path, config.reading, key="strategy.index.path", reading_key="strategy.index.reading"
    )
    table = table.loc[:until]
    durations = [name for name in table if "duration" in name.lower()]
    others = [name for name in table if name not in durations]
    levels = others if config.column is None else [name for name in table if name == config.column]
    if len(levels) != 1:
        raise CurvezooError(
            f"Set strategy.index.column to the column of index levels, one of: {', '.join(table.columns)}"
        )
    if config.duration is None and len(durations) != 1:
        raise CurvezooError(
            f'strategy.index.path has {len(durations)} columns with "duration" in their name. '
            "Give it one, of modified durations in years, or set strategy.index.duration"
        )
    duration = table[durations[0]].ffill() if config.duration is None else config.duration
    index = pd.DataFrame({"level": table[levels[0]], "duration": duration}).dropna(subset="level")
    if len(index) < 2:
        raise CurvezooError(f"strategy.index.path has fewer than two levels up to {until:%Y-%m-%d}")

    growth = index["level"] / index["level"].shift()
    for wrong, problem in (
        (index["level"] <= 0, "a level that is not positive"),
        ((growth > 2) | (growth < 0.5), "a level that doubles or halves"),
        (
            (index["duration"] <= 0) | (index["duration"] > LONGEST_DURATION),
            f"a duration outside 0 to {LONGEST_DURATION} years",
        ),
    ):
        if wrong.any():
            raise CurvezooError(
                f"strategy.index.path has {problem} on {wrong.idxmax():%Y-%m-%d}. It must hold the levels "
                "of a total-return index on one base, not returns or yields, and durations in years"
            )
    return index
