"""The scores of the cases at a time, and of those who survive it: the incident AUC's methods."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from ..core.bandwidths import Bandwidth, Width, resolve
from ..core.binning import event_axis
from ..core.grouped_risk_sets import GroupedRiskSets
from ..core.kernels import Regression, kernel_named
from ..core.risk_sets import RiskSets
from ..core.strata import case_shares, stratified_risk_sets
from ..cox.fit import cox_fit
from ..cox.local.bandwidth_selection import local_bandwidth
from ..cox.local.fit import LocalCox
from ..data.arrays import Bools, Floats, Ints, divide
from ..data.cohort import Cohort
from ..hazard.marker_time_table import Table, marker_time_table
from ..hazard.strips.bandwidth_selection import automatic
from ..survival.score import score_alone
from .cases_and_controls import (
    rank_among,
)
from .estimator import DIVERGES, NO_EVENTS, Estimate

# Times are coarse if, on average, a case shares its time with this part of its risk set.
COARSE = 0.02

CasesAndControls = tuple[Floats, Floats, dict[str, Bools]]
"""Their weights by level of the score (lines) and time, and the times without an estimate."""


class Method:
    """A way to tell what scores the cases at a time have."""

    label: ClassVar[str]
    width: Width | None = None

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        self.cohort, self.table = cohort, marker_time_table(cohort)
        self.kernel = kernel_named(kernel)

    def estimate(self, times: Floats) -> Estimate:
        cases, controls, reasons = self.cases_and_controls(times)
        return Estimate(mean_rank(cases, rank_among(controls)), None, reasons)

    def cases_and_controls(self, times: Floats) -> CasesAndControls:
        raise ValueError("The cases' distribution needs the method 'cox' or 'local_cox'.")

    def cases_in_table(self) -> Floats:
        """By level and column of the marker-by-time table."""
        raise NotImplementedError

    def events_used(self, times: Floats) -> Floats:
        """The events in each time's window, or all of them if there is no window."""
        if self.width is None:
            return np.full(len(times), self.table.sets.events.sum())
        return event_axis(self.cohort).weight_under(self.kernel, self.width, times)


class MeanRank(Method):
    """The cases speak for themselves: their ranks among the controls are smoothed over time."""

    label = "Weighted mean rank"
    width: Width

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        super().__init__(cohort, time_bandwidth, kernel)
        self.width = resolve(
            time_bandwidth, "time_bandwidth", ["auto"],
            lambda _: automatic(cohort, kernel, "likelihood")[1],
        )  # fmt: skip
        sets = self.table.sets
        ranks = ranks_among_controls(self.table).take(self.table.cell_of(slice(None)))
        weight = sets.event_weight * np.isfinite(ranks)
        self._ranks = Regression(
            sets.times, sets.over_ties(weight * np.nan_to_num(ranks)), sets.over_ties(weight)
        )

    def estimate(self, times: Floats) -> Estimate:
        reach = event_axis(self.cohort).reach(self.width, times)
        values = self._ranks.means(times, reach, self.kernel)
        return Estimate(values, None, {NO_EVENTS: np.isnan(values)})

    def cases_in_table(self) -> Floats:
        return self.table.cell_events


class RiskWeights(Method):
    """The risk set stands for the cases, weighted by a Cox model of the score."""

    def slopes(self, times: Floats) -> Floats:
        raise NotImplementedError

    def cases_and_controls(self, times: Floats) -> CasesAndControls:
        at_risk, events = self.table.by_level.size(times), self.table.by_level.events_at(times)
        slopes = self.slopes(times)
        if self.cohort.rows.stratum is None:
            surplus = events.sum(axis=0) - _one_case(self.table.sets, times)
            cases = _model_cases(self.table.levels.values, at_risk, np.nan_to_num(slopes), surplus)
        else:
            shares = case_shares(self.cohort).at(times)[0]
            cases = self._across_strata(times, np.nan_to_num(slopes), shares)
        reasons = {NO_EVENTS: self.events_used(times) == 0, DIVERGES: np.isnan(slopes)}
        controls = at_risk - events
        if self.cohort.rows.has_competing:
            level, place, weight = _competing_at(self.table, times)
            np.subtract.at(controls, (level, place), weight)
        return cases, np.maximum(controls, 0), reasons

    def _model_cases_in_table(self, slopes: Floats) -> Floats:
        table, sets = self.table, self.table.sets
        columns, stratum = table.columns, sets.stratum[sets.event_rows]
        if self.cohort.rows.stratum is not None:
            shares = np.zeros((len(columns), sets.stratum.max() + 1))
            np.add.at(shares, (columns.bin_of, stratum), sets.event_weight)
            return self._across_strata(columns.values, slopes, shares)
        tied = table.cell_events.sum(axis=0) * (1 - 2 * table.half_step)
        one = np.bincount(columns.bin_of, sets.squared_weight[sets.event_rows]) / columns.weight
        return _model_cases(table.levels.values, np.diff(table.at_risk, axis=0), slopes, tied - one)

    @cached_property
    def _strata(self) -> list[tuple[int, Ints, RiskSets, GroupedRiskSets]]:
        """For each stratum with an event: its number, its levels, and its risk sets, also by those."""
        found = []
        for number, (members, sets) in self.table.sets.by_stratum().items():
            if len(sets.times):
                own, level = np.unique(self.table.levels.bin_of[members], return_inverse=True)
                found.append((number, own, sets, GroupedRiskSets(sets, level, len(own))))
        return found

    def _across_strata(self, times: Floats, slopes: Floats, shares: Floats) -> Floats:
        """The slope holds within a stratum, so each has its own cases, mixed by their ``shares``."""
        values = self.table.levels.values
        cases = np.zeros((len(values), len(times)))
        for number, own, sets, by_level in self._strata:
            surplus = sets.events_at(times) - _one_case(sets, times)
            within = _model_cases(values[own], by_level.size(times), slopes, surplus)
            cases[own] += within * divide(shares[:, number], within.sum(axis=0), 0)
        return cases


def _one_case(sets: RiskSets, times: Floats) -> Floats:
    """``one_event`` at the first event time from each of these on."""
    return sets.one_event.take(np.searchsorted(sets.times, times), mode="clip")


def _model_cases(values: Floats, at_risk: Floats, slopes: Floats, surplus: Floats) -> Floats:
    """The risk set weighted by relative risk, which saturates when many cases share a time.

    ``surplus`` is the weight of all the cases at each time but one.
    """
    predictor = np.where(at_risk > 1e-9, values[:, None] * slopes, -1e300)
    chance = np.exp(predictor - predictor.max(axis=0))
    tied = np.flatnonzero(surplus > 1e-9)
    risk, present, hazard = chance[:, tied], at_risk[:, tied], np.zeros(len(tied))
    # Newton's steps to the hazard at which that many are expected.
    for _ in range(30 if len(tied) else 0):
        spared = present * np.exp(-hazard * risk)
        hazard += divide(
            surplus[tied] - (present - spared).sum(axis=0), (spared * risk).sum(axis=0), 0
        )
    chance[:, tied] = -np.expm1(-hazard * risk)
    return at_risk * chance


class CoxWeights(RiskWeights):
    """One slope for all times."""

    label = "Cox"

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        super().__init__(cohort, time_bandwidth, kernel)
        self._slope = self._for_coarse_times(float(cox_fit(score_alone(cohort)).coefficients[0]))

    def slopes(self, times: Floats) -> Floats:
        return np.full(len(times), self._slope)

    def cases_in_table(self) -> Floats:
        return self._model_cases_in_table(np.array([self._slope]))

    def _for_coarse_times(self, efron: float) -> float:
        """Heavy ties flatten Efron's slope. This one gives the model's cases the cases' mean score."""
        from scipy.optimize import brentq

        sets, table = stratified_risk_sets(self.cohort), self.table
        shared = sets.tie_share * 2 * (sets.events / sets.at_risk)[sets.time_of_event]
        if shared.mean() < COARSE:
            return efron

        def surplus(stretch: float) -> float:
            model = self._model_cases_in_table(np.array([stretch * efron]))
            expected = divide(model, model.sum(axis=0), 0) @ table.cell_events.sum(axis=0)
            return float(table.levels.values @ (table.cell_events.sum(axis=1) - expected))

        if not surplus(1) * surplus(4) < 0:
            return efron
        return efron * float(brentq(surplus, 1, 4, xtol=1e-10))


class LocalCoxWeights(RiskWeights):
    """A slope that changes with time."""

    label = "Local Cox"

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        super().__init__(cohort, time_bandwidth, kernel)
        alone = score_alone(cohort)
        self.width = resolve(
            time_bandwidth, "time_bandwidth", ["auto"], lambda _: local_bandwidth(alone, kernel)
        )
        self._model = LocalCox(alone, self.width, self.kernel)

    def slopes(self, times: Floats) -> Floats:
        return self._model.coefficients(times).beta[:, 0] / self._model.scale

    def cases_in_table(self) -> Floats:
        path = self._model.path(self.table.columns.values)
        return self._model_cases_in_table(path[:, 0] / self._model.scale)


METHODS: dict[str, type[Method]] = {
    "cox": CoxWeights,
    "local_cox": LocalCoxWeights,
    "mean_rank": MeanRank,
}


def _competing_at(table: Table, times: Floats) -> tuple[Ints, Ints, Floats]:
    """The competing events at exactly these sorted times: their levels, times' places and weights."""
    sets = table.sets
    rows = np.flatnonzero(sets.is_competing)
    first, end = (np.searchsorted(times, sets.rows.stop[rows], side) for side in ("left", "right"))
    # A time may be asked for twice.
    rows, count = np.repeat(rows, end - first), end - first
    place = np.arange(len(rows)) + np.repeat(end - np.cumsum(count), count)
    return table.levels.bin_of[rows], place, sets.weight[rows]


def ranks_among_controls(table: Table) -> Floats:
    """By level and column of the table. An event of any cause at a case's time makes no control."""
    sets, columns = table.sets, table.columns
    tied = table.cell_events * (1 - 2 * table.half_step)
    level, time, weight = _competing_at(table, sets.times)
    column = np.searchsorted(columns.highest, sets.times[time])
    np.add.at(tied, (level, column), weight * sets.events[time] / columns.weight[column])
    return rank_among(np.maximum(np.diff(table.at_risk, axis=0) - tied, 0))


def mean_rank(cases: Floats, ranks: Floats) -> Floats:
    return divide((cases * ranks).sum(axis=0), cases.sum(axis=0))
