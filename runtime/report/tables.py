"""Tables that sort when a heading is clicked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd
from markupsafe import Markup

LONG_TEXT = 26
"""A cell with more characters than this may wrap."""


@dataclass(frozen=True)
class Column:
    label: str
    format: str = ".4g"
    """For numbers, as `format` takes it."""
    help: str = ""
    """Shown when the pointer rests on the heading."""


def table(
    frame: pd.DataFrame,
    columns: Mapping[str, Column] | None = None,
    *,
    caption: str = "",
    marked: Sequence[bool] | None = None,
) -> Markup:
    """Those of `columns` that `frame` has, or else all of its own, without the index.

    Missing values show as a dash and sort last. `marked` highlights rows.
    """
    if columns is None:
        frame = frame.rename(columns=str)
        columns = {name: Column(name, "d" if frame[name].dtype.kind in "iu" else ".4g") for name in frame}
    heads, cells = [], []
    for name, column in columns.items():
        if name not in frame:
            continue
        numeric = frame[name].dtype.kind in "iuf"
        kind = "number" if numeric else "text"
        heads.append(
            f'<th class="{kind}" scope="col" title="{escape(column.help)}">'
            f"<button>{escape(column.label)}</button></th>"
        )
        values = zip(frame[name] if numeric else frame[name].astype(str), frame[name].isna(), strict=True)
        cells.append([_cell(None if missing else value, column, numeric) for value, missing in values])
    rows = [
        ('<tr class="marked">' if mark else "<tr>") + "".join(row) + "</tr>"
        for mark, *row in zip([False] * len(frame) if marked is None else marked, *cells, strict=True)
    ]
    return Markup(
        f'<figure class="table"><figcaption>{escape(caption)}</figcaption><div class="scroll" tabindex="0">'
        f"<table><thead><tr>{''.join(heads)}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        "</div></figure>"
    )


def _cell(value: object, column: Column, numeric: bool) -> str:
    if value is None:
        return '<td data-missing="">–</td>' if numeric else '<td class="text" data-missing="">–</td>'
    if numeric:
        return f'<td data-value="{value:.10g}">{value:{column.format}}</td>'.replace("inf<", "∞<")
    kind = "text long" if len(str(value)) > LONG_TEXT else "text"
    return f'<td class="{kind}">{escape(str(value))}</td>'
