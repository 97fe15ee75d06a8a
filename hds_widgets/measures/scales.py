"""Scales on which an estimate is close to normal, so that an interval can be symmetric there."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..data.arrays import Floats, divide

Z95 = 1.959963984540054


@dataclass(frozen=True)
class Scale:
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]

    def interval(self, estimate: Floats, se: Floats) -> tuple[Floats, Floats]:
        """The delta method's 95% interval; a point where ``se`` is zero."""
        centre, margin = self.forward(estimate), Z95 * se * self.slope(estimate)
        lower, upper = self.inverse(centre - margin), self.inverse(centre + margin)
        return np.where(se == 0, estimate, lower), np.where(se == 0, estimate, upper)


def _log(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def bounded_exp(values: Floats) -> Floats:
    return np.where(values > 700, np.inf, np.exp(np.minimum(values, 700)))


def _same(values: Floats) -> Floats:
    return values


def _logit(values: Floats) -> Floats:
    return _log(divide(values, 1 - values))


def _logistic(values: Floats) -> Floats:
    return 1 / (1 + bounded_exp(-values))


def _logit_slope(values: Floats) -> Floats:
    return divide(1, values * (1 - values))


def _soft_log(values: Floats) -> Floats:
    return np.where(values > 1, np.log(np.maximum(values, 1)), values - 1)


def _soft_exp(values: Floats) -> Floats:
    return np.where(values > 0, bounded_exp(values), np.maximum(values + 1, 0))


def _soft_log_slope(values: Floats) -> Floats:
    return 1 / np.maximum(values, 1)


# Named functions, since an estimator that holds a scale must be picklable.
IDENTITY = Scale(_same, _same, np.ones_like)
LOG = Scale(_log, bounded_exp, partial(divide, 1))
LOGIT = Scale(_logit, _logistic, _logit_slope)
# A corrected HDS can be near zero, where a logarithm would explode; below 1 this runs on straight.
SOFT_LOG = Scale(_soft_log, _soft_exp, _soft_log_slope)
