"""Dividing a large cohort into a table and the rows that it would blur, at the least cost."""

from dataclasses import dataclass

import numpy as np

from ...core.bandwidths import Nearest, Width
from ...core.cache import cached
from ...core.kernels import Kernel
from ...data.arrays import Ints
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from .crowd import Crowd, Remainder
from .influence import influential_rows
from .level_strips import LevelStrips
from .resolution import MOST_CELLS, QUICK_CELLS, cells_needed, table_of_shape, table_shape
from .singles import Singles

MOST_SINGLES, QUICK_SINGLES = 30_000, 500
# What a table four times as fine costs, in steps of singles: for each cell now, and for each row.
_CELL_COST, _ROW_COST = 8, 2


@dataclass(frozen=True)
class _Split:
    remainder: Remainder
    placed: Ints

    @classmethod
    def of(
        cls, cohort: Cohort, widths: tuple[Width, Width], kernel: Kernel, cells: int, most: int
    ) -> "_Split":
        table = table_of_shape(cohort, table_shape(cohort, *widths, cells))
        rows, placed = influential_rows(cohort, table, *widths, kernel, most)
        levels = marker_axis(cohort)
        return cls(Remainder(table, Singles(table.sets, levels, rows), levels), placed)

    def strips(self, cohort: Cohort, width: Width) -> LevelStrips:
        crowd = Crowd(self.remainder, width)
        return LevelStrips(cohort, width, self.remainder.singles, crowd, self.placed)


def close_strips(cohort: Cohort, widths: tuple[Width, Width], kernel: Kernel) -> LevelStrips:
    """Strips within the tolerance. The table is made finer for as long as that saves work."""
    cells = cells_needed(cohort, *widths)
    while True:
        strips = _Split.of(cohort, widths, kernel, cells, MOST_SINGLES).strips(cohort, widths[0])
        finer = _CELL_COST * cells + _ROW_COST * len(cohort.rows)
        if cells == MOST_CELLS or strips.count_single_steps() <= finer:
            return strips
        cells = min(4 * cells, MOST_CELLS)


def rough_strips(cohort: Cohort, widths: tuple[Width, Width], kernel: Kernel) -> LevelStrips:
    """Strips at a fixed, small cost. One split serves a stretch of a slider."""
    rounded, kept = (_rounded(widths[0]), _rounded(widths[1])), _latest(cohort)
    split = kept.get((rounded, kernel)) or _Split.of(
        cohort, rounded, kernel, QUICK_CELLS, QUICK_SINGLES
    )
    kept.clear()
    kept[rounded, kernel] = split
    return split.strips(cohort, widths[0])


@cached
def _latest(cohort: Cohort) -> dict[tuple[tuple[Width, Width], Kernel], _Split]:
    return {}


def _rounded(width: Width) -> Width:
    """To a power of √2."""
    if isinstance(width, Nearest):
        return Nearest(round(2 ** (np.round(2 * np.log2(width.count)) / 2)))
    return float(2 ** (np.round(2 * np.log2(width)) / 2))
