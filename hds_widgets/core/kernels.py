"""Kernels on [-1, 1], and kernel regression through event-level points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.polynomial import polyval

from ..data.arrays import Floats, Ints, chunks, divide, run_starts, running_sum
from .thresholds import EXACT_SUBJECTS, KERNEL_RUNS, LARGEST_TERMS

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
        return self.at_gaps(np.subtract.outer(centres, points), reach)

    def at_gaps(self, gaps: Floats, reach: Floats) -> Floats:
        """``weights`` from the distances to each centre, which it overwrites."""
        gaps /= reach[:, None]
        square = np.square(gaps, out=gaps)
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


def windows(
    points: Floats, centres: Floats, reach: Floats, size: int = 128
) -> Iterator[tuple[slice, slice]]:
    """Runs of centres, each with the run of sorted points that it can reach."""
    low, high = within(points, centres, reach)
    for part in chunks(len(centres), size):
        yield part, slice(low[part].min(), high[part].max())


class Series:
    """Terms at sorted times, summed under a kernel at a cost that does not grow with their number.

    In a long series, a window takes its terms in at most ``KERNEL_RUNS`` runs.
    """

    def __init__(self, times: Floats, terms: Floats) -> None:
        self.times, self._terms, self.running = times, terms, running_sum(terms)

    def until(self, at: Floats) -> Floats:
        """The sum of the terms at or before each time."""
        return self.running[..., np.searchsorted(self.times, at, side="right")]

    def sums(self, at: Floats, reach: Floats, kernel: Kernel, power: int = 1) -> Floats:
        """The terms times this power of the kernel; leading axes of the terms are kept."""
        times = self.times
        if len(times) <= EXACT_SUBJECTS:
            sums = np.empty((*self._terms.shape[:-1], len(at)))
            for part, near in windows(times, at, reach, 50):
                weights = kernel.weights(at[part], times[near], reach[part])
                sums[..., part] = (
                    self._terms[..., near] @ (weights if power == 1 else weights**power).T
                )
            return sums
        edges = self._run_edges(at, reach)
        middles = times.take(edges[:, :-1], mode="clip") + times[edges[:, 1:] - 1]
        weights = kernel.at_gaps(middles / 2 - at[:, None], reach) ** power
        return np.vecdot(np.diff(self.running.take(edges, -1)), weights)

    def _run_edges(self, at: Floats, reach: Floats) -> Ints:
        low, high = within(self.times, at, reach)
        runs = np.clip((high - low).max(), 1, KERNEL_RUNS)
        edges: Ints = low[:, None] + (high - low)[:, None] * np.arange(runs + 1) // runs
        return edges


class Regression(Series):
    """The kernel-weighted mean of ``totals / weights``."""

    def __init__(self, times: Floats, totals: Floats, weights: Floats) -> None:
        first = run_starts(times)  # tied terms are merged, or a run of them would span two times
        super().__init__(times[first], np.add.reduceat([totals, weights], first, axis=1))

    def means(self, at: Floats, reach: Floats, kernel: Kernel) -> Floats:
        """NaN where the window is empty."""
        return divide(*self.sums(at, reach, kernel))

    def _run_edges(self, at: Floats, reach: Floats) -> Ints:
        """Runs are short in time too, and the largest terms stand alone: ratios vary hugely."""
        by_count = super()._run_edges(at, reach)
        cuts = at[:, None] + reach[:, None] * np.linspace(-1, 1, KERNEL_RUNS // 2 + 1)[1:-1]
        alone = np.clip(self._around_largest, by_count[:, :1], by_count[:, -1:])
        edges = by_count, np.searchsorted(self.times, cuts), alone
        return np.sort(np.hstack(edges), axis=1)

    @cached_property
    def _around_largest(self) -> Ints:
        largest = np.argpartition(np.abs(self._terms[0]), -LARGEST_TERMS)[-LARGEST_TERMS:]
        return np.append(largest, largest + 1)
