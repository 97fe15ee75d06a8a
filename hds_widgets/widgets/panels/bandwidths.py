"""The panels that show how much depends on the bandwidths."""

from typing import Any

import ipywidgets

from ...charts.catalog import PICTURES
from ...charts.robustness import QUESTION
from ...core.bandwidths import Normalised
from ...drawing.description import Chart
from ..bqplot_renderer import Axes
from ..panel import Panel, linked_plot
from ..parts import styled, title
from ..redraws import Changed
from ..state import State

RULES = [("Likelihood", "likelihood"), ("Schoenfeld", "schoenfeld")]


class GridPanel(Panel):
    """A heat map over the two bandwidths; pressing on it sets them."""

    def __init__(self, state: State, name: str, watches: Changed) -> None:
        plot = linked_plot(state, f"{PICTURES[name].label}. Click to set the bandwidths.")
        plot.layer.gesture = "press"
        plot.layer.observe(self._pressed, "pointer")
        if "rule" in watches:
            rule = state.bind("rule", ipywidgets.ToggleButtons(options=RULES))
            super().__init__(state, name, watches, plot, controls=[rule])
        else:
            super().__init__(state, name, watches, plot, hint="click to move")

    def axes_after(self, changed: Changed) -> Axes:
        return Axes.REFIT  # the axes are the grid's edges, which no slider moves

    def _pressed(self, change: Any) -> None:
        state = self.state
        time, marker = (float(f"{10**position:.3g}") for position in change["new"][:2])
        with state.redraws.batch():
            state.time_bandwidth = time
            uses_strips = state.view.settings.uses_strips
            state.marker_bandwidth = Normalised(marker) if uses_strips else marker


class RobustnessPanel(Panel):
    follows_cursor = True

    def __init__(self, state: State, name: str, watches: Changed) -> None:
        label = "HDS under other choices"
        super().__init__(state, name, watches, linked_plot(state, label))

    def axes_after(self, changed: Changed) -> Axes:
        was_blank = not isinstance(self.description, Chart) or not self.description.marks
        return Axes.REFIT if was_blank else super().axes_after(changed)


def answer_panel(state: State, name: str, watches: Changed) -> Panel:
    panel = verdict_panel(state, name, watches)
    panel.children = [ipywidgets.HTML(title(QUESTION), **styled("question")), panel.heading]
    return panel


def verdict_panel(state: State, name: str, watches: Changed) -> Panel:
    panel = Panel(state, name, watches).as_sentence()
    panel.follows_cursor = True
    return panel
