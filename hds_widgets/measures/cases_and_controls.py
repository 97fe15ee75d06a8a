"""Who is a case and who a control by some time, and what weight each carries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.binning import Axis
from ..core.cache import cached, cached_last
from ..core.censoring import Censoring
from ..core.pair_counts import running_pairs
from ..core.risk_sets import RiskSets, risk_sets
from ..data.arrays import Bools, Floats, Ints, divide, remaining_sum, running_sum
from ..data.cohort import Cohort
from ..survival.censoring_model import censoring_by_score, censoring_model

CONTROLS = ("non_cases", "event_free")
MOST_UNRESOLVED = 0.2
# A stratum whose follow-up has ended keeps its cases but has lost its controls. Past this share of
# the subjects, that does more harm than to borrow controls from the other strata.
MOST_LOST_TO_STRATA = 0.02
POOLED = "censoring weights ignore the strata here, since follow-up has ended in some"
# A group's spread cannot be judged from fewer: one case has none, and so looks certain.
FEWEST_FOR_INTERVAL = 5
AUC_MEANING = (
    "The AUC, the area under the ROC curve, is the chance that a case has a higher score than a "
    "control; a useless marker gives 0.5"
)
TOO_FEW = f"no interval: fewer than {FEWEST_FOR_INTERVAL} cases or controls"


def require_controls(controls: str) -> None:
    if controls not in CONTROLS:
        raise ValueError(f"controls is {controls!r}. Choose from {', '.join(CONTROLS)}.")


def controls_in_words(cohort: Cohort, controls: str, time: str) -> str:
    if len(cohort.causes) == 1:
        return f"controls are still event-free at {time}"
    if controls == "event_free":
        return f"controls are free of every cause at {time}"
    return f"controls are event-free at {time} or have had a competing event"


def _effective_by(sets: RiskSets, times: Floats, ended: Bools, later: bool) -> Floats:
    """Kish's number of the rows marked ``ended`` that end by each time, and perhaps all later ones."""
    weights = np.array([sets.weight, sets.squared_weight])
    split = np.searchsorted(sets.rows.stop, times, side="right")
    sums = running_sum(weights * ended)[:, split]
    total, squares = sums + remaining_sum(weights)[:, split] if later else sums
    return divide(total**2, squares, 0).round(9)


def controls_at(sets: RiskSets, times: Floats, controls: str) -> Floats:
    """The effective number of the controls that are seen at each time."""
    return _effective_by(sets, times, sets.is_competing & (controls == "non_cases"), later=True)


def controls_at_risk(sets: RiskSets, times: Floats) -> Floats:
    """The effective number of those at risk at each time who have no event of any cause just then."""
    weights, stop = np.array([sets.weight, sets.squared_weight]), sets.rows.stop
    ended = running_sum(weights * ~sets.is_censored)
    tied = ended[:, np.searchsorted(stop, times, "right")] - ended[:, np.searchsorted(stop, times)]
    total, squares = sets.sum_of(weights / sets.weight)(times) - tied
    return divide(total**2, squares * (total > 1e-6), 0).round(9)


@cached_last(2)  # each measure of a scorecard asks
def too_few_by(sets: RiskSets, times: Floats, controls: str) -> Bools:
    """Where the cases by a horizon, or its controls, are too few for an interval.

    They are counted as seen: censoring weights add mass, but no information.
    """
    cases = _effective_by(sets, times, sets.is_event, later=False)
    return np.minimum(cases, controls_at(sets, times, controls)) < FEWEST_FOR_INTERVAL


def rank_among(mass: Floats) -> Floats:
    """The share of the mass below each level (lines), with half credit for ties."""
    total = mass.sum(axis=0)
    return (np.cumsum(mass, axis=0) - mass / 2) * divide(1, total * (total > 1e-9))


def _placed(mass: Floats) -> tuple[float, Floats]:
    """The AUC and its derivatives, from the cases' and the controls' mass at each level in turn."""
    running = running_pairs(mass.view(complex))
    cases, controls = running[-1].real, running[-1].imag
    if not (cases > 0 and controls > 1e-9):
        return np.nan, np.zeros(len(mass))
    below = running[:-1] + running[1:]  # twice the mass, so that a tie counts half
    auc = float(mass[::2] @ below.imag / (2 * cases * controls))
    if not 1e-12 < auc < 1 - 1e-12:
        return float(round(auc)), np.zeros(len(mass))
    # A case gains by the controls below it, and a control by the cases above it. The product
    # swaps the two halves and negates that of the cases.
    below -= complex(2 * cases * (1 - auc), 2 * controls * auc)
    below *= -0.5j / (cases * controls)
    return auc, below.view(float)


@dataclass(frozen=True)
class Groups:
    """The mass of the cases and of the controls at each sorted value of the score.

    ``others`` are neither: they have had a competing event, and only the event-free are controls.
    """

    values: Floats
    cases: Floats
    controls: Floats
    others: Floats | float = 0.0

    @property
    def auc(self) -> float:
        return _placed(np.column_stack([self.cases, self.controls]).astype(float).ravel())[0]


class Horizon:
    """Those with an event of any cause by t count 1/G(T-), and those who outlast t count 1/G(t).

    Those censored by t count nothing: the weights hand their share to the others. ``cut`` has a 0 or
    a 1 for each row, and no conditional curve then mixes the two.
    """

    def __init__(
        self,
        cohort: Cohort,
        conditional: bool,
        controls: str = "non_cases",
        cut: Ints | None = None,
    ) -> None:
        require_controls(controls)
        self.cohort, self.rows, self.sets = cohort, cohort.rows, risk_sets(cohort)
        self.controls, self._cut = controls, cut
        self._by_strata = conditional and self.rows.stratum is not None
        self._conditional = conditional

    @cached_property
    def _censoring(self) -> Censoring:
        return self._with_cut(censoring_model(self.cohort, self._conditional))

    def _with_cut(self, censoring: Censoring) -> Censoring:
        return censoring if self._cut is None else censoring.cut_by(self._cut)

    @cached
    def _across_strata(self) -> Censoring:
        return self._with_cut(censoring_by_score(self.cohort))

    @cached_last(1024)
    def _is_pooled(self, time: float) -> bool:
        lost = self._censoring.unresolved(time) - MOST_LOST_TO_STRATA
        return lost > 0 and lost > self._across_strata().unresolved(time)

    def is_pooled(self, time: float) -> bool:
        """Whether the strata have had to give up their own curves by this time."""
        return self._by_strata and self._is_pooled(float(time))

    def censoring(self, time: float) -> Censoring:
        return self._across_strata() if self.is_pooled(time) else self._censoring

    def is_case(self, time: float) -> Bools:
        return self.sets.is_event & (self.rows.stop <= time)

    def is_control(self, time: float) -> Bools:
        outlasts = self.rows.stop > time
        return outlasts | self.sets.is_competing if self.controls == "non_cases" else outlasts

    def factors(self, time: float) -> Floats:
        """How many subjects each row stands for, for each one that it is."""
        return self.censoring(time).factors(time)

    def unresolved(self, time: float) -> float:
        """The share of subjects whose weight reaches nobody."""
        return self.censoring(time).unresolved(time)

    def _tally(self, time: float, axis: Axis) -> tuple[Floats, Ints, Floats]:
        """The cases' and the controls' mass, side by side at each level; each row's cell; its factor."""
        factors, is_control = self.factors(time), self.is_control(time)
        if self.rows.has_competing and self.controls == "event_free":
            factors *= is_control | self.sets.is_event
        cell = axis.bin_of << 1
        cell += is_control
        mass = np.bincount(cell, factors * self.sets.weight, 2 * len(axis))
        return mass.astype(float, copy=False), cell, factors

    def groups(self, time: float, axis: Axis) -> Groups:
        """By the values of an axis whose items are the rows."""
        mass, _, counted = self._tally(time, axis)
        if not self.rows.has_competing or self.controls == "non_cases":
            return Groups(axis.values, mass[::2], mass[1::2])
        others = np.bincount(axis.bin_of, (self.factors(time) - counted) * self.sets.weight)
        return Groups(axis.values, mass[::2], mass[1::2], others.astype(float))

    def auc(self, time: float, axis: Axis) -> tuple[float, Floats]:
        """The area under the ROC curve of ``groups``, and its terms."""
        mass, cell, terms = self._tally(time, axis)
        auc, slopes = _placed(mass)
        terms *= slopes.take(cell)
        return auc, terms

    def mean(self, values: Floats | Bools, time: float) -> tuple[float, Floats]:
        """The mean that the values would have if nobody were censored by then, and its terms."""
        terms = self.factors(time)
        total = terms @ self.sets.weight
        mean = float(terms * values @ self.sets.weight / total)
        terms *= values - mean
        terms /= total
        return mean, terms

    @cached_last(5)
    def incidence(self, time: float) -> tuple[float, Floats]:
        """The share who are cases, and each row's influence on it."""
        risk, terms = self.mean(self.is_case(time), time)
        return risk, self.influence(terms, time)

    def influence(self, terms: Floats, time: float) -> Floats:
        """Each row's, on an estimate whose error is ``weight @ terms``. Those include the factors."""
        return self.censoring(time).influence(terms, time)

    def standard_error(self, terms: Floats, time: float) -> float:
        return float(np.sqrt(self.censoring(time).variance(terms, time)))
