"""What the teaching widgets share."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import ipywidgets
from traitlets import link

from ..parts import row, styled
from ..plot import Plot
from ..snapshot import Root

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def headed(heading: ipywidgets.HTML, *body: ipywidgets.Widget) -> ipywidgets.VBox:
    return ipywidgets.VBox([row(heading, kind="head"), *body])


def heading(value: str = "") -> ipywidgets.HTML:
    return ipywidgets.HTML(value, **styled("grow"))


class LessonWidget(Root):
    """A widget whose traits are all redrawn by one method, ``redraw``."""

    name = ""

    def __init__(self) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self.lock = threading.RLock()
        self._links: list[link] = []

    def control(self, trait: str, widget: ipywidgets.ValueWidget) -> Any:
        self._links.append(link((self, trait), (widget, "value")))
        return widget

    def slider(
        self,
        trait: str,
        description: str,
        low: float,
        high: float,
        step: float,
        digits: str = ".2f",
    ) -> Any:
        slider = ipywidgets.FloatSlider(
            min=low,
            max=high,
            step=step,
            description=description,
            readout_format=digits,
            **styled("grow"),
        )
        return self.control(trait, slider)

    def plot(self, *labels: str, **options: Any) -> Plot:
        self.plots.append(Plot(*labels, **options))
        return self.plots[-1]

    def begin(
        self, watched: list[str], traits: dict[str, Any], *children: ipywidgets.Widget
    ) -> None:
        """Set the given traits, lay the children out, and redraw whenever a watched trait changes."""
        self.children = [self.sheet, *children]
        unknown = set(traits) - set(watched)
        if unknown:
            self.close()
            raise TypeError(f"There is no setting {sorted(unknown)}. Choose from {watched}.")
        for name, value in traits.items():
            setattr(self, name, value)
        self.observe(self._changed, watched)
        self.redraw(frozenset(watched))

    def redraw(self, changed: frozenset[str]) -> None:
        raise NotImplementedError

    def _changed(self, change: Any) -> None:
        with self.lock:
            self.redraw(frozenset({change["name"]}))

    def picture(self) -> "tuple[Callable[[], Figure], str] | None":
        from ..still import still_of

        return lambda: still_of(self.plots), self.name

    def close(self) -> None:
        for tie in getattr(self, "_links", []):
            tie.unlink()
        self._links = []
        super().close()

    def __repr__(self) -> str:
        return f"<{self.name}>"
