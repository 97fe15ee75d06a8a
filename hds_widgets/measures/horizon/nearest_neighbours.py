"""Cases and controls from a curve around each score (Heagerty, Lumley and Pepe 2000)."""

import numpy as np

from ...core.cache import cached
from ...core.competing import any_cause
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS
from ...data.arrays import Floats, running_sum
from ...data.cohort import Cohort
from ...hazard.marker_time_table import Table, build_table
from ..cases_and_controls import Groups


@cached
def _finest_table(cohort: Cohort) -> Table:
    """Its events are those of every cause."""
    return build_table(
        any_cause(cohort) if cohort.rows.has_competing else cohort, EXACT_SUBJECTS, EXACT_SUBJECTS
    )


class NearestNeighbours:
    """Kaplan-Meier curves, or Aalen and Johansen's where a cause competes, of a single marker."""

    def __init__(self, cohort: Cohort, span: float) -> None:
        self._table = table = _finest_table(cohort)
        values, below = table.levels.values, np.cumsum(table.levels.weight)
        # As wide on both sides as it takes to hold a share ``span`` of the subjects above.
        upper = np.searchsorted(below, below - table.levels.weight + 1 + round(span * below[-1]))
        low, high = table.bounds(values.take(upper, mode="clip") - values)
        block = table.block(low, high)
        self._log_steps = np.log(np.maximum(1 - block.steps, 1e-300))
        self._competing_steps: Floats | None = None
        if cohort.rows.has_competing:
            events = table.sets.event_weight * risk_sets(cohort).is_competing[table.sets.event_rows]
            cells = np.bincount(table.cell_of(slice(None)), events, table.cell_events.size)
            running = running_sum(cells.reshape(table.shape), axis=0)
            reached = np.exp(running_sum(self._log_steps)[:, :-1])
            self._competing_steps = reached * (running[high] - running[low]) / block.at_risk

    def groups(self, time: float, controls: str) -> Groups:
        levels, passed = self._table.levels, self._table.columns.passed(np.array([time]))[:, 0]
        survival = np.exp(self._log_steps @ passed)
        competing = 0.0 if self._competing_steps is None else self._competing_steps @ passed
        cases = levels.weight * np.maximum(1 - survival - competing, 0)
        if controls == "event_free":
            return Groups(levels.values, cases, levels.weight * survival, levels.weight * competing)
        return Groups(levels.values, cases, levels.weight * (survival + competing))
