"""True and false positive fractions of a binary test under censoring, after Antolini."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.censoring import Censoring
from ...core.formatting import number
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, Ints, divide
from ...data.cohort import Cohort, require_cohort
from ...data.errors import DataError
from ...data.pairing import pair_subjects
from ...survival.censoring_model import censoring_model
from ...survival.score import marker_axis, score, score_kind
from ..cases_and_controls import MOST_UNRESOLVED, TOO_FEW, Horizon, too_few_by
from ..scales import IDENTITY, LOGIT
from .estimator import cumulative_definition

METHODS = (
    "complete_case", "censored_as_controls", "partial_bayes", "overall_weights",
    "full_bayes", "conditional_weights", "imputation",
)  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class Classification:
    """A binary test's accuracy at a horizon, as ``classification`` returns it.

    Attributes
    ----------
    tpf, fpf, tpf_se, fpf_se : float
        The true and false positive fractions, with delta-method standard errors.
    tpf_naive_se, fpf_naive_se : float
        Binomial standard errors, as if the table had been observed.
    table : DataFrame
        The reconstructed two-by-two table.
    weights : Series or None
        What each subject counts for in it; None for the Bayes methods and imputation.
    note : str
        Why the standard errors are NaN, if they are.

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
    """Each subject's influence on the two fractions."""
    note: str = ""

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
        }
        return frame

    def compare(self, old: "Classification") -> pd.DataFrame:
        """The paired differences from another marker on the same subjects.

        Parameters
        ----------
        old : Classification
            Made with the same horizon and method.

        Returns
        -------
        DataFrame
            For each fraction: ``difference``, ``se``, ``lower``, ``upper`` and Wald's ``p_value``.
        """
        from scipy.special import ndtr

        if (self.horizon, self.method) != (old.horizon, old.method):
            raise DataError("Classify both markers with the same horizon and method.")
        paired = self.influence[:, pair_subjects(self.cohort, old.cohort)] - old.influence
        difference, se = (
            np.array([self.tpf - old.tpf, self.fpf - old.fpf]),
            np.sqrt((paired**2).sum(axis=1)),
        )
        p_value = 2 * ndtr(-divide(np.abs(difference), se, 0))
        if self.note:  # the same subjects and horizon, so the old one has it too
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
        frame.attrs = {"note": self.note}
        return frame

    def __repr__(self) -> str:
        tables = (frame.to_string(float_format="%.3f") for frame in (self.table, self.to_frame()))
        heading = f"{self.method} ({self.score}): {self.definition}"
        return "\n\n".join(filter(None, [heading, *tables, self.note]))


class _Counts:
    """Two-by-two tables (cases then controls; negative then positive) with their derivatives.

    Entry 0 of the last axis is a cell's count, and the rest its derivative by each row's weight.
    """

    def __init__(self, cohort: Cohort, horizon: float, positive: Ints) -> None:
        self.sets, self.horizon, self.positive = risk_sets(cohort), horizon, positive
        self.is_control = cohort.rows.stop > horizon
        # A threshold may cut a stratum of the score in two.
        strata = np.unique(
            2 * censoring_model(cohort, True).stratum + positive, return_inverse=True
        )[1]
        self.conditional = Horizon(cohort, True, Censoring(self.sets, strata))
        self.overall = Horizon(cohort, False)

    def plain(self, counted: Floats, is_control: Bools) -> Floats:
        cells = self._cells(counted, is_control)
        return np.concatenate([(cells @ self.sets.weight)[..., None], cells], axis=-1)

    def weighted(self, horizon: Horizon) -> Floats:
        table = self.plain(horizon.factors(self.horizon), self.is_control)
        for cell in table.reshape(4, -1):
            cell[1:] = horizon.censoring.influence(cell[1:], self.horizon)
        return table

    def from_survival(self, impute: bool) -> Floats:
        """The counts from Kaplan-Meier curves in each stratum: by Bayes' theorem, or by imputing."""
        counts = np.zeros((2, 2))
        for members in self.conditional.censoring.members:
            sets = self.sets.among(members)
            rows = sets.rows
            times = np.append(np.minimum(rows.stop, self.horizon), self.horizon)
            survival = sets.survival(times)
            chance = np.full(len(rows), survival[-1])
            if impute:
                chance = np.where(
                    sets.is_event & (rows.stop <= self.horizon),
                    0,
                    divide(survival[-1], survival[:-1], 0),
                )
            seen_through = rows.stop[-1] > self.horizon
            counts[:, self.positive[members[0]]] += (
                sets.weight @ (1 - chance),
                sets.weight @ chance * seen_through,
            )
        return counts

    def _cells(self, counted: Floats, is_control: Bools) -> Floats:
        return np.array(
            [
                [counted * (is_control == row) * (self.positive == column) for column in (0, 1)]
                for row in (0, 1)
            ],
            dtype=float,
        )


def _tabulate(counts: _Counts, method: str) -> tuple[Floats, Floats | None]:
    """The table with its derivatives, and each row's weight in it."""
    is_case = counts.sets.is_event & ~counts.is_control
    if method in ("complete_case", "censored_as_controls"):
        counted = (is_case | counts.is_control | (method != "complete_case")) * 1.0
        return counts.plain(counted, ~is_case), counted
    if method == "overall_weights":
        return counts.weighted(counts.overall), counts.overall.factors(counts.horizon)
    if counts.conditional.unresolved(counts.horizon) > MOST_UNRESOLVED:
        raise DataError(
            "Follow-up ends before the horizon for too many with similar markers. Choose an earlier one."
        )
    table = counts.weighted(counts.conditional)
    if method == "conditional_weights":
        return table, counts.conditional.factors(counts.horizon)
    if method == "partial_bayes":
        table[:, 0] = counts.weighted(counts.overall).sum(axis=1) - table[:, 1]
    else:  # equal to the weighted table, so it has the same derivatives
        table[..., 0] = counts.from_survival(impute=method == "imputation")
    return table, None


def classification(
    cohort: Cohort,
    horizon: float,
    *,
    method: str = "conditional_weights",
    threshold: float | None = None,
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

    Returns
    -------
    Classification
        The two fractions with standard errors, and the two-by-two table behind them.

    Notes
    -----
    The methods are those that Antolini compares. At the horizon τ, each estimates

        TPF = P(positive | T ≤ τ),  FPF = P(positive | T > τ)

    They need one marker value a subject, and a common start of follow-up.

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
    positive = (score(cohort) > (values[0] if threshold is None else threshold)).astype(int)
    table, weights = _tabulate(_Counts(cohort, horizon, positive), method)
    totals = table.sum(axis=1)
    fractions = table[:, 1, 0] / totals[:, 0]
    influence = (table[:, 1, 1:] - fractions[:, None] * totals[:, 1:]) / totals[:, :1]
    tpf_se, fpf_se = np.sqrt(sets.variance(influence)).tolist()
    tpf_naive, fpf_naive = np.sqrt(
        np.maximum(fractions * (1 - fractions), 0) / totals[:, 0]
    ).tolist()
    note = TOO_FEW if too_few_by(sets, np.array([horizon]))[0] else ""
    if note:
        tpf_se = fpf_se = tpf_naive = fpf_naive = np.nan
    return Classification(
        method, cumulative_definition(None, number(horizon, 4)), score_kind(cohort),
        float(fractions[0]), float(fractions[1]), tpf_se, fpf_se, tpf_naive, fpf_naive,
        pd.DataFrame(table[..., 0], index=["case", "control"], columns=["negative", "positive"]),
        None if weights is None else pd.Series(weights, cohort.subject_labels[rows.subject], name="weight"),
        cohort, horizon, influence[:, rows.last_of_subject()], note,
    )  # fmt: skip
