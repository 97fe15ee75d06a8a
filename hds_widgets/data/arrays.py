"""Array types and helpers that every layer uses."""

from collections.abc import Iterator
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_LINES = 16


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """``top / bottom`` where ``bottom`` is positive, and ``otherwise`` elsewhere."""
    top, bottom = np.asarray(top), np.asarray(bottom)
    out = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise, dtype=float)
    return np.divide(top, bottom, out=out, where=bottom > 0)


def running_sum(values: NDArray[Any], axis: int = -1) -> NDArray[Any]:
    """Cumulative sums with a leading zero: entry i sums the first i values."""
    if axis == 0 and values.ndim == 2 and values.size > 10_000 and values.shape[1] > _LINES:
        out = np.empty((len(values) + 1, values.shape[1]))
        out[0], out[1:] = 0, values
        return accumulate_lines(out)
    shape = list(values.shape)
    shape[axis] += 1
    out = np.zeros(shape)
    np.cumsum(values, axis=axis, out=out[1:] if axis == 0 else out[..., 1:])
    return out


def accumulate_lines(table: NDArray[Any]) -> NDArray[Any]:
    """``cumsum(axis=0)`` in place. That adds one number at a time, and this many lines at once."""
    size = max(isqrt(len(table)), 1)
    for line in range(1, size):
        later = table[line::size]
        later += table[line - 1 :: size][: len(later)]
    for first in range(size, len(table), size):
        table[first : first + size] += table[first - 1]
    return table


def remaining_sum(values: NDArray[Any]) -> Floats:
    """Along the last axis, entry i sums the values from i on; a zero is appended."""
    return running_sum(values[..., ::-1])[..., ::-1]


def chunks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most ``size`` items."""
    size = max(size, 1)
    return (slice(at, min(at + size, length)) for at in range(0, length, size))


def repeated(value: float, count: int) -> NDArray[Any]:
    """One value so many times, read-only and in the memory of one."""
    return np.broadcast_to(value, count)


def run_starts(ordered: NDArray[Any]) -> Ints:
    """The position of the first of each run of equal values."""
    return np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))


def run_numbers(first: Ints, length: int) -> Ints:
    """From ``run_starts`` to the number of each item's run."""
    begins = np.zeros(length, dtype=int)
    begins[first[1:]] = 1
    return np.cumsum(begins, out=begins)


def ordered_by(*keys: NDArray[Any]) -> Ints:
    """The stable order by the first key, then the second, and so on; integers must not be negative.

    ``np.lexsort`` takes several times as long as this one sort of the keys' ranks, packed together.
    """
    packed: Ints = np.zeros(len(keys[0]), dtype=np.int64)
    count = 1
    for key in (*keys, np.arange(len(packed))):
        rank = _ranks(key) if key.dtype.kind == "f" else key
        size = int(rank.max(initial=0)) + 1
        if count * size >= 2**63:
            packed, count = _ranks(packed), len(packed)
        packed, count = packed * size + rank, count * size
    return np.sort(packed) % size


def _ranks(values: NDArray[Any]) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def greatest_between(values: Floats, low: Ints, high: Ints) -> Floats:
    """The greatest of ``values[low:high]``, for each pair of bounds; no range may be empty."""
    cuts, place = np.unique(np.column_stack([low, high]), return_inverse=True)
    pieces = np.maximum.reduceat(values[: cuts[-1]], cuts[:-1])
    greatest: Floats = np.maximum.reduceat(np.append(pieces, 0), place.ravel())[::2]
    return greatest


def nonzero_ends(lines: Floats | Bools) -> tuple[Ints, Ints]:
    """The first and the last place in each line that is not zero."""
    used = lines != 0
    return used.argmax(axis=1), used.shape[1] - 1 - used[:, ::-1].argmax(axis=1)
