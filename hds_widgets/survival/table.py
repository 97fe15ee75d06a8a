"""A cohort reduced once to a marker-by-time table of running sums.

Any strip of marker values is then the difference of two lines of the table, so the cost of a
bandwidth does not depend on the number of subjects. Small cohorts keep every distinct value.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, chunks, running_sum
from ..data.cohort import Cohort, per_cohort
from .bandwidths import Width
from .binning import EXACT_VALUES, Axis, marker_axis, time_axis
from .kernels import within
from .risk_sets import RiskSets, risk_sets

EXACT_CELLS = EXACT_VALUES**2
MARKER_BINS, TIME_BINS = 704, 448
_BLOCK_CELLS = 80_000


@dataclass(frozen=True)
class Cells:
    """The cells that hold events, sorted by level: their weight and sum of squared weights."""

    level: Ints
    column: Ints
    weight: Floats
    square: Floats
    of_event: Ints

    @property
    def own_weight(self) -> Floats:
        """The weight of one event of the cell: what leaving it out takes away."""
        return self.square / self.weight


@dataclass(frozen=True)
class Block:
    """Some strips (lines) against the events that fall in any of them (entries).

    An entry is a cell in a small table and a whole column in a large one; ``columns`` gives the
    time of each. ``at_risk`` is never zero, so that it can divide.
    """

    strips: slice
    entries: slice
    columns: Ints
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
        self.cells = self._cells()
        self.itemised = columns.exact and len(levels) * len(self.cells.level) <= EXACT_CELLS
        self._unweighted = bool((self.cells.weight == self.cells.square).all())
        self.half_step = self._half_step()
        self.at_risk = running_sum(self._level_at_risk(), axis=0)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.levels), len(self.columns)

    @cached_property
    def events(self) -> Floats:
        """The running sum of event weights, laid out like ``at_risk``."""
        return running_sum(self.spread(self.cells.weight), axis=0)

    @cached_property
    def squares(self) -> Floats:
        return (
            self.events if self._unweighted else running_sum(self.spread(self.cells.square), axis=0)
        )

    @cached_property
    def entry_concentration(self) -> Floats:
        """For each entry, its sum of squared weights over its squared weight: 1 for one event."""
        if self.itemised:
            return self.cells.square / self.cells.weight**2
        return self.squares[-1] / self.events[-1] ** 2

    @cached_property
    def first_column(self) -> Ints:
        """For each cell of an exact table, when the earliest of its cases' rows entered."""
        first = self.cells.column.copy()
        np.minimum.at(first, self.cells.of_event, self.sets.span[0][self.sets.event_rows])
        return first

    @property
    def entry_columns(self) -> Ints:
        return self.cells.column if self.itemised else np.arange(len(self.columns))

    def spread(self, values: Floats) -> Floats:
        """From a value for each cell to a full level-by-column array."""
        full = np.zeros(self.shape)
        full[self.cells.level, self.cells.column] = values
        return full

    def bounds(self, centres: Floats, width: Width) -> tuple[Ints, Ints]:
        """The levels ``low <= u < high`` in each strip."""
        return within(self.levels.values, centres, self.levels.reach(width, centres))

    def blocks(self, low: Ints, high: Ints) -> Iterator[Block]:
        """The strips with these bounds, in pieces small enough for the processor's cache."""
        if not self.itemised:
            yield self.full_block(low, high)
            return
        cells = self.cells
        first, end = np.searchsorted(cells.level, low), np.searchsorted(cells.level, high)
        for strips in chunks(len(low), max(_BLOCK_CELLS // len(cells.level), 96)):
            entries = slice(first[strips].min(), end[strips].max())
            at_risk = self._at_risk_by_cell[high[strips], entries]
            at_risk -= self._at_risk_by_cell[low[strips], entries]
            numbers = np.arange(entries.start, entries.stop)
            inside = (numbers >= first[strips, None]) & (numbers < end[strips, None])
            events = inside * cells.weight[entries]
            squares = events if self._unweighted else inside * cells.square[entries]
            np.maximum(at_risk, 1e-9, out=at_risk)
            yield Block(strips, entries, cells.column[entries], at_risk, events, squares)

    def full_block(self, low: Ints, high: Ints) -> Block:
        """The strips against every column."""
        at_risk = self.at_risk[high] - self.at_risk[low]
        at_risk += self.half_step
        np.maximum(at_risk, 1e-9, out=at_risk)
        events = self.events[high] - self.events[low]
        squares = events if self._unweighted else self.squares[high] - self.squares[low]
        size = len(self.columns)
        return Block(slice(0, len(low)), slice(0, size), np.arange(size), at_risk, events, squares)

    def level_at_risk(self, times: Floats) -> Floats:
        """The weight at risk in each level at any times, exactly: one line a level."""
        rows = self.sets.rows
        at_risk = self._leaving.from_time(times)
        if not rows.is_baseline:
            at_risk = at_risk - self._entering.from_time(times)
        return at_risk * (times >= rows.origin)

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
    def observed(self) -> tuple[Floats, Floats]:
        """When each level first and last has someone at risk."""
        rows = self.sets.rows
        first = (
            np.full(len(self.levels), -np.inf) if rows.is_baseline else self._entering.earliest()
        )
        return np.maximum(first, rows.origin), self._leaving.latest()

    @cached_property
    def _leaving(self) -> "_TimesByLevel":
        rows = self.sets.rows
        return _TimesByLevel(self.levels, rows.stop, rows.weight, np.arange(len(rows)))

    @cached_property
    def _entering(self) -> "_TimesByLevel":
        rows = self.sets.rows
        return _TimesByLevel(self.levels, rows.start, rows.weight, np.argsort(rows.start))

    @cached_property
    def _at_risk_by_cell(self) -> Floats:
        return np.take(self.at_risk, self.cells.column, axis=1)

    def _cells(self) -> Cells:
        weight = self.sets.rows.weight[self.sets.event_rows]
        key = self.levels.bin_of[self.sets.event_rows] * len(self.columns) + self.columns.bin_of
        keys, of_event = np.unique(key, return_inverse=True)
        level, column = np.divmod(keys, len(self.columns))
        totals, squares = (np.bincount(of_event, w).astype(float) for w in (weight, weight**2))
        return Cells(level, column, totals, squares, of_event)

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

    def _level_at_risk(self) -> Floats:
        """The weight at risk in each cell, averaged over the column's events."""
        sets, (height, width) = self.sets, self.shape
        first, end = sets.span
        # Measure time in columns, each advancing by the share of its events that has passed.
        passed = (
            running_sum(sets.events)[:-1] - running_sum(self.columns.weight)[self._column_of_time]
        )
        position = np.append(
            self._column_of_time + passed / self.columns.weight[self._column_of_time], width
        )
        exits = position[end]
        exits[sets.event_rows] = self.columns.bin_of + 1 - self.half_step[self.columns.bin_of]

        def before(moments: Floats) -> Floats:
            whole = moments.astype(int)
            cell = self.levels.bin_of * (width + 1) + whole
            size = height * (width + 1)
            gone = np.bincount(cell, sets.rows.weight, size).reshape(height, -1)
            total: Floats = np.cumsum(gone[:, :0:-1], axis=1, dtype=float)[:, ::-1]
            if not self.columns.exact:
                partly = np.bincount(cell, sets.rows.weight * (moments - whole), size)
                total += partly.reshape(height, -1)[:, :-1]
            return total

        return (
            before(exits)
            if sets.rows.is_baseline
            else np.maximum(before(exits) - before(position[first]), 0)
        )


class _TimesByLevel:
    """A time for each row, arranged to be counted by level without a pass over the rows."""

    def __init__(self, levels: Axis, times: Floats, weight: Floats, order: Ints) -> None:
        self.sorted = times[order]
        level = levels.bin_of[order]
        self.rank = np.argsort(level.astype(np.min_scalar_type(len(levels))), kind="stable")
        self.offsets = np.arange(len(levels) + 1) * (len(times) + 1)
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

    def earliest(self) -> Floats:
        return self.sorted[self.rank[self.ends[:-1]]]

    def latest(self) -> Floats:
        return self.sorted[self.rank[self.ends[1:] - 1]]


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
    return build_table(cohort, MARKER_BINS, TIME_BINS)
