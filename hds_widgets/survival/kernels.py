"""Kernels on [-1, 1], and kernel regression through event-level points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from ..data.arrays import Floats, Ints, chunks, divide

# A value exactly one bandwidth away is inside, whatever rounding the units brought.
EDGE = 1 + 1e-9


@dataclass(frozen=True)
class Kernel:
    """``(1 - u²) ** power`` on [-1, 1], scaled to integrate to one."""

    power: int
    height: float
    integral: tuple[float, ...]
    """The coefficients of u, u³ and so on in its integral from zero."""

    def weights(self, centres: Floats, points: Floats, reach: Floats) -> Floats:
        """One row a centre, one column a point; not divided by the half-widths ``reach``."""
        square = np.subtract.outer(centres, points)
        square /= reach[:, None]
        square *= square
        if self.power == 0:
            return (square <= EDGE**2) * self.height
        inside = np.subtract(1, square, out=square)
        inside *= inside > EDGE - 1
        if self.power > 1:
            inside **= self.power
        inside *= self.height
        return inside

    def mass(
        self, centres: Floats, low: Floats | float, high: Floats | float, reach: Floats
    ) -> Floats:
        """The share of each centre's kernel that lies between ``low`` and ``high``."""
        upper, lower = (np.clip((edge - centres) / reach, -1, 1) for edge in (high, low))
        return upper * polyval(upper**2, self.integral) - lower * polyval(lower**2, self.integral)


KERNELS = {
    "epanechnikov": Kernel(1, 3 / 4, (3 / 4, -1 / 4)),
    "box": Kernel(0, 1 / 2, (1 / 2,)),
    "biweight": Kernel(2, 15 / 16, (15 / 16, -5 / 8, 3 / 16)),
}


def kernel_named(name: str) -> Kernel:
    if name not in KERNELS:
        raise ValueError(f"There is no kernel {name!r}. Choose from {', '.join(KERNELS)}.")
    return KERNELS[name]


def within(points: Floats, centres: Floats, reach: Floats) -> tuple[Ints, Ints]:
    """For each centre, the range ``low <= i < high`` of the sorted points within its reach."""
    reach = reach * EDGE
    return np.searchsorted(points, centres - reach), np.searchsorted(
        points, centres + reach, "right"
    )


def windows(points: Floats, centres: Floats, reach: Floats) -> Iterator[tuple[slice, slice]]:
    """Runs of centres, each with the run of sorted points that it can reach."""
    low, high = within(points, centres, reach)
    for part in chunks(len(centres), 128):
        yield part, slice(low[part].min(), high[part].max())


def sums_either_side(
    times: Floats, earlier: Floats, later: Floats, reach: Floats, kernel: Kernel
) -> Floats:
    """At each time, the kernel sum of ``earlier`` over earlier times and ``later`` over later ones."""
    sums = np.empty_like(earlier)
    for part, near in windows(times, times, reach):
        before, after = slice(near.start, part.stop), slice(part.start, near.stop)
        weights = kernel.weights(times[part], times[near], reach[part])
        offset = part.start - near.start
        sums[:, part] = (
            earlier[:, before] @ np.tril(weights[:, : part.stop - near.start], offset - 1).T
        )
        sums[:, part] += later[:, after] @ np.triu(weights[:, offset:], 1).T
    return sums


def kernel_regression(
    times: Floats, totals: Floats, weights: Floats, at: Floats, reach: Floats, kernel: Kernel
) -> Floats:
    """The kernel-weighted mean of ``totals / weights``; NaN where the window is empty."""
    sums = np.zeros((len(at), 2))
    terms = np.column_stack([totals, weights])
    for part, near in windows(times, at, reach):
        sums[part] = kernel.weights(at[part], times[near], reach[part]) @ terms[near]
    return divide(sums[:, 0], sums[:, 1])
