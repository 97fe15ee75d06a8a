"""A cohort reduced once to a marker-by-time table of running sums.

Any strip of marker values is then the difference of two lines of the table, so the cost of a
bandwidth does not depend on the number of subjects. Small cohorts keep every distinct value.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.binning import Axis, time_axis
from ..core.cache import cached
from ..core.grouped_risk_sets import GroupedRiskSets
from ..core.kernels import within
from ..core.risk_sets import RiskSets, risk_sets
from ..core.thresholds import EXACT_SUBJECTS
from ..data.arrays import Floats, Ints, running_sum
from ..data.cohort import Cohort
from ..survival.score import marker_axis

EXACT_CELLS = EXACT_SUBJECTS**2
MARKER_BINS, TIME_BINS = 640, 448
_FEW_ROWS = 100


@dataclass(frozen=True)
class Cells:
    """The cells that hold events, sorted by level.

    ``own_weight`` is that of one event of the cell: what leaving it out takes away.
    """

    level: Ints
    column: Ints
    weight: Floats
    own_weight: Floats
    of_event: Ints


@dataclass(frozen=True)
class Block:
    """Some strips (lines) against events, or against the table's columns of events.

    ``at_risk`` is never zero, so that it can divide. ``squares`` sums the events' squared weights.
    """

    at_risk: Floats
    events: Floats
    squares: Floats

    @cached_property
    def steps(self) -> Floats:
        """The Nelson-Aalen steps of each strip."""
        return self.events / self.at_risk

    @cached_property
    def step_variances(self) -> Floats:
        """The sum over events of each one's own step, squared."""
        return (
            self.steps if self.squares is self.events else self.squares / self.at_risk
        ) / self.at_risk


class Table:
    """``at_risk[u, k]`` sums the weight at risk in column k over the levels below u."""

    def __init__(self, sets: RiskSets, levels: Axis, columns: Axis) -> None:
        self.sets, self.levels, self.columns = sets, levels, columns
        self.half_step = self._half_step()
        self.at_risk = running_sum(self.cell_at_risk(slice(None)), axis=0)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.levels), len(self.columns)

    @cached_property
    def events(self) -> Floats:
        """The running sum of event weights, laid out like ``at_risk``."""
        return running_sum(self.cell_events, axis=0)

    @cached_property
    def squares(self) -> Floats:
        return self.events if self.sets.unweighted else running_sum(self.cell_squares, axis=0)

    @cached_property
    def cell_events(self) -> Floats:
        """The weight of the events in each level (lines) and column."""
        return self.tally(slice(None), self.sets.event_weight)

    @cached_property
    def cell_squares(self) -> Floats:
        sets = self.sets
        return (
            self.cell_events if sets.unweighted else self.tally(slice(None), sets.event_weight**2)
        )

    @cached_property
    def cells(self) -> Cells:
        keys, of_event = np.unique(self.cell_of(slice(None)), return_inverse=True)
        weight = self.sets.event_weight
        totals, squares = (np.bincount(of_event, w).astype(float) for w in (weight, weight**2))
        level, column = np.divmod(keys, len(self.columns))
        return Cells(level, column, totals, squares / totals, of_event)

    @cached_property
    def cases_present(self) -> Floats:
        """For the cases of each column (lines), the share whose rows are at risk in each column."""
        size = len(self.columns)
        if self.sets.rows.is_baseline:
            return np.tri(size, dtype=np.float32)
        column = self.columns.bin_of
        entered = np.minimum(
            self._clock[self.sets.span[0][self.sets.event_rows]].round().astype(int), column
        )
        entries = np.bincount(column * size + entered, self.sets.event_weight, size * size)
        return np.tril(entries.reshape(size, size).cumsum(axis=1)) / self.columns.weight[:, None]

    def cell_of(self, events: Ints | slice) -> Ints:
        """Where these events, numbered in order of time, lie in a flattened level-by-column array."""
        level = self.levels.bin_of[self.sets.event_rows[events]]
        return level * len(self.columns) + self.columns.bin_of[events]

    def tally(self, events: Ints | slice, values: Floats) -> Floats:
        """From a value for each of these events to their sums by level and column."""
        height, width = self.shape
        sums = np.bincount(self.cell_of(events), values, height * width)
        return sums.reshape(self.shape).astype(float, copy=False)

    def bounds(self, reach: Floats) -> tuple[Ints, Ints]:
        """The levels ``low <= u < high`` in the strip around each level."""
        return within(self.levels.values, self.levels.values, reach)

    def block(self, low: Ints, high: Ints) -> Block:
        """The strips against every column."""
        events = self.events[high] - self.events[low]
        squares = events if self.sets.unweighted else self.squares[high] - self.squares[low]
        return Block(self.strips_at_risk(low, high), events, squares)

    def strips_at_risk(self, low: Ints, high: Ints) -> Floats:
        at_risk = self.at_risk[high] - self.at_risk[low]
        at_risk += self.half_step
        return np.maximum(at_risk, 1e-9, out=at_risk)

    @cached_property
    def by_level(self) -> GroupedRiskSets:
        return GroupedRiskSets(self.sets, self.levels.bin_of, len(self.levels))

    @cached_property
    def _column_of_time(self) -> Ints:
        return np.searchsorted(self.columns.highest, self.sets.times)

    def _half_step(self) -> Floats:
        """Half the chance that two events of a column differ in time: 0 in an exact table.

        An event leaves the risk set that share of the way before its column ends, on average.
        """
        if self.columns.exact:
            return np.zeros(len(self.columns))
        same = np.bincount(self._column_of_time, self.sets.events**2) / self.columns.weight**2
        return (1 - same) / 2

    @cached_property
    def _clock(self) -> Floats:
        """At each event time and after the last: the columns passed, which advance with their events."""
        columns, column = self.columns, self._column_of_time
        passed = running_sum(self.sets.events)[:-1] - columns.cumulative_weight[column]
        return np.append(column + passed / columns.weight[column], len(columns))

    def cell_at_risk(self, rows: Ints | slice) -> Floats:
        """The weight of these rows at risk in each cell, averaged over the column's events."""
        column, level = self.columns.bin_of, self.levels.bin_of[rows]
        leaving = column + 1 - self.half_step[column]
        return self.sets.exposure(level, len(self.levels), self._clock, leaving, rows)


def build_table(cohort: Cohort, marker_bins: int, time_bins: int) -> Table:
    return Table(
        risk_sets(cohort), marker_axis(cohort).coarsened(marker_bins), time_axis(cohort, time_bins)
    )


@cached
def marker_time_table(cohort: Cohort) -> Table:
    """The exact table where it is small enough, and a binned one otherwise."""
    levels, times = len(marker_axis(cohort)), len(risk_sets(cohort).times)
    if (
        times <= EXACT_SUBJECTS
        and levels <= 2 * EXACT_SUBJECTS
        and levels * cohort.n_events <= EXACT_CELLS
    ):
        return build_table(cohort, levels, EXACT_SUBJECTS)
    # The first and last few at risk keep their own markers, since events among them can weigh much.
    axis, rows = marker_axis(cohort), cohort.rows
    alone = axis.bin_of[-_FEW_ROWS:]
    if not rows.is_baseline:
        early = np.flatnonzero(rows.start <= np.partition(rows.start, _FEW_ROWS)[_FEW_ROWS])
        alone = np.append(
            alone, axis.bin_of[early[np.argsort(rows.start[early], kind="stable")[:_FEW_ROWS]]]
        )
    bins = axis.coarsened(MARKER_BINS, cuts=np.append(alone, alone + 1))
    return Table(risk_sets(cohort), bins, time_axis(cohort, TIME_BINS))
