"""What a chart's marks are: lines are named where they are drawn, and the rest in a key, as HTML."""

from collections.abc import Iterator
from html import escape

from ..drawing.description import Band, Chart, Image, Line, Mark, Points, Strip
from ..drawing.style import BLUE, INK, ORANGE

MOST_NAMES, MOST_LETTERS = 7, 30
POINT_SYMBOLS = {
    "dot": "●",
    "ring": "○",
    "cross": "×",
    "square": "■",
    "diamond": "◆",
    "triangle": "▲",
}


def css_colour(colour: str) -> str:
    return "var(--hds-ink)" if colour == INK else colour


def _labelled_lines(chart: Chart) -> list[Mark]:
    return [mark for mark in chart.marks if isinstance(mark, Line | Band) and mark.label]


def is_crowded(chart: Chart) -> bool:
    """Whether the names are too many or too long to be written on the plot."""
    lines = _labelled_lines(chart)
    return len(lines) > MOST_NAMES or any(len(line.label) > MOST_LETTERS for line in lines)


def named_in_place(chart: Chart) -> list[Mark]:
    """Also one that is not drawn yet, such as "Fitting…": in the heading, it would make the plot jump."""
    return [] if is_crowded(chart) else _labelled_lines(chart)


def key_of(chart: Chart) -> str:
    warning = _entry("⚠", ORANGE, chart.warning) if chart.warning else ""
    named = named_in_place(chart)
    return warning + "".join(
        entry for mark in chart.marks if mark not in named for entry in _entries(mark)
    )


def swatch(mark: Mark) -> tuple[str, str]:
    """A symbol that looks like the mark, and its colour in CSS."""
    colour = css_colour(mark.colour)
    match mark:
        case Line(dashes="solid"):
            return "━" if mark.width >= 2 else "─", colour
        case Line():
            return "┅" if mark.dashes == "dotted" else "╍", colour
        case Points():
            return POINT_SYMBOLS[mark.shape] if mark.radius > 2 else "·", colour
        case Strip() if mark.low == mark.high and mark.opacity == 1:
            return "━", colour
    return "▇", colour + "55" * (mark.opacity < 1)


def _entries(mark: Mark) -> Iterator[str]:
    symbol, colour = swatch(mark)
    if isinstance(mark, Image) and mark.low_label:
        yield _entry(symbol, BLUE if mark.scale[0][0] < 0 else f"{colour}22", mark.low_label)
    if mark.label:
        yield _entry(symbol, colour, mark.label)


def _entry(symbol: str, colour: str, text: str) -> str:
    return f' <span class="hds-key"><i style="color:{colour}">{symbol}</i>{escape(text)}</span>'
