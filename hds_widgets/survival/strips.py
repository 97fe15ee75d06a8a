"""Kernel hazards within strips of marker values (Liang 2015, equations 4.3 and 4.4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, chunks, divide, running_sum
from ..data.cohort import Cohort, per_cohort
from .bandwidths import Width
from .kernels import Kernel, sums_either_side
from .table import Block, Table, marker_time_table


@dataclass(frozen=True)
class Surface:
    """One line a strip, one column a time. Hazards are NaN where the strip holds nobody at risk."""

    hazard: Floats
    hazard_se: Floats
    cumulative: Floats
    cumulative_se: Floats
    at_risk: Floats


class LevelStrips:
    """A strip around every level of a table: all that depends on the marker bandwidth alone."""

    def __init__(self, table: Table, width: Width) -> None:
        self.table, self.width = table, width
        self.low, self.high = table.bounds(table.levels.values, width)
        self._survival: tuple[bytes, Floats] = (b"", np.empty((len(self.low), 0)))

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self.table.blocks(self.low, self.high))

    @cached_property
    def last_seen(self) -> Floats:
        """The last time at which each strip has someone at risk."""
        return _extreme(np.maximum, self.table.observed[1], self.low, self.high)

    def survival(self, times: Floats) -> Floats:
        """exp(-Λ) of each strip at each time."""
        asked, survival = self._survival
        if asked != times.tobytes():
            passed = -self.table.columns.passed(times)
            survival = np.exp(
                np.vstack([block.steps @ passed[block.columns] for block in self.blocks])
            )
            if len(times) > 1:  # a slider asks for the same grid again and again
                self._survival = times.tobytes(), survival
        return survival


@per_cohort
def _latest(cohort: Cohort) -> list[LevelStrips]:
    return []


def level_strips(cohort: Cohort, width: Width) -> LevelStrips:
    """The strips of this width; those of the latest width are kept for the next caller."""
    latest = _latest(cohort)
    for strips in latest[:]:
        if strips.width == width:
            return strips
    strips = LevelStrips(marker_time_table(cohort), width)
    latest[:] = [strips]
    return strips


@dataclass(frozen=True)
class Strips:
    """Marker strips with a time bandwidth and kernel."""

    levels: LevelStrips
    time_width: Width
    kernel: Kernel

    @property
    def table(self) -> Table:
        return self.levels.table

    @property
    def marker_width(self) -> Width:
        return self.levels.width

    def time_weights(self, times: Floats) -> Floats:
        """The kernel: one line a column of the table, one column a time."""
        columns = self.table.columns
        weights = self.kernel.weights(times, columns.values, columns.reach(self.time_width, times))
        return np.ascontiguousarray(weights.T)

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
        weights, passed = self.time_weights(times), table.columns.passed(times)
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
            strips = self._column_sums(self.levels.blocks[0], np.array([[float(leave_out)]]))
            marginal = self._column_sums(everyone, np.array([[float(leave_out)]]))
            # In a resample the event weighs more than the one that the sums took out.
            extra = self.kernel.height * (own - leave_out)
            at = cells.level, cells.column
            return (
                np.maximum(strips[at] - extra / self.levels.blocks[0].at_risk[at], 0),
                np.maximum(
                    marginal[0, cells.column] - extra / everyone.at_risk[0, cells.column], 0
                ),
            )
        first = np.searchsorted(
            cells.level, [block.strips.start for block in self.levels.blocks] + [len(table.levels)]
        )
        strips = np.concatenate(
            [
                self._cell_sums(
                    block, np.arange(start, end), cells.level[start:end] - block.strips.start, own
                )
                for block, start, end in zip(self.levels.blocks, first[:-1], first[1:], strict=True)
            ]
        )
        if table.sets.rows.is_baseline:
            distinct, which = np.unique(own, return_inverse=True)
            return strips, self._column_sums(everyone, distinct[:, None])[which, cells.column]
        (block,) = table.blocks(*self._bounds(None))
        return strips, self._cell_sums(
            block, np.arange(len(own)), np.zeros(len(own), dtype=int), own
        )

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

    def _cell_sums(self, block: Block, mine: Ints, line: Ints, own: Floats) -> Floats:
        """For the cells ``mine``, each in its ``line`` of the block."""
        cells, columns = self.table.cells, self.table.columns
        times = columns.values[cells.column[mine]]
        events = block.events[line]
        events[np.arange(len(mine)), mine - block.entries.start] -= own[mine]
        present = block.columns <= cells.column[mine, None]
        if not self.table.sets.rows.is_baseline:
            present &= block.columns >= self.table.first_column[mine, None]
        others = block.at_risk[line] - own[mine, None] * present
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
