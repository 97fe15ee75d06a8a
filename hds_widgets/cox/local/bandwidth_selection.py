"""Choosing the time bandwidth of the local Cox model by cross-validation."""

import numpy as np

from ...core.cache import cached
from ...core.folds import deal_folds
from ...core.kernels import KERNELS, Kernel
from ...core.resampling import resample
from ...core.risk_sets import RiskSets
from ...core.time_grid import time_range, time_scale
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ..partial_likelihood import PartialLikelihood
from .fit import interpolate
from .likelihood import overall_beta

# Prediction tolerates more bias than an interval does (Tian, Zucker and Wei 2005).
UNDERSMOOTHING = 0.7
RULES = ("auto", "cross_validation")
CV_ROWS = 1000
CV_TIMES = 16


def prediction_errors(cohort: Cohort, bandwidths: Floats, folds: int, kernel: Kernel) -> Floats:
    """Minus the log partial likelihood of each fold under the others' beta(t), summed (§2.2.3).

    Where a local fit fails it predicts nothing, as if beta were zero.
    """
    rows, errors = cohort.rows, np.zeros(len(bandwidths))
    fold = deal_folds(cohort, folds)[rows.subject]
    first, last = time_range(cohort)
    for number in range(folds):
        held, rest = rows.take(fold == number), rows.take(fold != number)
        cases = np.flatnonzero(held.event & (held.stop >= first) & (held.stop <= last))
        if not len(cases) or not rest.event.any():
            continue
        times = held.stop[cases]
        knots = np.unique(times)
        if len(knots) > 2 * CV_TIMES:
            knots = np.unique(
                np.append(
                    np.quantile(times, np.linspace(0, 1, CV_TIMES)),
                    np.linspace(first, last, CV_TIMES),
                )
            )
        likelihood = PartialLikelihood(RiskSets(rest))
        emphasis = kernel.weights(
            np.tile(knots, len(bandwidths)),
            likelihood.sets.times,
            np.repeat(bandwidths, len(knots)),
        )
        solution = likelihood.solve(emphasis, overall_beta(cohort))
        paths = (solution.beta * solution.converged[:, None] / likelihood.scale).reshape(
            len(bandwidths), len(knots), -1
        )
        at_risk = (held.start < times[:, None]) & (times[:, None] <= held.stop)
        for index, path in enumerate(paths):
            predictor = interpolate(times, knots, path) @ (held.markers - likelihood.centre).T
            predictor -= predictor[np.arange(len(cases)), cases][:, None]
            rivals = np.exp(np.minimum(predictor, 600)) * at_risk
            errors[index] += held.weight[cases] @ np.log(rivals @ held.weight)
    return errors


@cached
def cross_validated_bandwidth(cohort: Cohort, folds: int, kernel: str) -> float:
    """The time bandwidth of the local fit with the least K-fold prediction error.

    Cohorts with many events are thinned evenly first, and the choice narrowed in proportion to
    the cube root of the thinning.
    """
    thinning = min(len(cohort.rows) // CV_ROWS, cohort.n_events // 200)
    sample = cohort
    if thinning > 1:
        sample = resample(cohort, (deal_folds(cohort, thinning, seed=0) == 0).astype(float))
    bandwidths = np.geomspace(0.08, 0.64, 7) * time_scale(cohort)
    errors = prediction_errors(sample, bandwidths, folds, KERNELS[kernel])
    best = np.flatnonzero(errors <= errors.min() + 1e-7)[-1]
    return float(bandwidths[best] / max(thinning, 1) ** (1 / 3))


def local_bandwidth(cohort: Cohort, kernel: str, rule: str = "auto", folds: int = 5) -> float:
    return cross_validated_bandwidth(cohort, folds, kernel) * (
        UNDERSMOOTHING if rule == "auto" else 1
    )
