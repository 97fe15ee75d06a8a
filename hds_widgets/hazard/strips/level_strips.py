"""Hazards in a strip around every marker value (Liang 2015, equations 4.3 and 4.4).

Rows are counted singly, or in a crowd whose counts come from a table. With a crowd, marker values
whose strips hold the same singles share a strip.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, reduce
from operator import iadd

import numpy as np

from ...core.bandwidths import Nearest, Width
from ...core.binning import Axis
from ...core.cache import cached
from ...data.arrays import Floats, Ints, chunks, divide, greatest_between
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from .crowd import Crowd
from .singles import Singles
from .steps import Steps, Tile

_STRIPS_IN_A_TILE = 160
_THIN_STRIP = 40
_MOST_KEPT = 4_000_000


class _Tiles:
    """The singles' events in each strip. They are kept if that takes little memory."""

    def __init__(
        self, singles: Singles, crowd: Crowd | None, first: Ints, low: Ints, high: Ints
    ) -> None:
        self._singles, self._crowd, self._strips = singles, crowd, (first, low, high)
        size = max(_STRIPS_IN_A_TILE, 50_000 // max(len(singles.events), 1))
        self._parts = [
            (part, singles.entries(low[part], high[part])) for part in chunks(len(low), size)
        ]
        cells = sum((part.stop - part.start) * len(entries) for part, entries in self._parts)
        self._kept = list(self._build()) if cells <= _MOST_KEPT else None

    def __call__(self) -> Iterable[Tile]:
        return self._build() if self._kept is None else self._kept

    def _build(self) -> Iterator[Tile]:
        crowd = self._crowd
        for part, entries in self._parts:
            if len(entries):
                first, low, high = (values[part] for values in self._strips)
                others = (
                    None if crowd is None else crowd.at_single_events(first, low, high, entries)
                )
                yield Tile(part, entries, self._singles.block(low, high, entries, others))


class LevelStrips:
    """Strip u stands for the levels ``edges[u] <= level < edges[u + 1]``.

    The edges lie where a bin of the crowd ends, or one of the rows ``placed`` enters or leaves.
    Such a row has a strip to itself if that holds few levels.
    ``parts`` holds the steps of the singles, and then those of any crowd.
    """

    def __init__(
        self,
        cohort: Cohort,
        width: Width,
        singles: Singles,
        crowd: Crowd | None = None,
        placed: Ints | None = None,
    ) -> None:
        levels = marker_axis(cohort)
        self.singles, self.crowd, self._last_exit = singles, crowd, _last_exits(cohort)
        self.edges, centres = np.arange(len(levels) + 1), levels.values
        below = levels.cumulative_weight
        if crowd is not None:
            held = np.unique(levels.bin_of[placed])
            low, high = levels.bounds(width, centres[held])
            thin = held[high - low < _THIN_STRIP]
            changes = *_strips_holding(levels, held, width), thin, thin + 1
            self.edges = np.unique(np.concatenate([crowd.first_level, *changes, [len(levels)]]))
            middle = (below[self.edges[:-1]] + below[self.edges[1:]]) / 2
            centres = centres[np.searchsorted(below, middle) - 1]
        self.weight = np.diff(below[self.edges])
        self._low, self._high = levels.bounds(width, centres)
        self._survivors: tuple[bytes, Floats] = (b"", np.empty(0))

    def count_single_steps(self) -> int:
        """How many pairs there are of a strip and a single event in it."""
        cases = np.sort(self.singles.event_level)
        return int((np.searchsorted(cases, self._high) - np.searchsorted(cases, self._low)).sum())

    @cached_property
    def single_steps(self) -> Steps:
        times = self.singles.times
        tiles = _Tiles(self.singles, self.crowd, self.edges[:-1], self._low, self._high)
        return Steps(times, np.ones(len(times)), len(self.weight), tiles)

    @cached_property
    def parts(self) -> list[Steps]:
        parts, crowd = [self.single_steps] if len(self.singles.events) else [], self.crowd
        if crowd is None:
            return parts
        height, width = crowd.table.shape
        events, tile = crowd.column_totals(), Tile(slice(0, height), np.arange(width), crowd.block)
        times = replace(crowd.table.columns, weight=events)
        concentration = divide(crowd.column_totals(2), events**2, 0)
        return [
            *parts,
            Steps(times, concentration, height, lambda: [tile], crowd.bin_of(self.edges[:-1])),
        ]

    @cached_property
    def last_seen(self) -> Floats:
        """The last time at which each strip has someone at risk."""
        return greatest_between(self._last_exit, self._low, self._high)

    def survivors(self, times: Floats) -> Floats:
        """How many each strip stands for at the sorted times.

        That is exp(-Λ) times its weight or, with updated markers, its part of the risk set.
        """
        asked, survivors = self._survivors
        if asked != times.tobytes():
            baseline = self.singles.sets.rows.is_baseline
            survivors = self._surviving(times) if baseline else self._at_risk(times)
            if len(times) > 1:  # a slider asks for the same grid again and again
                self._survivors = times.tobytes(), survivors
        return survivors

    def _surviving(self, times: Floats) -> Floats:
        growth = reduce(iadd, (part.sums(part.between(times)) for part in self.parts))
        logarithm = growth @ -np.triu(np.ones((len(times), len(times))))
        survivors: Floats = np.exp(logarithm, out=logarithm)
        survivors *= self.weight[:, None]
        return survivors

    def _at_risk(self, times: Floats) -> Floats:
        low, high = self.edges[:-1], self.edges[1:]
        at_risk = self.singles.at_risk(low, high, times)
        return at_risk if self.crowd is None else at_risk + self.crowd.at_risk(low, high, times)


def _strips_holding(levels: Axis, held: Ints, width: Width) -> tuple[Ints, Ints]:
    """For each of these sorted levels, the range of levels whose strips hold it."""
    if not isinstance(width, Nearest):
        return levels.bounds(width, levels.values[held])
    low, high = levels.bounds(width, levels.values)
    return np.searchsorted(high, held, "right"), np.searchsorted(low, held, "right")


@cached
def _last_exits(cohort: Cohort) -> Floats:
    levels = marker_axis(cohort)
    last = np.full(len(levels), -np.inf)
    np.maximum.at(last, levels.bin_of, cohort.rows.stop)
    return last
