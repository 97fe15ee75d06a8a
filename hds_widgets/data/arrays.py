"""Array types and helpers that every layer uses."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """``top / bottom`` where ``bottom`` is positive, and ``otherwise`` elsewhere."""
    top, bottom = np.asarray(top), np.asarray(bottom)
    out = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise, dtype=float)
    return np.divide(top, bottom, out=out, where=bottom > 0)


def running_sum(values: NDArray[Any], axis: int = -1) -> Floats:
    """Cumulative sums with a leading zero: entry i sums the first i values."""
    shape = list(values.shape)
    shape[axis] += 1
    out = np.zeros(shape)
    np.cumsum(values, axis=axis, out=out[1:] if axis == 0 else out[..., 1:])
    return out


def remaining_sum(values: NDArray[Any]) -> Floats:
    """Along the last axis, entry i sums the values from i on; a zero is appended."""
    return running_sum(values[..., ::-1])[..., ::-1]


def chunks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most ``size`` items."""
    size = max(size, 1)
    return (slice(at, min(at + size, length)) for at in range(0, length, size))


def run_starts(ordered: NDArray[Any]) -> Ints:
    """The position of the first of each run of equal values."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
