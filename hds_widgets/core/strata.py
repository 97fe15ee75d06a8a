"""Risk sets within strata, and how a measure of the cases is averaged over the strata."""

from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, divide, run_starts
from ..data.cohort import Cohort
from .binning import bin_numbers
from .cache import cached
from .risk_sets import RiskSets, risk_sets

_RANK_BINS = 64


class StratifiedRiskSets(RiskSets):
    """Each case meets only those at risk in its own stratum, as in a stratified Cox model.

    ``times`` has an entry for each stratum that has an event then, and ``stratum_of_time`` says
    which. What is given for each of ``times`` is within that stratum. For the curves, and for
    anything at other times, ask the pooled risk sets or those of one stratum.
    """

    def _first_of_each_time(self, event_times: Floats) -> Ints:
        return np.union1d(run_starts(event_times), run_starts(self.stratum[self.event_rows]))

    @cached_property
    def _parts(self) -> list[tuple[Ints, Ints, RiskSets]]:
        """For each stratum with an event: its rows, its entries in ``times``, and its risk sets."""
        return [
            (members, own, sets)
            for number, (members, sets) in self.by_stratum().items()
            if len(own := np.flatnonzero(self.stratum_of_time == number))
        ]

    def total(self, values: Floats, stable: bool = False) -> Floats:
        sums = np.empty((*values.shape[:-1], len(self.times)))
        for members, own, sets in self._parts:
            sums[..., own] = sets.total(values.take(members, axis=-1), stable)
        return sums

    def while_at_risk(self, values: Floats, stable: bool = False) -> Floats:
        sums = np.zeros((*values.shape[:-1], len(self.rows)))
        for members, own, sets in self._parts:
            sums[..., members] = sets.while_at_risk(values.take(own, axis=-1), stable)
        return sums


@cached
def stratified_risk_sets(cohort: Cohort) -> RiskSets:
    """A cohort's risk sets within its strata. Without strata, they are ``risk_sets(cohort)``."""
    return risk_sets(cohort) if cohort.rows.stratum is None else StratifiedRiskSets(cohort.rows)


class CaseShares:
    """Each stratum's share of the cases at a time, which weighs it in a measure within strata.

    The shares are those of the nearest events, under a Gaussian kernel on their ranks in time.
    """

    def __init__(self, sets: RiskSets) -> None:
        self._sets = sets
        if sets.rows.stratum is None:
            return
        stratum, total = sets.stratum, sets.events.sum()
        count = stratum.max() + 1
        self._ranks = (np.cumsum(sets.events) - sets.events / 2) / total
        # Shares change slowly, so the kernel is wide: a quarter of the ranks for 100 events.
        self._width = 0.6 * total**-0.2
        cell = bin_numbers(self._ranks * (_RANK_BINS - 1))[sets.time_of_event] * count
        self._events = np.bincount(
            cell + stratum[sets.event_rows], sets.event_weight, _RANK_BINS * count
        ).reshape(-1, count)
        self._period = sets.first_entries(stratum, count), sets.last_exits(stratum, count)

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """The shares (one line a time, one column a stratum), and how many events they rest on.

        A stratum that has nobody at risk has no share. Without strata, the only one has all.
        """
        if self._sets.rows.stratum is None:
            return np.ones((len(times), 1)), np.ones(len(times))
        ranks = np.interp(times, self._sets.times, self._ranks)
        middles = np.linspace(0, 1, _RANK_BINS)
        kernel = np.exp(-(((ranks[:, None] - middles) / self._width) ** 2) / 2)
        first, last = self._period
        present = (first <= times[:, None]) & (times[:, None] <= last)
        near, squares = (np.array([kernel, kernel**2]) @ self._events) * present
        total = near.sum(axis=1)
        return divide(near, total[:, None], 0), divide(total**2, squares.sum(axis=1), 0)


@cached
def case_shares(cohort: Cohort) -> CaseShares:
    return CaseShares(risk_sets(cohort))
