"""ROC curves at one time, under four definitions of cases and controls (Liang 2015, §1.4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.formatting import decimals_for, number
from ...data.arrays import Floats, divide, remaining_sum, running_sum
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...data.progress import shows_progress
from ...drawing.combining import parts_of
from ...drawing.description import Axis, Chart, Line
from ...drawing.frames import Printing, printed_frame
from ...drawing.picture import Pictured
from ...drawing.table import Printable, Table
from ..cases_and_controls import Groups, require_controls
from ..footnotes import footnote
from ..incident_auc import IncidentAUC
from .cumulative_auc import CumulativeAUC

WORDS = {
    "threshold": "Threshold", "tpf": "Sensitivity", "fpf": "1 − specificity",
    "ppv": "Positive predictive value", "npv": "Negative predictive value", "quantile": "Share negative",
}  # fmt: skip
DEFINITIONS = ("cumulative/dynamic", "incident/dynamic", "interval/dynamic", "incident/static")
ROC_AXES = Axis("1 − specificity", (-0.015, 1.015)), Axis("Sensitivity", (-0.015, 1.015))


def auc_estimator(
    definition: str,
    landmark: float | None = None,
    static_horizon: float | None = None,
    censoring: str = "conditional",
    controls: str = "non_cases",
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
    require_controls(controls)
    if definition.startswith("incident"):
        return IncidentAUC(static_horizon=static_horizon, controls=controls)
    return CumulativeAUC(censoring, landmark, controls=controls)


@dataclass(frozen=True, eq=False, repr=False)
class ROC(Pictured, Printable):
    """An ROC curve, as ``roc`` returns it.

    A subject is positive if their score is above the threshold.

    Attributes
    ----------
    threshold, tpf, fpf : array of float
        One entry a threshold, from everyone positive to nobody: the sensitivity, and 1 −
        specificity.
    ppv, npv : array of float
        The share of all the positive who are cases, and of all the negative who are controls. They
        are NaN for incident cases, which have no prevalence.
    quantile : array of float
        The share who are negative.
    auc : float
        The area under the curve.
    definition, score, note : str
        Who the cases and controls are, whether the score is apparent, and any warning.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.roc(hw.datasets.pbc("bili"), 1100).at(2.0)[["tpf", "fpf"]].round(2).to_dict()
    {'tpf': 0.85, 'fpf': 0.29}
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
    time_unit: str = ""
    has_design: bool = False
    markers: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        columns = {name: getattr(self, name) for name in ("tpf", "fpf", "ppv", "npv", "quantile")}
        frame = pd.DataFrame(columns, index=pd.Index(self.threshold, name="threshold"))
        frame.attrs = {"definition": self.definition, "score": self.score, "auc": self.auc}
        frame.attrs["has_design"] = self.has_design
        note = footnote(
            "A subject is positive if their score is above the threshold", self.definition, "",
            self.score, f"The area under the whole curve is {self.auc:.3f}",
            self.note and f"Note: {self.note}", time_unit=self.time_unit,
        )  # fmt: skip
        omitted = ["quantile"] + ["ppv", "npv"] * bool(np.isnan(self.ppv).all())
        return Printing("ROC curve", note, WORDS, omitted, spread=11).of(frame)

    def printed(self, times: ArrayLike | None = None) -> Table:
        """At round thresholds near the tenths of the score. Each row is exact for its threshold."""
        near = np.array([self.at_quantile(share / 10)["threshold"] for share in range(1, 10)])
        near = np.unique(np.minimum(near, self.threshold[max(len(self.threshold) - 2, 1)]))
        decimals = decimals_for([], np.diff(near) * 10) if len(near) > 1 else decimals_for(near)
        # Rounded up, so that those at a threshold stay negative.
        rounded = near.round(decimals)
        thresholds = np.unique((rounded + 10.0**-decimals * (rounded < near)).round(decimals))
        rows = self.to_frame().iloc[np.searchsorted(self.threshold, thresholds, side="right") - 1]
        rows = rows.set_axis(pd.Index(thresholds, name="threshold"))
        rows["fpf"] = 1 - rows["fpf"]
        rows.attrs["printing"]["words"] = WORDS | {"fpf": "Specificity"}
        return printed_frame(rows, times)

    def at(self, threshold: float) -> pd.Series:
        """The fractions and predictive values at any threshold.

        Parameters
        ----------
        threshold : float
            Positive means above this.

        Returns
        -------
        Series
            One line of the curve.
        """
        index = np.searchsorted(self.threshold, threshold, side="right") - 1
        names = ("threshold", "tpf", "fpf", "ppv", "npv", "quantile")
        return pd.Series({name: getattr(self, name)[index] for name in names})

    def at_quantile(self, share: float) -> pd.Series:
        """The same where a given share of the subjects is negative, or just beyond that.

        Parameters
        ----------
        share : float
            From 0 to 1.

        Returns
        -------
        Series
            One line of the curve.
        """
        if not 0 <= share <= 1:
            raise ValueError(f"The quantile is {share!r}. Give a share from 0 to 1.")
        return self.at(self.threshold[np.searchsorted(self.quantile, share - 1e-12)])

    def chart(self) -> Chart:
        area, kind = f"AUC {self.auc:.3f}", [self.score] * (self.score != "marker")
        note = f"{self.definition} {self.time_unit}".strip()
        line = Line(self.fpf, self.tpf, label=" ".join([area, *(f"({one})" for one in kind)]))
        return Chart(
            "ROC curve", *ROC_AXES, (line,), warning=self.note, diagonal=True,
            note=note,
            qualifier=f"({'; '.join([area, *kind])})",
            particulars=(" + ".join(self.markers), parts_of(note)[-1]),
        )  # fmt: skip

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
    everyone = groups.cases + groups.controls + groups.others
    present = everyone > 0
    cases, controls = groups.cases[present], groups.controls[present]
    hits, alarms = remaining_sum(cases), remaining_sum(controls)
    has_prevalence = isinstance(fitted, CumulativeAUC)
    counted = everyone[present] if has_prevalence else controls
    positives, negatives = remaining_sum(counted), running_sum(counted)
    return ROC(
        np.append(-np.inf, groups.values[present]), hits / hits[0], alarms / alarms[0],
        divide(hits, positives * has_prevalence), divide(running_sum(controls), negatives * has_prevalence),
        negatives / negatives[-1], groups.auc, f"{curve.definition}; t = {number(time, 4)}", curve.score,
        curve.note[0], groups, curve.time_unit, curve.has_design, curve.markers,
    )  # fmt: skip


@shows_progress("ROC curve")
def roc(
    cohort: Cohort,
    time: float,
    *,
    definition: str = "cumulative/dynamic",
    landmark: float | None = None,
    static_horizon: float | None = None,
    censoring: str = "conditional",
    controls: str = "non_cases",
) -> ROC:
    """The ROC curve of the score at one time: sensitivity against 1 − specificity.

    The score is a single marker as it is, or the Cox linear predictor of several. A subject is
    positive if their score is above the threshold. For cases by a time where a cause competes, the
    score of several markers is their predicted cumulative incidence, as in ``CumulativeAUC``.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    time : float
        The time at which cases and controls are told apart.
    definition : str, default "cumulative/dynamic"
        Who the cases and the controls are. "cumulative/dynamic" takes cases by ``time`` against
        those event-free then, and "interval/dynamic" the same among those still followed at
        ``landmark``. "incident/dynamic" takes cases at ``time``, from a Cox model, against those
        event-free then, and "incident/static" against those event-free at ``static_horizon``.
    landmark : float, optional
        For interval/dynamic: the start of the interval.
    static_horizon : float, optional
        For incident/static: the later time at which the controls are still event-free.
    censoring : {"conditional", "marginal", "nearest_neighbour"}, default "conditional"
        For cases by a time: whether censoring weights come from subjects with a similar score or
        from everyone, or Kaplan-Meier curves around each score are used instead.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Where a cause competes: all who are not cases, as in R's riskRegression, or only those who
        are free of every cause. The controls of incident/dynamic are always the latter.

    Returns
    -------
    ROC
        The fractions and predictive values at every threshold, and the area.

    Notes
    -----
    For the score M and a threshold c, the true and the false positive fraction are

        TPF = P(M > c | case),  FPF = P(M > c | control)

    Censoring must be independent of the event time given the score. Incident cases need
    proportional hazards, and censoring unrelated to the score.

    ``docs/horizon.md#cases-and-controls`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> curve = hw.roc(hw.datasets.pbc(), 1100)
    >>> round(curve.auc, 2)
    0.9
    >>> curve.at_quantile(0.8)[["tpf", "fpf"]].round(2).to_dict()
    {'tpf': 0.64, 'fpf': 0.09}
    """
    estimator = auc_estimator(definition, landmark, static_horizon, censoring, controls)
    return roc_of(estimator.fit(cohort), time)
