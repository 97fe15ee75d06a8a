"""Harrell's and Uno's concordance index."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.advice import REVERSED
from ..core.cache import cached_last
from ..core.formatting import decimals_between, number
from ..core.pair_counts import count_pairs
from ..core.risk_sets import RiskSets, risk_sets
from ..cox.checks import in_brief, score_cautions
from ..data.arrays import Floats, Ints, divide
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError
from ..data.pairing import pair_subjects
from ..data.progress import shows_progress
from ..drawing.combining import joint_note
from ..drawing.description import Chart
from ..drawing.forest import forest
from ..drawing.frames import Printing
from ..drawing.picture import Plottable
from ..survival.predictions.cox_risks import cox_predictions
from ..survival.score import score, score_kind
from .cases_and_controls import FEWEST_FOR_INTERVAL, TOO_FEW, require_controls
from .curve import joint_definition
from .footnotes import footnote
from .horizon.estimator import outgrows_the_score
from .scales import IDENTITY, LOGIT

METHODS = {"harrell": "Harrell's C", "uno": "Uno's C"}
MEANING = (
    "C is the share of pairs in which the subject with the earlier event has the higher score; a "
    "useless marker gives 0.5"
)
INTERVAL = "95%, by the infinitesimal jackknife"
NO_LATER_MARKER = (
    "Those who have had a competing event have no later marker to compare. Give "
    "controls='event_free', or use cohort.landmark(t)."
)


@dataclass(frozen=True, repr=False)
class Concordance(Plottable):
    """A concordance index, or the difference of two, as ``concordance`` returns it.

    Attributes
    ----------
    estimate, se, lower, upper : float
        The value, its standard error and its 95% interval.
    measure, definition : str
        What it is, and which pairs of subjects count.
    score : str
        As ``Curve.score``: "apparent" if the score was fitted to these same subjects.
    note : str
        Why there is no interval, or a hint about the marker's direction.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> round(hw.concordance(hw.datasets.pbc()).estimate, 2)
    0.84
    """

    estimate: float
    se: float
    lower: float
    upper: float
    measure: str
    definition: str
    score: str
    note: str = ""
    time_unit: str = ""
    """Only if there is a horizon."""

    def to_frame(self) -> pd.DataFrame:
        """The result as a table.

        Returns
        -------
        DataFrame
            One line, under the name of the measure.
        """
        frame = pd.DataFrame([vars(self)]).set_index("measure").drop(columns="time_unit")
        note = footnote(MEANING, self.definition, INTERVAL, self.score, time_unit=self.time_unit)
        return Printing("Concordance", note, omitted=["se", "definition", "score"]).of(frame)

    def chart(self) -> Chart:
        return self.chart_of({"": self})

    @classmethod
    def chart_of(cls, results: Mapping[str, Any], *panel: Any, **choices: Any) -> Chart:
        each = list(results.values())
        measures = {one.measure for one in each}
        remarks = [
            "; ".join([one.measure] * (len(measures) > 1) + [one.score] * (one.score != "marker"))
            for one in each
        ]
        remarks = [f"({remark})" * bool(remark) for remark in remarks]
        names = [
            f"{name or one.measure} {remark}".strip()
            for name, one, remark in zip(results, each, remarks, strict=True)
        ]
        notes = {name: f"{one.definition}; {one.note}" for name, one in results.items()}
        values = [(one.estimate, one.lower, one.upper) for one in each]
        differ = ["difference" in measure.lower() for measure in measures]
        return forest(
            each[0].measure if len(measures) == 1 else "Concordance index", names, values,
            reference=0 if any(differ) else 0.5, footnote=joint_note(notes), qualifier=remarks[0],
        )  # fmt: skip

    def __repr__(self) -> str:
        form = f"z.{decimals_between(3, self.lower, self.upper)}f"
        interval = f", 95% CI {self.lower:{form}} to {self.upper:{form}}" * (
            not np.isnan(self.lower)
        )
        words = (
            f"{self.measure} {self.estimate:{form}}{interval} ({self.score}): {self.definition}."
        )
        return words + f" Note: {self.note}." * bool(self.note)


@dataclass(frozen=True)
class _Fit:
    """``influence`` is the derivative by each subject's weight, times that weight's standard deviation."""

    estimate: float
    influence: Floats
    has_few: bool
    definition: str


def _inverse_censoring(sets: RiskSets, times: Floats) -> Floats:
    """1/G(t-), from the share at risk being S(t-)G(t-). So G also allows for late entry."""
    subjects = sets.weight[np.unique(sets.rows.subject, return_index=True)[1]].sum()
    return divide(subjects * sets.survival(times, before=True), sets.size(times), 0)


def _pairs(sets: RiskSets, ranks: Ints, horizon: float, is_uno: bool, controls: str) -> Floats:
    """Each row's concordant pairs and all its pairs, per unit of its weight: as a case, then as a control."""
    cases, stop = sets.event_rows, sets.rows.stop
    first_case = np.append(0, np.cumsum(sets.tied))
    first, end = sets.span
    # An event is no control for the others at its own time.
    first, end = first_case[first], first_case[end - sets.is_event]
    factor = _inverse_censoring(sets, stop) if is_uno else np.ones(len(stop))
    if is_uno:  # the first few late entrants would each stand for a large share of the cohort
        factor[cases] *= sets.hazard[sets.time_of_event] > 0
    of_case = factor[cases] * (stop[cases] <= horizon)
    kinds: list[tuple[Ints | slice, Ints, Ints, Floats, Floats | float]]
    kinds = [(slice(None), first, end, of_case * factor[cases], 1.0)]
    if controls == "non_cases" and len(gone := np.flatnonzero(sets.is_competing)):
        kinds.append((gone, end[gone], np.full(len(gone), len(cases)), of_case, factor[gone]))
    pairs = np.zeros((2, 2, len(stop)))
    for rows, since, until, case_factor, own_factor in kinds:
        as_case, as_control = count_pairs(
            ranks[cases], sets.event_weight * case_factor,
            ranks[rows], sets.weight[rows] * own_factor, since, until,
        )  # fmt: skip
        pairs[0][:, cases] += case_factor * as_case
        pairs[1][:, rows] += own_factor * as_control
    return pairs


def _ranked_by(cohort: Cohort, horizon: float, controls: str) -> tuple[Floats, list[str]]:
    if controls == "event_free" or not outgrows_the_score(cohort):
        return score(cohort), []
    risks = cox_predictions(cohort).risks(min(horizon, risk_sets(cohort).times[-1]))
    return risks, ["subjects are ranked by their predicted cumulative incidence"]


@cached_last(2)
def counted_pairs(cohort: Cohort, horizon: float, method: str, controls: str) -> _Fit:
    rows, sets = cohort.rows, risk_sets(cohort)
    if question := cohort.statuses.question:
        raise DataError(question)
    if rows.has_competing and rows.has_updates and controls == "non_cases":
        raise DataError(NO_LATER_MARKER)
    values, ranking = _ranked_by(cohort, horizon, controls)
    pairs = np.zeros((2, 2, len(rows)))
    for members, stratum in sets.by_stratum().values():
        if len(stratum.times):
            ranks = np.unique(values[members], return_inverse=True)[1]
            pairs[..., members] = _pairs(stratum, ranks, horizon, method == "uno", controls)
    concordant, total = pairs[0] @ sets.weight
    takes_part = pairs[:, 1] > 1e-9 * pairs[:, 1].max()
    if not takes_part[1].any():
        raise DataError(
            "No subject is known to outlast another's event"
            + (
                f" by {number(horizon, 4)}. Choose a later horizon."
                if np.isfinite(horizon)
                else "."
            )
        )
    estimate, (as_concordant, as_any) = float(np.clip(concordant / total, 0, 1)), pairs.sum(axis=0)
    influence = sets.errors((as_concordant - estimate * as_any) / total)
    last = rows.last_of_subject()
    involved = (np.flatnonzero(np.bincount(rows.subject, part)) for part in takes_part)
    fewest = min(sets.effective_number(last[subjects]) for subjects in involved)
    others = "still at risk" + " or past a competing event" * (
        rows.has_competing and controls == "non_cases"
    )
    by = f" by {number(horizon, 4)}" * bool(np.isfinite(horizon))
    words = [
        f"each event{by} is paired with those {others}",
        *ranking,
        *cohort.design_remarks(True),
    ]
    return _Fit(estimate, influence, fewest < FEWEST_FOR_INTERVAL, "; ".join(words))


@shows_progress("Concordance")
def concordance(
    cohort: Cohort,
    horizon: float | None = None,
    *,
    method: str = "harrell",
    controls: str = "non_cases",
    against: Cohort | None = None,
) -> Concordance:
    """The concordance index C: how often, of two subjects, the first to have the event scores higher.

    A useless marker gives 0.5. The score is a single marker as it is, or the Cox linear predictor of
    several. To judge a fitted model, make it a cohort with ``external_score``.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    horizon : float, optional
        Only events up to this time count. By default all do.
    method : {"harrell", "uno"}, default "harrell"
        Harrell's C counts each pair once, so it depends on the study's censoring. Uno's weights the
        pairs to remove that. Give it a horizon at which many are still followed.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Whether those who have had a competing event are paired with the later cases.
    against : Cohort, optional
        The same subjects with other markers. The result is then the paired difference, this
        cohort's C less that one's.

    Returns
    -------
    Concordance
        Its ``estimate``, ``se``, ``lower`` and ``upper``.

    Notes
    -----
    Each case i is paired with each j who is at risk at its time and has no event then. A pair
    earns a = 1 if the case has the higher score, ½ for a tie, and otherwise 0. With w its weight,

        C = (Σ w a) / (Σ w)

    Harrell's w is 1, and Uno's is 1/G(Tᵢ−)², where G is the chance of being under observation.
    Sampling weights multiply both. With strata, only pairs within a stratum count. With updated
    markers, a pair is judged by the values at the case's time.

    The standard error comes from each subject's influence, with G and the score as given. So the
    C of a score fitted to the same subjects is optimistic, and the interval of a difference is no
    test of whether one such score adds to another: use the Cox model's p-value for that.

    ``docs/horizon.md#the-concordance-index`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> bilirubin = pbc.select(["log(bili)"])
    >>> round(hw.concordance(bilirubin).estimate, 3)
    0.794
    >>> gain = hw.concordance(pbc, 3000, method="uno", against=bilirubin)
    >>> gain.lower > 0
    True
    """
    if method not in METHODS:
        raise ValueError(f"method is {method!r}. Choose from {', '.join(METHODS)}.")
    require_controls(controls)
    require_cohort(cohort)
    if horizon is not None and (not isinstance(horizon, Real) or np.isnan(float(horizon))):
        raise ValueError(f"horizon is {horizon!r}. Give one time, or leave it out.")
    choices = np.inf if horizon is None else float(horizon), method, controls
    fit = counted_pairs(cohort, *choices)
    measure, kind, scale = METHODS[method], score_kind(cohort), LOGIT
    note = REVERSED * (against is None and fit.estimate < 0.5)
    if against is not None:
        pairing, old = pair_subjects(cohort, against), counted_pairs(against, *choices)
        fit = _Fit(
            fit.estimate - old.estimate,
            fit.influence[pairing] - old.influence,
            fit.has_few or old.has_few,
            joint_definition(fit.definition, old.definition),
        )
        kind = " against ".join(dict.fromkeys([kind, score_kind(against)]))
        measure, scale = f"Difference in {measure}", IDENTITY
    se = float(np.linalg.norm(fit.influence))
    if fit.has_few:
        se, note = np.nan, TOO_FEW
    elif against is None and se < 1e-12:
        se, note = np.nan, "no interval: every pair is ordered alike"
    lower, upper = (float(limit) for limit in scale.interval(np.array(fit.estimate), np.array(se)))
    doubts = [in_brief(score_cautions(one)) for one in (cohort, against) if one is not None]
    note = "; ".join(dict.fromkeys(filter(None, [note, *doubts])))
    unit = cohort.time_unit * (horizon is not None)
    return Concordance(fit.estimate, se, lower, upper, measure, fit.definition, kind, note, unit)
