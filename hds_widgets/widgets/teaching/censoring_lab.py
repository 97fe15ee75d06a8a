"""Antolini's lesson: what becomes of the censored."""

from typing import Any

import ipywidgets
import numpy as np
from traitlets import Enum, Float

from ...charts import censoring_lab as charts
from ...data import datasets
from ...data.errors import DataError
from ..bqplot_renderer import Plot
from ..card import Card
from ..parts import grid, row
from .lesson_widget import LessonWidget

WEIGHTINGS = [("same marker", "conditional_weights"), ("everyone", "overall_weights")]


class CensoringLab(LessonWidget):
    """A lesson on censoring: twenty subjects, a horizon, and seven ways to count the censored.

    It shows what each of Antolini's methods makes of sensitivity and specificity, and their errors
    in a large simulation.

    Parameters
    ----------
    **traits
        Starting values for any of the traits.

    Attributes
    ----------
    horizon : float
        The time by which a subject is a case; a trait, as are the others.
    weighting : str
        The method whose weights are drawn.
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
    horizon = Float(8, min=0.1, max=17)
    weighting = Enum([method for _, method in WEIGHTINGS], "conditional_weights")
    dependence = Float(0, min=0, max=1)

    def __init__(self, **traits: Any) -> None:
        super().__init__()
        self.cohort = datasets.antolini()
        lives = Plot("Twenty subjects. Left and right arrows move the horizon.", 268)
        self.lives, self.tables = Card(lives, hint="point at one"), Card().add_class("hds-roomy")
        self.drift = Card(Plot("Error of the TPF", 170), Plot("Error of the FPF", 170))
        self.cards = [self.lives, self.tables, self.drift.add_class("hds-wide")]
        horizon = self.slider("horizon", "Horizon τ", 0.1, ".1f")
        lives.layer.time_limits, lives.layer.time = [0.1, 17, 0.1], self.horizon
        self.spares = [ipywidgets.jslink((horizon, "value"), (lives.layer, "time"))]
        weighting = ipywidgets.Dropdown(options=WEIGHTINGS, description="Weight passes to")
        dependence = self.slider("dependence", "Censoring depends on the marker", 0.1, ".1f")
        controls = row(horizon, self.control("weighting", weighting), dependence, kind="controls")
        self.begin(["horizon", "weighting", "dependence"], traits, controls, grid(*self.cards))

    def redraw(self, changed: frozenset[str]) -> None:
        if changed != {"dependence"}:
            try:
                weights = charts.weights(self.cohort, self.horizon, self.weighting)
                self.tables.draw(charts.two_by_two_tables(self.cohort, self.horizon))
            except DataError as error:
                weights = np.zeros(self.cohort.n_subjects)
                self.tables.fail("", str(error))
            self.lives.draw(charts.lives(self.cohort, self.horizon, self.weighting, weights))
            self.lives.plots[0].layer.name_with(
                lambda row: f"counts {weights[row]:.2f}" if weights[row] else "passes its weight on"
            )
        if changed != {"weighting"}:
            self.drift.draw(charts.errors(self.horizon, self.dependence))
