"""Each case's strip hazard over everyone's hazard, at its own time (Liang 2015, §4.3.3)."""

from functools import cached_property

import numpy as np

from ...core.cache import cached
from ...core.kernels import Regression, windows
from ...data.arrays import Floats, Ints, chunks, divide
from ...data.cohort import Cohort
from ..marker_time_table import Block
from .crowd import Crowd
from .strips import Strips

_MOST_PAIRS = 250_000


@cached
def _latest(cohort: Cohort) -> dict[tuple[object, ...], Floats]:
    return {}


class CaseRatios:
    """With ``leave_out``, each case is taken out of both hazards, and out of their risk sets.

    The ratio of a case that is then alone in its time window is NaN.
    """

    def __init__(self, strips: Strips, leave_out: bool) -> None:
        self._strips, self._leave_out = strips, leave_out
        self._singles, self._crowd = strips.levels.singles, strips.levels.crowd
        singles = self._singles
        self._reach = strips.time_reach(singles.times.values)
        self._of_singles = divide(self._in_own_strips(), self._marginal())
        self._of_cells = np.empty(0) if self._crowd is None else self._by_cell(self._crowd)

    def of(self, events: Ints | slice) -> Floats:
        """The ratios of these events, numbered in order of time."""
        if self._crowd is None:
            return self._of_singles[events]
        singles = self._singles.events
        ratios = self._of_cells.take(self._crowd.table.cell_of(events))
        numbers = (
            np.arange(len(self._singles.sets.event_rows))[events]
            if isinstance(events, slice)
            else events
        )
        is_single = np.searchsorted(singles, numbers) < np.searchsorted(singles, numbers, "right")
        ratios[is_single] = self._of_singles[np.searchsorted(singles, numbers[is_single])]
        return ratios

    @cached_property
    def regression(self) -> Regression:
        """Through the ratios, against time."""
        singles, crowd = self._singles, self._crowd
        weight = singles.times.weight * np.isfinite(self._of_singles)
        series = np.array([singles.times.values, weight * np.nan_to_num(self._of_singles), weight])
        if crowd is not None:
            table, known = crowd.table, np.isfinite(self._of_cells)
            cases = (table.cell_events - table.tally(singles.events, singles.times.weight)) * known
            totals = np.einsum("uk,uk->k", cases, np.where(known, self._of_cells, 0))
            series = np.hstack([series, [table.columns.values, totals, cases.sum(axis=0)]])
            series = series[:, np.argsort(series[0], kind="stable")]
        return Regression(*series)

    def _sums(self, cases: Ints, times: Floats, events: Floats, at_risk: Floats) -> Floats:
        """For some singles' events (lines), the kernel sum of the steps at these times."""
        singles, at = self._singles, self._singles.times.values[cases]
        weights = self._strips.kernel.weights(at, times, self._reach[cases])
        weights *= events
        if self._leave_out:
            present = times <= at[:, None]
            if not singles.sets.rows.is_baseline:
                present &= times > singles.sets.rows.start[singles.event_rows[cases], None]
            at_risk = at_risk - present * singles.times.weight[cases, None]
            at_risk += at_risk <= 1e-9
        weights /= at_risk
        sums: Floats = weights.sum(axis=1)
        return sums

    def _others(self, events: Floats, own: Ints) -> Floats:
        """The lines of ``events``, each without its entry ``own`` if cases are left out."""
        if self._leave_out:
            events[np.arange(len(own)), own] = 0
        return events

    def _in_own_strips(self) -> Floats:
        singles, crowd, levels = self._singles, self._crowd, self._strips.levels
        strip = np.searchsorted(levels.edges, singles.event_level, side="right") - 1
        sums = np.zeros(len(strip))
        for tile in levels.single_steps.tiles():
            line = strip[tile.entries] - tile.strips.start
            inside = np.flatnonzero((line >= 0) & (line < len(tile.block.events)))
            times = singles.times.values[tile.entries]
            for part in chunks(len(inside), _MOST_PAIRS // len(times)):
                own = inside[part]
                cases, events = tile.entries[own], self._others(tile.block.events[line[own]], own)
                sums[cases] = self._sums(cases, times, events, tile.block.at_risk[line[own]])
        if crowd is not None and len(strip):
            block, times, bins = (
                crowd.block,
                crowd.table.columns.values,
                crowd.bin_of(singles.event_level),
            )
            for part, near in windows(times, singles.times.values, self._reach):
                lines = bins[part], near
                sums[part] += self._sums(
                    np.arange(part.start, part.stop),
                    times[near],
                    block.events[lines],
                    block.at_risk[lines],
                )
        return sums

    def _marginal(self) -> Floats:
        """Without a crowd it does not depend on the marker bandwidth, so the latest is kept."""
        if self._crowd is not None:
            return self._in_everyone()
        strips = self._strips
        key, kept = (strips.time_width, strips.kernel, self._leave_out), _latest(strips.cohort)
        sums = kept.get(key)
        if sums is None:
            kept.clear()
            sums = kept[key] = self._in_everyone()
        return sums

    def _in_everyone(self) -> Floats:
        singles, crowd, sets = self._singles, self._crowd, self._singles.sets
        times, at_risk = singles.times.values, sets.at_risk[sets.time_of_event[singles.events]]
        sums = np.zeros(len(times))
        for part, near in windows(times, times, self._reach):
            cases = np.arange(part.start, part.stop)
            events = np.tile(singles.times.weight[near], (len(cases), 1))
            sums[part] = self._sums(
                cases, times[near], self._others(events, cases - near.start), at_risk[near]
            )
        if crowd is not None:
            columns, events = crowd.table.columns.values, crowd.column_totals()
            at_risk = crowd.table.at_risk[-1] + crowd.table.half_step
            for part, near in windows(columns, times, self._reach):
                cases = np.arange(part.start, part.stop)
                sums[part] += self._sums(cases, columns[near], events[near], at_risk[near])
        return sums

    def _by_cell(self, crowd: Crowd) -> Floats:
        table = crowd.table
        everyone = table.block(np.array([0]), np.array([len(table.levels)]))
        strips, marginal = (
            self._column_sums(crowd, crowd.with_singles),
            self._column_sums(crowd, everyone),
        )
        if self._leave_out and not table.sets.unweighted:
            # In a resample the case weighs more than the one that the sums took out.
            extra = self._strips.kernel.height * (
                divide(table.cell_squares, table.cell_events, 1) - 1
            )
            strips = np.maximum(strips - extra / crowd.with_singles.at_risk, 0)
            marginal = marginal - extra / everyone.at_risk
        return strips * divide(1, marginal)

    def _column_sums(self, crowd: Crowd, block: Block) -> Floats:
        table, kernel = crowd.table, self._strips.kernel
        times = table.columns.values
        reach, sums = self._strips.time_reach(times), np.empty(block.steps.shape)
        if self._leave_out:
            one_fewer = 1 / np.maximum(block.at_risk - 1, 0.5)
            raised = block.events * one_fewer - block.steps
        for part, near in windows(times, times, reach, 48):
            weights = kernel.weights(times[part], times[near], reach[part])
            sums[:, part] = block.steps[:, near] @ weights.T
            if self._leave_out:
                earlier = slice(near.start, part.stop)
                weights = weights[:, : part.stop - near.start] * table.cases_present[part, earlier]
                sums[:, part] += raised[:, earlier] @ weights.T
        if self._leave_out:
            sums -= kernel.height * one_fewer
        return np.maximum(sums, 0, out=sums)
