"""Every subject's marker against time, with the strip and the time window."""

import ipywidgets
import numpy as np

from ...analysis.scene import Scene
from ...charts import geometry
from ...core.bandwidths import Nearest, Normalised
from ...core.formatting import number
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...drawing.style import BLUE, GREY, ORANGE
from ..layer import dot, rgb
from ..panel import Panel
from ..parts import key, title
from ..redraws import CURSORS
from ..sliders import limits
from ..state import State


class SubjectsPanel(Panel):
    watches = Panel.watches | CURSORS

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = self.time_plot(
            "Subjects by marker and time. Up and down arrows move the strip",
            value="marker_value", value_reach="marker_bandwidth", time_reach="time_bandwidth",
        )  # fmt: skip
        self.main.layer.styles = [dot(GREY, hollow=True), dot(ORANGE)]
        self._drawn: Cohort | None = None
        self.paths = self.redraws_on(ipywidgets.ToggleButtons(options=["Steps", "Lines"]))
        self.spares = [self.paths]
        self.assemble(self.main, *[self.paths] * state.cohort.has_updates)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, layer, sliders = scene.view, self.main.layer, self.state.sliders
        with layer.hold_sync():
            if view.cohort is not self._drawn or "rescale" in changed:
                self._draw_subjects(view.cohort)
            layer.value_limits = limits(sliders.marker_value)
            widths = sliders.marker_bandwidth, sliders.time_bandwidth
            layer.reach_limits = [
                float(10**end) for slider in widths for end in (slider.min, slider.max)
            ]
            layer.fixed_reach = _fixed_reach(scene)

    def _draw_subjects(self, cohort: Cohort) -> None:
        plot, layer = self.main, self.main.layer
        rows, values, shown = (
            cohort.rows,
            geometry.subject_heights(cohort),
            geometry.subjects(cohort),
        )
        plot.set_range(y=geometry.marker_domain(cohort))
        plot.axes["y"].label = geometry.subjects_label(cohort, 32)
        exits = np.append(shown.exits, shown.outliers)
        layer.show_points(rows.stop[exits], values[exits], rows.event[exits], rows.subject[exits])
        labels = cohort.subject_labels[rows.subject[exits]]
        layer.names = {
            str(
                rows.subject[row]
            ): f"{label}: {'event' if rows.event[row] else 'censored'} at {number(rows.stop[row], 4)}"
            for row, label in zip(exits, labels, strict=True)
        }
        paths = shown.paths
        ends = values[paths]
        if self.paths.value == "Lines":
            continues = np.append(rows.subject[paths][1:] == rows.subject[paths][:-1], False)
            ends = np.where(continues, np.roll(ends, -1), ends)
        starts = np.maximum(rows.start[paths], max(rows.origin, plot.ranges["x"][0]))
        layer.show_segments(starts, values[paths], rows.stop[paths], ends, rows.subject[paths])
        keys = [
            key("●", ORANGE, "event"),
            key("○", GREY, "censored"),
            key("▇", BLUE + "55", "strip"),
        ]
        if shown.density is not None:
            total = shown.density.sum(axis=0)
            share = (shown.density[1] / np.maximum(total, 1))[..., None]
            # Each kind has its own scale, so that rare events show beside crowds of the censored.
            fullest = np.maximum(*map(_fullness, shown.density))
            opacity = (total > 0) * (0.2 + 0.8 * np.sqrt(fullest))
            layer.show_image(
                share * rgb(ORANGE) + (1 - share) * rgb(GREY),
                opacity,
                (*plot.ranges["x"], *plot.ranges["y"]),
            )
            keys[:2] = key("▇", ORANGE, "events"), key("▇", GREY, "censored")
        hint = '<span class="hds-key hds-soft">drag the strip, the cursor or an edge</span>'
        self.heading.value = title("Subjects", *keys, "" if cohort.has_updates else hint)
        self._drawn = cohort

    def fail(self, message: str) -> None:
        self._drawn = None
        super().fail(message)


def _fixed_reach(scene: Scene) -> list[float]:
    """The strip and the window, where they are not the sliders' own half-widths."""
    strips = scene.view.strips()
    if not isinstance(strips.marker_width, Nearest | Normalised):
        return []
    low, high = strips.edges(scene.marker_value)
    along = float(strips.time_reach(np.array([scene.time]))[0])
    return [(high - low) / 2, along, (high + low) / 2 - scene.marker_value]


def _fullness(counts: Floats) -> Floats:
    return np.minimum(counts / np.quantile(np.append(counts[counts > 0], 1), 0.99), 1)
