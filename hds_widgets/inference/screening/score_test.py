"""The Cox score test of many markers at once."""

import numpy as np

from ...core.risk_sets import RiskSets
from ...data.arrays import Floats, divide

ITERATIONS = 12


def _cox_terms(
    sets: RiskSets, x: Floats, known: Floats, beta: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """Breslow's log likelihood, score and variance for each line of ``x``, at beta or at zero."""
    risk = known if beta is None else known * np.exp(np.clip(beta[:, None] * x, -30, 30))
    cases, at_risk = sets.over_ties(known[:, sets.event_rows]), sets.total(risk)
    total, observed = np.maximum(at_risk, 1e-300), x[:, sets.event_rows].sum(axis=1)
    mean, square = sets.total(risk * x) / total, sets.total(risk * x * x) / total
    score, variance = observed - (cases * mean).sum(axis=1), cases * (square - mean**2)
    if beta is None:
        variance *= (at_risk - cases) / np.maximum(at_risk - 1, 1)
    likelihood = (0 if beta is None else beta * observed) - (cases * np.log(total)).sum(axis=1)
    return likelihood, score, np.maximum(variance.sum(axis=1), 0)


def cox_score(sets: RiskSets, values: Floats) -> Floats:
    """The signed Cox score statistic of each line of values, over its own complete rows.

    When a few subjects carry a marker, such as a rare mutation, the statistic is far from normal
    and makes false discoveries. There it is capped by the root of the likelihood ratio statistic.
    """
    known = np.isfinite(values) * 1.0
    x, count = np.nan_to_num(values), np.maximum(known.sum(axis=1, keepdims=True), 1)
    x = (x - x.sum(axis=1, keepdims=True) / count) * known
    x = divide(x, np.sqrt((x * x).sum(axis=1, keepdims=True) / count), 0)
    null, score, variance = _cox_terms(sets, x, known, None)
    z = divide(score, np.sqrt(variance))
    kurtosis = np.square(x * x).sum(axis=1) / count[:, 0]
    rare = np.flatnonzero(
        (np.abs(z) > 2) & (known[:, sets.event_rows].sum(axis=1) < 15 * kurtosis) & (kurtosis > 5)
    )
    x, known, beta, best = x[rare], known[rare], np.zeros(len(rare)), null[rare]
    for _ in range(ITERATIONS if len(rare) else 0):
        likelihood, score, variance = _cox_terms(sets, x, known, beta)
        best, limit = np.maximum(best, likelihood), 1.5 / np.abs(x).max(axis=1)
        beta += np.clip(divide(score, variance, 0), -limit, limit)
    z[rare] = np.sign(z[rare]) * np.minimum(np.abs(z[rare]), np.sqrt(2 * (best - null[rare])))
    return z
