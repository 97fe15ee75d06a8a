"""Rows that keep their own marker and times, so that every strip counts them exactly."""

from functools import cached_property

import numpy as np

from ...core.binning import Axis
from ...core.risk_sets import RiskSets
from ...data.arrays import Floats, Ints, remaining_sum, running_sum
from ..marker_time_table import Block

_ROWS_TO_A_LINE = 8


class Singles:
    """Some of a cohort's rows, sorted by level, and their events, sorted by time.

    ``events`` numbers them among all the cohort's events. ``times`` has an entry for each.
    """

    def __init__(self, sets: RiskSets, levels: Axis, chosen: Ints) -> None:
        rows = sets.rows
        self.sets = sets
        self.rows = chosen[np.argsort(levels.bin_of[chosen], kind="stable")]
        self.level, self.weight = levels.bin_of[self.rows], rows.weight[self.rows]
        self.start, self.stop = rows.start[self.rows], rows.stop[self.rows]
        self._few_whole_rows = sets.unweighted and len(chosen) < 2**15
        self.event_rows = chosen[rows.event[chosen]]
        self.events = np.searchsorted(sets.event_rows, self.event_rows)
        self.event_level = levels.bin_of[self.event_rows]
        self.times = Axis.of_points(
            rows.stop[self.event_rows], rows.weight[self.event_rows], np.arange(len(self.events))
        )

    def entries(self, low: Ints, high: Ints) -> Ints:
        """The events that lie in any of the strips of levels ``low <= u < high``."""
        return np.flatnonzero((self.event_level >= low.min()) & (self.event_level < high.max()))

    def block(self, low: Ints, high: Ints, entries: Ints, others: Floats | None = None) -> Block:
        """These strips against these events. ``others`` are at risk too."""
        at_risk = self._at_events(low, high, entries)
        if others is not None:
            at_risk += others
        at_risk += at_risk <= 1e-9
        level, weight = self.event_level[entries].astype(np.int32), self.times.weight[entries]
        inside = (level >= low.astype(np.int32)[:, None]) & (level < high.astype(np.int32)[:, None])
        events = inside.astype(float) if self.sets.unweighted else inside * weight
        return Block(at_risk, events, events if self.sets.unweighted else events * weight)

    def at_risk(self, low: Ints, high: Ints, times: Floats) -> Floats:
        """The weight at risk in each strip (lines) at each of the sorted times."""
        first, end = np.searchsorted(self.level, low), np.searchsorted(self.level, high)
        # Neighbouring strips share most of their rows, so only those at the edges are listed.
        at_risk = (self._running(end, times) - self._running(first, times)).astype(
            float, copy=False
        )
        at_risk += self.total(slice(first.min(), end.min()), times)
        return at_risk

    def total_weight(self, low: Ints, high: Ints) -> Floats:
        below = running_sum(self.weight)
        return below[np.searchsorted(self.level, high)] - below[np.searchsorted(self.level, low)]

    def _at_events(self, low: Ints, high: Ints, entries: Ints) -> Floats:
        return self.at_risk(low, high, self.times.values[entries])

    def _running(self, ends: Ints, times: Floats) -> Floats:
        """The weight at risk from the least of ``ends`` up to each of them, at sorted times."""
        part = slice(ends.min(), ends.max())
        if part.stop - part.start > _ROWS_TO_A_LINE * len(ends):
            return self._running_by_runs(ends, times)
        present = self.stop[part, None] >= times
        if not self.sets.rows.is_baseline:
            present &= self.start[part, None] < times
        if self._few_whole_rows:
            return running_sum(present, axis=0, dtype=np.int16)[ends - part.start]
        return running_sum(present * self.weight[part, None], axis=0)[ends - part.start]

    def _running_by_runs(self, ends: Ints, times: Floats) -> Floats:
        """The same without a line for each row, for many rows that share few marker values."""
        cuts, place = np.unique(ends, return_inverse=True)
        part, width = slice(cuts[0], cuts[-1]), len(times) + 1
        line = np.repeat(np.arange(len(cuts) - 1), np.diff(cuts)) * width

        def leaving(moments: Floats) -> Floats:
            cell = line + np.searchsorted(times, moments[part], side="right")
            return np.bincount(cell, self.weight[part], (len(cuts) - 1) * width).astype(float)

        changes = leaving(self.stop)
        if not self.sets.rows.is_baseline:
            changes -= leaving(self.start)
        return running_sum(remaining_sum(changes.reshape(-1, width))[:, 1:-1], axis=0)[place]

    def total(self, part: slice, times: Floats) -> Floats:
        """The weight at risk among a run of the rows, at each of the sorted times."""

        def from_time(moments: Floats) -> Floats:
            passed = np.searchsorted(times, moments[part], side="right")
            return remaining_sum(np.bincount(passed, self.weight[part], len(times) + 1))[1:-1]

        staying = from_time(self.stop)
        return staying if self.sets.rows.is_baseline else staying - from_time(self.start)


class TalliedSingles(Singles):
    """Few rows, all of weight one, that serve many bandwidths: their counts are made only once."""

    @cached_property
    def _tally(self) -> tuple[Floats, Ints]:
        """The rows at risk, added up by level, at each event; and each event's column.

        The columns go by level, so that a strip's events are neighbours.
        """
        order = np.argsort(self.event_level, kind="stable")
        ends = np.searchsorted(self.level, np.arange(self.level[-1] + 2))
        return self._running(ends, self.times.values).take(order, axis=1), np.argsort(order)

    def _at_events(self, low: Ints, high: Ints, entries: Ints) -> Floats:
        below, column = self._tally
        columns = column[entries]
        near = slice(columns.min(), columns.max() + 1)
        counts = below[high, near] - below[low, near]
        return counts.take(columns - near.start, axis=1).astype(float)
