"""Choosing the time bandwidth of the local Cox model by cross-validation."""

import numpy as np

from ...core.cache import cached
from ...core.design_effect import effective_events
from ...core.folds import folds_with_rivals
from ...core.kernels import KERNELS, Kernel
from ...core.resampling import resample
from ...core.strata import stratified_risk_sets
from ...core.thresholds import CV_EVENTS, CV_ROWS, CV_TIMES
from ...core.time_grid import time_range, time_scale
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ..partial_likelihood import PartialLikelihood
from .likelihood import fit_locally, interpolate, overall_beta

# Prediction tolerates more bias than an interval does (Tian, Zucker and Wei 2005).
UNDERSMOOTHING = 0.7
RULES = ("auto", "cross_validation")


def prediction_errors(cohort: Cohort, bandwidths: Floats, folds: int, kernel: Kernel) -> Floats:
    """Minus the log partial likelihood of each fold under the others' beta(t), summed (§2.2.3).

    Where a local fit fails it predicts nothing, as if beta were zero.
    """
    sets, errors = stratified_risk_sets(cohort), np.zeros(len(bandwidths))
    fold, start = folds_with_rivals(cohort, folds)[cohort.rows.subject], overall_beta(cohort)
    first, last = time_range(cohort)
    for number in range(folds):
        held, rest = sets.among(fold == number), sets.among(fold != number)
        times = held.times[held.time_of_event]
        judged = (first <= times) & (times <= last)
        if not judged.any() or not len(rest.times):
            continue
        cases, times = held.event_rows[judged], times[judged]
        knots, likelihood = _knots(times, first, last), PartialLikelihood.of(rest)
        at, reach = np.tile(knots, len(bandwidths)), np.repeat(bandwidths, len(knots))
        beta = np.nan_to_num(fit_locally(likelihood, at, reach, kernel, start).beta)
        markers, at_risk = held.rows.markers - likelihood.centre, held.members(times)
        at_risk &= held.stratum[cases, None] == held.stratum
        for index, path in enumerate(np.split(beta / likelihood.scale, len(bandwidths))):
            predictor = interpolate(times, knots, path) @ markers.T
            predictor -= predictor[np.arange(len(cases)), cases][:, None]
            rivals = np.exp(np.minimum(predictor, 600)) * at_risk
            errors[index] += held.weight[cases] @ np.log(rivals @ held.weight)
    return errors


def _knots(times: Floats, first: float, last: float) -> Floats:
    """Where to fit β, in order to predict the cases at these times."""
    distinct = np.unique(times)
    if len(distinct) <= 2 * CV_TIMES:
        return distinct
    quantiles = np.quantile(times, np.linspace(0, 1, CV_TIMES))
    return np.union1d(quantiles, np.linspace(first, last, CV_TIMES))


@cached
def cross_validated_bandwidth(cohort: Cohort, folds: int, kernel: str) -> float:
    """The time bandwidth of the local fit with the least K-fold prediction error.

    Cohorts with many events are thinned evenly first, and the choice narrowed in proportion to
    the cube root of the thinning.
    """
    thinning = min(len(cohort.rows) // CV_ROWS, int(effective_events(cohort)) // CV_EVENTS)
    sample = cohort
    if thinning > 1:
        sample = resample(cohort, (folds_with_rivals(cohort, thinning, seed=0) == 0).astype(float))
    bandwidths = np.geomspace(0.08, 0.64, 7) * time_scale(cohort)
    errors = prediction_errors(sample, bandwidths, folds, KERNELS[kernel])
    best = np.flatnonzero(errors <= errors.min() + 1e-7)[-1]
    return float(bandwidths[best] / max(thinning, 1) ** (1 / 3))


def local_bandwidth(cohort: Cohort, kernel: str, rule: str = "auto", folds: int = 5) -> float:
    return cross_validated_bandwidth(cohort, folds, kernel) * (
        UNDERSMOOTHING if rule == "auto" else 1
    )
