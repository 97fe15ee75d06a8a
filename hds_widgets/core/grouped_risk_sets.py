"""The numbers at risk, and the events, within groups of rows at any times."""

import numpy as np

from ..data.arrays import Floats, Ints, running_sum
from .cache import cached_last
from .cells import Cells
from .risk_sets import RiskSets


class GroupedRiskSets:
    """The risk sets split by a ``group`` for each row. Results have one line a group.

    The rows are arranged once, so that a question takes no pass over them.
    """

    def __init__(self, sets: RiskSets, group: Ints, groups: int) -> None:
        self._sets, self._group, self._groups = sets, group, groups
        rows = sets.rows
        self._origin, self._offsets = rows.origin, np.arange(groups + 1) * (len(rows) + 1)
        self._leaving = self._arranged(np.arange(len(rows)), rows.stop)
        self._entering = None if rows.is_baseline else self._arranged(*rows.late_entries)

    @cached_last(3)  # a slider asks for the same two or three grids again and again
    def size(self, times: Floats) -> Floats:
        """The weight at risk."""
        at_risk = self._from(times, *self._leaving)
        if self._entering is not None:
            at_risk -= self._from(times, *self._entering)
        return at_risk * (times >= self._origin)

    def events_at(self, times: Floats) -> Floats:
        """The weight of the events at exactly these times."""
        sets, events = self._sets, np.zeros((self._groups, len(times)))
        first, end = (np.searchsorted(sets.rows.stop, times, side) for side in ("left", "right"))
        for column in np.flatnonzero(first < end):
            ending = slice(first[column], end[column])
            weight = sets.weight[ending] * sets.is_event[ending]
            events[:, column] = np.bincount(self._group[ending], weight, self._groups)
        return events

    def _arranged(self, rows: Ints, times: Floats) -> tuple[Floats, Ints, Floats]:
        """From rows in order of a time: keys sorted by group and time, and the weight before each."""
        group = self._group[rows]
        rank = np.argsort(group.astype(np.min_scalar_type(self._groups)), kind="stable")
        return times, self._offsets[group[rank]] + rank, running_sum(self._sets.weight[rows[rank]])

    def _from(self, times: Floats, moments: Floats, keys: Ints, before: Floats) -> Floats:
        wanted = self._offsets[:-1, None] + np.searchsorted(moments, times)
        ends = np.searchsorted(keys, self._offsets[1:, None])
        return before[ends] - before[np.searchsorted(keys, wanted)]


class PooledRiskSets:
    """The risk sets of overlapping ranges of groups, such as strips of a marker's values.

    ``span`` is from ``RiskSets.span_at``, and fixes the times. Rows that share a group and a span are
    merged once, so that a question takes no pass over them.
    """

    def __init__(self, sets: RiskSets, group: Ints, span: tuple[Ints, Ints]) -> None:
        first, end = span
        late = np.flatnonzero(first)
        # Going back in time, a row is added at its end and taken away at its entry.
        self._cells = Cells(np.append(group, group[late]), np.append(end, first[late]))
        self._changes = self._cells.total(np.append(sets.weight, -sets.weight[late]))
        self._boundaries = np.arange(end.max() + 1)

    def size(self, low: Ints, high: Ints, columns: Ints) -> Floats:
        """The weight at risk in the groups ``low <= g < high`` (lines), at the times so numbered."""
        place = len(columns) - columns.searchsorted(self._boundaries)
        changes = self._cells.moving_sums(self._changes, low, high, place, len(columns) + 1)
        sizes = np.empty((len(low), len(columns)))
        np.cumsum(changes[:, :-1], axis=1, out=sizes[:, ::-1])
        return sizes
