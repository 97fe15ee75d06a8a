"""Cox scores that were not fitted on the subjects they are judged on."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.design_effect import effective_events
from ..core.folds import deal_folds
from ..core.resampling import resample
from ..core.risk_sets import risk_sets
from ..cox.fit import combine, cox_fit
from ..data.arrays import Floats, Ints
from ..data.cohort import Cohort, require_cohort
from ..data.errors import FitError
from ..survival.score import with_score

# Each fitted coefficient inflates an apparent log HDS by about one over the number of events.
TOLERABLE_OPTIMISM = 0.05


def is_overfitted(cohort: Cohort) -> bool:
    """Whether there are under 20 events a coefficient, so that noise would look predictive."""
    width = len(cohort.marker_names)
    return width > 1 and width / effective_events(cohort) > TOLERABLE_OPTIMISM


def cross_validated(cohort: Cohort, folds: int = 10, seed: int = 0) -> Cohort:
    """The cohort with each subject's Cox score taken from a model fitted to other subjects.

    A score that is judged on the subjects it was fitted to looks better than it is. This one does
    not. A single marker is not fitted, so its cohort is returned as it is.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    folds : int, default 10
        The number of folds. Events and strata are spread evenly among them.
    seed : int, default 0
        Fixes the folds.

    Returns
    -------
    Cohort
        With the score as its only marker, and the same causes, weights, strata and groups.
        ``bootstrap`` repeats the whole procedure.

    Notes
    -----
    With β and the mean marker m̄ taken from the other folds, a subject's score is

        β′(m − m̄)

    With strata, the gap between a stratum's mean marker and the cohort's takes the folds' average
    β. It would otherwise set apart subjects of the same stratum, merely for their folds.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.CumulativeAUC().fit(hw.cross_validated(pbc)).values([1100]).round(2)
    array([0.89])
    """
    require_cohort(cohort)
    if len(cohort.marker_names) == 1:
        return cohort
    if not 2 <= folds <= min(cohort.n_subjects, 1000):
        raise ValueError(f"folds is {folds!r}. Give from 2 to {min(cohort.n_subjects, 1000)}.")
    recipe = partial(_out_of_fold, deal_folds(cohort, folds, seed))
    source = cohort.source and f"hw.cross_validated({cohort.source}, folds={folds}, seed={seed})"
    return recipe(cohort).derive(fitted_from=(cohort, recipe), source=source)


def _out_of_fold(fold_of_subject: Ints, cohort: Cohort) -> Cohort:
    rows = cohort.rows
    fold, values = fold_of_subject[rows.subject], np.empty(len(rows))
    gaps, fits = _stratum_gaps(cohort), []
    markers = rows.markers - gaps
    for number in np.unique(fold):
        held = fold == number
        fits.append(_coefficients(resample(cohort, (fold_of_subject != number).astype(float))))
        centre = np.average(markers[~held], axis=0, weights=rows.weight[~held])
        values[held] = combine(markers[held] - centre, fits[-1])
    values += combine(gaps, np.mean(fits, axis=0))
    return with_score(cohort, values, "Cox score (cross-validated)", "cross-validated")


def _stratum_gaps(cohort: Cohort) -> Floats:
    """For each row, the mean markers of its stratum less those of the cohort."""
    rows, gaps = cohort.rows, np.zeros_like(cohort.rows.markers)
    if rows.stratum is not None:
        centred = rows.markers - np.average(rows.markers, axis=0, weights=rows.weight)
        for members in risk_sets(cohort).strata.values():
            gaps[members] = np.average(centred[members], axis=0, weights=rows.weight[members])
    return gaps


def _coefficients(training: Cohort) -> Floats:
    """A marker that cannot be estimated without the held-out fold counts for nothing there."""
    try:
        return cox_fit(training).coefficients
    except FitError as error:
        names = training.marker_names
        if len(names) == 1:
            return np.zeros(1)
        rows = replace(
            training.rows, markers=np.delete(training.rows.markers, error.marker, axis=1)
        )
        rest = training.derive(
            rows=rows, marker_names=names[: error.marker] + names[error.marker + 1 :]
        )
        return np.insert(_coefficients(rest), error.marker, 0)
