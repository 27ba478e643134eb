"""Tables and text in the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

PROSE_WIDTH = 24


def console() -> Console:
    found = Console(markup=False, highlight=False, emoji=False)
    # A log or a pipe has no width to fit, and a cut number is worse than a long line.
    return found if found.is_terminal else Console(markup=False, highlight=False, emoji=False, width=200)


def say(text: str, style: str | None = None) -> None:
    console().print(text, style=style, soft_wrap=True)


def table(rows: Iterable[Mapping[Any, Any]], title: str | None = None, digits: int = 3) -> None:
    """No name or number is ever cut: prose wraps, and columns that do not fit go below, beside the first."""
    rows, out = list(rows), console()
    columns = [_Column(str(name), [row[name] for row in rows], digits) for name in (rows[0] if rows else ())]
    labels = list(takewhile(lambda column: not (column.numeric or column.prose), columns))[:3] or columns[:1]
    groups = [list(labels)]
    for column in columns[len(labels) :]:
        if len(groups[-1]) > len(labels) and sum(c.width + 2 for c in [*groups[-1], column]) > out.width:
            groups.append(list(labels))
        groups[-1].append(column)
    if title:
        say(title)
    for group in groups:
        shown = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
        for column in group:
            justify: Literal["left", "right"] = "right" if column.numeric else "left"
            shown.add_column(Text(column.name), justify=justify, no_wrap=not column.prose, overflow="fold")
        for cells in zip(*(column.cells for column in group), strict=True):
            shown.add_row(*map(Text, cells))
        out.print(shown, "")


def closing(notes: Iterable[str], folder: Path | None) -> None:
    for note in notes:
        say(note, "dim")
    if folder:
        say(f"Written to {folder}")


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:.{digits}f}"
    return str(value)


class _Column:
    def __init__(self, name: str, values: list[Any], digits: int) -> None:
        self.name, self.cells = name, [_cell(value, digits) for value in values]
        self.numeric = all(isinstance(value, int | float) for value in values)
        width = max(map(len, [name, *self.cells]))
        self.prose = width > PROSE_WIDTH and any(" " in cell for cell in self.cells)
        self.width = PROSE_WIDTH if self.prose else width
