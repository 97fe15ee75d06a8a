"""HDS(t), with its value written at the cursor."""

import numpy as np
from traitlets import dlink

from ...analysis import sentences
from ...analysis.scene import Scene
from ...drawing.description import Text
from ..panel import Panel, Prepared, time_plot
from ..redraws import SETTINGS, Changed
from ..state import State


class Reading(Panel):
    """It writes on another panel's plot, so that a moving cursor need not redraw or dim the curve."""

    def __init__(self, curve: Panel) -> None:
        self._layer = curve.plots[0].layer
        super().__init__(curve.state, "reading", SETTINGS | {"time"})
        dlink((curve, "visible"), (self, "visible"))
        curve.spares.append(self)

    def prepare(self, scene: Scene, changed: Changed) -> Prepared:
        try:
            return Text(sentences.reading(scene.view, scene.time))
        except Exception as error:  # the curve and the sentence meet it too, and report it
            return error

    def show(self, scene: Scene, changed: Changed, prepared: Prepared) -> None:
        if not isinstance(prepared, Text):
            self.fade()
            return
        estimate = scene.view.hds.at(scene.time).estimate[0]
        height = np.log10(estimate) if 0 < estimate < np.inf else -30  # which is out of sight
        self._layer.reading = [scene.time, float(height), prepared.text]

    def fade(self) -> None:
        self._layer.reading = []


def hds_panel(state: State, name: str, watches: Changed) -> Panel:
    panel = Panel(state, name, watches, time_plot(state, "HDS against time", ticks=8))
    Reading(panel)
    return panel
