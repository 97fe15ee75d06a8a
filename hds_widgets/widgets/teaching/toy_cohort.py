"""Twenty subjects to drag about, with the estimates following."""

from html import escape
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from traitlets import Int

from ...data.cohort import Cohort
from ...data.errors import DataError
from ...drawing.style import BLUE, GREEN, GREY, ORANGE
from ...measures.hds.cox import CoxHDS, hazard_ratios
from ...measures.hds.nonparametric import NonparametricHDS
from ...measures.horizon.cumulative_auc import CumulativeAUC
from ...measures.incident_auc import IncidentAUC
from ..layer import dot
from ..parts import grid, key, problem, row, styled, switch, title
from .lesson_widget import LessonWidget, headed, heading

START = pd.DataFrame(
    {
        "time": [0.5, 0.9, 1.4, 1.8, 2.2, 2.7, 3.1, 3.5, 4.0, 4.4, 4.9, 5.4, 5.9, 6.4, 7.0, 7.5, 8.1, 8.6, 9.2, 9.7],
        "event": np.array([1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0], dtype=bool),
        "marker": [9.0, 7.4, 8.2, 4.6, 5.8, 8.6, 6.6, 3.0, 4.0, 7.0, 5.4, 6.2, 2.4, 3.6, 5.0, 1.4, 3.4, 4.4, 2.0, 1.0],
    }
)  # fmt: skip
TIMES = np.linspace(0.05, 10, 200)
BANDWIDTH = 2.5


class ToyCohort(LessonWidget):
    """Drag a subject, or double-click to censor them. ``frame`` is the table as it stands.

    The trait ``subject``, from 1 to 20, is the one that the sliders move.
    """

    name = "Toy cohort"
    subject = Int(1, min=1, max=len(START))

    def __init__(self, **traits: Any) -> None:
        super().__init__()
        self.frame, self._showing = START.copy(), False
        self.people = self.plot("Twenty subjects to drag", "Time", "Marker", height=416)
        self.hds, self.auc = (
            self.plot("HDS of the toy cohort", "Time", "HDS(t)", ratios=True),
            self.plot("AUC of the toy cohort", "Time", "AUC(t)"),
        )
        for plot, span in zip(self.plots, ((0, 10), (0.3, 20), (0, 1.02)), strict=True):
            plot.set_range(x=(0, 10), y=span)
        self.hds.rule(1)
        self.auc.rule(0.5)
        self._lines = self.hds.line(BLUE, GREEN), self.auc.line(BLUE, ORANGE)
        layer = self.people.layer
        layer.gesture, layer.styles = (
            "point",
            [dot(GREY, 6, hollow=True), dot(ORANGE, 6), dot("", 10, hollow=True)],
        )
        layer.observe(self._dragged, "pointer")
        layer.on_msg(lambda _, content, __: self._toggled(int(content["toggled"])))
        self._fields: dict[str, Any] = {
            name: ipywidgets.FloatSlider(
                min=0.1,
                max=9.9,
                step=0.1,
                description=name.capitalize(),
                readout_format=".1f",
                **styled("grow"),
            )
            for name in ("time", "marker")
        }
        self._fields["event"] = switch("Had the event")
        for name, control in self._fields.items():
            control.observe(lambda change, name=name: self._edited(name, change["new"]), "value")
        reset = ipywidgets.Button(description="Reset")
        reset.on_click(lambda _: self.reset())
        self.verdict = ipywidgets.HTML(**styled("sentence", "wide"))
        chooser = self.control(
            "subject", ipywidgets.Dropdown(options=range(1, len(START) + 1), description="Subject")
        )
        hds_keys = key("━", BLUE, "Cox"), key("━", GREEN, f"nonparametric, ± {BANDWIDTH}")
        self.begin(
            ["subject"],
            traits,
            row(chooser, *self._fields.values(), reset, kind="controls"),
            grid(
                headed(
                    heading(
                        title(
                            "Subjects",
                            key("●", ORANGE, "event"),
                            key("○", GREY, "censored"),
                            key("", GREY, "drag one; double-click to censor"),
                        )
                    ),
                    self.people,
                ),
                ipywidgets.VBox(
                    [
                        headed(heading(title("HDS(t)", *hds_keys)), self.hds),
                        headed(
                            heading(
                                title(
                                    "AUC(t)",
                                    key("━", BLUE, "incident cases"),
                                    key("━", ORANGE, "cumulative cases"),
                                )
                            ),
                            self.auc,
                        ),
                    ]
                ),
                self.verdict,
            ),
        )

    def change(self, subject: int, **values: float | bool) -> None:
        """Give a subject another ``time``, ``marker`` or ``event``."""
        with self.lock:
            for name, value in values.items():
                self.frame.loc[subject - 1, name] = value
            self.subject = subject
            self.redraw(frozenset({"frame"}))

    def reset(self) -> None:
        with self.lock:
            self.frame = START.copy()
            self.redraw(frozenset({"frame"}))

    def redraw(self, changed: frozenset[str]) -> None:
        frame, chosen = self.frame, self.subject - 1
        self._showing = True
        for name, control in self._fields.items():
            control.value = frame.loc[chosen, name].item()
        self._showing = False
        shown = [*range(len(frame)), chosen]
        self.people.layer.show_points(
            frame["time"][shown], frame["marker"][shown], np.append(frame["event"], 2), shown
        )
        curves, words = np.full((4, len(TIMES)), np.nan), ""
        estimators = [
            CoxHDS(),
            NonparametricHDS(BANDWIDTH, BANDWIDTH),
            IncidentAUC(),
            CumulativeAUC(),
        ]
        for number, estimator in enumerate(estimators):
            try:
                cohort = Cohort(
                    frame, time="time", event="event", markers=["marker"], allow="times"
                )
                curves[number] = estimator.fit(cohort).values(TIMES)
                ratio = hazard_ratios(cohort)["hazard_ratio"].item()
                words = escape(
                    f"{cohort.n_events} events. One more unit of the marker multiplies the hazard by {ratio:.2f}."
                )
            except DataError as error:
                words = problem(str(error).split(". ")[0] + ".")
        self.hds.draw(self._lines[0], TIMES, curves[:2])
        self.auc.draw(self._lines[1], TIMES, curves[2:])
        self.verdict.value = words

    def _edited(self, name: str, value: float | bool) -> None:
        if (
            not self._showing
            and abs(float(value) - float(self.frame.loc[self.subject - 1, name])) > 1e-6
        ):
            self.change(self.subject, **{name: value})

    def _dragged(self, change: Any) -> None:
        time, marker = np.clip(np.round(change["new"][:2], 1), 0.1, 9.9)
        self.change(int(change["new"][2]) + 1, time=time, marker=marker)

    def _toggled(self, row: int) -> None:
        if row >= 0:
            self.change(row + 1, event=not self.frame.loc[row, "event"])
