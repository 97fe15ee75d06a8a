"""Events and exposure by level of the marker and by period: all that the surface sees of a cohort.

Time is measured by the cohort's own cumulative hazard, and the marker by its ranks. So neither
their units nor their origins matter, and the baseline hazard is nearly flat within a period.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.binning import Axis, event_axis
from ...core.cache import cached
from ...core.grouped_risk_sets import GroupedRiskSets
from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints, divide, run_starts, running_sum
from ...data.cohort import Cohort
from ...survival.normal_scores import mid_rank_scores
from ...survival.score import marker_axis

# Bins grow as the cube root of the events, like a histogram's. The limits keep a fit within a
# slider's move; a shape can jump, and a drift is smooth, so the marker gets twice as many.
LEVELS_PER_ROOT, MOST_LEVELS = 6, 96
PERIODS_PER_ROOT, MOST_PERIODS = 3, 32


def blended_rank(scores: Floats) -> Floats:
    """Normal score plus rank, each with unit variance: fine in the crowd and in the tails alike."""
    from scipy.special import erf

    blended: Floats = scores + np.sqrt(3) * erf(scores / np.sqrt(2))
    return blended


@dataclass(frozen=True)
class Bins:
    """Runs of an axis's values: where each begins, its weight, mean value and mean normal score."""

    first: Ints
    weight: Floats
    values: Floats
    scores: Floats
    of_value: Ints
    value_scores: Floats

    @classmethod
    def of(cls, axis: Axis, most: float, inner: slice = slice(None)) -> "Bins":
        """Values outside ``inner`` join the bins at its ends."""
        value_scores = mid_rank_scores(axis.weight)
        first: Ints = np.arange(len(axis))
        if len(axis) > most:
            position = blended_rank(value_scores.clip(*value_scores[inner][[0, -1]]))
            # Rounding about the middle cuts a reversed marker in the same places.
            first = run_starts(np.round(position * (most // 2 / (np.abs(position).max() or 1))))
        weight = np.add.reduceat(axis.weight, first)
        values, scores = (
            np.add.reduceat(axis.weight * line, first) / weight
            for line in (axis.values, value_scores)
        )
        of_value = np.repeat(np.arange(len(first)), np.diff(first, append=len(axis)))
        return cls(first, weight, values, scores, of_value, value_scores)

    def __len__(self) -> int:
        return len(self.first)


def _well_followed(cohort: Cohort) -> slice:
    """The marker's values, but for those at either end that hold under one row of a risk set.

    With updated markers the survivors are the risk set, and one extreme visit shortly before a
    death would otherwise carry the curve.
    """
    sets, axis = risk_sets(cohort), marker_axis(cohort)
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
    """Arrays have one line a period and one column a level.

    Attributes
    ----------
    steps, edges
        Everyone's cumulative hazard: its rise at each event time, and its value between periods.
    events, event_steps
        The weight of the events, and the mean rise at their times.
    exposure
        The rises that were survived, summed over the rows.
    """

    def __init__(self, cohort: Cohort) -> None:
        sets = risk_sets(cohort)
        self.sets, self.total_events = sets, float(sets.events.sum())
        self.cube_root = float(np.cbrt(self.total_events)) + 1e-9
        axis = marker_axis(cohort)
        self.levels = Bins.of(
            axis, min(LEVELS_PER_ROOT * self.cube_root, MOST_LEVELS), _well_followed(cohort)
        )
        self.periods = Bins.of(
            event_axis(cohort), min(PERIODS_PER_ROOT * self.cube_root, MOST_PERIODS)
        )
        self.level_of_row = self.levels.of_value[axis.bin_of]

        # A time that nobody outlives says nothing about who is at higher risk.
        survivors = sets.at_risk - sets.events
        self.steps = np.log(divide(sets.at_risk, survivors * (survivors > 1e-9), 1))
        self._reached = running_sum(self.steps)
        self.edges = self._reached[np.append(self.periods.first, len(self.steps))]
        self.lengths = np.diff(self.edges)

        self.cell_of_event = self._cell(sets.time_of_event, sets.event_rows)
        step = self.steps[sets.time_of_event]
        self.events = self._tally(self.cell_of_event, sets.event_weight * (step > 0))
        self.event_steps = divide(
            self._tally(self.cell_of_event, sets.event_weight * step), self.events, 1
        )
        self.exposure = self._exposure()

    @cached_property
    def at_risk(self) -> Floats:
        """The mean weight at risk."""
        return divide(self.exposure + self.events * self.event_steps, self.lengths[:, None], 0)

    @cached_property
    def by_level(self) -> GroupedRiskSets:
        return GroupedRiskSets(self.sets, self.level_of_row, len(self.levels))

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

    def cumulative_steps(self, times: Floats) -> Floats:
        """``cumulative_hazard`` as it stood at the last event time."""
        return self._reached[np.searchsorted(self.sets.times, times, side="right")]

    def blend(self, times: Floats) -> Floats:
        """The weight of each period (columns) in the hazard of the next event time.

        It runs straight, in the events' normal scores, from one period's middle to the next's.
        """
        periods = self.periods
        score = periods.value_scores.take(np.searchsorted(self.sets.times, times), mode="clip")
        # A period that nobody survives has no hazard ratios of its own.
        used = np.flatnonzero(self.lengths) if self.lengths.any() else np.zeros(1, dtype=int)
        position = np.interp(score, periods.scores[used], np.arange(len(used)))
        blend = np.zeros((len(times), len(periods)))
        blend[:, used] = np.maximum(1 - np.abs(position[:, None] - np.arange(len(used))), 0)
        return blend

    def _cell(self, times: Ints, rows: Ints | slice) -> Ints:
        period = self.periods.of_value.take(times, mode="clip")
        return period * len(self.levels) + self.level_of_row[rows]

    def _tally(self, cells: Ints, values: Floats) -> Floats:
        sums = np.bincount(cells, values, len(self.periods) * len(self.levels))
        return sums.reshape(len(self.periods), -1).astype(float)

    def _exposure(self) -> Floats:
        """On a clock that takes one unit for each period. A case does not survive its own rise."""
        period = self.periods.of_value
        passed = divide(self._reached[:-1] - self.edges[period], self.lengths[period], 0)
        clock, sets = np.append(period + passed, len(self.periods)), self.sets
        shares = sets.exposure(
            self.level_of_row, len(self.levels), clock, clock[sets.time_of_event]
        )
        return np.multiply(shares.T, self.lengths[:, None], order="C")


@cached
def life_table(cohort: Cohort) -> LifeTable:
    return LifeTable(cohort)
