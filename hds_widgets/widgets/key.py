"""A chart's key, as HTML."""

from collections.abc import Iterator
from html import escape

from ..drawing.description import Chart, Image, Line, Mark, Points, Strip
from ..drawing.style import BLUE, ORANGE
from .bqplot_renderer import css_colour

POINT_SYMBOLS = {
    "dot": "●",
    "ring": "○",
    "cross": "×",
    "square": "■",
    "diamond": "◆",
    "triangle": "▲",
}


def key_of(chart: Chart) -> str:
    warning = _entry("⚠", ORANGE, chart.warning) if chart.warning else ""
    return warning + "".join(entry for mark in chart.marks for entry in _entries(mark))


def _entries(mark: Mark) -> Iterator[str]:
    colour = css_colour(mark.colour)
    match mark:
        case Line(dashes="solid"):
            symbol = "━" if mark.width >= 2 else "─"
        case Line():
            symbol = "┅" if mark.dashes == "dotted" else "╍"
        case Points():
            symbol = POINT_SYMBOLS[mark.shape] if mark.radius > 2 else "·"
        case Strip() if mark.low == mark.high and mark.opacity == 1:
            symbol = "━"
        case _:
            symbol, colour = "▇", colour + "55" * (mark.opacity < 1)
    if isinstance(mark, Image) and mark.low_label:
        yield _entry(symbol, BLUE if mark.scale[0][0] < 0 else f"{colour}22", mark.low_label)
    if mark.label:
        yield _entry(symbol, colour, mark.label)


def _entry(symbol: str, colour: str, text: str) -> str:
    return f'<span class="hds-key"><i style="color:{colour}">{symbol}</i>{escape(text)}</span>'
