"""A panel's values at the time cursor, in writing."""

import numpy as np
from traitlets import dlink

from ...analysis import sentences
from ...analysis.scene import Scene
from ...drawing.description import Text
from ..panel import Panel, Prepared, time_plot
from ..redraws import SETTINGS, Changed
from ..state import State


class Reading(Panel):
    """It writes under another panel's plot, so that a moving cursor need not redraw or dim the curve."""

    def __init__(self, curve: Panel, watches: Changed | None = None) -> None:
        self._curve = curve
        super().__init__(curve.state, "reading", (watches or curve.watches) | {"time"})
        dlink((curve, "visible"), (self, "visible"))
        curve.spares.append(self)
        for control in curve.own_controls:
            self.redraws_on(control)

    def read(self, scene: Scene) -> str:
        return self._curve.read(scene)

    def lags(self, scene: Scene) -> bool:
        return self._curve.lags(scene)

    def prepare(self, scene: Scene, changed: Changed) -> Prepared:
        try:
            return Text(self.read(scene))
        except Exception as error:  # the curve meets it too, and reports it
            return error

    def show(self, scene: Scene, changed: Changed, prepared: Prepared) -> None:
        self._curve.write_reading(prepared.text if isinstance(prepared, Text) else "")

    def fade(self) -> None:
        """The text names its time, and is dimmed with the curve if anything else has changed."""


class PointReading(Reading):
    """That of HDS, which is written on the plot, over its point."""

    def read(self, scene: Scene) -> str:
        return sentences.reading(scene.view, scene.time)

    def show(self, scene: Scene, changed: Changed, prepared: Prepared) -> None:
        if not isinstance(prepared, Text):
            self.fade()
            return
        estimate = scene.view.hds.at(scene.time).estimate[0]
        height = np.log10(estimate) if 0 < estimate < np.inf else -30  # which is out of sight
        self._curve.plots[0].layer.reading = [scene.time, float(height), prepared.text]

    def fade(self) -> None:
        self._curve.plots[0].layer.reading = []


def hds_panel(state: State, name: str, watches: Changed) -> Panel:
    panel = Panel(state, name, watches, time_plot(state, "HDS against time", ticks=8))
    PointReading(panel, SETTINGS)
    return panel
