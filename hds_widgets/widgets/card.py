"""Any description on the screen: a heading with the key, over plots, a table or a sentence."""

from collections.abc import Sequence
from html import escape
from typing import Any, Self

import ipywidgets
import pandas as pd

from ..charts.tables import html_text
from ..drawing.description import Description, Table, Text, charts_in
from .bqplot_renderer import Axes, Plot
from .key import key_of
from .parts import problem, row, styled, title


class Card(ipywidgets.VBox):
    """It has a plot for each chart. The key is the last chart's, and is in the heading unless
    ``key`` is set to another widget. The ``hint`` says what the pointer can do.
    """

    key: ipywidgets.HTML | None = None

    def __init__(self, *plots: Plot, controls: Sequence[Any] = (), hint: str = "") -> None:
        self.plots, self._hint = plots, hint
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
        key, caption = key_of(charts[-1]), escape(charts[-1].caption)
        hint = f'<span class="hds-key hds-soft">{escape(self._hint)}</span>' * bool(self._hint)
        self.heading.value = heading + key * (self.key is None) + hint
        if self.key is not None and not (caption and self.key is self.below):
            self.key.value = key
        if caption:
            above = key * (self.key is self.below)
            self.below.value = f'{above}<div class="hds-caption">{caption}</div>'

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
