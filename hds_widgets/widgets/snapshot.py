"""A picture saved with the notebook, which shows wherever the live widget does not."""

import base64
from html import escape
from typing import Any

import ipywidgets

from ..drawing.description import Sheet
from .parts import close_all, style_element


class Root(ipywidgets.VBox):
    """The outermost box of a widget: it carries the style sheet and leaves a picture behind."""

    def __init__(self) -> None:
        super().__init__(_dom_classes=["hds", "tex2jax_ignore", "mathjax_ignore"])
        self._snapshot_class = f"hds-snapshot-{self.model_id}"
        # This rule exists only while the widget is on the page, so it is what hides the picture.
        self.sheet = style_element(f".{self._snapshot_class}{{display:none!important}}")

    def picture(self) -> Sheet | None:
        """The widget's present state."""
        return None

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
