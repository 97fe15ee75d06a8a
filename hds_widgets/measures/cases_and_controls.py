"""Who is a case and who a control by some time, and what weight each carries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.censoring import Censoring
from ..core.risk_sets import RiskSets, risk_sets
from ..data.arrays import Bools, Floats, divide, remaining_sum
from ..data.cohort import Cohort
from ..survival.censoring_model import censoring_model
from ..survival.score import marker_axis

MOST_UNRESOLVED = 0.2
# A group's spread cannot be judged from fewer: one case has none, and so looks certain.
FEWEST_FOR_INTERVAL = 5
TOO_FEW = f"no interval: fewer than {FEWEST_FOR_INTERVAL} cases or controls"


def controls_after(sets: RiskSets, times: Floats) -> Floats:
    """The number followed beyond each time."""
    return remaining_sum(sets.weight)[np.searchsorted(sets.rows.stop, times, side="right")]


def too_few_by(sets: RiskSets, times: Floats) -> Bools:
    """Where the cases by a horizon, or its controls, are too few for an interval.

    They are counted as seen: censoring weights add mass, but no information.
    """
    return np.minimum(sets.events_by(times), controls_after(sets, times)) < FEWEST_FOR_INTERVAL


def rank_among(mass: Floats) -> Floats:
    """The share of the mass below each level (lines), with half credit for ties."""
    total = mass.sum(axis=0)
    return (np.cumsum(mass, axis=0) - mass / 2) * divide(1, total * (total > 1e-9))


@dataclass(frozen=True)
class Groups:
    """The mass of the cases and of the controls at each sorted value of the score."""

    values: Floats
    cases: Floats
    controls: Floats

    @property
    def auc(self) -> float:
        return float(divide(self.cases @ rank_among(self.controls), self.cases.sum()))


class Horizon:
    """Cases have the event by t and count 1/G(T-); controls outlast t and count 1/G(t).

    Those censored by t count nothing: the weights hand their share to the others.
    """

    def __init__(
        self, cohort: Cohort, conditional: bool, censoring: Censoring | None = None
    ) -> None:
        self.cohort, self.rows, self.sets = cohort, cohort.rows, risk_sets(cohort)
        self.censoring = censoring or censoring_model(cohort, conditional)

    @cached_property
    def _case_factors(self) -> Floats:
        return divide(1, self.censoring.before_exit * ~self.sets.is_censored, 0)

    def split(self, time: float) -> int:
        """Rows before this one have ended by the time; the rest are the controls."""
        return int(np.searchsorted(self.rows.stop, time, side="right"))

    def factors(self, time: float) -> Floats:
        """How many subjects each row stands for, for each one that it is."""
        ended, by_stratum = self.split(time), divide(1, self.censoring.at(time), 0)
        factors = np.empty(len(self.rows))
        factors[:ended] = self._case_factors[:ended]
        factors[ended:] = (
            by_stratum[self.censoring.stratum[ended:]] if len(by_stratum) > 1 else by_stratum[0]
        )
        return factors

    def unresolved(self, time: float) -> float:
        """The share of subjects whose weight reaches nobody, since their whole stratum has left."""
        if self.censoring.at(time).all():
            return 0.0
        return float(1 - self.factors(time) @ self.sets.weight / self.sets.weight.sum())

    def groups(self, time: float, factors: Floats | None = None) -> Groups:
        axis, ended = marker_axis(self.cohort), self.split(time)
        weight = (self.factors(time) if factors is None else factors) * self.sets.weight
        cases, controls = (
            np.bincount(axis.bin_of[part], weight[part], len(axis)).astype(float, copy=False)
            for part in (slice(ended), slice(ended, None))
        )
        return Groups(axis.values, cases, controls)

    def standard_error(self, terms: Floats, time: float) -> float:
        """Of an estimate whose error is ``weight @ terms``; the terms include their factors."""
        return float(np.sqrt(self.sets.variance(self.censoring.influence(terms, time))))
