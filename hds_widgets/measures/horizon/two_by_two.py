"""A binary test against the outcome at a horizon, by each of the methods that Antolini compares."""

import numpy as np

from ...core.risk_sets import RiskSets, risk_sets
from ...data.arrays import Floats, Ints, divide
from ...data.cohort import Cohort
from ...data.errors import DataError
from ..cases_and_controls import MOST_UNRESOLVED, Horizon

METHODS = (
    "complete_case", "censored_as_controls", "partial_bayes", "overall_weights",
    "full_bayes", "conditional_weights", "imputation",
)  # fmt: skip
UNCONDITIONAL = ("complete_case", "censored_as_controls", "overall_weights")
CASE, CONTROL, NEITHER = range(3)


class Counts:
    """Tables with their derivatives. The columns are the negative and the positive.

    The lines are the cases, the controls, and any with a competing event who are neither. Entry 0
    of the last axis is a cell's count, and the rest its derivative by each row's weight.
    """

    def __init__(self, cohort: Cohort, horizon: float, positive: Ints, controls: str) -> None:
        self.sets, self.horizon, self.positive = risk_sets(cohort), horizon, positive
        # A threshold may cut a stratum of the score in two.
        self.conditional = Horizon(cohort, True, controls, cut=positive)
        self.overall = Horizon(cohort, False, controls)
        apart = controls == "event_free" and cohort.rows.has_competing
        self._competing_line = NEITHER if apart else CONTROL
        ended = cohort.rows.stop <= horizon
        self._is_known = ~(ended & self.sets.is_censored)
        self._line = np.select(
            [ended & self.sets.is_event, ended & self.sets.is_competing],
            [CASE, self._competing_line],
            CONTROL,
        )

    def tabulate(self, method: str) -> tuple[Floats, Floats | None]:
        """The table with its derivatives, and what multiplies each row's weight in it."""
        if method in ("complete_case", "censored_as_controls"):
            counted = (self._is_known | (method != "complete_case")) * 1.0
            return self._plain(counted), counted
        if method == "overall_weights":
            return self._weighted(self.overall), self.overall.factors(self.horizon)
        if self.conditional.unresolved(self.horizon) > MOST_UNRESOLVED:
            raise DataError(
                "Follow-up ends before the horizon for too many with similar markers. Choose an earlier one."
            )
        table = self._weighted(self.conditional)
        if method == "conditional_weights":
            return table, self.conditional.factors(self.horizon)
        if method == "partial_bayes":
            table[:, 0] = self._weighted(self.overall).sum(axis=1) - table[:, 1]
        else:  # equal to the weighted table, so it has the same derivatives
            table[..., 0] = self._from_curves(impute=method == "imputation")
        return table, None

    def is_pooled(self, method: str) -> bool:
        """Whether the method would have used each stratum's censoring, but could not."""
        return method not in UNCONDITIONAL and self.conditional.is_pooled(self.horizon)

    def weight_of_one(self) -> Floats:
        """For the cases and the controls that are seen: their weight over their effective number."""
        seen = np.array([self._is_known & (self._line == line) for line in (CASE, CONTROL)])
        return (seen @ self.sets.squared_weight) / (seen @ self.sets.weight)

    def _plain(self, counted: Floats) -> Floats:
        cells = np.array(
            [
                [counted * (self._line == line) * (self.positive == column) for column in (0, 1)]
                for line in range(self._competing_line + 1)
            ],
            dtype=float,
        )
        return np.concatenate([(cells @ self.sets.weight)[..., None], cells], axis=-1)

    def _weighted(self, horizon: Horizon) -> Floats:
        censoring = horizon.censoring(self.horizon)
        table = self._plain(censoring.factors(self.horizon))
        for cell in table.reshape(-1, table.shape[-1]):
            cell[1:] = censoring.influence(cell[1:], self.horizon)
        return table

    def _from_curves(self, impute: bool) -> Floats:
        """The counts from each stratum's own curves: by Bayes' theorem, or by imputing."""
        counts = np.zeros((self._competing_line + 1, 2))
        for members in self.conditional.censoring(self.horizon).members:
            sets, column = self.sets.among(members), self.positive[members[0]]
            case, free = _imputed(sets, self.horizon) if impute else _chances(sets, self.horizon)
            counts[CASE, column] += case
            counts[CONTROL, column] += free * (sets.rows.stop[-1] > self.horizon)
            if sets.rows.has_competing:
                counts[self._competing_line, column] += max(sets.weight.sum() - case - free, 0)
        return counts


def _chances(sets: RiskSets, horizon: float) -> tuple[float, float]:
    """The weight expected to have the event by the horizon, and to be free of every cause."""
    at, total = np.array([horizon]), sets.weight.sum()
    return total * sets.incidence(at)[0], total * sets.survival(at)[0]


def _imputed(sets: RiskSets, horizon: float) -> tuple[float, float]:
    """The same from each row's own outcome, or its chances given that it outlived its censoring."""
    times = np.append(np.minimum(sets.rows.stop, horizon), horizon)
    survival, incidence = sets.survival(times), sets.incidence(times)
    is_seen = ~sets.is_censored & (sets.rows.stop <= horizon)
    case = np.where(
        is_seen, sets.is_event, divide(incidence[-1] - incidence[:-1], survival[:-1], 0)
    )
    free = np.where(is_seen, 0, divide(survival[-1], survival[:-1], 0))
    return float(sets.weight @ case), float(sets.weight @ free)
