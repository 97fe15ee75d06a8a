"""The mutual information as a signed area, filled up to the cursor."""

from collections.abc import Iterator

import numpy as np
from bqplot import Lines

from ...analysis import sentences
from ...analysis.scene import Scene
from ...charts import geometry
from ...data.arrays import Ints
from ...drawing.style import BLUE, GREY, ORANGE
from ...measures.information.mutual_information import information_decimals
from ..layer import dot
from ..panel import RESCALING, Panel
from ..parts import title
from ..plot import Plot
from ..sliders import limits
from ..state import State
from ..worker import Check


def draw_integral(
    plot: Plot, mark: Lines, area: geometry.Integral, subjects: Ints, style: int = 0
) -> None:
    x, y = area.outline()
    plot.draw(mark, x, [np.maximum(y, 0), np.minimum(y, 0)])
    with plot.layer.hold_sync():
        plot.layer.warp = [
            area.times.tolist(),
            area.edges.round(5).tolist(),
            *np.vstack([area.running, area.limits]).round(plot.layer.decimals + 2).tolist(),
        ]
        plot.layer.show_points(area.event_positions, area.event_heights, style, subjects)


class InformationPanel(Panel):
    watches = Panel.watches | {"band"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = plot = self.plot(
            "Mutual information. Left and right arrows move the time.",
            "Share who have had the event, 1 − S(t)", "log λ(t|m) / λ(t)",
        )  # fmt: skip
        plot.layer.time_limits = limits(state.sliders.time)
        plot.layer.decimals = information_decimals(state.cohort)
        plot.layer.styles = [dot(GREY, 1.6)]
        state.tie(plot.layer, time="time")
        self.area = plot.area(BLUE, ORANGE, opacity=0.5)
        self.smooth = plot.line("var(--hds-ink)", width=1.6)
        self.assemble(plot)

    def prepare(self, scene: Scene) -> None:
        scene.view.information()

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        test = f"{sentences.p_text(scene.view)}; " * (scene.band == "noise")
        summary = test + sentences.information_summary(scene.view, brief=True)
        self.heading.value = title("Mutual information", note=summary)
        if changed <= {"results", "band"}:
            return
        plot, area = self.main, geometry.integral(scene.view)
        if changed & (RESCALING | {"shuffle", "estimator"}) or area.edges[-1] > plot.ranges["x"][1]:
            plot.set_range(x=(0, min(geometry.round_up(1.03 * area.edges[-1]), 1)))
        if changed & RESCALING:
            plot.set_range(y=geometry.log_ratio_domain(area.event_heights))
        plot.draw(self.smooth, area.smooth_positions, area.smooth)
        draw_integral(plot, self.area, area, geometry.shown_events(scene.view.cohort)[2])

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        if scene.band != "none" and scene.view.settings.uses_strips:
            scene.view.information_interval(progress=check)
            yield
