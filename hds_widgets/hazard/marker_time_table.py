"""A cohort reduced once to a marker-by-time table of running sums.

Any strip of marker values is then the difference of two lines of the table, so the cost of a
bandwidth does not depend on the number of subjects. Small cohorts keep every distinct value.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.binning import Axis, event_axis, time_axis
from ..core.cache import cached
from ..core.cells import Cells
from ..core.grouped_risk_sets import GroupedRiskSets
from ..core.kernels import within
from ..core.risk_sets import RiskSets, risk_sets
from ..core.thresholds import EXACT_SUBJECTS, TABLE_BINS, TABLE_EXACT_ROWS
from ..data.arrays import Floats, Ints, running_sum
from ..data.cohort import Cohort
from ..survival.score import marker_axis


@dataclass(frozen=True)
class StripCounts:
    """Some strips (lines) against the table's columns. ``at_risk`` is never zero, so it can divide."""

    at_risk: Floats
    events: Floats

    @cached_property
    def steps(self) -> Floats:
        """The Nelson-Aalen steps of each strip."""
        return self.events / self.at_risk


class Table:
    """``at_risk[u, k]`` sums the weight at risk in column k over the levels below u."""

    def __init__(self, sets: RiskSets, levels: Axis, columns: Axis) -> None:
        self.sets, self.levels, self.columns = sets, levels, columns
        self.half_step = half_steps(sets, columns)
        self.at_risk = self.running_weight(sets)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.levels), len(self.columns)

    @cached_property
    def events(self) -> Floats:
        """The running sum of event weights, laid out like ``at_risk``."""
        return running_sum(self.cell_events, axis=0)

    @cached_property
    def cell_events(self) -> Floats:
        """The weight of the events in each level (lines) and column."""
        height, width = self.shape
        sums = np.bincount(self.cell_of(slice(None)), self.sets.event_weight, height * width)
        return sums.reshape(self.shape).astype(float, copy=False)

    @cached_property
    def cells(self) -> Cells:
        """The cells that hold events; its items are the events."""
        return Cells(self.levels.bin_of[self.sets.event_rows], self.columns.bin_of)

    def cell_of(self, events: Ints | slice) -> Ints:
        """Where these events, numbered in order of time, lie in a flattened level-by-column array."""
        level = self.levels.bin_of[self.sets.event_rows[events]]
        return level * len(self.columns) + self.columns.bin_of[events]

    def bounds(self, reach: Floats) -> tuple[Ints, Ints]:
        """The levels ``low <= u < high`` in the strip around each level."""
        return within(self.levels.values, self.levels.values, reach)

    def block(self, low: Ints, high: Ints) -> StripCounts:
        """The strips against every column."""
        at_risk = self.at_risk[high] - self.at_risk[low]
        at_risk += self.half_step
        return StripCounts(
            np.maximum(at_risk, 1e-9, out=at_risk), self.events[high] - self.events[low]
        )

    @cached_property
    def by_level(self) -> GroupedRiskSets:
        return GroupedRiskSets(self.sets, self.levels.bin_of, len(self.levels))

    def running_weight(self, weighted: RiskSets) -> Floats:
        """``at_risk`` for the same rows under any weights. It is a mean over each column's events."""
        sets, columns = self.sets, self.columns
        column = np.searchsorted(columns.highest, sets.times)
        passed = running_sum(sets.events)[:-1] - columns.cumulative_weight[column]
        # The clock counts the columns passed, and advances with their events.
        clock = np.append(column + passed / columns.weight[column], len(columns))
        leaving = columns.bin_of + 1 - self.half_step[columns.bin_of]
        cells = weighted.exposure(self.levels.bin_of, len(self.levels), clock, leaving)
        return running_sum(cells, axis=0)


def half_steps(sets: RiskSets, columns: Axis) -> Floats:
    """Half the chance that two events of a column differ in time: 0 where nothing is binned.

    An event leaves the risk set that share of the way before its column ends, on average.
    """
    tied = np.bincount(columns.bin_of, sets.event_weight * sets.events[sets.time_of_event])
    return np.where(columns.lowest < columns.highest, (1 - tied / columns.weight**2) / 2, 0)


def build_table(cohort: Cohort, marker_bins: int, time_bins: int) -> Table:
    return Table(
        risk_sets(cohort), marker_axis(cohort).coarsened(marker_bins), time_axis(cohort, time_bins)
    )


@cached
def table_columns(cohort: Cohort) -> Axis:
    """The event times, or bins of them with the last few apart."""
    events = event_axis(cohort)
    if _is_exact(cohort):
        return events
    last = np.arange(len(events))[-TABLE_EXACT_ROWS:]
    return events.coarsened(TABLE_BINS[1], last if cohort.n_subjects > EXACT_SUBJECTS else None)


def _is_exact(cohort: Cohort) -> bool:
    levels = len(marker_axis(cohort))
    return (
        len(event_axis(cohort)) <= EXACT_SUBJECTS
        and levels <= 2 * EXACT_SUBJECTS
        and levels * cohort.n_events <= EXACT_SUBJECTS**2
    )


@cached
def marker_time_table(cohort: Cohort) -> Table:
    """The exact table where it is small enough, and a binned one otherwise."""
    sets, levels = risk_sets(cohort), marker_axis(cohort)
    if not _is_exact(cohort):
        few = TABLE_EXACT_ROWS
        alone = np.append(levels.bin_of[-few:], levels.bin_of[sets.first_to_enter(few)])
        levels = levels.coarsened(TABLE_BINS[0], cuts=np.append(alone, alone + 1))
    return Table(sets, levels, table_columns(cohort))
