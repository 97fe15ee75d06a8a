"""Scores that were not fitted on the rows they are judged on."""

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from ..core.folds import deal_folds
from ..core.resampling import resample
from ..cox.fit import combine, cox_fit
from ..data.arrays import Floats, Ints
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError, FitError
from ..survival.predictions import supplied
from ..survival.score import with_score

# Each fitted coefficient inflates an apparent log HDS by about one over the number of events.
TOLERABLE_OPTIMISM = 0.05


def is_overfitted(cohort: Cohort) -> bool:
    """Whether there are under 20 events a coefficient, so that noise would look predictive."""
    width = len(cohort.marker_names)
    return width > 1 and width / cohort.n_events > TOLERABLE_OPTIMISM


def cross_validated(cohort: Cohort, folds: int = 10, seed: int = 0) -> Cohort:
    """The cohort with one marker: each subject's Cox score from a model fitted to the other folds.

    Scores are centred on their training set's mean. The bootstrap repeats the whole procedure.
    A single marker is not fitted, so it is returned as it is.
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
    for number in np.unique(fold):
        training = resample(cohort, (fold_of_subject != number).astype(float))
        centre = np.average(training.rows.markers, axis=0, weights=training.rows.weight)
        values[fold == number] = combine(
            rows.markers[fold == number] - centre, _coefficients(training)
        )
    return with_score(cohort, values, "Cox score (cross-validated)", "cross-validated")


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


def external_score(
    cohort: Cohort,
    model: Any = None,
    *,
    data: Any = None,
    risks: Any = None,
    survival: Any = None,
    horizon: float | None = None,
    recalibrate: bool = False,
) -> Cohort:
    """The cohort with one marker: the predictions of a model that was fitted elsewhere.

    The model is never fitted again. Measures of risk, and the AUC by a horizon, use its own risks.

    Parameters
    ----------
    model, data, risks, survival
        As for ``BrierScore``. The model may also be anything whose ``predict`` gives one number a
        row, higher for higher risk, or a classifier of 0 and 1.
    horizon
        The marker is then the model's ranking by this time. By default it is the model's own
        score, or if it has none, its ranking by the median event time.
    recalibrate
        Let measures of risk fit a Cox model to the marker, in place of the model's own risks.
    """
    require_cohort(cohort)
    if horizon is not None and not (isinstance(horizon, Real) and np.isfinite(horizon)):
        raise ValueError(f"horizon is {horizon!r}. Give one time, in the cohort's time unit.")
    given = supplied(cohort, model, risks=risks, survival=survival, data=data, time=horizon)
    values = given.forecast.score
    if values is None or (horizon is not None and not given.forecast.refusal):
        time = given.typical_time if horizon is None else horizon
        for reason, where in given.out_of_reach(np.array([time])).items():
            if where[0]:
                raise DataError(f"There is no score at {time:g}: {reason}. Give another horizon=.")
        values = given.ranking(time)
    if not np.isfinite(values).all() or np.ptp(values) == 0:
        raise DataError(
            "The model must give one finite number a row, not all equal. Check its inputs for gaps, "
            "or give a later horizon=. A model without markers can go straight to BrierScore(model=...)."
        )
    name = f"Model score ({given.kind})"
    return with_score(cohort, values, name, given.kind, None if recalibrate else given)
