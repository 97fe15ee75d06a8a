"""The information of a surface, period by period."""

import numpy as np

from ...data.arrays import Floats, divide, running_sum
from .fit import Surface
from .intervals import SquaredMeasure


def _divergence(ratio: Floats, power: float) -> tuple[Floats, Floats]:
    """r (r**power - 1) / power, which is r log r at power 0; and its derivative."""
    log = np.log(np.maximum(ratio, 1e-100))
    term = np.expm1(power * log) / power if power else log
    return ratio * term, term + np.exp(power * log)


def _trials(surface: Surface) -> Floats:
    """By period and level: the subjects at risk, summed over event times, as a share of the cohort."""
    table, sets, chance = surface.table, surface.table.sets, surface.chances
    if surface.is_baseline:
        lost = running_sum(surface.hazard * table.lengths[:, None], axis=0)
        alive = np.exp(-lost) * table.levels.weight / table.levels.weight.sum()
        return divide(alive[:-1] - alive[1:], chance, 0)
    falls = sets.survival(sets.times, before=True) * sets.hazard * (table.steps > 0)
    at_risk = surface.by_period.shares
    trials = divide(np.add.reduceat(falls, table.periods.first), np.vecdot(at_risk, chance), 0)
    return at_risk * trials[:, None]


def period_information(surface: Surface, power: float) -> tuple[Floats, SquaredMeasure]:
    """The share of all event times that falls in each period, and what it adds to the information.

    Each trial ends in the event or not, and both outcomes count: the second only if times are tied.
    """
    chance, trials = surface.chances, _trials(surface)
    total, shares = trials.sum(axis=1, keepdims=True), np.vecdot(trials, chance)
    mean = divide(shares[:, None], total, 0)
    (case, case_slope), (control, control_slope) = (
        _divergence(ratio, power)
        for ratio in (divide(chance, mean, 1), divide(1 - chance, 1 - mean, 1))
    )
    terms = trials * (mean * case + (1 - mean) * control)
    # How the terms change with the mean chance, which every level moves a little.
    by_mean = case - divide(chance, mean, 1) * case_slope
    by_mean -= control - divide(1 - chance, 1 - mean, 1) * control_slope
    through_mean = divide(trials, total, 0) * np.vecdot(trials, by_mean)[:, None]
    rise = surface.hazard * surface.table.mean_steps[:, None]
    by_hazard = (trials * (case_slope - control_slope) + through_mean) * rise * (1 - chance)
    errors = surface.errors(surface.by_period, by_hazard, terms + through_mean * (chance - mean))
    # Near no effect, each divergence is this multiple of the variance of the log hazard ratio.
    scale = shares * (1 + power) / 2
    allowance = scale * (surface.unresolved(surface.by_period) + surface.optimism_spread)
    return shares, SquaredMeasure(terms.sum(axis=1), errors, scale * surface.optimism, allowance)
