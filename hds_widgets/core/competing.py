"""A cohort seen from the causes that compete with its event."""

from dataclasses import replace

import numpy as np

from ..data.arrays import Bools, Floats, Ints, ordered_by
from ..data.cohort import Cohort
from ..data.rows import CENSORED, EVENT
from .cache import cached
from .risk_sets import risk_sets


@cached
def each_competing(cohort: Cohort) -> list[Cohort]:
    """For each competing cause that occurs, the cohort with that as its event and only cause.

    Subjects keep their numbers and weights, but rows that end at a tied time change places.
    """
    rows = cohort.rows
    codes = np.unique(rows.cause[rows.cause > EVENT])
    return [_with_event(cohort, rows.cause == code, rows.stop)[0] for code in codes]


@cached
def all_competing(cohort: Cohort) -> tuple[Cohort, Ints]:
    """The cohort with every competing cause as one event, and where in its own each row was.

    The cases leave just before their time. The chances of outliving a tied time in the two cohorts
    then multiply to that of being free of every cause.
    """
    rows = cohort.rows
    stop = np.where(rows.event, np.nextafter(rows.stop, -np.inf), rows.stop)
    return _with_event(cohort, rows.cause > EVENT, stop)


@cached
def any_cause(cohort: Cohort) -> Cohort:
    """The cohort with every cause as its event. The rows keep their places.

    Tied events are then no longer in order of stratum, so it serves only the pooled risk sets.
    """
    rows = replace(cohort.rows, cause=np.sign(cohort.rows.cause))
    return cohort.derive(rows=rows, predictions=None)


def _with_event(cohort: Cohort, event: Bools, stop: Floats) -> tuple[Cohort, Ints]:
    rows = replace(cohort.rows, stop=stop, cause=np.where(event, EVENT, CENSORED))
    order = ordered_by(stop, ~event, risk_sets(cohort).stratum)
    return cohort.derive(rows=rows.take(order), predictions=None), order
