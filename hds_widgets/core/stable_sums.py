"""Sums between rows and the times at which they are at risk, by addition alone.

With late entry, the quick way is to add a row when it enters and take it off when it leaves. A row
with a huge relative risk then leaves a rounding error larger than everyone else's sum. Here each
span of times is made up of a few blocks, whose lengths are powers of two: a segment tree.
"""

from typing import Any

import numpy as np

from ..data.arrays import Floats, Ints


class StableSums:
    """Row i is at risk at the times numbered ``first[i] <= k < end[i]``, out of ``count``.

    Time k is block ``count + k``, and block b is made of the blocks 2b and 2b + 1.
    """

    def __init__(self, first: Ints, end: Ints, count: int) -> None:
        rows, blocks = [], []
        row: Ints = np.arange(len(first))
        low, high = first + count, end + count
        while len(row):
            # A block at either end is taken whole if its twin lies outside the span.
            for block, alone in ((low, low % 2 == 1), (high - 1, high % 2 == 1)):
                rows.append(row[alone & (low < high)])
                blocks.append(block[alone & (low < high)])
            low, high = (low + 1) // 2, high // 2
            row, low, high = (values[low < high] for values in (row, low, high))
        self._spans = _incidence(np.concatenate(rows), np.concatenate(blocks), len(first), count)
        holding = (np.arange(count) + count)[:, None] >> np.arange((2 * count).bit_length())
        self._times = _incidence(np.nonzero(holding)[0], holding[holding > 0], count, count)
        self._from_spans, self._from_times = self._spans.T, self._times.T

    def total(self, values: Floats) -> Floats:
        """Along the last axis, from a value for each row to its sum at each time."""
        return _carry(values, self._from_spans, self._times)

    def while_at_risk(self, values: Floats) -> Floats:
        """Along the last axis, from a value for each time to its sum over each row's span."""
        return _carry(values, self._from_times, self._spans)


def _incidence(items: Ints, blocks: Ints, size: int, count: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(items)), (items, blocks)), (size, 2 * count))


def _carry(values: Floats, source: Any, target: Any) -> Floats:
    sums: Floats = target @ (source @ values.reshape(-1, values.shape[-1]).T)
    return sums.T.reshape(*values.shape[:-1], -1)
