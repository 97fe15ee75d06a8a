"""Draw samples from a known truth, and watch estimates pile up around it."""

from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from typing import Any

import ipywidgets
import numpy as np
from traitlets import Enum, Float, Int, link

from ...analysis.repeated_samples import SCENARIOS, Draw, Experiment, Pile
from ...charts import geometry
from ...drawing.style import BLUE, GREY, ORANGE
from ...measures.catalog import DEFAULT_ESTIMATOR, hds_estimators
from ..layer import dot
from ..parts import grid, key, row, styled, title
from ..worker import Check, Worker, rest
from .lesson_widget import LessonWidget, headed, heading

SETTINGS = ["scenario", "correlation", "n", "censoring", "estimator", "smoothing"]
MOST_DRAWS = 1000


class SamplingLab(LessonWidget):
    """Estimates of HDS(t) and the incident AUC beside their true values.

    Traits: ``scenario`` ("normal", "proportional", "time_varying", "u_shaped" or "noise"),
    ``correlation``, ``n``, ``censoring``, ``estimator``, ``smoothing`` (a factor on the
    bandwidths) and ``time``. ``pile`` holds the draws so far.
    """

    name = "Sampling lab"
    scenario = Enum(list(SCENARIOS), "normal")
    correlation = Float(-0.7, min=-0.9, max=0)
    n = Int(300, min=50, max=2000)
    censoring = Float(0.25, min=0, max=0.8)
    estimator = Enum(list(hds_estimators()), DEFAULT_ESTIMATOR)
    smoothing = Float(1, min=0.25, max=4)
    time = Float(0)

    def __init__(self, **traits: Any) -> None:
        super().__init__()
        self._worker = Worker(self.lock)
        self._wanted = 1
        self.hds, self.sample = (
            self.plot("HDS of each sample", "Time", "HDS(t)", ratios=True),
            self.plot("The latest sample", "Time", "Marker"),
        )
        self.coverage, self.auc = (
            self.plot("Coverage", "Time", "Share covered"),
            self.plot("Incident AUC of each sample", "Time", "Incident AUC(t)"),
        )
        self.band = self.hds.area(BLUE)
        self._marks = [
            (
                plot.line(BLUE, width=0.8, opacities=[0.25]),
                plot.line(BLUE),
                plot.line(ORANGE, line_style="dashed"),
                plot.line("var(--hds-ink)"),
            )
            for plot in (self.hds, self.auc)
        ]
        self.coverage.set_range(y=(0, 1.02))
        self.auc.set_range(y=(0.4, 1))
        self._nominal, self._covered = (
            self.coverage.line(GREY, width=1.2, line_style="dashed"),
            self.coverage.line(BLUE),
        )
        self.sample.layer.styles = [dot(GREY, 2.2, hollow=True), dot(ORANGE, 2.2)]
        self.spares = [
            ipywidgets.jslink((self.hds.layer, "time"), (plot.layer, "time"))
            for plot in self.plots[1:]
        ]
        self._links.append(link((self, "time"), (self.hds.layer, "time")))
        self.verdict, self.sample_heading = ipywidgets.HTML(**styled("sentence", "wide")), heading()
        self._correlation = self.slider("correlation", "Correlation", -0.9, 0, 0.05)
        self._smoothing = self.control(
            "smoothing",
            ipywidgets.FloatLogSlider(
                base=2, min=-2, max=2, step=0.25, readout_format=".2f", **styled("grow")
            ),
        )
        buttons = [ipywidgets.Button(description=text) for text in ("Draw once", "Draw 100")]
        for button, count in zip(buttons, (1, 100), strict=True):
            button.on_click(lambda _, count=count: self.draw(count))
        estimators = [(kind.label, name) for name, kind in hds_estimators().items()]
        keys = (
            key("━", "inherit", "truth"),
            key("━", BLUE, "estimates"),
            key("╍", ORANGE, "their mean"),
        )
        self.begin(
            [*SETTINGS, "time"],
            traits,
            row(
                self.control(
                    "scenario",
                    ipywidgets.Dropdown(
                        options=[(label, name) for name, label in SCENARIOS.items()],
                        description="Scenario",
                    ),
                ),
                self._correlation,
                self.control(
                    "n",
                    ipywidgets.IntSlider(
                        min=50, max=2000, step=10, description="Subjects", **styled("grow")
                    ),
                ),
                self.slider("censoring", "Share censored", 0, 0.8, 0.05),
                kind="controls",
            ),
            row(
                self.control(
                    "estimator", ipywidgets.Dropdown(options=estimators, description="Estimator")
                ),
                self._smoothing,
                *buttons,
                kind="controls",
            ),
            grid(
                headed(
                    heading(title("HDS(t)", *keys, key("▇", BLUE + "55", "latest 95% CI"))),
                    self.hds,
                ),
                headed(self.sample_heading, self.sample),
                headed(
                    heading(title("How often the interval holds the truth", key("╍", GREY, "95%"))),
                    self.coverage,
                ),
                headed(heading(title("Incident AUC(t)", *keys)), self.auc),
                self.verdict,
            ),
        )
        self.hds.layer.observe(lambda _: self.draw(0), "shown")

    def draw(self, count: int = 1) -> None:
        """Add this many samples to the pile, in the background."""
        with self.lock:
            self._wanted = min(self._wanted + count, MOST_DRAWS)
            self._worker.submit(partial(self._plan, self.pile, False))

    def wait(self) -> None:
        """Block until every sample that was asked for is drawn."""
        self.draw(0)
        self._worker.join()

    def redraw(self, changed: frozenset[str]) -> None:
        if changed != {"time"}:
            self._worker.cancel()
            experiment = Experiment(**{name: getattr(self, name) for name in SETTINGS})
            self.pile, self._wanted = Pile(experiment), 1
            self._correlation.disabled = self.scenario != "normal"
            self._smoothing.description = f"Bandwidths × ({experiment.bandwidth_text()})"
            self._set_axes(experiment, "scenario" in changed)
            self._show(experiment.draw(0, with_interval=False))
            if self.hds.layer.shown:
                self._worker.submit(partial(self._plan, self.pile, True))
        self.verdict.value = escape(self.pile.sentence(self.time))

    def _set_axes(self, experiment: Experiment, anew: bool) -> None:
        first, last = experiment.times[[0, -1]]
        for plot in self.plots:
            plot.set_range(x=geometry.padded(first, last, 0.02))
            plot.layer.time_limits = [
                float(first),
                float(last),
                float(last - first) / (len(experiment.times) - 1),
            ]
        self.coverage.draw(self._nominal, self.coverage.ranges["x"], [0.95, 0.95])
        if anew:
            self.hds.set_range(y=(0.8, 8) if self.scenario == "normal" else (0.8, 2.2))
            self.sample.set_range(y=geometry.marker_domain(experiment.law.sample(2000)))
            self.time = float(experiment.times[len(experiment.times) // 3])

    def _plan(self, pile: Pile, resting: bool, check: Check) -> Iterator[Callable[[], None]]:
        if resting:
            rest(check)
        while len(pile.draws) < self._wanted:
            yield partial(self._add, pile.experiment.draw(len(pile.draws), check=check))

    def _add(self, draw: Draw) -> None:
        self.pile.draws.append(draw)
        count = len(self.pile.draws)
        if count < 10 or count % 5 == 0 or count == self._wanted:
            self._show(draw)
            self.verdict.value = escape(self.pile.sentence(self.time))

    def _show(self, latest: Draw) -> None:
        pile, times = self.pile, self.pile.experiment.times
        curves = zip(
            (self.hds, self.auc), self._marks, ("hds", "auc"), pile.experiment.truths, strict=True
        )
        for plot, (earlier, newest, mean, truth), name, true_values in curves:
            plot.draw_many(earlier, times, pile.values(name)[-200:-1])
            plot.draw(newest, times, getattr(latest, name))
            plot.draw(mean, times, pile.mean(name) if len(pile.draws) > 1 else ())
            plot.draw(truth, times, true_values)
        self.hds.draw_band(self.band, times, latest.lower, latest.upper)
        self.hds.layer.message = latest.failure
        self.coverage.draw(self._covered, times, pile.coverage() if len(pile.draws) > 1 else ())
        self.coverage.layer.message = "" if len(pile.draws) > 1 else "Press Draw 100."
        seen = np.clip(latest.time, *self.sample.ranges["x"]) == latest.time
        self.sample.layer.show_points(latest.time[seen], latest.marker[seen], latest.event[seen])
        self.sample_heading.value = title(
            f"Sample {max(len(pile.draws), 1)}",
            key("●", ORANGE, f"{latest.event.sum()} events"),
            key("○", GREY, "censored"),
        )

    def close(self) -> None:
        if hasattr(self, "_worker"):
            self._worker.cancel()
            self._worker.join(2)
        super().close()
