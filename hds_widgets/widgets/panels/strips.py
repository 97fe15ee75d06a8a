"""The hazards of the strip under its slider, or at the press of a button the heat map of them all."""

from dataclasses import replace

import ipywidgets

from ...analysis.scene import Scene
from ...charts import hazard_strips
from ...charts.catalog import PICTURES
from ...drawing.description import Description
from ..bqplot_renderer import Axes
from ..panel import Panel, time_plot
from ..parts import set_class, styled
from ..redraws import Changed
from ..state import State

CURVES = ("hazard", "cumulative_hazard")


class StripsPanel(Panel):
    """It shows both ``CURVES``, unless it has the name of one. Its key lies on the last plot."""

    def __init__(self, state: State, name: str, watches: Changed) -> None:
        names = [name] if name in CURVES else CURVES
        self._places = [CURVES.index(one) for one in names]
        self.key = ipywidgets.HTML(**styled("inset"))
        plots = [time_plot(state, PICTURES[one].label, narrow=len(names) > 1) for one in names]
        plots[-1].children += (self.key,)
        tooltip = "Show the hazard of every strip"
        self.all_strips = ipywidgets.ToggleButton(description="Heat map", tooltip=tooltip)
        controls = state.sliders.marker_value, self.all_strips
        super().__init__(state, name, watches, *plots, controls=controls)
        self.redraws_on(self.all_strips)

    def describe(self, scene: Scene, changed: Changed) -> Description:
        if self.all_strips.value:
            return hazard_strips.heat_map(scene)
        sheet = hazard_strips.strips(scene, roomy=self.axes_after(changed) is not Axes.HOLD)
        return replace(sheet, charts=tuple(sheet.charts[place] for place in self._places))

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        is_map, count = self.all_strips.value, len(self._places)
        if is_map and len(self.body.children) == count:
            heat = time_plot(self.state, PICTURES["hazard_map"].label, value="marker_value")
            heat.children += (self.key,)
            self.body.children += (heat,)
        self.plots = self.body.children[count:] if is_map else self.body.children[:count]
        for plot in self.body.children:
            set_class(plot, "hidden", plot not in self.plots)
