"""Events and exposure by period, stratum and level of the marker: all that the surface sees of a cohort.

Time is measured by the cohort's own cumulative hazard, and the marker by its ranks. So neither
their units nor their origins matter, and the baseline hazard is nearly flat within a period.
"""

from functools import cached_property
from math import prod

import numpy as np

from ...core.binning import event_axis
from ...core.cache import cached
from ...core.competing import all_competing
from ...core.design_effect import design_effect
from ...core.grouped_risk_sets import GroupedRiskSets
from ...core.risk_sets import RiskSets, risk_sets
from ...data.arrays import Bools, Floats, Ints, divide, running_sum
from ...data.cohort import Cohort
from ...survival.normal_scores import mid_rank_scores
from .bins import Bins
from .clock import Clock
from .ranking import ranking

# Bins grow as the cube root of the events, like a histogram's. The limits keep a fit within a
# slider's move; a shape can jump, and a drift is smooth, so the marker gets twice as many.
LEVELS_PER_ROOT, MOST_LEVELS = 6, 96
PERIODS_PER_ROOT, MOST_PERIODS = 3, 32


def _well_followed(cohort: Cohort) -> slice:
    """The marker's values, but for those at either end that hold under one row of a risk set.

    With updated markers the survivors are the risk set, and one extreme visit shortly before a
    death would otherwise carry the curve.
    """
    sets, axis = risk_sets(cohort), ranking(cohort)[0]
    if cohort.rows.is_baseline:
        return slice(None)
    first, end = sets.span
    present = np.bincount(axis.bin_of, sets.weight * (end - first))
    least = min(len(sets.times), present.sum() / 4)
    below, above = (
        int(np.searchsorted(np.cumsum(side), least)) for side in (present, present[::-1])
    )
    return slice(below, len(axis) - above)


class LifeTable:
    """Arrays have the axes period, stratum and level. A cohort without strata has one.

    Attributes
    ----------
    steps, edges
        Everyone's cumulative hazard: its rise at each event time, and its value between periods.
    events, event_steps
        The weight of the events, and the mean rise at their times.
    exposure
        The rises that were survived, summed over the rows, on their stratum's own ``clocks``.
    spans
        By period and stratum, the exposure of a row that is at risk throughout.
    at_risk
        The mean weight at risk.
    is_live
        By period and stratum, whether there are both events and exposure. No other says anything of
        the marker, so their ``events`` and ``exposure`` are zero.
    design_effect
        What ``events`` and ``exposure`` are divided by, so that a weighted sample counts for no more
        than it says.
    """

    def __init__(self, cohort: Cohort, levels: Bins, level_of_row: Ints) -> None:
        self.sets = sets = risk_sets(cohort)
        self.levels, self.level_of_row = levels, level_of_row
        self.design_effect, self.total_events = design_effect(cohort), _total_events(cohort)
        self.cube_root = _cube_root(cohort)
        self.periods = Bins.of(
            event_axis(cohort), min(PERIODS_PER_ROOT * self.cube_root, MOST_PERIODS)
        )
        self._time_scores = mid_rank_scores(sets.events)
        self.strata: Ints = np.array(list(sets.strata))
        self._by_stratum = len(self.strata), len(levels)
        self.place_of_row = level_of_row
        if len(self.strata) > 1:
            self.place_of_row = (
                np.searchsorted(self.strata, sets.stratum) * len(levels) + level_of_row
            )

        # A time that nobody outlives says nothing about who is at higher risk.
        survivors = sets.at_risk - sets.events
        self.steps = np.log(divide(sets.at_risk, survivors * (survivors > 1e-9), 1))
        self._reached = running_sum(self.steps)
        self.edges = self._reached[np.append(self.periods.first, len(self.steps))]
        self.lengths = np.diff(self.edges)

        period = self.periods.of_values()[sets.time_of_event]
        self.cell_of_event = period * prod(self._by_stratum) + self.place_of_row[sets.event_rows]
        step = self.steps[sets.time_of_event]
        events = self.tally(sets.event_weight * (step > 0))
        self.clocks, exposure, whole = self._exposures()
        self.event_steps = divide(self.tally(sets.event_weight * step), events, 1)
        self.at_risk = divide(whole + events * self.event_steps, self.lengths[:, None, None], 0)
        self.is_live: Bools = events.any(axis=2) & (exposure.sum(axis=2) > 1e-9)
        self.spans = np.transpose([clock.spans for clock in self.clocks]) * self.is_live
        self.events, self.exposure = (
            np.array([events, exposure]) * self.is_live[..., None] / self.design_effect
        )

    def tally(self, values: Floats) -> Floats:
        """From a value for each event to their sum in each cell."""
        sums = np.bincount(self.cell_of_event, values, len(self.periods) * prod(self._by_stratum))
        return sums.reshape(-1, *self._by_stratum).astype(float)

    @cached_property
    def sizes(self) -> Floats:
        """The weight of the rows, by stratum and level."""
        return self._by_place(self.sets.weight)

    @cached_property
    def heaviness(self) -> Floats:
        """By stratum and level, the weight that says as much as one unweighted row."""
        return divide(self._by_place(self.sets.squared_weight), self.sizes, 1)

    def _by_place(self, values: Floats) -> Floats:
        sums = np.bincount(self.place_of_row, values, prod(self._by_stratum))
        return sums.reshape(self._by_stratum).astype(float)

    def size(self, times: Floats) -> Floats:
        """The weight at risk, by time, stratum and level."""
        return self._risk_sets_by_place.size(times).T.reshape(-1, *self._by_stratum)

    @cached_property
    def _risk_sets_by_place(self) -> GroupedRiskSets:
        return GroupedRiskSets(self.sets, self.place_of_row, prod(self._by_stratum))

    @cached_property
    def mean_steps(self) -> Floats:
        """The rise at a typical event time of each period; tiny unless times are grouped."""
        return divide(np.add.reduceat(self.steps**2, self.periods.first), self.lengths, 0)

    def cumulative_hazard(self, times: Floats) -> Floats:
        """Everyone's. An event happened some time since the last recorded one, so it rises evenly."""
        known, origin = self.sets.times, self.sets.rows.origin
        earlier = np.searchsorted(known, times, side="right")
        since = np.where(earlier > 0, known[earlier - 1], origin)
        following = np.minimum(earlier, len(known) - 1)
        rising = (earlier < len(known)) & np.isfinite(since)
        since = np.where(rising, since, times)
        share = divide(times - since, known[following] - since, 0).clip(0, 1)
        return self._reached[earlier] + share * self.steps[following]

    def cumulative_steps(self, times: Floats, before: bool = False) -> Floats:
        """``cumulative_hazard`` as it stood at the last event time up to, or before, these times."""
        return self._reached[np.searchsorted(self.sets.times, times, "left" if before else "right")]

    def time_of(self, reached: Floats) -> Floats:
        """The event time during whose rise the cumulative hazard passes each of these values."""
        return self.sets.times.take(
            np.searchsorted(self._reached[1:], reached, "right"), mode="clip"
        )

    def elapsed(self, reached: Floats) -> Floats:
        """How much of each period (columns) has passed, where the cumulative hazard has these values."""
        return np.clip(reached[:, None] - self.edges[:-1], 0, self.lengths)

    def blend(self, times: Floats) -> Floats:
        """The weight of each period (columns) in the hazard of the next event time.

        It runs straight, in the events' normal scores, from one period's middle to the next's.
        """
        periods = self.periods
        score = self._time_scores.take(np.searchsorted(self.sets.times, times), mode="clip")
        # A period that nobody survives has no hazard ratios of its own.
        used = np.flatnonzero(self.lengths) if self.lengths.any() else np.zeros(1, dtype=int)
        position = np.interp(score, periods.scores[used], np.arange(len(used)))
        blend = np.zeros((len(times), len(periods)))
        blend[:, used] = np.maximum(1 - np.abs(position[:, None] - np.arange(len(used))), 0)
        return blend

    def _clock(self, sets: RiskSets) -> Clock:
        times = self.sets.times
        own = np.arange(len(times)) if sets is self.sets else np.searchsorted(times, sets.times)
        period = self.periods.of_values()[own]
        passed = self._reached[own + 1] - self.edges[period]
        return Clock(sets, len(self.periods), period, passed, self.steps[own])

    def _exposures(self) -> tuple[list[Clock], Floats, Floats]:
        """The strata's clocks, and the exposure on them and on everyone's."""
        sets, everyone = self.sets, self._clock(self.sets)
        whole = everyone.exposure(self.place_of_row, prod(self._by_stratum)).reshape(
            -1, *self._by_stratum
        )
        if len(self.strata) == 1:
            return [everyone], whole, whole
        clocks = [self._clock(own) for _, own in sets.by_stratum().values()]
        own = [
            clock.exposure(self.level_of_row[rows], len(self.levels))
            for clock, rows in zip(clocks, sets.strata.values(), strict=True)
        ]
        return clocks, np.stack(own, axis=1), whole


def _total_events(cohort: Cohort) -> float:
    return float(risk_sets(cohort).events.sum()) / design_effect(cohort)


def _cube_root(cohort: Cohort) -> float:
    return float(np.cbrt(_total_events(cohort))) + 1e-9


@cached
def life_table(cohort: Cohort) -> LifeTable:
    axis, most = ranking(cohort)[0], min(LEVELS_PER_ROOT * _cube_root(cohort), MOST_LEVELS)
    levels = Bins.of(axis, most, _well_followed(cohort))
    return LifeTable(cohort, levels, levels.of_values()[axis.bin_of])


@cached
def competing_table(cohort: Cohort) -> LifeTable:
    """That of all the competing causes together, with the levels of the event's own."""
    table, (competing, order) = life_table(cohort), all_competing(cohort)
    return LifeTable(competing, table.levels, table.level_of_row[order])
