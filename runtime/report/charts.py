"""Charts, as the JSON that plotly.js draws in the browser.

    chart("Forecast", band(x, low, high, "90%"), line(x, y, "Model"), y="Percent")

Values may be numbers, dates or labels, in arrays, lists or pandas objects. A NaN leaves a gap.
"""

from html import escape
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

BLUE, ORANGE, GREEN, RED, PURPLE, GREY, INK = (
    *("#2563a8", "#dd8a12", "#12866b", "#c8402f"),
    *("#7c56b3", "#8b94a1", "#1d2530"),
)
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, "#2fa4c4", "#a8683a", "#cf5c9c", "#7f8f24", GREY)
"""Traces without a colour take these in turn."""

Trace = dict[str, Any]
"""A plotly.js trace. Merge in any other of its attributes: `line(...) | {"visible": "legendonly"}`."""


class Chart(Markup):
    """A chart as HTML. It keeps its caption and its plotly figure, for `plot()`."""

    caption: str
    figure: dict[str, Any]


def line(x: Any, y: Any, name: str = "", color: str | None = None, *, dashed: bool = False) -> Trace:
    style = {"color": color, "width": 1.5, "dash": "dash" if dashed else "solid"}
    return _trace("scatter", x, y, name) | {"mode": "lines", "line": style}


def points(
    x: Any, y: Any, name: str = "", color: str | None = None, *, labels: Any = None, size: float = 6
) -> Trace:
    """`labels` show when the pointer is on a point."""
    marker = {"color": color, "size": size}
    text = None if labels is None else _values(labels)
    return _trace("scatter", x, y, name) | {"mode": "markers", "marker": marker, "text": text}


def bars(x: Any, y: Any, name: str = "", color: str | None = None) -> Trace:
    """Horizontal if `y` holds labels, the first on top."""
    across = _kind(y) == "category"
    return _trace("bar", x, y, name) | {"marker": {"color": color}, "orientation": "h" if across else "v"}


def band(
    x: Any, lower: Any, upper: Any, name: str = "", color: str = BLUE, *, opacity: float = 0.18
) -> Trace:
    """The area between two lines, where both are known."""
    lower, upper = np.asarray(lower, float), np.asarray(upper, float)
    known = np.isfinite(lower) & np.isfinite(upper)
    x = np.asarray(x)[known]
    outline = _trace("scatter", np.append(x, x[::-1]), np.append(lower[known], upper[known][::-1]), name)
    return outline | {
        "mode": "none",
        "fill": "toself",
        "fillcolor": color,
        "opacity": opacity,
        "hoverinfo": "skip",
    }


def box(values: Any, color: str = GREY) -> Trace:
    """A horizontal box plot at y = 0."""
    style = {
        "orientation": "h",
        "boxpoints": False,
        "line": {"color": color, "width": 1},
        "hoverinfo": "skip",
    }
    return _trace("box", values, np.zeros(len(values)), "") | style


def chart(
    title: str,
    *traces: Trace,
    x: str = "",
    y: str = "",
    note: str = "",
    level: float | None = None,
    height: int = 280,
    layout: dict[str, Any] | None = None,
) -> Chart:
    """`x` and `y` name the axes, and `level` draws a horizontal reference line.

    `layout` is merged into plotly.js's, one level deep: `{"barmode": "relative", "xaxis": {"type": "log"}}`.
    """
    kinds = [next((trace["kinds"][axis] for trace in traces), "linear") for axis in (0, 1)]
    own: dict[str, Any] = {
        "height": height,
        "colorway": PALETTE,
        "showlegend": any(trace["name"] for trace in traces),
        "hovermode": "x unified" if kinds[0] == "date" else "closest",
        "xaxis": {"type": kinds[0], "title": {"text": _text(x)}},
        "yaxis": {"type": kinds[1], "title": {"text": _text(y)}},
    }
    if kinds[0] == "date":
        own["xaxis"]["nticks"] = 7
    if kinds[1] == "category":
        own["yaxis"]["autorange"] = "reversed"
    if level is not None:
        rule = {"color": GREY, "width": 1, "dash": "dot"}
        own["shapes"] = [
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level, "line": rule}
        ]
    for key, value in (layout or {}).items():
        own[key] = own[key] | value if isinstance(own.get(key), dict) else value
    data = [{key: value for key, value in trace.items() if key != "kinds"} for trace in traces]
    figure = {"data": data, "layout": own}
    html = Chart(
        '<figure class="chart"><figcaption>{0}<small>{1}</small></figcaption>'
        '<div class="drawing" role="img" aria-label="{0}" style="height:{2}px"></div>'
        '<script type="application/json">{3}</script></figure>'
    ).format(title, note, height, htmlsafe_json_dumps(figure, separators=(",", ":")))
    html.caption, html.figure = title, figure
    return html


def _trace(kind: str, x: Any, y: Any, name: str) -> Trace:
    data = {"x": _values(x), "y": _values(y), "kinds": (_kind(x), _kind(y))}
    return {"type": kind, "name": _text(name), "showlegend": bool(name), **data}


def _kind(values: Any) -> str:
    array = np.asarray(values)
    if array.dtype.kind == "M" or (array.size and hasattr(array.flat[0], "isoformat")):
        return "date"
    return "linear" if array.dtype.kind in "iufb" else "category"


def _values(values: Any) -> list[Any]:
    array, kind = np.asarray(values), _kind(values)
    if kind == "date":
        return array.astype("datetime64[D]").astype(str).tolist()
    if kind == "category":
        return [_text(str(value)) for value in array]
    array = array.astype(float)
    finite = np.isfinite(array)
    # Six digits of the typical value keep the page small, and are finer than any screen.
    typical = np.median(np.abs(array[finite])) if finite.any() else 0
    digits = int(np.clip(5 - np.floor(np.log10(typical)), 0, 20)) if typical else 12
    return np.where(finite, array.round(digits), np.array(None)).tolist()


def _text(text: str) -> str:
    """plotly.js reads some HTML tags, links among them, in its labels."""
    return escape(text, quote=False)
