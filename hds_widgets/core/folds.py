"""Dealing subjects into folds."""

import numpy as np

from ..data.arrays import Ints
from ..data.cohort import Cohort
from .risk_sets import FEWEST_AT_RISK, risk_sets


def _strata_in_order(cohort: Cohort) -> list[Ints]:
    """The rows of each, in an order that does not depend on what the strata are called."""
    rows, strata = cohort.rows, list(risk_sets(cohort).strata.values())
    if len(strata) > 1:
        strata.sort(key=lambda own: (rows.stop[own].sum(), rows.markers[own].sum()))
    return strata


def deal_folds(cohort: Cohort, folds: int, seed: int | None = None) -> Ints:
    """A fold for each subject. Events, strata and times are spread evenly; a seed adds randomness."""
    rows = cohort.rows
    exit_order, had_event = np.zeros(cohort.n_subjects), np.zeros(cohort.n_subjects, dtype=bool)
    exit_order[rows.subject] = np.arange(len(rows))
    had_event[rows.subject[risk_sets(cohort).event_rows]] = True
    stratum = np.zeros(cohort.n_subjects, dtype=int)
    for place, members in enumerate(_strata_in_order(cohort)):
        stratum[rows.subject[members]] = place
    if seed is not None:
        exit_order = np.random.default_rng(seed).random(cohort.n_subjects)
    fold = np.empty(cohort.n_subjects, dtype=int)
    fold[np.lexsort((exit_order, stratum, had_event))] = np.arange(cohort.n_subjects) % folds
    return fold


def folds_with_rivals(cohort: Cohort, folds: int, seed: int | None = None) -> Ints:
    """``deal_folds``, but a stratum stays whole if its parts would leave cases few to meet."""
    rows, fold = cohort.rows, deal_folds(cohort, folds, seed)
    if rows.stratum is not None:
        strata = [np.unique(rows.subject[own]) for own in _strata_in_order(cohort)]
        small = [subjects for subjects in strata if len(subjects) < folds * FEWEST_AT_RISK]
        for number, subjects in enumerate(small):
            fold[subjects] = number % folds
    return fold
