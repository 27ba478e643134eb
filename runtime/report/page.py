"""The shell of every report, and its blocks of text.

A block is `Markup`. Wherever a helper takes a plain `str`, it shows it as text and never as HTML.

    page("Title", [Section("Scores", [table(frame), grid(chart(...), chart(...))])], briefing=briefing)
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from curvezoo.runtime.config.priors import without_estimates
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.report.briefing import Briefing

_PLOTLY = "<!-- plotly.js -->"
"""Marks its place in a page. Users' text cannot hold this, as their `<` is escaped."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Markup | None]
    """None is left out, and so is a section with nothing else."""


def page(
    title: str,
    sections: Sequence[Section],
    *,
    briefing: Briefing,
    opening: Sequence[Markup | None] = (),
    market: Market | None = None,
    notes: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
) -> bytes:
    """Return one HTML file that needs no network.

    Its first screen has any warning about the data, the `briefing`, and the blocks of `opening`. A reader who
    opens it after the briefing has expired is told so. The notes and inputs of `market`, other `notes`
    and the `settings` go in a last section.
    """
    flags, opening = briefing.flags, [callout(briefing.headline, briefing.points, briefing.tone), *opening]
    about = [
        bullets(n for n in dict.fromkeys([*notes, *(market.notes if market else ())]) if n not in flags),
        details("Inputs and their SHA-256", pairs(market.inputs)) if market and market.inputs else None,
        _on_screen(details("Settings that have a value", pairs(dict(_groups(settings)))))
        if settings
        else None,
    ]
    filled = [
        (s.title, [b for b in s.blocks if b]) for s in [*sections, Section("Notes and settings", about)]
    ]
    # Only the browser runs plotly: importing its Python half would cost more than the whole report.
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    html = Template(_static("page.html"), autoescape=True).render(
        title=title,
        subtitle=briefing.subject,
        flags=flags,
        expires=briefing.expires,
        opening=[block for block in opening if block],
        simulated=bool(market and market.simulated),
        sections=[(heading, blocks) for heading, blocks in filled if blocks],
        style=Markup(_static("report.css")),
        scripts=map(Markup, [_PLOTLY, _static("report.js"), _static("viewer.js")]),
    )
    # Its 5 MB go in as bytes, because as text they would be copied five times at twice the size.
    return html.encode(errors="surrogateescape").replace(_PLOTLY.encode(), plotly.read_bytes())


def paragraph(text: str) -> Markup:
    return Markup("<p>{}</p>").format(text)


def bullets(items: Iterable[str]) -> Markup:
    listed = _each("<li>{}</li>", zip(items))
    return Markup("<ul>{}</ul>").format(listed) if listed else listed


def callout(headline: str, points: Sequence[str] | Mapping[str, str] = (), tone: str = "neutral") -> Markup:
    """Show an answer, with plain or labelled `points`. `tone` is `good`, `mixed`, `bad` or `neutral`."""
    box = Markup('<div class="callout {}"><p class="headline">{}</p>{}</div>')
    return box.format(tone, headline, pairs(points) if isinstance(points, Mapping) else bullets(points))


def grid(*blocks: Markup | None) -> Markup:
    """Show blocks side by side where there is room."""
    return Markup('<div class="grid">{}</div>').format(_joined(blocks))


def details(summary: str, *blocks: Markup | None) -> Markup:
    """Fold blocks away on screen until they are clicked. In print they are open."""
    return Markup("<details><summary>{}</summary>{}</details>").format(summary, _joined(blocks))


def pairs(values: Mapping[str, object]) -> Markup:
    return Markup("<dl>{}</dl>").format(_each("<dt>{}</dt><dd>{}</dd>", values.items()))


def _on_screen(block: Markup) -> Markup:
    """Leave a block out of print."""
    return Markup('<div class="screen">{}</div>').format(block)


def _each(form: str, rows: Iterable[tuple[object, ...]]) -> Markup:
    return Markup().join(Markup(form).format(*row) for row in rows)


def _joined(blocks: Iterable[Markup | None]) -> Markup:
    return Markup().join(block for block in blocks if block)


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _groups(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A line for each group of settings, or for each item of a group of groups, such as `models`."""
    for key, value in without_estimates(settings).items():
        if isinstance(value, Mapping) and all(isinstance(item, Mapping) for item in value.values()):
            yield from ((f"{key}.{name}", _inline(item)) for name, item in value.items())
        elif value is not None:
            yield key, _inline(value)


def _inline(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{k}: {_inline(item)}" for k, item in value.items() if item is not None) + "}"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list | tuple) else str(value)
