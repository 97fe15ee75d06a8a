"""The information of a surface, period by period."""

from functools import cached_property

import numpy as np

from ...data.arrays import Floats, divide
from .delta_method import DeltaMethod
from .fit import Surface
from .incidence import period_chances
from .intervals import SquaredMeasure


def _term(ratio: Floats, power: float) -> Floats:
    """(r**power - 1) / power, which is log r at power 0. A divergence is the mean of r times this."""
    log = np.log(np.maximum(ratio, 1e-100))
    return np.expm1(power * log) / power if power else log


def _trials(surface: Surface) -> Floats:
    """By cell: the subjects at risk, summed over event times, as a share of the cohort."""
    table, sets, chance = surface.table, surface.table.sets, surface.chances
    if surface.is_baseline:
        return divide(period_chances(surface) * (table.sizes / table.sizes.sum()), chance, 0)
    falls = np.add.reduceat(sets.incidence_steps * (table.steps > 0), table.periods.first)
    periods = surface.by_period
    trials = divide(falls[:, None] * periods.strata, np.vecdot(periods.shares, chance), 0)
    return periods.shares * trials[..., None]


class PeriodInformation:
    """What each period adds to the information.

    Each trial ends in the event or not, and both outcomes count: the second only if times are tied.
    A trial is set against the others of its own stratum.

    Attributes
    ----------
    shares
        Each period's share of all event times.
    estimate
        That of ``measure``, without the cost of its errors.
    """

    def __init__(self, surface: Surface, power: float) -> None:
        self._surface, self._power, chance = surface, power, surface.chances
        self._trials = trials = _trials(surface)
        self._total, by_stratum = trials.sum(axis=2, keepdims=True), np.vecdot(trials, chance)
        self._mean = mean = divide(by_stratum[..., None], self._total, 0)
        self._ratios = divide(chance, mean, 1), divide(1 - chance, 1 - mean, 1)
        self._outcomes = case, control = [_term(ratio, power) for ratio in self._ratios]
        self._terms = trials * (chance * case + (1 - chance) * control)
        self.shares, self._fitted = by_stratum.sum(axis=1), self._terms.sum(axis=(1, 2))
        # Near no effect, each divergence is this multiple of the variance of the log hazard ratio.
        self._scale = self.shares * (1 + power) / 2
        self.estimate: Floats = np.maximum(self._fitted - self._scale * surface.optimism, 0)

    @cached_property
    def errors(self) -> DeltaMethod:
        surface, trials, power = self._surface, self._trials, self._power
        chance, (case, control) = surface.chances, self._outcomes
        # How the terms change with the mean chance, which every level moves a little.
        of_cases, of_controls = (
            np.vecdot(trials * ratio, 1 + power * term)[..., None]
            for ratio, term in zip(self._ratios, self._outcomes, strict=True)
        )
        through_mean = trials * divide(of_controls - of_cases, self._total, 0)
        by_chance = (1 + power) * trials * (case - control) + through_mean
        by_survivors = self._terms + through_mean * (chance - self._mean)
        by_hazard = by_chance * surface.rises * (1 - chance)
        return DeltaMethod(surface, surface.by_period, by_hazard, by_survivors)

    @cached_property
    def measure(self) -> SquaredMeasure:
        surface, scale = self._surface, self._scale
        allowance = scale * (surface.unresolved(surface.by_period) + surface.optimism_spread)
        errors = np.hstack(self.errors.by_source())
        return SquaredMeasure(self._fitted, errors, scale * surface.optimism, allowance)
