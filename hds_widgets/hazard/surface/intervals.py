"""Intervals for a measure that is a square of the surface, and so cannot be negative."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.arrays import Floats, divide
from .dependence import LEVEL


@dataclass(frozen=True)
class SquaredMeasure:
    """A measure at some times, such as log HDS. Its square root is close to normal.

    ``fitted`` is its value on the surface, and ``errors`` are that value's, by source.
    ``optimism`` is what a fitted score added, and ``allowance`` the error of second order.
    """

    fitted: Floats
    errors: Floats
    optimism: Floats | float
    allowance: Floats

    @property
    def estimate(self) -> Floats:
        return np.maximum(self.fitted - self.optimism, 0)

    @cached_property
    def se(self) -> Floats:
        return np.sqrt(np.vecdot(self.errors, self.errors))

    def limits(self, simultaneous_critical: float, p_value: float) -> Floats:
        """The pointwise 95% limits, then the band's: four lines.

        A claim rests on the lower limit, so it takes twice the allowance, which is only the mean
        of a skewed error. It is zero unless the test of dependence rejects, so that the two agree.
        """
        from scipy.special import ndtri

        critical = np.array([[ndtri(1 - LEVEL / 2)], [simultaneous_critical]])
        margin = critical * divide(self.se, 2 * np.sqrt(np.maximum(self.fitted, 0)), 0)
        low = np.sqrt(np.maximum(self.estimate - 2 * self.allowance, 0)) - margin
        high = np.sqrt(self.estimate + self.allowance) + margin
        low = np.maximum(low, 0) * (p_value < LEVEL)
        return np.array([low[0], high[0], low[1], high[1]]) ** 2

    def simultaneous_critical(self) -> float:
        has_error = self.se > 0
        errors, se = self.errors if has_error.all() else self.errors[has_error], self.se[has_error]
        return tube_critical(np.vecdot(errors[1:], errors[:-1]) / se[1:] / se[:-1])


def tube_critical(correlations: Floats) -> float:
    """The multiple of its standard error within which a whole curve lies, 95 times in 100.

    By the tube formula, that depends only on the correlations of the errors at neighbouring times.
    """
    from scipy.special import ndtr

    turned, critical = np.arccos(correlations.clip(-1, 1)).sum(), np.linspace(6, 1.9, 411)
    outside = 2 * ndtr(-critical) + turned / np.pi * np.exp(-(critical**2) / 2)
    return float(np.interp(LEVEL, outside, critical))
