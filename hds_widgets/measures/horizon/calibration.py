"""Predicted against observed risk at a horizon (Liang 2015, §1.3.1)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.censoring import Censoring
from ...core.formatting import number, p_equals
from ...core.risk_sets import RiskSets, risk_sets
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...data.progress import shows_progress
from ...drawing.description import Axis, Chart, Line, Segments
from ...drawing.frames import Printing, printed_frame
from ...drawing.picture import Pictured
from ...drawing.table import Printable, Table
from ..footnotes import footnote
from ..scales import LOGIT
from .brier_score import BrierScore
from .estimator import cumulative_definition


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Pictured, Printable):
    """Predicted against observed risk, as ``calibration`` returns it.

    Attributes
    ----------
    table : DataFrame
        One line a group: ``subjects``, mean ``predicted`` risk, and the ``observed`` cumulative
        incidence with ``lower`` and ``upper``; NaN where nobody is followed as far as the horizon.
    statistic, degrees_of_freedom, p_value : float
        The D'Agostino-Nam test, with each group's size reduced to what censoring leaves of it.
    uncorrected_statistic : float
        With the full sizes, as published. Under censoring it rejects too often.
    score, note : str
        Where the risks came from, such as "apparent" or "external", and any reason to doubt them.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> result = hw.calibration(hw.datasets.pbc(), 1100)
    >>> result.degrees_of_freedom, result.score
    (9, 'apparent')
    """

    table: pd.DataFrame
    statistic: float
    uncorrected_statistic: float
    degrees_of_freedom: int
    p_value: float
    definition: str
    score: str
    note: str = ""
    time_unit: str = ""
    has_design: bool = False

    def to_frame(self) -> pd.DataFrame:
        frame = self.table.copy()
        frame.attrs = {"definition": self.definition, "score": self.score}
        frame.attrs["has_design"] = self.has_design
        test = (
            f"D'Agostino and Nam's test of calibration: χ² = {self.statistic:.1f} on "
            f"{self.degrees_of_freedom} degrees of freedom, {p_equals(self.p_value)}"
        )
        note = footnote(
            "Subjects are grouped by predicted risk, and the observed risk allows for censoring",
            self.definition, "95%, on the logit scale", self.score,
            test * bool(self.degrees_of_freedom), self.note and f"Note: {self.note}",
            time_unit=self.time_unit,
        )  # fmt: skip
        words = {"predicted": "Mean predicted risk", "observed": "Observed risk"}
        labels = {str(group): str(group + 1) for group in frame.index}
        dashes = {
            "observed": "none of the group, or all, had the event, or none was followed so long"
        }
        return Printing("Calibration", note, words, dashes=dashes, labels=labels).of(frame)

    def printed(self, times: ArrayLike | None = None) -> Table:
        """The limits of a risk of 0 or 1 are the risk itself, which is no interval."""
        frame = self.to_frame()
        frame.loc[frame["upper"] - frame["lower"] < 1e-9, ["lower", "upper"]] = np.nan
        return printed_frame(frame, times)

    def chart(self) -> Chart:
        columns = ["predicted", "observed", "lower", "upper"]
        predicted, observed, lower, upper = self.table.dropna()[columns].to_numpy().T
        test = f"p = {number(self.p_value, 2)}"
        label = f"{test} ({self.score})"
        marks = (
            Line(predicted, observed, label=label, width=0, dots=True),
            Segments(predicted, lower, predicted, upper, width=2),
        )
        x, y = Axis("Predicted risk"), Axis("Observed risk")
        return Chart(
            "Calibration", x, y, marks, note=self.definition, warning=self.note,
            diagonal=True, qualifier=f"({test}; {self.score})",
            footnote="points: groups of predicted risk, with 95% CI; p is of the D'Agostino-Nam test",
        )  # fmt: skip

    def __repr__(self) -> str:
        return (
            f"D'Agostino-Nam χ² {self.statistic:.2f} on {self.degrees_of_freedom} degrees of freedom, "
            f"p = {number(self.p_value, 2)} ({self.score}): {self.definition}"
        ) + f"; {self.note}" * bool(self.note)


def _observed(sets: RiskSets, horizon: float) -> tuple[float, float]:
    """The cumulative incidence, and the size of the uncensored sample that would be as precise."""
    unknown = sets.is_censored & (sets.rows.stop < horizon)
    if unknown[-1]:
        return np.nan, np.nan
    risk = float(sets.incidence(np.array([horizon]))[0])
    if not 1e-12 < risk < 1 - 1e-12:
        return float(round(risk)), sets.effective_number(np.flatnonzero(~unknown))
    # The incidence is a mean under censoring weights. With one cause, this is Greenwood's variance.
    censoring = Censoring(sets, np.zeros(len(unknown), dtype=int))
    cases = censoring.factors(horizon) * (sets.is_event & (sets.rows.stop <= horizon))
    influence = (censoring.influence(cases, horizon) - risk) / sets.weight.sum()
    return risk, risk * (1 - risk) / float(sets.variance(influence))


def _cuts(sets: RiskSets, risks: Floats, groups: int) -> Floats:
    """Between the quantile groups of the population that the subjects stand for."""
    shares = np.arange(1, groups) / groups
    if sets.rows.sampling_weight is None:
        return np.asarray(np.quantile(risks, shares))
    order = np.argsort(risks)
    below = np.cumsum(sets.weight[order])
    return risks[order[np.searchsorted(below, (shares - 1e-12) * below[-1])]]


@shows_progress("Calibration")
def calibration(
    cohort: Cohort, horizon: float, *, groups: int = 10, **predictions: Any
) -> Calibration:
    """Compare predicted with observed risk at a horizon, in groups of predicted risk.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    horizon : float
        The time by which the event is predicted.
    groups : int, default 10
        The number of quantile groups.
    **predictions
        What to judge, if not a Cox model of the cohort's markers: a fitted ``model``, with ``data``
        if it needs more columns, or your own ``risks`` or ``survival``. A ``landmark`` keeps to
        those still followed at that time.

    Returns
    -------
    Calibration
        Predicted and observed risk by group, and a test of their agreement.

    Notes
    -----
    With a group's observed risk o, its mean predicted risk p, and the size n of an uncensored,
    unweighted group that would be as precise, the D'Agostino-Nam statistic is

        χ² = Σ n (o − p)² / (p (1 − p))

    The observed risk is Kaplan and Meier's, or Aalen and Johansen's where a cause competes.
    A model known to be fitted on just these rows costs it one degree of freedom. Censoring must be
    independent of the event time within each group.

    ``docs/horizon.md#measures-of-predicted-risk`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> result = hw.calibration(hw.datasets.pbc(), 1100, groups=3)
    >>> result.table[["predicted", "observed"]].round(2)
           predicted  observed
    group
    0           0.03      0.02
    1           0.08      0.05
    2           0.46      0.50
    """
    from scipy.special import chdtrc

    if not 2 <= groups <= 1000:
        raise ValueError(f"groups is {groups!r}. Give from 2 to 1,000.")
    fitted = BrierScore("marginal", **predictions).fit(cohort)
    check = fitted.curve([horizon], with_se=False)
    if np.isnan(check.estimate[0]):
        raise DataError(
            f"Calibration cannot be judged at {number(horizon, 4)}: {check.note[0]}. Choose another horizon."
        )
    sets, risks = risk_sets(fitted.judged_), fitted.predictions_.risks(horizon)
    group = np.searchsorted(_cuts(sets, risks, groups), risks)
    members = [np.flatnonzero(group == value) for value in np.unique(group)]
    size, predicted, observed, effective = np.array(
        [
            (
                sets.effective_number(inside),
                np.average(risks[inside], weights=sets.weight[inside]),
                *_observed(sets.among(inside), horizon),
            )
            for inside in members
        ]
    ).T
    lower, upper = LOGIT.interval(observed, np.sqrt(observed * (1 - observed) / effective))
    gaps = (observed - predicted) ** 2
    terms = np.where(gaps == 0, 0, divide(gaps, predicted * (1 - predicted), np.inf))
    known = np.isfinite(observed)
    statistic, freedom = (
        float((effective * terms)[known].sum()),
        int(known.sum()) - fitted.predictions_.fitted_here,
    )
    table = pd.DataFrame(
        {
            "subjects": [len(inside) for inside in members],
            "predicted": predicted,
            "observed": observed,
            "lower": lower,
            "upper": upper,
        }
    )
    definition = cumulative_definition(cohort, "non_cases", fitted.landmark, number(horizon, 4))
    remarks = [text for text, at in fitted.predictions_.remarks(check.times).items() if at[0]]
    return Calibration(
        table.rename_axis("group"), statistic, float((size * terms)[known].sum()), freedom,
        float(chdtrc(freedom, statistic)) if freedom else np.nan,
        "; ".join([definition, *cohort.design_remarks(False)]), check.score,
        "; ".join(filter(None, [fitted.caution_note(), *remarks])),
        cohort.time_unit, cohort.has_design,
    )  # fmt: skip
