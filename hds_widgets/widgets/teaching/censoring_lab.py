"""Antolini's lesson: what becomes of the censored."""

from typing import Any

import ipywidgets
import numpy as np
from traitlets import Enum, Float, TraitError, validate

from ...analysis.teaching.censoring_methods import Weighting, require_small_and_binary
from ...charts import censoring_lab as charts
from ...data import datasets
from ...data.cohort import Cohort
from ..bqplot_renderer import Plot
from ..card import Card
from ..parts import grid, row, set_class, styled
from .lesson_widget import LessonWidget, tie_cursors

WEIGHTINGS = {
    "nobody": "complete_case",
    "everyone": "overall_weights",
    "same marker": "conditional_weights",
}
VIEWS = {"Weights": "weights", "Seven methods": "methods", "Large simulation": "simulation"}
CONTROLS = {
    "weights": ("horizon", "weighting"),
    "methods": ("horizon",),
    "simulation": ("dependence",),
}
LINE_HEIGHT = 15


class CensoringLab(LessonWidget):
    """A lesson on censoring: a few subjects, a horizon, and seven ways to count the censored.

    It shows how a censored subject's weight is passed on, what each of Antolini's methods makes of
    sensitivity and specificity, and their errors in a large simulation.

    Parameters
    ----------
    cohort : Cohort, optional
        Up to 30 subjects and one marker with two values, of which the higher is positive. They are
        lettered A, B, C and so on, in the order of their times. By default, Antolini's twenty.
    **traits
        Starting values for any of the traits.

    Attributes
    ----------
    show : {"weights", "methods", "simulation"}
        The view; a trait, as are the others.
    horizon : float
        The time by which a subject is a case. The simulation has its own, of 8.
    weighting : {"conditional_weights", "overall_weights", "complete_case"}
        Whether a censored subject's weight passes to those with the same marker, to everyone, or to
        nobody.
    dependence : float
        In the simulation, the log hazard ratio of censoring for one standard deviation of the
        marker.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> lab = hw.CensoringLab(horizon=8)
    >>> lab.horizon = 10
    >>> lab.close()
    """

    name = "Censoring lab"
    show = Enum(list(VIEWS.values()), "weights")
    horizon = Float()
    weighting = Enum(list(WEIGHTINGS.values()), "conditional_weights")
    dependence = Float(0, min=0, max=1)

    def __init__(self, cohort: Cohort | None = None, **traits: Any) -> None:
        self.cohort = datasets.antolini() if cohort is None else cohort
        require_small_and_binary(self.cohort)
        super().__init__()
        horizon = self._horizon_slider(8 if cohort is None else float(np.median(cohort.rows.stop)))
        menu = ipywidgets.Dropdown(options=list(WEIGHTINGS.items()), description="Weight passes to")
        self._controls = {
            "horizon": self.couple("horizon", horizon),
            "weighting": self.control("weighting", menu),
            "dependence": self.slider("dependence", "Censoring depends on the marker", ",.1f"),
        }
        self._make_cards(horizon)
        views = self.control("show", ipywidgets.ToggleButtons(options=list(VIEWS.items())))
        self._results = grid().add_class("hds-censoring")
        controls = row(views, *self._controls.values(), kind="controls")
        self.begin(["show", "horizon", "weighting", "dependence"], traits, controls, self._results)

    def _horizon_slider(self, start: float) -> ipywidgets.FloatSlider:
        """It stops short of the last subject, beyond whom there are no controls."""
        end = self.cohort.rows.stop[-1]
        decimals = -int(np.floor(np.log10(end / 50)))
        step = 10.0**-decimals
        self._ends = step, round(float(np.ceil(end / step - 1e-9) - 1) * step, decimals)
        self.horizon = float(np.clip(round(start, decimals), *self._ends))
        look = {"readout_format": f",.{max(decimals, 0)}f", **styled("grow")}
        return ipywidgets.FloatSlider(min=step, max=self._ends[1], description="Horizon", **look)

    def _make_cards(self, horizon: ipywidgets.FloatSlider) -> None:
        lines = np.bincount(Weighting(self.cohort, self.horizon, self.weighting).positive).max()
        height, words = int(46 + LINE_HEIGHT * max(lines, 10)), charts.EXPLANATIONS
        is_wordy = self.cohort.rows.stop[-1] >= 100  # long numbers leave room for fewer ticks
        plots = [
            Plot(f"{which} subjects. Left and right arrows move the horizon.", height, is_wordy)
            for which in ("Positive", "Negative")
        ]
        self.lives = Card(*plots, explanation=words["weights"]).add_class("hds-wide")
        self.tables = Card(explanation=words["methods"]).add_class("hds-wide")
        self.drift = Card(Plot("Each method's errors", narrow=True), explanation=words["errors"])
        self.estimates = Card(explanation=words["estimates"])
        self.verdict, self._remark = Card().as_sentence(), Card().as_sentence()
        self._views = {
            "weights": (self.lives, self.verdict),
            "methods": (self.tables.add_class("hds-methods"),),
            "simulation": (self.drift, self._remark, self.estimates),
        }
        self.cards = [card for view in self._views.values() for card in view]
        self.spares: list[ipywidgets.Widget] = [*self.cards, *tie_cursors(horizon, [self.lives])]

    @validate("horizon")
    def _valid_horizon(self, proposal: Any) -> float:
        (first, last), value = self._ends, float(proposal["value"])
        if not first * (1 - 1e-9) <= value <= last * (1 + 1e-9):
            raise TraitError(f"horizon is {value:g}. Give one from {first:g} to {last:g}.")
        return value

    def redraw(self, changed: frozenset[str]) -> None:
        if changed & {"horizon", "weighting"}:
            weighting = Weighting(self.cohort, self.horizon, self.weighting)
            self.lives.draw(charts.lives(weighting))
            self.verdict.draw(charts.verdict(weighting))
            for plot in self.lives.plots:
                plot.layer.name_with(weighting.about)
        if "horizon" in changed:
            self.tables.draw(charts.methods(self.cohort, self.horizon))
        if changed & {"dependence", "show"} and self.show == "simulation":
            bars, table, words = charts.errors(self.dependence)
            self.drift.draw(bars)
            self.estimates.draw(table)
            self._remark.draw(words)
        self._results.children = self._views[self.show]
        for name, control in self._controls.items():
            set_class(control, "hidden", name not in CONTROLS[self.show])
