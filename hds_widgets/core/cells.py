"""A table too large and too empty to hold whole: only its occupied cells are listed."""

from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, accumulate_lines


class Cells:
    """The distinct cells in which some items lie, sorted by ``line`` and then by ``column``."""

    def __init__(self, line: Ints, column: Ints) -> None:
        # NumPy sorts short integers in linear time.
        keys = [key.astype(np.min_scalar_type(key.max())) for key in (column, line)]
        self._order = np.lexsort(keys)
        column, line = (key[self._order] for key in keys)
        changes = (line[1:] != line[:-1]) | (column[1:] != column[:-1])
        self._first = np.flatnonzero(np.append(True, changes))
        self.line, self.column = line[self._first].astype(int), column[self._first].astype(int)

    @cached_property
    def of_item(self) -> Ints:
        """The number of each item's cell."""
        cell, sizes = np.empty_like(self._order), np.diff(self._first, append=len(self._order))
        cell[self._order] = np.repeat(np.arange(len(sizes)), sizes)
        return cell

    def total(self, values: Floats) -> Floats:
        """From a value for each item to its sum in each cell."""
        return np.add.reduceat(values[self._order], self._first)

    def in_lines(self, low: int, high: int) -> slice:
        """The cells of the lines ``low <= line < high``."""
        return slice(*self.line.searchsorted([low, high]))

    def columns_in(self, low: int, high: int) -> Ints:
        """The columns in which any of those lines has a cell."""
        return np.flatnonzero(np.bincount(self.column[self.in_lines(low, high)]))

    def moving_sums(self, values: Floats, low: Ints, high: Ints, place: Ints, width: int) -> Floats:
        """From a value for each cell to its sums over rising ranges of lines, ``low <= line < high``.

        The result has a line for each range and ``width`` columns. Column k is added to ``place[k]``.
        """
        near, lines = self.in_lines(low[0], high[-1]), np.arange(low[0], high[-1])
        line, column = self.line[near] - low[0], place[self.column[near]]
        # A cell is added at the first range that holds it, and taken away after the last.
        first, after = (ends.searchsorted(lines, "right") * width for ends in (high, low))
        changes = np.zeros((len(low) + 1, width))
        np.add.at(changes.ravel(), first[line] + column, values[near])
        np.subtract.at(changes.ravel(), after[line] + column, values[near])
        return accumulate_lines(changes[:-1])
