"""Sums between rows and the times at which they are at risk, by addition alone.

With late entry, the quick way is to add a row when it enters and take it off when it leaves. A row
with a huge relative risk then leaves a rounding error larger than everyone else's sum. Here each
span is cut at its roundest binary position, so that both halves are running sums towards the cut.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..data.arrays import Floats, Ints, running_sum

_WORTH_A_CALL = 300


class StableSums:
    """Row i is at risk at the times numbered ``first[i] <= k < end[i]``, out of ``count``.

    Each row has one or two ``slots`` among the ``size`` lines of a table.
    """

    def __init__(self, first: Ints, end: Ints, count: int) -> None:
        self.count, self._late = count, bool(first.any())
        self._levels = max((count - 1).bit_length(), 1)
        self._padded = 1 << self._levels
        self.slots, self.size = end[:, None], count + 1
        if self._late:
            last, nowhere = end - 1, self._levels * self._padded
            level = np.maximum(np.frexp(first ^ last)[1] - 1, 0) * self._padded
            self.size = nowhere + 1
            self.slots = np.column_stack(
                [
                    np.where(first <= last, level + first, nowhere),
                    np.where(first < last, level + last, nowhere),
                ]
            )

    def fold(self, table: Floats) -> Floats:
        """From the rows' values, added up in their slots, to the sum at each time (lines)."""
        if not self._late:
            return running_sum(table[:0:-1], axis=0)[:0:-1]
        levels = table[:-1].reshape(self._levels, self._padded, -1)
        for before, after in self._halves(levels):
            _accumulate(before)
            _accumulate(after[:, ::-1])
        sums: Floats = levels[:, : self.count].sum(axis=0)
        return sums

    def spread(self, values: Floats) -> Floats:
        """From values by time (lines) to a table, in which a row's slots add up to its span's sum."""
        if not self._late:
            return running_sum(values, axis=0)
        table = np.zeros((self.size, values.shape[1]))
        levels = table[:-1].reshape(self._levels, self._padded, -1)
        levels[:, : self.count] = values
        for before, after in self._halves(levels):
            _accumulate(before[:, ::-1])
            _accumulate(after)
        return table

    def total(self, values: Floats) -> Floats:
        """Along the last axis, from a value for each row to its sum at each time."""
        table = self._matrix.T @ values.reshape(-1, len(self.slots)).T
        return self.fold(np.ascontiguousarray(table)).T.reshape(*values.shape[:-1], -1)

    def while_at_risk(self, values: Floats) -> Floats:
        """From lines of values by time to their sums over each row's span."""
        sums: Floats = (self._matrix @ self.spread(values.T)).T
        return sums

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        slots = self.slots
        starts = np.arange(len(slots) + 1) * slots.shape[1]
        return csr_array((np.ones(slots.size), slots.ravel(), starts), (len(slots), self.size))

    def _halves(self, levels: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each level but the finest, views of the stretches before and after its cuts."""
        for level in range(1, self._levels):
            blocks = levels[level].reshape(-1, 2, 1 << level, levels.shape[2])
            yield blocks[:, 0], blocks[:, 1]


def _accumulate(stretches: Floats) -> None:
    """Running sums along the second axis, in place; ``cumsum`` adds one number at a time."""
    if stretches[:, 0].size < _WORTH_A_CALL:
        np.cumsum(stretches, axis=1, out=stretches)
        return
    for earlier, later in pairwise(stretches.swapaxes(0, 1)):
        later += earlier
