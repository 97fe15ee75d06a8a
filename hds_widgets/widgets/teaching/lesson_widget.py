"""What the teaching widgets share."""

import threading
from collections.abc import Iterable
from functools import partial
from typing import Any

import ipywidgets
from traitlets import TraitError, link

from ...core.formatting import number
from ..card import Card
from ..parts import styled
from ..sliders import Coupling, Slider
from ..snapshot import Root


def tie_cursors(slider: ipywidgets.FloatSlider, cards: Iterable[Card]) -> list[ipywidgets.Widget]:
    """Give these cards' plots a time cursor that moves with the slider. The links are returned."""
    step = slider.step or 10.0 ** -int(slider.readout_format.strip(",.f"))
    layers = [plot.layer for card in cards for plot in card.plots]
    for layer in layers:
        layer.time_limits, layer.time = [slider.min, slider.max, step], slider.value
    return [ipywidgets.jslink((slider, "value"), (layer, "time")) for layer in layers]


class LessonWidget(Root):
    """A widget whose traits are all redrawn by one method, ``redraw``."""

    def __init__(self) -> None:
        super().__init__()
        self.lock = threading.RLock()
        self._links: list[link] = []

    def control(self, trait: str, widget: ipywidgets.ValueWidget) -> Any:
        self._links.append(link((self, trait), (widget, "value")))
        return widget

    def couple(self, trait: str, slider: Slider) -> Any:
        """As in the explorer, a value that is given stays exact, and a move is rounded as shown."""
        slider.step = None
        coupling = Coupling(slider, getattr(self, trait), partial(setattr, self, trait))
        self.observe(lambda change: coupling.show(change["new"]), trait)
        return slider

    def slider(self, trait: str, description: str, digits: str = ",.2f") -> Any:
        """Over the whole range of the trait."""
        ends = {end: getattr(self.traits()[trait], end) for end in ("min", "max")}
        look = {"description": description, "readout_format": digits, **styled("grow")}
        return self.couple(trait, ipywidgets.FloatSlider(**ends, **look))

    def begin(
        self, watched: list[str], traits: dict[str, Any], *children: ipywidgets.Widget
    ) -> None:
        """Set the given traits, lay the children out, and redraw whenever a watched trait changes.

        The last child holds the results. Those before it are controls, and stay in view.
        """
        *controls, results = children
        self.children = [self.sheet, ipywidgets.VBox(controls, **styled("bar")), results]
        unknown = set(traits) - set(watched)
        if unknown:
            self.close()
            raise TypeError(f"There is no setting {sorted(unknown)}. Choose from {watched}.")
        try:
            for name, value in traits.items():
                setattr(self, name, value)
        except TraitError:
            self.close()
            raise
        self._watched = watched
        self.observe(self._changed, watched)
        self.redraw(frozenset(watched))

    def redraw(self, changed: frozenset[str]) -> None:
        raise NotImplementedError

    def wait(self) -> None:
        """Block until all that the controls ask for is drawn."""
        with self.lock:  # held by any redraw that is under way
            return

    def _changed(self, change: Any) -> None:
        with self.lock:
            self.redraw(frozenset({change["name"]}))
        self.picture_is_old()

    def caption(self) -> str:
        values = {name.replace("_", " "): getattr(self, name) for name in self._watched}
        settings = [
            f"{name} {number(value, 4) if isinstance(value, float) else value}"
            for name, value in values.items()
            if isinstance(value, int | float | str)
        ]
        return f"Settings: {', '.join(settings)}." * bool(settings)

    def close(self) -> None:
        for tie in getattr(self, "_links", []):
            tie.unlink()
        self._links = []
        super().close()

    def __repr__(self) -> str:
        return f"<{self.name}>"
