"""The columns of a screening's tables: each stratum's event times, in bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.binning import Axis
from ...core.risk_sets import RiskSets
from ...data.arrays import Floats, Ints

COLUMNS = 128


@dataclass(frozen=True)
class _Stratum:
    members: Ints | slice
    sets: RiskSets
    axis: Axis


class Columns:
    """They run through one stratum after another.

    ``shares`` divide the cumulative incidence among them, and ``by_time`` sorts them. Each row is
    at risk in those numbered ``first <= c < end``, and ``of_event`` has each event's own.
    """

    def __init__(self, sets: RiskSets) -> None:
        self.sets, self._strata = sets, []
        self.first, self.end = np.zeros((2, len(sets.weight)), dtype=int)
        self.of_event = np.zeros(len(sets.weight), dtype=int)
        shares, offset = [], 0
        for members, own in sets.by_stratum().values():
            if not len(own.times):
                continue
            axis = Axis.of_points(own.times, own.events, own.time_of_event).coarsened(COLUMNS)
            self._strata.append(_Stratum(slice(None) if own is sets else members, own, axis))
            first, end = own.span_at(axis.values, axis.bin_of)
            self.first[members], self.end[members] = first + offset, end + offset
            self.of_event[members[own.event_rows]] = axis.bin_of + offset
            size = own.weight.sum() / sets.weight.sum()
            shares.append(size * np.diff(own.incidence(axis.highest), prepend=0))
            offset += len(axis)
        self.of_event, self.shares = self.of_event[sets.event_rows], np.concatenate(shares)
        self.by_time = np.argsort(np.concatenate([one.axis.values for one in self._strata]))

    @cached_property
    def courses(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The distinct triples of ``first``, ``end`` and an event's column or −1; and each row's."""
        column, size = np.zeros(len(self.first), dtype=int), len(self.shares) + 1
        column[self.sets.event_rows] = self.of_event + 1
        keys = np.ravel_multi_index((self.first, self.end, column), (size,) * 3)
        distinct, of_row = np.unique(keys, return_inverse=True)
        first, end, column = np.unravel_index(distinct, (size,) * 3)
        return first, end, column - 1, of_row

    def count(self, group: Ints, groups: int) -> tuple[Floats, Floats]:
        """The weight at risk and that of the events, by marker, group and column.

        ``group`` has one line a marker. Rows in the group numbered ``groups`` are left out.
        """
        sets, shape = self.sets, (len(group), groups + 1, len(self.shares))
        line, lines = np.arange(len(group))[:, None] * shape[1] + group, shape[0] * shape[1]
        parts = [
            one.sets.size_by_group(line[:, one.members], lines, one.axis.values, one.axis.bin_of)
            for one in self._strata
        ]
        at_risk = np.hstack(parts) if len(parts) > 1 else parts[0]
        cells = line[:, sets.event_rows] * shape[2] + self.of_event
        weight = None if sets.unweighted else np.tile(sets.event_weight, len(group))
        events = np.bincount(cells.ravel(), weight, lines * shape[2]) * 1.0
        return at_risk.reshape(shape)[:, :-1], events.reshape(shape)[:, :-1]
