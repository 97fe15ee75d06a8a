"""A measure built up from single events, one step at a time."""

from dataclasses import replace

import ipywidgets

from ...analysis.scene import Scene
from ...charts.steps import STEPS
from ...drawing.description import Description, Sheet
from ..panel import Panel, linked_plot, time_plot
from ..redraws import Changed
from ..state import State


class StepsPanel(Panel):
    def __init__(self, state: State, name: str, watches: Changed) -> None:
        self.step = ipywidgets.ToggleButtons(options=STEPS[name])
        plot = (time_plot if name == "hds_steps" else linked_plot)(state, "Events, step by step")
        super().__init__(state, name, watches, plot, controls=[self.step])
        self.redraws_on(self.step)

    def describe(self, scene: Scene, changed: Changed) -> Description:
        sheet = super().describe(scene, changed)
        assert isinstance(sheet, Sheet)
        return replace(sheet.charts[self.step.index], title=sheet.title)
