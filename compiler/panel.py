"""The data that a model may see, as plain arrays."""

from dataclasses import dataclass, field, replace

import numpy as np

from curvezoo.zoo.contract import Columns
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.types import Array


@dataclass(frozen=True)
class Panel:
    """The curves and macro series that a model may see, a row for each week or month. Slicing takes rows."""

    dates: Array
    """(rows,): the date of each row, as datetime64[D]."""
    curves: Curves
    macro: dict[str, Columns] = field(default_factory=dict)
    """The macro series, by category and then by name. Each is NaN before it begins."""

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, rows: slice) -> "Panel":
        macro = {
            category: {name: values[rows] for name, values in series.items()}
            for category, series in self.macro.items()
        }
        return Panel(self.dates[rows], self.curves[rows], macro)

    def with_macro(self, *categories: str) -> "Panel":
        return replace(self, macro={category: self.macro[category] for category in categories})

    def complete(self, columns: Columns) -> Array:
        """Stack the columns as (rows, columns), from the first row that has them all. A later gap is an
        error."""
        table = np.column_stack(list(columns.values()))
        known = np.isfinite(table)
        if known.all():
            return table
        whole = known.all(axis=1)
        first = int(whole.argmax()) if whole.any() else len(table) - 1
        if not whole[first:].all():
            row, column = np.argwhere(~known[first:])[0]
            raise CurvezooError(
                f"{list(columns)[column]} has no value on {self.dates[first + row]}: "
                "it begins later, has stopped, or needs a longer history"
            )
        return table[first:]
