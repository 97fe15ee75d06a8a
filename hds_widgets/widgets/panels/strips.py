"""The hazard of the strip under its slider, with its other views a click away."""

import ipywidgets

from ...analysis.scene import Scene
from ...charts import hazard_strips
from ...charts.catalog import PICTURES
from ...charts.explanations import EXPLANATIONS
from ...drawing.description import Description, Sheet
from ...hazard.strips.kernel_hazard import rows_to_count
from ..bqplot_renderer import Axes, Plot
from ..panel import Panel, time_plot
from ..parts import set_class
from ..redraws import Changed
from ..state import State

CURVES = {"hazard": "Hazard", "cumulative_hazard": "Cumulative"}
OTHERS = {"hazard_map": "Heat map", "kaplan_meier": "Kaplan-Meier"}
PROMPT_ROWS = 30_000  # a strip of so many is counted in about three milliseconds


class StripsPanel(Panel):
    """Under the name "strips" it has both ``CURVES`` side by side, and otherwise one at a time."""

    def __init__(self, state: State, name: str, watches: Changed) -> None:
        views = (CURVES if name in CURVES else {name: "Curves"}) | OTHERS
        options = [(label, view) for view, label in views.items()]
        self.views = ipywidgets.ToggleButtons(options=options, value=name)
        self._plots: dict[str, list[Plot]] = {}
        controls = state.sliders.marker_value, self.views
        super().__init__(state, name, watches, controls=controls)
        self._show_view()
        self.redraws_on(self.views)

    def _show_view(self) -> None:
        view = self.views.value
        if view not in self._plots:
            ties = {"value": "marker_value"} if view == "hazard_map" else {}
            names = list(CURVES) if view == "strips" else [view]
            self._plots[view] = [
                time_plot(self.state, PICTURES[one].label, narrow=view != "kaplan_meier", **ties)
                for one in names
            ]
            self.spares += self._plots[view]
        self.plots = self.body.children = tuple(self._plots[view])
        self.picture = PICTURES[view]
        self.explain(EXPLANATIONS[view])
        set_class(self, "no-strip", view == "kaplan_meier")

    def describe(self, scene: Scene, changed: Changed) -> Description:
        if (view := self.views.value) in OTHERS:
            return PICTURES[view].describe(scene)
        sheet = hazard_strips.strips(scene, roomy=self.axes_after(changed) is not Axes.HOLD)
        charts = dict(zip(CURVES, sheet.charts, strict=True))
        return Sheet(sheet.title, (charts[view],), sheet.note) if view in CURVES else sheet

    def lags(self, scene: Scene) -> bool:
        if self.views.value in OTHERS or len(scene.view.original.rows) <= PROMPT_ROWS:
            return False
        return rows_to_count(scene.view.strips(), scene.marker_value) > PROMPT_ROWS

    def read(self, scene: Scene) -> str:
        read = PICTURES[self.views.value].read  # ``picture`` changes only once it is drawn
        return read(scene) if read else ""

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        self._show_view()
