"""Any description on the screen: a heading with the key, over plots, a table or a sentence."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Self

import ipywidgets
import pandas as pd

from ..charts.tables import html_text
from ..drawing.description import (
    Description,
    Image,
    Line,
    Mark,
    Points,
    Strip,
    Table,
    Text,
    charts_in,
)
from ..drawing.style import BLUE, ORANGE
from .bqplot_renderer import Axes, Plot, css_colour
from .parts import problem, row, styled, title

POINT_SYMBOLS = {"dot": "●", "ring": "○", "cross": "×"}


class Card(ipywidgets.VBox):
    """It has a plot for each chart. The key is the last chart's, and is in the heading unless it
    is given a widget of its own. The ``hint`` says what the pointer can do.
    """

    def __init__(
        self,
        *plots: Plot,
        controls: Sequence[ipywidgets.Widget] = (),
        key: ipywidgets.HTML | None = None,
        hint: str = "",
    ) -> None:
        self.plots, self.key, self._hint = plots, key, hint
        self.description: Description | None = None
        self.heading = ipywidgets.HTML(**styled("grow"))
        self.below = ipywidgets.HTML(**styled("below"))
        self.body = ipywidgets.HBox(plots, **styled("pair"))
        super().__init__([row(self.heading, *controls, kind="head"), self.body, self.below])
        self.spares = list(self.children)  # a panel may lay itself out in another way

    def as_sentence(self) -> Self:
        """Lay the card out for a ``Text`` that runs under a grid of others."""
        self.children = [self.heading]
        self.add_class("hds-sentence").add_class("hds-wide")
        return self

    def draw(self, description: Description, axes: Axes = Axes.REFIT) -> None:
        self.description = description
        if isinstance(description, Text):
            warning = problem(description.warning) if description.warning else ""
            self.heading.value = f'<div role="status">{escape(description.text)}</div>{warning}'
            return
        heading = title(description.title, note=description.note)
        if isinstance(description, Table):
            header, *lines = description.lines
            table = pd.DataFrame(lines, columns=header).set_index(header[0])
            self.heading.value, self.below.value = heading, html_text(table)
            return
        charts = charts_in(description)
        for plot, chart in zip(self.plots, charts, strict=True):
            plot.draw(chart, axes)
        last = charts[-1]
        entries = [entry for mark in last.marks for entry in _entries(mark)]
        heading += _entry("⚠", ORANGE, last.warning) if last.warning else ""
        if self.key is None:
            heading += "".join(entries)
        else:
            self.key.value = " ".join(entries)
        hint = f'<span class="hds-key hds-soft">{escape(self._hint)}</span>'
        self.heading.value = heading + hint * bool(self._hint)
        caption = f'<div class="hds-caption">{escape(last.caption)}</div>'
        self.below.value = caption * bool(last.caption)

    def fail(self, name: str, message: str) -> None:
        """Leave nothing stale on show, and say why."""
        self.description, self.below.value = None, ""
        self.heading.value = title(name) if self.plots else ""
        for plot in self.plots:
            plot.clear()
        self.say(message)

    def say(self, message: str) -> None:
        """Write an error over what is drawn."""
        for plot in self.plots:
            plot.layer.message = message
        if not self.plots:
            (self.below if self.below in self.children else self.heading).value += problem(message)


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
