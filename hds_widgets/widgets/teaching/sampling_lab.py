"""Draw samples from a known truth, and watch estimates pile up around it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import ipywidgets
import numpy as np
from traitlets import Bool, Enum, Float, Int, TraitError, Unicode, validate

from ...analysis.scene import Check
from ...analysis.teaching.repeated_samples import SCENARIOS, Draw, Experiment, Pile
from ...charts.sampling_lab import EXPLANATIONS, pile_charts
from ...drawing.description import Text
from ...measures.catalog import DEFAULT_ESTIMATOR, hds_estimators
from ..bqplot_renderer import Axes, Plot
from ..card import Card
from ..parts import close_all, grid, row, set_class, styled, switch
from ..worker import Worker, rest
from .lesson_widget import LessonWidget, tie_cursors

SETTINGS = ["scenario", "correlation", "n", "censoring", "estimator", "smoothing", "resample"]
FIRST = ("scenario", "estimator", "time")
PLOTS = ("HDS of each sample", "Coverage", "The latest sample", "Incident AUC of each sample")
MOST_DRAWS = 1000


class SamplingLab(LessonWidget):
    """A lesson on sampling error: repeated estimates of HDS(t) and the AUC beside their truths.

    Parameters
    ----------
    controls : list of str, optional
        The traits that get a control. By default the scenario, the estimator and the time have
        one in view, and the rest are behind More.
    **traits
        Starting values for any of the traits.

    Attributes
    ----------
    scenario : {"normal", "proportional", "time_varying", "u_shaped", "noise"}
        The law that samples are drawn from; a trait, as are all but ``pile``. The menu calls
        "normal" the effect that fades: its marker and the logarithm of its time are normal.
    correlation : float
        That of marker and log time, in the normal scenario.
    n : int
        The subjects in a sample.
    censoring : float
        The share censored.
    estimator : str
        The name of an estimator of HDS, such as "smooth" or "cox".
    smoothing : float
        A factor on the bandwidths.
    resample : bool
        Whether to bootstrap the intervals of an estimator that has no formula for them. It is slow.
    time : float
        The cursor. It starts late, where a wrong model shows.
    pile : Pile
        The draws so far.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> lab = hw.SamplingLab(scenario="proportional", estimator="cox")
    >>> lab.draw(3)
    >>> lab.wait()
    >>> len(lab.pile.draws) >= 3
    True
    >>> lab.close()
    """

    name = "Sampling lab"
    scenario = Enum(list(SCENARIOS), "normal")
    correlation = Float(-0.7, min=-0.9, max=0)
    n = Int(300, min=50, max=2000)
    censoring = Float(0.25, min=0, max=0.8)
    estimator = Unicode(DEFAULT_ESTIMATOR)
    smoothing = Float(1, min=0.25, max=4)
    resample = Bool(False)
    time = Float(0)

    def __init__(self, controls: Sequence[str] | None = None, **traits: Any) -> None:
        names = [*SETTINGS, "time"]
        if not set(controls or ()) <= set(names):
            raise ValueError(f"Choose controls from {', '.join(names)}.")
        super().__init__()
        self._worker = Worker(self.lock)
        self._wanted = 1
        self.cards = [
            Card(Plot(label), explanation=words)
            for label, words in zip(PLOTS, EXPLANATIONS, strict=True)
        ]
        self.verdict = Card().as_sentence()
        self._layers = [card.plots[0].layer for card in self.cards]
        self._controls = self._make_controls()
        self._controls["time"] = (
            ipywidgets.FloatSlider()
        )  # it holds the place of the scenario's own
        self._cursor_links: list[Any] = []
        rows = self._rows(controls)
        self._first_row, self.spares = rows[0], list(self._controls.values())
        self._first_time = traits.pop("time", None)  # its range depends on the scenario
        results = grid(self.cards[0], self.verdict, *self.cards[1:])
        self.begin(names, traits, *rows, results)
        self._layers[0].observe(lambda _: self.draw(0), "shown")

    def _make_controls(self) -> dict[str, Any]:
        scenarios = [(label, name) for name, label in SCENARIOS.items()]
        estimators = [(kind.label, name) for name, kind in hds_estimators().items()]
        look = {"description": "Bandwidths ×", "readout_format": ",.3r", **styled("grow")}
        made = {
            "scenario": ipywidgets.Dropdown(options=scenarios, description="Scenario"),
            "estimator": ipywidgets.Dropdown(options=estimators, description="Estimator"),
            "n": ipywidgets.IntSlider(min=50, max=2000, description="Subjects", **styled("grow")),
            "resample": switch("Resample intervals", "For estimators with no formula; it is slow"),
        }
        return {name: self.control(name, control) for name, control in made.items()} | {
            "smoothing": self.couple(
                "smoothing", ipywidgets.FloatLogSlider(min=-np.log10(4), max=np.log10(4), **look)
            ),
            "censoring": self.slider("censoring", "Share censored"),
            "correlation": self.slider("correlation", "Correlation"),
        }

    def _rows(self, names: Sequence[str] | None) -> list[ipywidgets.HBox]:
        once = ipywidgets.Button(description="Draw once")
        once.on_click(lambda _: self.draw(1))
        many = ipywidgets.Button(description="Draw 100", tooltip="Fill up to the next hundred")
        many.on_click(lambda _: self.draw(100 - self._wanted % 100))
        first = [self._controls[name] for name in (FIRST if names is None else names)]
        if names is not None:
            return [row(*first, once, many, kind="controls")]
        order = "n", "smoothing", "censoring", "correlation", "resample"
        rest = row(*(self._controls[name] for name in order), kind="controls")
        more = ipywidgets.ToggleButton(description="More", **styled("more"))
        more.observe(lambda _: set_class(rest, "hidden", not more.value), "value")
        return [row(*first, once, many, more, kind="controls"), rest.add_class("hds-hidden")]

    @validate("estimator")
    def _valid_estimator(self, proposal: Any) -> str:
        """Not an ``Enum``, since users may define more."""
        if (name := str(proposal["value"])) not in hds_estimators():
            raise TraitError(f"estimator is {name!r}. Choose from {', '.join(hds_estimators())}.")
        return name

    def draw(self, count: int = 1) -> None:
        """Add samples to the pile, in the background.

        Parameters
        ----------
        count : int, default 1
            How many.
        """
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
            self._controls["correlation"].disabled = self.scenario != "normal"
            self._controls["smoothing"].disabled = not experiment.bandwidth_text()
            if "scenario" in changed:
                self._place_cursor(experiment.times.tolist())
            axes = Axes.REFIT if "scenario" in changed else Axes.GROW
            self._show(experiment.draw(0, with_interval=False), axes)
            if self._layers[0].shown:
                self._worker.submit(partial(self._plan, self.pile, True))
        self.verdict.draw(Text(self.pile.sentence(self.time)))

    def _place_cursor(self, times: list[float]) -> None:
        """With a new slider: a browser would fit the value to the old one's range, and send that back."""
        first, last, step = times[0], times[-1], round(times[1] - times[0], 9)
        old = self._controls["time"]
        for tie in [tie for tie in self._links if tie.target[0] is old]:
            tie.unlink()
            self._links.remove(tie)
        # It is set before the links are made, since a browser sends their first value back.
        wanted, self._first_time = self._first_time, None
        self.time = times[-len(times) // 8] if wanted is None else min(max(wanted, first), last)
        look = {"description": "Time", "readout_format": ".2f", **styled("grow")}
        slider = ipywidgets.FloatSlider(min=first, max=last, step=step, **look)
        self._controls["time"] = self.control("time", slider)
        self._first_row.children = [
            slider if one is old else one for one in self._first_row.children
        ]
        for cursor_link in self._cursor_links:
            cursor_link.close()
        close_all([old])
        self._cursor_links = tie_cursors(slider, self.cards)
        self.spares = [*self._controls.values(), *self._cursor_links]

    def _plan(self, pile: Pile, resting: bool, check: Check) -> Iterator[Callable[[], None]]:
        if resting:
            rest(check)
        while len(pile.draws) < self._wanted:
            yield partial(self._add, pile.experiment.draw(len(pile.draws), check=check))

    def _add(self, draw: Draw) -> None:
        self.pile.draws.append(draw)
        count = len(self.pile.draws)
        if count < 10 or count % 10 == 0 or count == self._wanted:
            self._show(draw)
            self.verdict.draw(Text(self.pile.sentence(self.time)))

    def _show(self, latest: Draw, axes: Axes = Axes.GROW) -> None:
        for card, chart in zip(self.cards, pile_charts(self.pile, latest), strict=True):
            card.draw(chart, axes)

    def close(self) -> None:
        if hasattr(self, "_worker"):
            self._worker.cancel()
            self._worker.join(2)
        super().close()
