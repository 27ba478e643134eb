"""Dated tables."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from curvezoo.runtime.data.config import Reading

Source = str | Path | pd.DataFrame


def read_table(
    source: Source,
    reading: Reading | None = None,
    *,
    key: str = "file",
    reading_key: str = "reading",
    columns: Sequence[str] | None = None,
) -> pd.DataFrame:
    """An ascending DatetimeIndex, and float columns. Messages name the settings `key` and `reading_key`."""
    table = source if isinstance(source, pd.DataFrame) else pd.read_csv(source, index_col=0, na_values=".")
    table = table.set_axis(pd.DatetimeIndex(table.index, name="date").as_unit("ns")).sort_index()
    return table[list(columns or table.columns)].astype(float)
