"""The panels of cases and controls."""

from functools import partial
from typing import Any

import ipywidgets
import numpy as np

from ...analysis.cases_and_controls import Definition, measure_of, suitable_measures
from ...analysis.causes import has_causes
from ...analysis.scene import Scene
from ...charts.cases_and_controls import distributions, roc
from ...drawing.description import Description, Sheet
from ...measures.horizon.roc import DEFINITIONS
from ..panel import UNANSWERED, Panel, linked_plot, time_plot
from ..parts import Menu, row, set_class
from ..redraws import Changed
from ..sliders import as_shown, limits
from ..state import State

CONTROLS = [("All non-cases", "non_cases"), ("Event-free only", "event_free")]


class DefinitionPanel(Panel):
    def __init__(self, state: State, name: str, watches: Changed) -> None:
        super().__init__(state, name, watches)
        options = [(one.capitalize(), one) for one in DEFINITIONS]
        choice = ipywidgets.Dropdown(options=options, description="Cases/controls")
        tooltip = "Whether those who have had a competing event count as controls"
        who = ipywidgets.Dropdown(options=CONTROLS, description="Controls", tooltip=tooltip)
        self.controls = state.bind("controls", who)
        controls = state.bind("definition", choice), state.sliders.second_time, self.controls
        self.children = [row(*controls, self.heading, kind="head")]
        self.add_class("hds-wide")

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        slider = self.state.sliders.second_time
        slider.description = "Landmark" if scene.definition == "interval/dynamic" else "Controls at"
        set_class(slider, "hidden", scene.definition in DEFINITIONS[:2])
        # The dynamic controls of incident cases are those at risk, so there is nothing to choose.
        is_open = has_causes(scene.view.original) and scene.definition != "incident/dynamic"
        set_class(self.controls, "hidden", not is_open)

    def fail(self, name: str, message: str) -> None:
        """The plots below say it in full."""
        super().fail(name, "Waiting for your answer above." if message == UNANSWERED else message)


class ROCPanel(Panel):
    """The curve beside the distributions that it comes from. Its point is the threshold."""

    def __init__(self, state: State, name: str, watches: Changed) -> None:
        plot = linked_plot(state, "ROC curve. Drag the point to move the threshold", narrow=True)
        plot.layer.gesture = "press"
        plot.layer.observe(self._dragged, "pointer")
        spread = linked_plot(state, "Marker distributions", narrow=True, value="marker_value")
        super().__init__(state, name, watches, spread, plot)

    def describe(self, scene: Scene, changed: Changed) -> Description:
        chart = roc(scene)
        return Sheet(chart.title, (distributions(scene), chart), chart.note)

    def _dragged(self, change: Any) -> None:
        if self.description is not None:
            state, (fpf, tpf) = self.state, change["new"][:2]
            curve = Definition.of(state.scene).roc(state.time)
            nearest = curve.threshold[np.hypot(curve.fpf - fpf, curve.tpf - tpf).argmin()]
            # Upwards, so that the same subjects stay above it wherever the slider is fine enough.
            first, last, step = limits(slider := state.sliders.marker_value)
            rounded = np.ceil(np.clip(nearest, first, last) / step - 1e-6) * step
            state.marker_value = as_shown(slider, rounded)


class MeasurePanel(Panel):
    def __init__(self, state: State, name: str, watches: Changed) -> None:
        self.choice = Menu("Measure", partial(setattr, state, "measure"))
        plot = time_plot(state, "The measure against time")
        super().__init__(state, name, watches, plot, controls=[self.choice])

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        options = {name: kind.label for name, kind in suitable_measures(scene).items()}
        self.choice.offer(options, measure_of(scene).name)
