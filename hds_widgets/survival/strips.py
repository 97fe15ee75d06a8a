"""Kernel hazards within strips of marker values (Liang 2015, equations 4.3 and 4.4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, chunks, divide, running_sum
from .bandwidths import Width
from .kernels import Kernel, sums_either_side
from .table import Block, Table


@dataclass(frozen=True)
class Surface:
    """One line a strip, one column a time. Hazards are NaN where the strip holds nobody at risk."""

    hazard: Floats
    hazard_se: Floats
    cumulative: Floats
    cumulative_se: Floats
    at_risk: Floats


@dataclass(frozen=True)
class Strips:
    """A table with its two bandwidths and kernel."""

    table: Table
    marker_width: Width
    time_width: Width
    kernel: Kernel

    @cached_property
    def blocks(self) -> list[Block]:
        """A strip around every level."""
        table = self.table
        return list(table.blocks(*table.bounds(table.levels.values, self.marker_width)))

    @cached_property
    def last_seen(self) -> Floats:
        """The last time at which the strip around each level has someone at risk."""
        table = self.table
        return _extreme(
            np.maximum, table.observed[1], *table.bounds(table.levels.values, self.marker_width)
        )

    def time_weights(self, times: Floats) -> tuple[Floats, Floats]:
        """One line a column, one column a time: the kernel, and the share already passed."""
        columns = self.table.columns
        weights = self.kernel.weights(times, columns.values, columns.reach(self.time_width, times))
        if columns.exact:
            passed = (columns.values[:, None] <= times).astype(float)
        else:
            extent = (columns.highest - columns.lowest)[:, None]
            since = times - columns.lowest[:, None]
            passed = np.where(
                times >= columns.highest[:, None], 1, np.maximum(divide(since, extent, 0), 0)
            )
        return np.ascontiguousarray(weights.T), passed

    def at_risk(self, centres: Floats | None, times: Floats) -> Floats:
        low, high = self._bounds(centres)
        counts = np.empty((len(low), len(times)))
        for part in chunks(len(times), 512):
            below = running_sum(self.table.level_at_risk(times[part]), axis=0)
            counts[:, part] = below[high] - below[low]
        return counts

    def surface(self, centres: Floats | None, times: Floats) -> Surface:
        """The hazards of the strips at these centres; None is the one strip that holds everyone.

        Each hazard is divided by the share of the kernel that falls within the strip's own
        follow-up, so that a constant hazard reads the same at either end.
        """
        table = self.table
        low, high = self._bounds(centres)
        weights, passed = self.time_weights(times)
        sums = np.zeros((4, len(low), len(times)))
        for block in table.blocks(low, high):
            near, before = weights[block.columns], passed[block.columns]
            steps, variances = block.steps, block.step_variances
            sums[:, block.strips] = (
                steps @ near,
                variances @ near**2,
                steps @ before,
                variances @ before,
            )
        at_risk = self.at_risk(centres, times)
        first, last = table.observed
        begins = _extreme(np.minimum, first, low, high)
        ends = np.where(low < high, _extreme(np.maximum, last, low, high), -np.inf)
        reach = table.columns.reach(self.time_width, times)
        exposure = (
            self.kernel.mass(times, begins[:, None], ends[:, None], reach) * reach * (at_risk > 0)
        )
        followed = np.where(times <= ends[:, None], 1.0, np.nan)
        return Surface(
            divide(sums[0], exposure), divide(np.sqrt(sums[1]), exposure),
            sums[2] * followed, np.sqrt(sums[3]) * followed, at_risk,
        )  # fmt: skip

    def event_hazards(self, leave_out: bool) -> tuple[Floats, Floats]:
        """For each cell, the kernel sums in its own strip and in everyone, at its own time.

        With ``leave_out``, one event of the cell is taken out of both, and out of the risk sets.
        """
        table, cells = self.table, self.table.cells
        own = cells.own_weight * leave_out
        everyone = table.full_block(*self._bounds(None))
        if not table.itemised:
            strips = self._column_sums(self.blocks[0], np.array([[float(leave_out)]]))
            marginal = self._column_sums(everyone, np.array([[float(leave_out)]]))
            # In a resample the event weighs more than the one that the sums took out.
            extra = self.kernel.height * (own - leave_out)
            at = cells.level, cells.column
            return (
                np.maximum(strips[at] - extra / self.blocks[0].at_risk[at], 0),
                np.maximum(
                    marginal[0, cells.column] - extra / everyone.at_risk[0, cells.column], 0
                ),
            )
        distinct, which = np.unique(own, return_inverse=True)
        marginal = self._column_sums(everyone, distinct[:, None])[which, cells.column]
        return np.concatenate([self._cell_sums(block, own) for block in self.blocks]), marginal

    def _bounds(self, centres: Floats | None) -> tuple[Ints, Ints]:
        if centres is None:
            return np.array([0]), np.array([len(self.table.levels)])
        return self.table.bounds(centres, self.marker_width)

    def _column_sums(self, block: Block, own: Floats) -> Floats:
        times = self.table.columns.values
        others = np.maximum(block.at_risk - own, 0.5)
        earlier = block.events / others
        later = np.broadcast_to(block.steps, earlier.shape)
        reach = self.table.columns.reach(self.time_width, times)
        sums = sums_either_side(times, earlier, later, reach, self.kernel)
        return sums + self.kernel.height * np.maximum(block.events - own, 0) / others

    def _cell_sums(self, block: Block, own: Floats) -> Floats:
        cells, columns = self.table.cells, self.table.columns
        mine = np.arange(*np.searchsorted(cells.level, [block.strips.start, block.strips.stop]))
        line = cells.level[mine] - block.strips.start
        times = columns.values[cells.column[mine]]
        events = block.events[line]
        events[np.arange(len(mine)), mine - block.entries.start] -= own[mine]
        others = block.at_risk[line] - own[mine, None] * (block.columns <= cells.column[mine, None])
        events /= np.maximum(others, 0.5, out=others)
        reach = columns.reach(self.time_width, times)
        weights = self.kernel.weights(times, columns.values[block.columns], reach)
        sums: Floats = np.einsum("ec,ec->e", weights, events)
        return sums


def _extreme(pick: np.ufunc, values: Floats, low: Ints, high: Ints) -> Floats:
    """The least or greatest of ``values[low:high]``, for each pair of bounds that is not empty."""
    extremes: Floats = pick.reduceat(np.append(values, 0), np.column_stack([low, high]).ravel())[
        ::2
    ]
    return extremes
