"""ROC curves at one time, under four definitions of cases and controls (Liang 2015, §1.4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.formatting import number
from ...data.arrays import Floats, divide, remaining_sum, running_sum
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...drawing.description import Axis, Chart, Line
from ...drawing.picture import Pictured
from ..cases_and_controls import Groups
from ..incident_auc import IncidentAUC
from .cumulative_auc import CumulativeAUC

DEFINITIONS = ("cumulative/dynamic", "incident/dynamic", "interval/dynamic", "incident/static")


def auc_estimator(
    definition: str,
    landmark: float | None = None,
    static_horizon: float | None = None,
    censoring: str = "conditional",
) -> CumulativeAUC | IncidentAUC:
    """The estimator of the AUC over time under one definition."""
    if definition not in DEFINITIONS:
        raise ValueError(
            f"There is no definition {definition!r}. Choose from {', '.join(DEFINITIONS)}."
        )
    for name, value, owner in (
        ("landmark", landmark, DEFINITIONS[2]),
        ("static_horizon", static_horizon, DEFINITIONS[3]),
    ):
        if (value is None) == (definition == owner):
            raise ValueError(f"Give {name}= with the definition {owner!r}, and only with that one.")
    if definition.startswith("incident"):
        return IncidentAUC(static_horizon=static_horizon)
    return CumulativeAUC(censoring, landmark)


@dataclass(frozen=True, eq=False, repr=False)
class ROC(Pictured):
    """A subject is positive if their score is above the threshold.

    Attributes
    ----------
    threshold, tpf, fpf, ppv, npv, quantile
        One entry a threshold, from everyone positive to nobody. ``quantile`` is the share who are
        negative. Predictive values are NaN for incident cases, which have no prevalence.
    auc, definition, score, note
        The area; who the cases and controls are; whether the score is apparent; any warning.
    """

    threshold: Floats
    tpf: Floats
    fpf: Floats
    ppv: Floats
    npv: Floats
    quantile: Floats
    auc: float
    definition: str
    score: str
    note: str
    groups: Groups

    def to_frame(self) -> pd.DataFrame:
        columns = {name: getattr(self, name) for name in ("tpf", "fpf", "ppv", "npv", "quantile")}
        frame = pd.DataFrame(columns, index=pd.Index(self.threshold, name="threshold"))
        frame.attrs = {"definition": self.definition, "score": self.score, "auc": self.auc}
        return frame

    def at(self, threshold: float) -> pd.Series:
        """The line of ``to_frame`` that holds for any threshold."""
        index = np.searchsorted(self.threshold, threshold, side="right") - 1
        names = ("threshold", "tpf", "fpf", "ppv", "npv", "quantile")
        return pd.Series({name: getattr(self, name)[index] for name in names})

    def at_quantile(self, share: float) -> pd.Series:
        """The line at which this share of subjects is negative, or the first beyond it."""
        if not 0 <= share <= 1:
            raise ValueError(f"The quantile is {share!r}. Give a share from 0 to 1.")
        return self.at(self.threshold[np.searchsorted(self.quantile, share - 1e-12)])

    def chart(self) -> Chart:
        line = Line(self.fpf, self.tpf, label=f"AUC {self.auc:.3f} ({self.score})")
        x, y = Axis("False positive fraction"), Axis("True positive fraction")
        note = self.definition.replace("; ", ";\n")
        return Chart("ROC curve", x, y, (line,), note=note, warning=self.note, diagonal=True)

    def __repr__(self) -> str:
        return (
            f"ROC curve, AUC {self.auc:.3f} ({self.score}): {self.definition}. {self.note}".strip()
        )


def roc_of(fitted: CumulativeAUC | IncidentAUC, time: float) -> ROC:
    curve = fitted.curve([time], with_se=False)
    if np.isnan(curve.estimate[0]):
        raise DataError(
            f"There is no ROC curve at {number(time, 4)}: {curve.note[0]}. Choose another time."
        )
    groups = fitted.groups(float(time))
    present = groups.cases + groups.controls > 0
    cases, controls = groups.cases[present], groups.controls[present]
    hits, alarms = remaining_sum(cases), remaining_sum(controls)
    has_prevalence = isinstance(fitted, CumulativeAUC)
    negatives = running_sum(cases * has_prevalence + controls)
    return ROC(
        np.append(-np.inf, groups.values[present]), hits / hits[0], alarms / alarms[0],
        divide(hits, (hits + alarms) * has_prevalence), divide(running_sum(controls), negatives * has_prevalence),
        negatives / negatives[-1], groups.auc, f"{curve.definition}; t = {number(time, 4)}", curve.score,
        curve.note[0], groups,
    )  # fmt: skip


def roc(
    cohort: Cohort,
    time: float,
    *,
    definition: str = "cumulative/dynamic",
    landmark: float | None = None,
    static_horizon: float | None = None,
    censoring: str = "conditional",
) -> ROC:
    """The ROC curve of the cohort's score at one time.

    Parameters
    ----------
    definition
        "cumulative/dynamic": cases by ``time`` against those event-free then.
        "interval/dynamic": the same among those still followed at ``landmark``.
        "incident/dynamic": cases at ``time``, from a Cox model, against those event-free then.
        "incident/static": the same cases against those event-free at ``static_horizon``.
    censoring
        As in ``CumulativeAUC``, for the first two.
    """
    return roc_of(auc_estimator(definition, landmark, static_horizon, censoring).fit(cohort), time)
