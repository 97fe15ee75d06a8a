"""Draw samples from a known truth, and watch estimates pile up around it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ipywidgets
from traitlets import Enum, Float, Int, TraitError, Unicode, link, validate

from ...analysis.scene import Check
from ...analysis.teaching.repeated_samples import SCENARIOS, Draw, Experiment, Pile
from ...charts.sampling_lab import pile_charts
from ...drawing.description import Text
from ...measures.catalog import DEFAULT_ESTIMATOR, hds_estimators
from ..bqplot_renderer import Plot
from ..card import Card
from ..parts import grid, row, styled
from ..worker import Worker, rest
from .lesson_widget import LessonWidget

SETTINGS = ["scenario", "correlation", "n", "censoring", "estimator", "smoothing"]
PLOTS = ("HDS of each sample", "The latest sample", "Coverage", "Incident AUC of each sample")
MOST_DRAWS = 1000


class SamplingLab(LessonWidget):
    """A lesson on sampling error: repeated estimates of HDS(t) and the AUC beside their truths.

    Parameters
    ----------
    **traits
        Starting values for any of the traits.

    Attributes
    ----------
    scenario : {"normal", "proportional", "time_varying", "u_shaped", "noise"}
        The law that samples are drawn from; a trait, as are all but ``pile``.
    correlation : float
        That of marker and time, in the normal scenario.
    n : int
        The subjects in a sample.
    censoring : float
        The share censored.
    estimator : str
        The name of an estimator of HDS, such as "smooth" or "cox".
    smoothing : float
        A factor on the bandwidths.
    time : float
        The cursor.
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
    time = Float(0)

    def __init__(self, **traits: Any) -> None:
        super().__init__()
        self._worker = Worker(self.lock)
        self._wanted = 1
        self.cards, self.verdict = [Card(Plot(label)) for label in PLOTS], Card().as_sentence()
        first, *others = self._layers = [card.plots[0].layer for card in self.cards]
        self.spares = [ipywidgets.jslink((first, "time"), (layer, "time")) for layer in others]
        self._links.append(link((self, "time"), (first, "time")))
        self._correlation = self.slider("correlation", "Correlation", 0.05)
        self._smoothing = self.control(
            "smoothing",
            ipywidgets.FloatLogSlider(
                base=2, min=-2, max=2, step=0.25, readout_format=".2f", **styled("grow")
            ),
        )
        buttons = [ipywidgets.Button(description=text) for text in ("Draw once", "Draw 100")]
        for button, count in zip(buttons, (1, 100), strict=True):
            button.on_click(lambda _, count=count: self.draw(count))
        scenarios = [(label, name) for name, label in SCENARIOS.items()]
        scenario = ipywidgets.Dropdown(options=scenarios, description="Scenario")
        estimators = [(kind.label, name) for name, kind in hds_estimators().items()]
        estimator = ipywidgets.Dropdown(options=estimators, description="Estimator")
        n = ipywidgets.IntSlider(
            min=50, max=2000, step=10, description="Subjects", **styled("grow")
        )
        for name, control in (("scenario", scenario), ("estimator", estimator), ("n", n)):
            self.control(name, control)
        censoring = self.slider("censoring", "Share censored", 0.05)
        self.begin(
            [*SETTINGS, "time"],
            traits,
            row(scenario, self._correlation, n, censoring, kind="controls"),
            row(estimator, self._smoothing, *buttons, kind="controls"),
            grid(*self.cards, self.verdict),
        )
        first.observe(lambda _: self.draw(0), "shown")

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
            self._correlation.disabled = self.scenario != "normal"
            self._smoothing.description = f"Bandwidths × ({experiment.bandwidth_text()})"
            first, last = experiment.times[[0, -1]].tolist()
            for layer in self._layers:
                layer.time_limits = [first, last, (last - first) / (len(experiment.times) - 1)]
            if "scenario" in changed:
                self.time = float(experiment.times[len(experiment.times) // 3])
            self._show(experiment.draw(0, with_interval=False))
            if self._layers[0].shown:
                self._worker.submit(partial(self._plan, self.pile, True))
        self.verdict.draw(Text(self.pile.sentence(self.time)))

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
            self.verdict.draw(Text(self.pile.sentence(self.time)))

    def _show(self, latest: Draw) -> None:
        for card, chart in zip(self.cards, pile_charts(self.pile, latest), strict=True):
            card.draw(chart)

    def close(self) -> None:
        if hasattr(self, "_worker"):
            self._worker.cancel()
            self._worker.join(2)
        super().close()
