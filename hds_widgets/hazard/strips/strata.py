"""A cohort taken apart into its strata, so that each can have strips of its own."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.cache import cached
from ...core.risk_sets import risk_sets
from ...data.arrays import Ints
from ...data.cohort import Cohort
from ...data.study_design import with_sampling_weights
from ...survival.score import score_alone


@dataclass(frozen=True)
class Stratum:
    """A stratum as a ``cohort`` of its own, with the whole cohort's score as its marker.

    Attributes
    ----------
    events
        Which of the whole cohort's events, numbered in order of time, are its own.
    share
        Its share of the subjects.
    scale
        What its weights are multiplied by to give the whole cohort's. They are scaled afresh, so
        that the rules that count events see its own effective number.
    """

    cohort: Cohort
    number: int
    events: Ints | slice
    share: float
    scale: float


def strata_of(cohort: Cohort) -> list[Stratum]:
    """The strata that have an event. Without strata, the cohort itself is the only one."""
    if cohort.rows.stratum is None:
        return [Stratum(cohort, 0, slice(None), 1.0, 1.0)]
    return [stratum for stratum in each_stratum(cohort) if stratum.cohort.n_events]


@cached
def each_stratum(cohort: Cohort) -> list[Stratum]:
    """All of the strata that have a row."""
    sets, whole, found = risk_sets(cohort), pooled(cohort), []
    one_each = np.unique(sets.rows.subject, return_index=True)[1]
    sizes = np.bincount(sets.stratum[one_each], sets.weight[one_each])
    of_event = sets.stratum[sets.event_rows]
    for number, members in sets.strata.items():
        rows = whole.rows.take(members)
        if rows.sampling_weight is not None and rows.n_events:
            rows = with_sampling_weights(rows, rows.sampling_weight)
        share, scale = sizes[number] / sizes.sum(), sets.weight[members[0]] / rows.weight[0]
        events = np.flatnonzero(of_event == number)
        found.append(Stratum(whole.derive(rows=rows), number, events, share, scale))
    return found


def pooled(cohort: Cohort) -> Cohort:
    """The cohort without its strata, but with the score that was fitted within them."""
    return cohort if cohort.rows.stratum is None else _pooled(cohort)


@cached
def _pooled(cohort: Cohort) -> Cohort:
    scored = score_alone(cohort)
    return scored.derive(rows=replace(scored.rows, stratum=None))
