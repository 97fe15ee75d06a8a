"""The subjects, with a strip and a time window that can be dragged, and resized by their edges."""

import ipywidgets

from ...analysis.scene import Scene
from ...charts.subjects import last_seen, subjects
from ...core.bandwidths import Nearest, Normalised
from ...drawing.description import Cursor, Description, Strip, charts_in
from ..bqplot_renderer import Axes
from ..panel import Panel, time_plot
from ..redraws import Changed
from ..state import State


class SubjectsPanel(Panel):
    def __init__(self, state: State, name: str, watches: Changed) -> None:
        label = "Subjects by marker and time. Up and down arrows move the strip"
        ties = {"value_reach": "marker_bandwidth", "time_reach": "time_bandwidth"}
        plot = time_plot(state, label, value="marker_value", **ties)
        plot.layer.name_with(lambda subject: last_seen(state.view.original, subject))
        self.paths = ipywidgets.ToggleButtons(options=["Steps", "Lines"])
        has_updates = state.cohort.has_updates
        hint = "" if has_updates else "drag the strip, cursor or an edge"
        super().__init__(state, name, watches, plot, controls=[self.paths] * has_updates, hint=hint)
        self.redraws_on(self.paths)

    def describe(self, scene: Scene, changed: Changed) -> Description:
        return subjects(scene, joined=self.paths.value == "Lines")

    def draw(self, description: Description, axes: Axes = Axes.REFIT) -> None:
        super().draw(description, axes)
        state, layer, fixed = self.state, self.plots[0].layer, []
        match state.view.widths()[0], charts_in(description)[0].marks:
            # These widths are not in the axes' units, so the browser cannot draw them by itself.
            case Nearest() | Normalised(), (*_, Strip(low, high), Cursor(_, reach)):
                fixed = [(high - low) / 2, reach, (high + low) / 2 - state.marker_value]
        sliders = state.sliders.marker_bandwidth, state.sliders.time_bandwidth
        layer.reach_limits = [float(10**end) for one in sliders for end in (one.min, one.max)]
        layer.fixed_reach = fixed
