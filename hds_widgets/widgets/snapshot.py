"""A picture saved with the notebook, which shows wherever the live widget does not."""

import base64
from collections.abc import Sequence
from html import escape
from typing import Any

import ipywidgets

from ..drawing.description import Sheet, charts_in
from .card import Card
from .parts import close_all, style_element


class Root(ipywidgets.VBox):
    """The outermost box of a widget: it carries the style sheet and leaves a picture behind."""

    name = ""
    cards: Sequence[Card] = ()

    def __init__(self) -> None:
        super().__init__(_dom_classes=["hds", "tex2jax_ignore", "mathjax_ignore"])
        self._snapshot_class = f"hds-snapshot-{self.model_id}"
        # This rule exists only while the widget is on the page, so it is what hides the picture.
        self.sheet = style_element(f".{self._snapshot_class}{{display:none!important}}")

    def picture(self) -> Sheet | None:
        """The widget's present state: by default, the charts of its ``cards`` under its ``name``."""
        charts = tuple(chart for card in self.cards for chart in charts_in(card.description))
        return Sheet(self.name, charts) if charts else None

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), **self._still()}

    def _ipython_display_(self) -> None:
        from IPython.display import display

        # The widget goes first, so that the browser builds it while the picture is drawn.
        display(super()._repr_mimebundle_(), raw=True)
        if still := self._still():
            display(still, raw=True)

    def _still(self) -> dict[str, str]:
        picture = self.picture()
        if picture is None:
            return {}
        from ..drawing.matplotlib_renderer import figure_bytes, render

        data = base64.b64encode(figure_bytes(render(picture), "png", dpi=80)).decode()
        image = f'<img class="{self._snapshot_class}" alt="{escape(picture.title)}" src="data:image/png;base64,{data}">'
        return {"image/png": data, "text/html": image}

    def close(self) -> None:
        """Release every child widget."""
        if getattr(self, "comm", None) is not None:
            close_all([self, self.sheet])
