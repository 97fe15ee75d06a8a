"""The Cox score test of many markers at once."""

import numpy as np

from ...core.design_effect import design_effect
from ...core.risk_sets import RiskSets
from ...core.strata import stratified_risk_sets
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort

ITERATIONS = 12


def _cox_terms(
    sets: RiskSets, x: Floats, known: Floats, beta: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """Breslow's log likelihood, score and variance for each line of ``x``, at beta or at zero.

    ``known`` is each row's weight, or zero where the marker is missing.
    """
    risk = known if beta is None else known * np.exp(np.clip(beta[:, None] * x, -30, 30))
    cases, at_risk = sets.over_ties(known[:, sets.event_rows]), sets.total(risk)
    total, observed = np.maximum(at_risk, 1e-300), x[:, sets.event_rows] @ sets.event_weight
    mean, square = sets.total(weighted := risk * x) / total, sets.total(weighted * x) / total
    score, variance = observed - np.vecdot(cases, mean), cases * (square - mean**2)
    if beta is None:
        variance *= (at_risk - cases) / np.maximum(at_risk - 1, 1)
    likelihood = (0 if beta is None else beta * observed) - np.vecdot(cases, np.log(total))
    return likelihood, score, np.maximum(variance.sum(axis=1), 0)


def _sandwich(sets: RiskSets, x: Floats, known: Floats) -> Floats:
    """Lin and Wei's variance of each line's score at zero."""
    at_risk = sets.total(known)
    mean = divide(sets.total(known * x), at_risk, 0)
    hazard = divide(sets.over_ties(known[:, sets.event_rows]), at_risk, 0)
    residual = sets.while_at_risk(mean * hazard) - x * sets.while_at_risk(hazard)
    residual[:, sets.event_rows] += x[:, sets.event_rows] - mean[:, sets.time_of_event]
    return sets.variance(residual * (known > 0))


def cox_score(cohort: Cohort, values: Floats) -> Floats:
    """The signed Cox score statistic of each line of values, over its own complete rows.

    When a few subjects carry a marker, such as a rare mutation, the statistic is far from normal
    and makes false discoveries. There it is capped by the root of the likelihood ratio statistic.

    Under sampling weights its variance is the sandwich, or what the weights would do to noise if
    that is more: a few carriers who all stay well have tiny residuals.
    """
    sets, is_known = stratified_risk_sets(cohort), np.isfinite(values)
    x, known = np.where(is_known, values, 0), is_known * 1.0
    count = np.maximum(known.sum(axis=1, keepdims=True), 1)
    x -= x.sum(axis=1, keepdims=True) / count
    x *= known
    x *= divide(1, np.sqrt(np.vecdot(x, x)[:, None] / count), 0)
    is_weighted = cohort.rows.sampling_weight is not None
    if is_weighted:
        known *= sets.weight
    null, score, variance = _cox_terms(sets, x, known, None)
    z, effect = divide(score, np.sqrt(variance)), np.ones(len(x))
    if is_weighted:
        effect = np.maximum(divide(_sandwich(sets, x, known), variance, 0), design_effect(cohort))
    kurtosis = np.vecdot(squares := x * x, squares) / count[:, 0]
    rare = np.flatnonzero(
        (z * z > 4 * effect)
        & (known[:, sets.event_rows].sum(axis=1) < 15 * kurtosis)
        & (kurtosis > 5)
    )
    x, known, beta, best = x[rare], known[rare], np.zeros(len(rare)), null[rare]
    for _ in range(ITERATIONS if len(rare) else 0):
        likelihood, score, variance = _cox_terms(sets, x, known, beta)
        best, limit = np.maximum(best, likelihood), 1.5 / np.abs(x).max(axis=1)
        beta += np.clip(divide(score, variance, 0), -limit, limit)
    z[rare] = np.sign(z[rare]) * np.minimum(np.abs(z[rare]), np.sqrt(2 * (best - null[rare])))
    return z / np.sqrt(effect)
