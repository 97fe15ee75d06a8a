"""True and false positive fractions of a binary test under censoring, after Antolini."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.formatting import number
from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort, require_cohort
from ...data.errors import DataError
from ...data.pairing import pair_subjects
from ...data.progress import shows_progress
from ...drawing.description import Chart, Points, Segments
from ...drawing.frames import Printing
from ...drawing.picture import Plottable
from ...survival.score import marker_axis, score, score_kind
from ..cases_and_controls import POOLED, TOO_FEW, too_few_by
from ..footnotes import footnote
from ..scales import IDENTITY, LOGIT
from .estimator import cumulative_definition
from .roc import ROC_AXES
from .two_by_two import METHODS, Counts


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Plottable):
    """A binary test's accuracy at a horizon, as ``classification`` returns it.

    Attributes
    ----------
    tpf, fpf, tpf_se, fpf_se : float
        The true and false positive fractions, with delta-method standard errors.
    tpf_naive_se, fpf_naive_se : float
        Binomial standard errors, as if the table had been observed.
    ppv, npv : float
        The share of all the positive who are cases, and of all the negative who are controls.
    table : DataFrame
        The reconstructed two-by-two table, with a third line for competing events where those are
        not controls. Sampling weights are scaled to a mean of 1.
    weights : Series or None
        What each subject counts for in it; None for the Bayes methods and imputation.
    note : str
        Why the standard errors are NaN, if they are, and any other warning.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.classification(hw.datasets.antolini(), 8).table.round(1)
             negative  positive
    case          3.8       7.3
    control       6.2       2.7
    """

    method: str
    definition: str
    score: str
    tpf: float
    fpf: float
    tpf_se: float
    fpf_se: float
    tpf_naive_se: float
    fpf_naive_se: float
    table: pd.DataFrame
    weights: pd.Series | None
    cohort: Cohort
    horizon: float
    influence: Floats
    """Each subject's influence on the two fractions, times their weight."""
    note: str = ""
    controls: str = "non_cases"
    threshold: float = np.nan

    @property
    def ppv(self) -> float:
        return float(divide(self.table["positive"]["case"], self.table["positive"].sum()))

    @property
    def npv(self) -> float:
        return float(divide(self.table["negative"]["control"], self.table["negative"].sum()))

    def to_frame(self) -> pd.DataFrame:
        """Both fractions as a table.

        Returns
        -------
        DataFrame
            With both standard errors, and the delta method's 95% interval.
        """
        estimate, se = np.array([self.tpf, self.fpf]), np.array([self.tpf_se, self.fpf_se])
        lower, upper = LOGIT.interval(estimate, se)
        columns = {"estimate": estimate, "se": se, "lower": lower, "upper": upper}
        frame = pd.DataFrame(
            {**columns, "naive_se": [self.tpf_naive_se, self.fpf_naive_se]}, index=["tpf", "fpf"]
        )
        frame.attrs = {
            "method": self.method,
            "definition": self.definition,
            "score": self.score,
            "note": self.note,
            "has_design": self.cohort.has_design,
        }
        values = f"The positive predictive value is {self.ppv:.3f}, and the negative {self.npv:.3f}"
        return self._printing(
            "Classification", f"A subject is positive if their score is above {number(self.threshold, 6)}",
            self.score, values * bool(np.isfinite(self.ppv + self.npv)),
        ).of(frame)  # fmt: skip

    def _printing(self, title: str, meaning: str, score: str, *more: str) -> Printing:
        note = footnote(
            meaning, self.definition, "95%, by the delta method", score,
            f"Method for censoring: {self.method.replace('_', ' ').replace('bayes', 'Bayes')}", *more,
            self.note and f"Note: {self.note}", time_unit=self.cohort.time_unit,
        )  # fmt: skip
        labels = {"tpf": "Sensitivity", "fpf": "1 − specificity"}
        return Printing(title, note, omitted=["se", "naive_se"], labels=labels)

    def chart(self) -> Chart:
        """A point among the ROC curves."""
        (y, x), (low, left), (high, right) = self.to_frame()[
            ["estimate", "lower", "upper"]
        ].T.values
        words = f"sensitivity {y:.2f}, specificity {1 - x:.2f}"
        words += f"; {self.score}" * (self.score != "marker")
        marks = (
            Points(np.array([x]), np.array([y]), label=words.capitalize(), radius=4),
            Segments(*np.array([[left, x], [y, low], [right, x], [y, high]]), width=2),
        )
        bars = "bars: 95% CI" * (not np.isnan(low))
        return Chart(
            "Classification", *ROC_AXES, marks, diagonal=True, qualifier=f"({words})",
            footnote="; ".join([self.definition, f"method: {self.method.replace('_', ' ')}", bars, self.note]),
        )  # fmt: skip

    def compare(self, old: "Classification") -> pd.DataFrame:
        """The paired differences from another marker on the same subjects.

        Parameters
        ----------
        old : Classification
            Made with the same horizon, method and controls.

        Returns
        -------
        DataFrame
            For each fraction: ``difference``, ``se``, ``lower``, ``upper`` and Wald's ``p_value``.
        """
        from scipy.special import ndtr

        if (self.horizon, self.method) != (old.horizon, old.method):
            raise DataError("Classify both markers with the same horizon and method.")
        if self.controls != old.controls and self.cohort.rows.has_competing:
            raise DataError("Classify both markers with the same controls.")
        paired = self.influence[:, pair_subjects(self.cohort, old.cohort)] - old.influence
        difference, se = (
            np.array([self.tpf - old.tpf, self.fpf - old.fpf]),
            np.sqrt((paired**2).sum(axis=1)),
        )
        p_value = 2 * ndtr(-divide(np.abs(difference), se, 0))
        if TOO_FEW in self.note:  # the same subjects and horizon, so the old one has it too
            se = p_value = np.full(2, np.nan)
        lower, upper = IDENTITY.interval(difference, se)
        columns = {
            "difference": difference,
            "se": se,
            "lower": lower,
            "upper": upper,
            "p_value": p_value,
        }
        frame = pd.DataFrame(columns, index=["tpf", "fpf"])
        frame.attrs = {"note": self.note, "definition": self.definition}
        frame.attrs["has_design"] = self.cohort.has_design
        score = " against ".join(dict.fromkeys([self.score, old.score]))
        meaning = "Each is the new marker's value less the old one's, on the same subjects"
        return self._printing("Differences in classification", meaning, score).of(frame)

    def __repr__(self) -> str:
        tables = (frame.to_string(float_format="%.3f") for frame in (self.table, self.to_frame()))
        heading = f"{self.method} ({self.score}): {self.definition}"
        return "\n\n".join(filter(None, [heading, *tables, self.note]))


@shows_progress("Classification")
def classification(
    cohort: Cohort,
    horizon: float,
    *,
    method: str = "conditional_weights",
    threshold: float | None = None,
    controls: str = "non_cases",
) -> Classification:
    """A binary test's sensitivity and false positive fraction at a horizon, under censoring.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    horizon : float
        Cases have the event by this time, and controls are still event-free at it.
    method : str, default "conditional_weights"
        How to count those censored earlier. "conditional_weights", "full_bayes" and "imputation"
        agree, and stay right when censoring depends on the marker. "overall_weights" and
        "partial_bayes" need it not to. "complete_case" and "censored_as_controls" are biased by any
        censoring.
    threshold : float, optional
        Positive means above this. A marker with two values needs none: the higher is positive.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Where a cause competes: all who are not cases, as in R's riskRegression, or only those who
        are free of every cause.

    Returns
    -------
    Classification
        The two fractions with standard errors, and the two-by-two table behind them.

    Notes
    -----
    The methods are those that Antolini compares. With T the event time and τ the horizon, each
    estimates the true and the false positive fraction:

        TPF = P(positive | T ≤ τ),  FPF = P(positive | T > τ)

    Where a cause competes, a case has the event itself by τ. A competing event is a known outcome,
    so every method uses cumulative incidences in place of Kaplan-Meier curves.

    They need one marker value a subject, and a common start of follow-up.

    ``docs/horizon.md#antolinis-seven-methods`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> result = hw.classification(hw.datasets.antolini(), 8)
    >>> round(result.tpf, 3), round(result.fpf, 3)
    (0.657, 0.302)
    """
    require_cohort(cohort)
    if method not in METHODS:
        raise ValueError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    rows, sets, values = cohort.rows, risk_sets(cohort), marker_axis(cohort).values
    if cohort.statuses.question:
        raise DataError(cohort.statuses.question)
    if not rows.is_baseline:
        raise DataError("Classification needs one marker value a subject: use cohort.landmark(t).")
    if threshold is None and len(values) > 2:
        raise DataError(
            f"The marker has {len(values):,} values. Say which are positive with threshold=."
        )
    if not sets.times[0] <= horizon < rows.stop[-1] or (
        threshold is not None and np.isnan(threshold)
    ):
        raise DataError(
            f"There are both cases and controls only for horizons from {number(sets.times[0], 4)} "
            f"to before {number(rows.stop[-1], 4)}. Choose one of those, and a threshold that is a number."
        )
    cut = float(values[0] if threshold is None else threshold)
    positive = (score(cohort) > cut).astype(int)
    counts = Counts(cohort, horizon, positive, controls)
    table, factors = counts.tabulate(method)
    totals = table[:2].sum(axis=1)
    fractions = table[:2, 1, 0] / totals[:, 0]
    influence = (table[:2, 1, 1:] - fractions[:, None] * totals[:, 1:]) / totals[:, :1]
    tpf_se, fpf_se = np.sqrt(sets.variance(influence)).tolist()
    binomial = np.maximum(fractions * (1 - fractions), 0) / totals[:, 0]
    tpf_naive, fpf_naive = np.sqrt(binomial * counts.weight_of_one()).tolist()
    notes = [TOO_FEW] if too_few_by(sets, np.array([horizon]), controls)[0] else []
    if notes:
        tpf_se = fpf_se = tpf_naive = fpf_naive = np.nan
    notes += [POOLED] * counts.is_pooled(method)
    definition = cumulative_definition(cohort, controls, None, number(horizon, 4))
    design = np.ones(len(rows)) if rows.sampling_weight is None else rows.sampling_weight
    lines = ["case", "control", "competing event"][: len(table)]
    labels = cohort.subject_labels[rows.subject]
    return Classification(
        method, "; ".join([definition, *cohort.design_remarks(False)]), score_kind(cohort),
        float(fractions[0]), float(fractions[1]), tpf_se, fpf_se, tpf_naive, fpf_naive,
        pd.DataFrame(table[..., 0] / design.mean(), index=lines, columns=["negative", "positive"]),
        None if factors is None else pd.Series(factors * design / design.mean(), labels, name="weight"),
        cohort, horizon, (influence * np.sqrt(sets.squared_weight))[:, rows.last_of_subject()],
        "; ".join(notes), controls, cut,
    )  # fmt: skip
