"""Scores that were not fitted on the rows they are judged on."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Floats, Ints
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError, FitError
from ..survival.cox import cox_fit
from ..survival.folds import deal_folds
from ..survival.frozen_models import explaining, model_inputs, provenance
from ..survival.score import combine, with_score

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
        training = cohort.reweighted((fold_of_subject != number).astype(float))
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


def external_score(cohort: Cohort, model: Any, *, data: pd.DataFrame | None = None) -> Cohort:
    """The cohort with one marker: the predictions of a model that was fitted elsewhere.

    Parameters
    ----------
    model
        A fitted lifelines regression model, or anything whose ``predict`` gives one number a row,
        higher for higher risk. It is never fitted again.
    data
        The table that the cohort was built from, if the model needs more than the cohort's markers.
    """
    require_cohort(cohort)
    if not any(
        hasattr(model, name) for name in ("predict_log_partial_hazard", "predict_median", "predict")
    ):
        raise TypeError(
            f"{type(model).__name__} cannot predict. Give a fitted lifelines model, or one with predict()."
        )
    inputs = model_inputs(cohort, model, data)
    with explaining(inputs):
        if hasattr(model, "predict_log_partial_hazard"):
            predicted = model.predict_log_partial_hazard(inputs)
        elif hasattr(model, "predict_median"):
            predicted = -np.log(model.predict_median(inputs))
        else:
            predicted = model.predict(inputs)
    values = np.asarray(predicted, dtype=float).ravel()
    if len(values) != len(inputs) or not np.isfinite(values).all() or np.ptp(values) == 0:
        raise DataError(
            "The model must give one finite number a row, not all equal. Check its inputs for gaps."
        )
    kind = provenance(cohort, model)
    return with_score(cohort, values, f"Model score ({kind})", kind)
