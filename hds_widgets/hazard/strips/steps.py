"""The Nelson-Aalen steps of many strips, as a matrix of which only the filled parts are held."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ...core.binning import Axis
from ...core.kernels import Kernel, within
from ...data.arrays import Floats, Ints, chunks, running_sum
from ..marker_time_table import Block

_TIMES_IN_A_BAND = 25
_FEW_ENTRIES = 200


@dataclass(frozen=True)
class Tile:
    """Some consecutive strips against the sorted ``entries`` that fall in any of them."""

    strips: slice
    entries: Ints
    block: Block


@dataclass(frozen=True)
class Band:
    """A run of times (columns), and the weights of the run of entries that count at any of them."""

    times: slice
    entries: slice
    weights: Floats


@dataclass(frozen=True)
class Steps:
    """One line a strip, one column for each of ``times``: an event, or a bin of events.

    ``concentration`` is each entry's sum of squared weights over its squared weight. With
    ``line_of``, the strips share the matrix's lines: it gives each one's line, in order.
    """

    times: Axis
    concentration: Floats
    lines: int
    tiles: Callable[[], Iterable[Tile]]
    line_of: Ints | None = None

    def under(self, kernel: Kernel, times: Floats, reach: Floats) -> list[Band]:
        """The kernel's weights at the sorted times."""
        values = self.times.values
        return [
            Band(part, near, kernel.weights(times[part], values[near], reach[part]).T.copy())
            for part, near in self._runs(*within(values, times, reach))
        ]

    def between(self, times: Floats) -> list[Band]:
        """The share of each entry that passes from one of the sorted times to the next."""
        edges = np.append(-np.inf, times)
        first = np.searchsorted(self.times.highest, edges[:-1], side="right")
        bands = []
        for part, near in self._runs(
            first, np.searchsorted(self.times.lowest, times, side="right")
        ):
            passed = self.times.passed(edges[part.start : part.stop + 1], near)
            bands.append(Band(part, near, passed[:, 1:] - passed[:, :-1]))
        return bands

    def sums(self, bands: list[Band]) -> Floats:
        """For each strip and time, the weighted sum of its steps."""
        sums = np.zeros((self.lines, bands[-1].times.stop))
        for tile, band, near, entries in self._meetings(bands):
            np.matmul(
                tile.block.steps[:, near], band.weights[entries], out=sums[tile.strips, band.times]
            )
        return sums if self.line_of is None else sums[self.line_of]

    def own_terms(self, bands: list[Band], shares: Floats) -> Floats:
        """The events' products with themselves, in two totals of ``sums`` weighted by ``shares``.

        The first line is for the total of their squares, the second for the square of their total.
        """
        if self.line_of is not None:
            first = np.searchsorted(self.line_of, np.arange(self.lines + 1))
            shares = np.diff(running_sum(shares, axis=0)[first], axis=0)
        totals = {band.times.start: np.zeros((2, *band.weights.shape)) for band in bands}
        for tile, band, near, entries in self._meetings(bands):
            share, (variances, steps) = shares[tile.strips, band.times], totals[band.times.start]
            variances[entries] += tile.block.step_variances[:, near].T @ share
            steps[entries] += tile.block.steps[:, near].T @ share
        terms = np.empty((2, shares.shape[1]))
        for band, (variances, steps) in zip(bands, totals.values(), strict=True):
            squares = band.weights**2
            terms[0, band.times] = np.einsum("et,et->t", variances, squares)
            terms[1, band.times] = self.concentration[band.entries] @ (steps**2 * squares)
        return terms

    def _runs(self, first: Ints, end: Ints) -> Iterator[tuple[slice, slice]]:
        size = _TIMES_IN_A_BAND if len(self.times) > _FEW_ENTRIES else len(first)
        for part in chunks(len(first), size):
            begin = int(first[part].min())
            yield part, slice(begin, max(int(end[part].max()), begin))

    def _meetings(self, bands: list[Band]) -> Iterator[tuple[Tile, Band, slice, Ints | slice]]:
        """Each tile with each band that it has entries in: which of its own, and of the band's."""
        edges = np.array([(band.entries.start, band.entries.stop) for band in bands])
        for tile in self.tiles():
            for band, (first, end) in zip(
                bands, tile.entries.searchsorted(edges).tolist(), strict=True
            ):
                if first < end:
                    every = end - first == len(band.weights)
                    entries = slice(None) if every else tile.entries[first:end] - band.entries.start
                    yield tile, band, slice(first, end), entries
