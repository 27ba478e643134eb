"""Publishers' series."""

from pathlib import Path

import pandas as pd

from curvezoo.runtime.data.table import read_table


def fred(key: str, data_dir: Path, refresh: bool = False) -> pd.Series:
    return read_table(data_dir / "fred" / f"{key}.csv")[key].dropna()
