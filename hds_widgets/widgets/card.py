"""Any description on the screen: a heading with the key, over plots, a table or a sentence."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any, Self

import ipywidgets

from ..drawing.description import Description, Table, Text, charts_in
from ..drawing.typeset.html import as_html
from .bqplot_renderer import Axes, Plot
from .key import is_crowded, key_of
from .parts import explained, problem, row, styled, title

# The style sheet does the enlarging, so it needs no kernel.
ENLARGE = (
    '<label class="hds-enlarge" title="Enlarge, or put back">'
    '<input type="checkbox" aria-label="Enlarge"><svg viewBox="0 0 12 12" aria-hidden="true">'
    '<path d="M7 1h4v4M11 1 7 5M5 11H1V7M1 11l4-4"/></svg></label>'
)


class Card(ipywidgets.VBox):
    """It has a plot for each chart, and the last chart's key. The ``hint`` says what the pointer can do."""

    def __init__(
        self, *plots: Plot, controls: Sequence[Any] = (), hint: str = "", explanation: str = ""
    ) -> None:
        self.plots, self._hint = plots, hint
        self.description: Description | None = None
        self.reading = self._under = ""
        self.heading = ipywidgets.HTML(**styled("grow"))
        tools = explained(explanation) * bool(explanation) + ENLARGE * bool(plots)
        self.tools = ipywidgets.HTML(tools, **styled("tools"))
        self.below = ipywidgets.HTML(**styled("below"))
        self.body = ipywidgets.HBox(plots, **styled("pair"))
        head = row(self.heading, *controls, self.tools, kind="head")
        super().__init__([head, self.body, self.below], **styled("card"))
        self.spares = list(self.children)  # a panel may lay itself out in another way

    def explain(self, explanation: str) -> None:
        self.tools.value = explained(explanation) + ENLARGE

    def as_sentence(self) -> Self:
        """Lay the card out for a ``Text`` that runs under a grid of others."""
        self.children = [self.heading]
        self.add_class("hds-sentence").add_class("hds-wide")
        return self

    def draw(self, description: Description, axes: Axes = Axes.REFIT) -> None:
        self.description = description
        if isinstance(description, Text):
            lead = f"<b>{escape(description.lead)}</b> " * bool(description.lead)
            warning = problem(description.warning) if description.warning else ""
            self.heading.value = (
                f'<div role="status">{lead}{escape(description.text)}</div>{warning}'
            )
            return
        heading = title(description.title, note=description.note)
        if isinstance(description, Table):
            bare = replace(description, title="", note="")
            self.heading.value, self.below.value = heading, as_html(bare, styled=False)
            return
        charts = charts_in(description)
        for plot, chart in zip(self.plots, charts, strict=True):
            plot.draw(chart, axes)
        last = charts[-1]
        key, is_long = key_of(last), is_crowded(last)
        hint = f' <span class="hds-note">{escape(self._hint)}</span>' * bool(self._hint)
        caption = f'<div class="hds-caption">{escape(last.caption)}</div>' * bool(last.caption)
        self.heading.value = heading + key * (not is_long) + hint
        self._under = key * is_long + caption
        self.write_reading(self.reading)

    def write_reading(self, text: str) -> None:
        """Put the values at the cursor under the plots."""
        self.reading = text
        if charts_in(self.description):
            line = f'<div class="hds-reading">{escape(text)}</div>' * bool(text)
            self.below.value = line + self._under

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
