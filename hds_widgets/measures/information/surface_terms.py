"""The terms of the information integral, from the smooth surface."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.binning import time_axis
from ...core.cache import cached
from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints, divide, running_sum
from ...data.cohort import Cohort
from ...hazard.surface.fit import Surface
from ...hazard.surface.information import PeriodInformation
from ...hazard.surface.intervals import SquaredMeasure
from ...hazard.surface.life_table import life_table
from .divergences import term
from .integrand import event_shares


class SurfaceTerms:
    """As ``StripTerms``, from a surface whose periods are shared out among their event times."""

    def __init__(self, cohort: Cohort, surface: Surface, power: float) -> None:
        self._cohort, self._surface, self._power = cohort, surface, power
        self._periods = PeriodInformation(surface, power)
        self.columns = time_axis(cohort)
        reached = surface.table.cumulative_steps(self.columns.highest)
        self.shares, self.totals = (
            np.diff(np.interp(reached, surface.table.edges, running_sum(values)), prepend=0)
            for values in (self._periods.shares, self._periods.estimate)
        )
        sets = risk_sets(cohort)
        if not surface.table.steps[-1] and sets.hazard[-1]:  # all who were left have the event
            rest = max(1 - self.shares.sum(), 0)
            self.shares[-1] += sets.incidence_steps[-1] if cohort.rows.has_competing else rest

    def _passed(self, times: Floats) -> Floats:
        """The share of each period (columns) that has passed by each time."""
        table = self._surface.table
        elapsed = table.cumulative_steps(times)[:, None] - table.edges[:-1]
        return divide(elapsed, table.lengths, 0).clip(0, 1)

    def subject_errors(self, times: Floats) -> Floats:
        return self._periods.errors.by_subject(self._passed(times))

    def running(self, times: Floats) -> SquaredMeasure:
        """The integral up to each time, with its errors."""
        periods, passed = self._periods.measure, self._passed(times)
        return SquaredMeasure(
            passed @ periods.fitted, passed @ periods.errors,
            passed @ (periods.fitted - periods.estimate), passed @ periods.allowance,
        )  # fmt: skip

    @cached_property
    def simultaneous_critical(self) -> float:
        """The band holds over all of the follow-up, whichever times are asked for."""
        periods = self._periods.measure
        return replace(periods, errors=np.cumsum(periods.errors, axis=0)).simultaneous_critical()

    def of_events(self, events: Ints | slice) -> Floats:
        return term(self._surface.event_ratios(events), self._power) - self._excess

    def event_shares(self) -> Floats:
        return _event_proportions(self._cohort) * self.shares.sum()

    def rate(self, times: Floats) -> Floats:
        return self._surface.at(times).blend @ divide(
            self._periods.estimate, self._periods.shares, 0
        )

    @cached_property
    def _excess(self) -> float:
        """The surface flatters the events that it was fitted to. Less this, they sum to the integral."""
        terms = term(np.maximum(self._surface.by_period.ratio, 1e-100), self._power)
        mean = np.vdot(terms, _cell_proportions(self._cohort))
        return float(mean - divide(self.totals.sum(), self.shares.sum(), 0))


def _event_proportions(cohort: Cohort) -> Floats:
    shares = event_shares(cohort, True)
    return shares / shares.sum()


@cached
def _cell_proportions(cohort: Cohort) -> Floats:
    return life_table(cohort).tally(_event_proportions(cohort))
