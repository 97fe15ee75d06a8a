"""HDS and the mutual information, built up from single events (Liang 2015, Figures 4.10, 4.11)."""

from html import escape

import ipywidgets
import numpy as np

from ...analysis.scene import Scene
from ...charts import geometry
from ...data.arrays import Floats
from ...drawing.style import BLUE, GREY, ORANGE, time_label
from ...measures.information.mutual_information import information_decimals
from ..layer import dot
from ..panel import RESCALING, Panel
from ..parts import styled, title
from ..state import State
from .information import draw_integral

HAZARDS = (
    "At each event: the hazard of everyone (grey), and of those with a "
    "similar marker (blue if higher, orange if lower)."
)
STEPS = {
    "hds": {
        "Hazards": HAZARDS,
        "Ratios": "Divide the one by the other: how many times the marker raised this subject's predicted hazard.",
        "Average": "Average the ratios of the events near each time. That is HDS(t).",
    },
    "information": {
        "Hazards": HAZARDS,
        "Log ratios": "Take the logarithm of their ratio: what the marker told us about this event, in nats.",
        "Area": "Give each event the width of its share of all event times. The signed area is the mutual information.",
    },
}
HEIGHT = 300


class StepsPanel(Panel):
    def __init__(self, state: State, measure: str) -> None:
        super().__init__(state)
        self.measure = measure
        self.step = self.redraws_on(
            ipywidgets.ToggleButtons(
                options=[
                    (f"{number}. {name}", name) for number, name in enumerate(STEPS[measure], 1)
                ]
            )
        )
        self.main = self.time_plot("Events, step by step", height=HEIGHT, left=70)
        self.main.layer.styles = [dot(ORANGE), dot(BLUE), dot(GREY, 2)]
        self.level, self.curve = (
            self.main.line(GREY, width=1.2, line_style="dashed"),
            self.main.line("var(--hds-ink)", width=3),
        )
        self.area = self.main.area(BLUE, ORANGE, opacity=0.5)
        self.caption = ipywidgets.HTML(**styled("sentence"))
        self.heading.value = title("HDS(t)" if measure == "hds" else "Mutual information")
        self.main.layer.decimals = information_decimals(state.cohort)
        self.assemble(ipywidgets.VBox([self.main, self.caption]), self.step)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plot, step = scene.view, self.main, self.step.value
        self.caption.value = escape(STEPS[self.measure][step])
        plot.clear()
        if step == "Area":
            self._show_area(scene)
            return
        plot.layer.warp = []
        plot.set_range(x=geometry.time_domain(view.original))
        plot.axes["x"].label = time_label(view.original.time_unit)
        _, times, subjects = geometry.shown_events(view.cohort)
        everyone, ratios, curve = geometry.event_ratios(view, self.measure)
        values: Floats
        if step == "Hazards":
            values, label = everyone * ratios, "Hazard"
        else:
            values, label = (
                (ratios, "λ(t|m) / λ(t)")
                if self.measure == "hds"
                else (np.log(ratios), "log λ(t|m) / λ(t)")
            )
        if changed & (RESCALING | {"shuffle"}):
            top = geometry.round_up(geometry.typical_top([values], 0) or 1)
            plot.set_range(
                y=geometry.log_ratio_domain(values) if step == "Log ratios" else (0, top)
            )
        plot.axes["y"].label = label
        if step == "Hazards":
            plot.layer.show_points(
                np.tile(times, 2),
                np.append(values, everyone),
                np.append(ratios > 1, np.full(len(times), 2)),
                np.tile(subjects, 2),
            )
            plot.layer.show_segments(
                times, everyone, times, np.minimum(values, plot.ranges["y"][1]), subjects
            )
            return
        plot.layer.show_points(times, values, ratios > 1, subjects)
        plot.draw(self.level, plot.ranges["x"], np.full(2, float(self.measure == "hds")))
        if step == "Average":
            plot.draw(self.curve, view.times, curve)

    def _show_area(self, scene: Scene) -> None:
        plot, area = self.main, geometry.integral(scene.view)
        plot.set_range(x=(0, min(geometry.round_up(area.edges[-1]), 1)))
        if not plot.layer.warp:
            plot.set_range(y=geometry.log_ratio_domain(area.event_heights))
        plot.axes["x"].label, plot.axes["y"].label = (
            "Share who have had the event, 1 − S(t)",
            "log λ(t|m) / λ(t)",
        )
        draw_integral(plot, self.area, area, geometry.shown_events(scene.view.cohort)[2], style=2)
