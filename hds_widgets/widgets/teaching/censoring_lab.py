"""Antolini's lesson: what becomes of the censored."""

from typing import Any

import ipywidgets
import numpy as np
from traitlets import Enum, Float

from ...analysis import verification
from ...data import datasets
from ...data.errors import DataError
from ...drawing.style import BLUE, GREY, ORANGE, SERIES
from ...measures.horizon.classification import METHODS, Classification, classification
from ..layer import dot
from ..parts import grid, key, problem, row, styled, title
from .lesson_widget import LessonWidget, headed, heading

SIZES = np.arange(1, 6.01, 0.1)
NAMES = {method: method.replace("_", " ").replace("bayes", "Bayes") for method in METHODS}
WEIGHTINGS = [("same marker", "conditional_weights"), ("everyone", "overall_weights")]


def _table(result: Classification) -> str:
    (missed, found), (cleared, alarmed) = result.table.to_numpy()
    cells = [NAMES[result.method], *(f"{value:.2f}" for value in (found, missed, alarmed, cleared))]
    cells += [f"<b>{value:.3f}</b>" for value in (result.tpf, result.fpf)]
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


class CensoringLab(LessonWidget):
    """Twenty subjects, a horizon, and seven ways to count the censored.

    Traits: ``horizon``; ``weighting``, the method whose weights are drawn; ``dependence``, the log
    hazard ratio of censoring for one standard deviation of the marker in the large simulation.
    """

    name = "Censoring lab"
    horizon = Float(8, min=0.1, max=17)
    weighting = Enum([method for _, method in WEIGHTINGS], "conditional_weights")
    dependence = Float(0, min=0, max=1)

    def __init__(self, **traits: Any) -> None:
        super().__init__()
        self.cohort = datasets.antolini()
        rows = self.cohort.rows
        positive = rows.markers[:, 0] > 0
        self._height = np.argsort(np.lexsort((-rows.stop, positive))) + 1 + 2 * positive
        self.lives = self.plot(
            "Twenty subjects. Left and right arrows move the horizon.",
            "Time",
            "Marker negative  |  positive",
            height=268,
        )
        self.lives.set_range(x=(0, 18), y=(0, 23))
        self.lives.axes["y"].tick_values, self.lives.axes["y"].tick_labels = (
            np.array([11.5]),
            {"11.5": " "},
        )
        layer = self.lives.layer
        layer.time_limits = [0.1, 17, 0.1]
        layer.styles = [
            dot(GREY, 4, hollow=True),
            *(dot(colour, 4 * np.sqrt(size)) for colour in (BLUE, ORANGE) for size in SIZES),
        ]
        self.lives.draw(
            self.lives.line(GREY, width=1, opacities=[0.5]),
            np.column_stack([np.zeros(20), rows.stop]),
            np.column_stack([self._height] * 2),
        )
        horizon = self.slider("horizon", "Horizon τ", 0.1, 17, 0.1, ".1f")
        layer.time = self.horizon
        self.spares = [ipywidgets.jslink((horizon, "value"), (layer, "time"))]
        self.tables = ipywidgets.HTML()
        self.drift = [
            self.plot(
                f"Error of the {name}",
                "Dependence of censoring on the marker",
                f"{name} less truth",
                height=170,
            )
            for name in ("TPF", "FPF")
        ]
        self._lines = []
        for plot in self.drift:
            plot.set_range(x=(0, 1.02), y=(-0.2, 0.2))
            plot.rule(0)
            plot.layer.styles = [dot(colour, 4) for colour in SERIES]
            self._lines.append(plot.line(*SERIES, width=2))
        weighting = self.control(
            "weighting", ipywidgets.Dropdown(options=WEIGHTINGS, description="Weight passes to")
        )
        dependence = self.slider("dependence", "Censoring depends on the marker", 0, 1, 0.1, ".1f")
        legend = title(
            "Who counts, and how much",
            key("●", ORANGE, "case"),
            key("●", BLUE, "control"),
            key("○", GREY, "censored; point at one"),
        )
        methods = [
            key("━", colour, NAMES[method])
            for colour, method in zip(SERIES, verification.DISTINCT_METHODS, strict=False)
        ]
        self.begin(
            ["horizon", "weighting", "dependence"], traits,
            row(horizon, weighting, dependence, kind="controls"),
            grid(
                headed(heading(legend), self.lives),
                headed(heading(title("Seven two-by-two tables", note="+ and − are the marker")), self.tables),
                ipywidgets.HTML(title("20,000 simulated subjects", *methods), **styled("wide")),
                *self.drift,
            ),
        )  # fmt: skip

    def redraw(self, changed: frozenset[str]) -> None:
        if changed != {"dependence"}:
            try:
                self._draw_subjects()
            except DataError as error:
                self.lives.layer.show_points(self.cohort.rows.stop, self._height)
                self.lives.layer.segments, self.tables.value = b"", problem(error)
        if changed != {"weighting"}:
            self._draw_drift()

    def _draw_subjects(self) -> None:
        rows, layer = self.cohort.rows, self.lives.layer
        results = {
            method: classification(self.cohort, self.horizon, method=method) for method in METHODS
        }
        weight = np.asarray(results[self.weighting].weights)
        size = np.abs(weight[:, None] - SIZES).argmin(axis=1)
        passed = verification.transfers(
            self.cohort, self.horizon, self.weighting == "conditional_weights"
        )
        with layer.hold_sync():
            layer.show_points(
                rows.stop,
                self._height,
                (weight > 0) * (1 + size + len(SIZES) * (rows.stop <= self.horizon)),
                np.arange(20),
            )
            layer.show_segments(
                rows.stop[passed.giver],
                self._height[passed.giver],
                rows.stop[passed.taker],
                self._height[passed.taker],
                passed.giver,
            )
            layer.names = {
                str(row): f"counts {value:.2f}" if value else "passes its weight on"
                for row, value in enumerate(weight)
            }
        head = "".join(
            f"<th>{text}</th>"
            for text in ("", "cases +", "cases −", "controls +", "controls −", "TPF", "FPF")
        )
        body = "".join(map(_table, results.values()))
        self.tables.value = f'<table class="hds-table hds-roomy"><tr>{head}</tr>{body}</table>'

    def _draw_drift(self) -> None:
        reached = verification.DEPENDENCES[: 1 + round(10 * self.dependence)]
        errors = np.array([verification.errors(self.horizon, float(value)) for value in reached])
        for plot, line, values in zip(self.drift, self._lines, errors.T, strict=True):
            plot.draw(line, reached, values)
            plot.layer.show_points(reached[-1], values[:, -1], np.arange(len(values)))
