"""The terms of the information integral, from hazard strips."""

import numpy as np

from ...core.cache import cached
from ...core.kernels import Regression
from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints
from ...data.cohort import Cohort
from ...hazard.strips.case_ratios import CaseRatios
from ...hazard.strips.strips import Strips
from ...survival.censoring_model import censoring_model
from .divergences import term
from .event_counts import boxes_of
from .hazard_ratios import terms_by_box


@cached
def event_shares(cohort: Cohort, conditional: bool) -> Floats:
    """The share of the event-time distribution F that each event stands for."""
    sets = risk_sets(cohort)
    if conditional and cohort.rows.is_baseline:
        uncensored = censoring_model(cohort, True).before_exit[sets.event_rows]
        return sets.event_weight / uncensored / sets.weight.sum()
    return sets.event_weight * (sets.incidence_steps / sets.events)[sets.time_of_event]


@cached
def _box_shares(cohort: Cohort, conditional: bool) -> tuple[Floats, Floats]:
    """The shares of F by box, and by the boxes' times."""
    boxes = boxes_of(cohort)
    shares = np.bincount(boxes.of_event, event_shares(cohort, conditional)).astype(float)
    return shares, np.bincount(boxes.column, shares).astype(float)


class StripTerms:
    """``shares`` of F and ``totals`` of the integral, for each of the ``columns`` of event times."""

    def __init__(self, strips: Strips, power: float, corrected: bool) -> None:
        self._strips, self._corrected = strips, corrected
        self._boxes = boxes = boxes_of(strips.cohort)
        if corrected:
            self._terms = terms_by_box(strips, power)
        else:
            terms = term(CaseRatios(strips, leave_out=False).of(slice(None)), power)
            self._terms = np.bincount(boxes.of_event, terms) / np.bincount(boxes.of_event)
        shares, self.shares = _box_shares(strips.cohort, corrected)
        self.columns = boxes.columns
        self.totals = np.bincount(boxes.column, shares * self._terms).astype(float)

    def of_events(self, events: Ints | slice) -> Floats:
        return self._terms[self._boxes.of_event[events]]

    def event_shares(self) -> Floats:
        return event_shares(self._strips.cohort, self._corrected)

    def rate(self, times: Floats) -> Floats:
        """The cases' mean term at each time, smoothed with the time kernel."""
        regression = Regression(self.columns.values, self.totals, self.shares)
        return regression.means(times, self._strips.time_reach(times), self._strips.kernel)
