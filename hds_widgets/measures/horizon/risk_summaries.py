"""Numbers that judge predicted risks at a horizon, each with every row's influence on it."""

import numpy as np

from ...data.arrays import Floats, divide, remaining_sum
from ..cases_and_controls import Horizon
from .brier_score import squared_error

WithInfluence = tuple[float, Floats]


def brier(horizon: Horizon, risks: Floats | None, time: float) -> WithInfluence:
    """Without risks, everyone is given the overall one."""
    if risks is None:
        risk, influence = horizon.incidence(time)
        return risk * (1 - risk), (1 - 2 * risk) * influence
    value, terms = squared_error(horizon, risks, time)
    return value, horizon.influence(terms, time)


def prediction_accuracy(horizon: Horizon, risks: Floats, time: float) -> WithInfluence:
    """The index of prediction accuracy: the share of the null model's Brier score that is saved."""
    (own, of_own), (null, of_null) = (brier(horizon, given, time) for given in (risks, None))
    ratio = float(divide(own, null))
    return 1 - ratio, divide(ratio * of_null - of_own, null)


def observed_over_expected(horizon: Horizon, risks: Floats, time: float) -> WithInfluence:
    (observed, influence), total = horizon.incidence(time), horizon.sets.weight.sum()
    expected = float(horizon.sets.weight @ risks / total)
    ratio = float(divide(observed, expected))
    return ratio, divide(influence - ratio * (risks - expected) / total, expected)


def net_benefit(
    horizon: Horizon, risks: Floats | None, time: float, threshold: float
) -> WithInfluence:
    """TPF × incidence − FPF × (1 − incidence) × odds of the threshold.

    Those whose risk is above the threshold are treated; without risks, everyone is.
    """
    if risks is None:
        risk, influence = horizon.incidence(time)
        return (risk - threshold) / (1 - threshold), influence / (1 - threshold)
    gains = (horizon.is_case(time) - threshold) / (1 - threshold) * (risks > threshold)
    value, terms = horizon.mean(gains, time)
    return value, horizon.influence(terms, time)


def decision_curve(
    horizon: Horizon, risks: Floats | None, time: float, thresholds: Floats
) -> Floats:
    """The net benefit at each of some sorted thresholds, in one pass and without influences."""
    weight, count = horizon.factors(time) * horizon.sets.weight, len(thresholds)
    passed = np.full(len(weight), count) if risks is None else thresholds.searchsorted(risks)
    treated, cases = (
        remaining_sum(np.bincount(passed, mass, count + 1))[1:-1]
        for mass in (weight, weight * horizon.is_case(time))
    )
    return (cases - thresholds * treated) / (1 - thresholds) / weight.sum()
