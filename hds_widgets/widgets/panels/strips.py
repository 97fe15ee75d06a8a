"""The hazard in the strip against everyone's, or all strips as a heat map."""

import ipywidgets
import numpy as np

from ...analysis.scene import Scene
from ...charts import geometry, hazards
from ...data.errors import counted
from ...drawing.style import BLUE, GREY, ORANGE
from ...survival.score import marker_quantile, score_name
from ..layer import rgb
from ..panel import RESCALING, Panel
from ..parts import key, set_class, styled, title
from ..plot import Plot
from ..sliders import limits
from ..state import State


class StripsPanel(Panel):
    watches = Panel.watches | {"marker_value"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.hazard = self.time_plot("Hazard in the strip", "Hazard", x_ticks=4, left=66)
        self.cumulative = self.time_plot(
            "Cumulative hazard in the strip", "Cumulative hazard", x_ticks=4, left=48
        )
        self.observed, self.lines = (
            [plot.line(*colours, width=width) for plot in (self.hazard, self.cumulative)]
            for colours, width in (([ORANGE], 1.5), ([GREY, BLUE], 2.5))
        )
        self.keys_inset = ipywidgets.HTML(**styled("inset"))
        self.cumulative.children = [*self.cumulative.children, self.keys_inset]
        self.heat: Plot | None = None
        self.body = ipywidgets.HBox([self.hazard, self.cumulative], **styled("pair"))
        self.all_strips = self.redraws_on(
            ipywidgets.ToggleButton(
                description="Heat map", tooltip="Show the hazard of every strip"
            )
        )
        self.assemble(self.body, state.sliders.marker_value, self.all_strips)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        if self.all_strips.value:
            self._show_heat_map(scene, changed)
        else:
            self._show_curves(scene, changed)
        for plot in self.plots:
            set_class(plot, "hidden", (plot is self.heat) != self.all_strips.value)

    def _show_curves(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plots = scene.view, (self.hazard, self.cumulative)
        curves = hazards.strip_curves(view, scene.marker_value)
        if changed & (RESCALING | {"estimator"}):
            high_risk = hazards.strip_curves(view, marker_quantile(view.cohort, 0.9))
            low_risk = hazards.strip_curves(view, marker_quantile(view.cohort, 0.1))
            for plot, *shown in zip(plots, curves, high_risk, low_risk, strict=True):
                plot.set_range(
                    y=(
                        0,
                        geometry.round_up(
                            1.1 * geometry.typical_top(list(np.vstack(shown)), 0) or 1
                        ),
                    )
                )
        members, events = hazards.strip_size(view, scene.marker_value)
        times, is_fitted = hazards.hazard_times(view.original), not view.settings.uses_strips
        for plot, line, observed, values in zip(
            plots, self.lines, self.observed, curves, strict=True
        ):
            plot.draw(line, times, values[[0, -1]])
            plot.draw(observed, times, values[1] if is_fitted else ())
            plot.layer.message = "" if members else "Nobody is in this strip. Move or widen it."
        keys = [key("━", BLUE, "strip")]
        if is_fitted:
            keys = [key("━", BLUE, "fitted"), key("─", ORANGE, "observed")]
        if members < 1000:  # on a line of its own, so that the key stays clear of the curves
            keys.append(key("", GREY, f"({counted(events, 'event')})"))
        self.keys_inset.value = "<br>".join([*keys, key("━", GREY, "everyone")])
        size = f"{members:,} rows" if view.cohort.has_updates else f"n = {members:,}"
        self.heading.value = title("Hazard strips", note=size)

    def _show_heat_map(self, scene: Scene, changed: frozenset[str]) -> None:
        view = scene.view
        if self.heat is None:
            self.heat = self.time_plot("Hazard of every strip", value="marker_value")
            self.body.children = [*self.body.children, self.heat]
        if changed == {"marker_value"}:
            return
        self.heat.set_range(y=geometry.marker_domain(view.cohort))
        self.heat.axes["y"].label = score_name(view.cohort)[:32]
        self.heat.layer.value_limits = limits(self.state.sliders.marker_value)
        ratio, times = hazards.hazard_ratio_map(view), hazards.hazard_times(view.original)
        colours = np.where(ratio[..., None] > 0, rgb(ORANGE), rgb(BLUE))
        extent = (*geometry.padded(times[0], times[-1], 0.005), *self.heat.ranges["y"])
        self.heat.layer.show_image(colours, np.abs(ratio) * 0.9 + 0.04, extent)
        limit = f"{hazards.HEAT_LIMIT:g}"
        self.heading.value = title(
            "Hazard strips", key("▇", BLUE, f"1/{limit}"), key("▇", ORANGE, f"{limit} × everyone's")
        )
