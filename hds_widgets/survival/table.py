"""A cohort reduced once to a marker-by-time table of running sums.

Any strip of marker values is then the difference of two lines of the table, so the cost of a
bandwidth does not depend on the number of subjects. Small cohorts keep every distinct value.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, running_sum
from ..data.cohort import Cohort, per_cohort
from ..data.rows import Rows
from .binning import EXACT_VALUES, Axis, marker_axis, time_axis
from .kernels import within
from .risk_sets import RiskSets, risk_sets

EXACT_CELLS = EXACT_VALUES**2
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
        entered = np.minimum(self._positions[0][self.sets.event_rows].round().astype(int), column)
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
    def level_at_risk(self) -> "LevelsAtRisk":
        return LevelsAtRisk(self.sets.rows, self.levels.bin_of, len(self.levels))

    def level_events(self, times: Floats) -> Floats:
        """The weight of the events in each level at exactly these times."""
        rows, events = self.sets.rows, np.zeros((len(self.levels), len(times)))
        first, end = np.searchsorted(rows.stop, times), np.searchsorted(rows.stop, times, "right")
        for column in np.flatnonzero(first < end):
            ending = slice(first[column], end[column])
            weight = rows.weight[ending] * rows.event[ending]
            events[:, column] = np.bincount(self.levels.bin_of[ending], weight, len(self.levels))
        return events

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
    def _positions(self) -> tuple[Floats, Floats]:
        """When each row enters and leaves, in columns that advance with their events."""
        sets, columns, column = self.sets, self.columns, self._column_of_time
        first, end = sets.span
        passed = running_sum(sets.events)[:-1] - columns.cumulative_weight[column]
        position = np.append(column + passed / columns.weight[column], len(columns))
        exits = position[end]
        exits[sets.event_rows] = columns.bin_of + 1 - self.half_step[columns.bin_of]
        return exits[:0] if sets.rows.is_baseline else position[first], exits

    def cell_at_risk(self, rows: Ints | slice) -> Floats:
        """The weight of these rows at risk in each cell, averaged over the column's events."""
        (height, width), (entries, exits) = self.shape, self._positions
        level, weight = self.levels.bin_of[rows], self.sets.rows.weight[rows]

        def before(moments: Floats) -> Floats:
            whole = moments.astype(int)
            cell, size = level * (width + 1) + whole, height * (width + 1)
            gone = np.bincount(cell, weight, size).reshape(height, -1)
            total: Floats = np.cumsum(gone[:, :0:-1], axis=1, dtype=float)[:, ::-1]
            if not self.columns.exact:
                partly = np.bincount(cell, weight * (moments - whole), size)
                total += partly.reshape(height, -1)[:, :-1]
            return total

        if self.sets.rows.is_baseline:
            return before(exits[rows])
        return np.maximum(before(exits[rows]) - before(entries[rows]), 0)


class LevelsAtRisk:
    """The weight at risk in each level at any times, exactly: one line a level."""

    def __init__(self, rows: Rows, level: Ints, count: int) -> None:
        self._origin = rows.origin
        self._leaving = _TimesByLevel(level, count, rows.stop, rows.weight, np.arange(len(rows)))
        self._entering = (
            None
            if rows.is_baseline
            else _TimesByLevel(level, count, rows.start, rows.weight, np.argsort(rows.start))
        )

    def __call__(self, times: Floats) -> Floats:
        at_risk = self._leaving.from_time(times)
        if self._entering is not None:
            at_risk = at_risk - self._entering.from_time(times)
        return at_risk * (times >= self._origin)


class _TimesByLevel:
    """A time for each row, arranged to be counted by level without a pass over the rows."""

    def __init__(self, level: Ints, count: int, times: Floats, weight: Floats, order: Ints) -> None:
        self.sorted = times[order]
        level = level[order]
        self.rank = np.argsort(level.astype(np.min_scalar_type(count)), kind="stable")
        self.offsets = np.arange(count + 1) * (len(times) + 1)
        self.keys = self.offsets[level[self.rank]] + self.rank
        self.weight = running_sum(weight[order][self.rank])
        self.ends = np.searchsorted(self.keys, self.offsets)
        self._answers: dict[bytes, Floats] = {}

    def from_time(self, times: Floats) -> Floats:
        """The weight of each level's rows whose time is ``times`` or later."""
        answer = self._answers.get(times.tobytes())
        if answer is None:
            keys = self.offsets[:-1, None] + np.searchsorted(self.sorted, times)
            answer = (
                self.weight[self.ends[1:], None] - self.weight[np.searchsorted(self.keys, keys)]
            )
            if len(times) > 1:  # a slider asks for the same two or three grids again and again
                self._answers = {**dict(list(self._answers.items())[-2:]), times.tobytes(): answer}
        return answer


def build_table(cohort: Cohort, marker_bins: int, time_bins: int) -> Table:
    return Table(
        risk_sets(cohort), marker_axis(cohort).coarsened(marker_bins), time_axis(cohort, time_bins)
    )


@per_cohort
def marker_time_table(cohort: Cohort) -> Table:
    """The exact table where it is small enough, and a binned one otherwise."""
    levels, times = len(marker_axis(cohort)), len(risk_sets(cohort).times)
    if (
        times <= EXACT_VALUES
        and levels <= 2 * EXACT_VALUES
        and levels * cohort.n_events <= EXACT_CELLS
    ):
        return build_table(cohort, levels, EXACT_VALUES)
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
