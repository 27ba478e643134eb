"""Tables and text in the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def console() -> Console:
    found = Console(markup=False, highlight=False, emoji=False)
    # A log or a pipe has no width to fit, and a cut number is worse than a long line.
    return found if found.is_terminal else Console(markup=False, highlight=False, emoji=False, width=200)


def say(text: str, style: str | None = None) -> None:
    console().print(text, style=style, soft_wrap=True)


def table(rows: Iterable[Mapping[Any, Any]], title: str | None = None, digits: int = 3) -> None:
    rows = list(rows)
    shown = Table(
        title=title and Text(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, padding=0
    )
    for name, value in (rows[0] if rows else {}).items():
        number = isinstance(value, int | float)
        shown.add_column(
            Text(f"{name} "), justify="right" if number else "left", no_wrap=number, overflow="fold"
        )
    for row in rows:
        shown.add_row(*(Text(f"{_cell(value, digits)} ") for value in row.values()))
    console().print(shown)


def closing(notes: Iterable[str], folder: Path | None) -> None:
    for note in notes:
        say(note, "dim")
    if folder:
        say(f"Written to {folder}")


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:.{digits}f}"
    return str(value)
