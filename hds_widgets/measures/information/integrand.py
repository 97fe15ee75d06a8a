"""The terms of the information integral, from hazard strips."""

import numpy as np

from ...core.binning import time_axis
from ...core.cache import cached
from ...core.kernels import Regression
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, Ints
from ...data.cohort import Cohort
from ...hazard.strips.case_ratios import CaseRatios
from ...hazard.strips.strata import each_stratum, strata_of
from ...hazard.strips.strips import Strips
from ...survival.censoring_model import censoring_model
from .divergences import term
from .event_counts import boxes_of
from .hazard_ratios import terms_by_box


@cached
def event_shares(cohort: Cohort, conditional: bool) -> Floats:
    """The share of the cumulative incidence F that each event stands for.

    With strata, F is the mean of theirs by their sizes.
    """
    sets = risk_sets(cohort)
    if cohort.rows.stratum is not None:
        shares = np.empty(cohort.n_events)
        for stratum in strata_of(cohort):
            shares[stratum.events] = stratum.share * event_shares(stratum.cohort, conditional)
        return shares
    if conditional and cohort.rows.is_baseline:
        return _weighted_for_censoring(cohort, sets.is_event)
    return sets.event_weight * (sets.incidence_steps / sets.events)[sets.time_of_event]


@cached
def competing_incidence(cohort: Cohort, conditional: bool) -> float:
    """The sum of ``event_shares`` over the competing causes, by the end of follow-up."""
    if not cohort.rows.has_competing:
        return 0.0
    if cohort.rows.stratum is not None:
        strata = each_stratum(cohort)
        return sum(one.share * competing_incidence(one.cohort, conditional) for one in strata)
    sets, end = risk_sets(cohort), np.array([np.inf])
    if conditional and cohort.rows.is_baseline:
        return float(_weighted_for_censoring(cohort, sets.is_competing).sum())
    return max(float((1 - sets.survival(end) - sets.incidence(end))[0]), 0.0)


def _weighted_for_censoring(cohort: Cohort, ending: Bools) -> Floats:
    weight = risk_sets(cohort).weight
    shares: Floats = (
        weight[ending] / censoring_model(cohort, True).before_exit[ending] / weight.sum()
    )
    return shares


@cached
def _box_shares(cohort: Cohort, conditional: bool) -> tuple[Floats, Floats]:
    """The shares of F by box, and by the boxes' times."""
    boxes = boxes_of(cohort)
    shares = np.bincount(boxes.of_event, event_shares(cohort, conditional)).astype(float)
    return shares, np.bincount(boxes.column, shares).astype(float)


def _box_terms(strips: Strips, power: float, corrected: bool) -> Floats:
    """In one stratum."""
    if corrected:
        return terms_by_box(strips, power)
    of_event = boxes_of(strips.cohort).of_event
    terms = term(CaseRatios(strips, leave_out=False).of(slice(None)), power)
    return np.bincount(of_event, terms) / np.bincount(of_event)


class StripTerms:
    """``shares`` of F and ``totals`` of the integral, for each of the ``columns`` of event times."""

    def __init__(self, strips: Strips, power: float, corrected: bool) -> None:
        self._strips, self._corrected, cohort = strips, corrected, strips.cohort
        if cohort.rows.stratum is None:
            boxes, self._terms = boxes_of(cohort), _box_terms(strips, power, corrected)
            self.columns, column, self._term_of_event = boxes.columns, boxes.column, boxes.of_event
            shares, self.shares = _box_shares(cohort, corrected)
        else:  # the strata's boxes differ, so each event has a term of its own
            self._terms, self._term_of_event = np.empty(cohort.n_events), np.arange(cohort.n_events)
            for stratum, own in strips.by_stratum():
                of_event = boxes_of(stratum.cohort).of_event
                self._terms[stratum.events] = _box_terms(own, power, corrected)[of_event]
            self.columns, shares = time_axis(cohort), self.event_shares()
            column = self.columns.bin_of
            self.shares = np.bincount(column, shares).astype(float)
        self.totals = np.bincount(column, shares * self._terms).astype(float)

    def of_events(self, events: Ints | slice) -> Floats:
        return self._terms[self._term_of_event[events]]

    def event_shares(self) -> Floats:
        return event_shares(self._strips.cohort, self._corrected)

    def rate(self, times: Floats) -> Floats:
        """The cases' mean term at each time, smoothed with the time kernel."""
        regression = Regression(self.columns.values, self.totals, self.shares)
        return regression.means(times, self._strips.time_reach(times), self._strips.kernel)
