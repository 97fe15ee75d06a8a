"""Scales on which an estimate is close to normal, so that an interval can be symmetric there."""

from collections.abc import Callable
from dataclasses import dataclass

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


IDENTITY = Scale(lambda x: x, lambda y: y, np.ones_like)
LOG = Scale(_log, bounded_exp, lambda x: divide(1, x))
LOGIT = Scale(
    lambda x: _log(divide(x, 1 - x)),
    lambda y: 1 / (1 + bounded_exp(-y)),
    lambda x: divide(1, x * (1 - x)),
)
# A corrected HDS can be near zero, where a logarithm would explode; below 1 this runs on straight.
SOFT_LOG = Scale(
    lambda x: np.where(x > 1, np.log(np.maximum(x, 1)), x - 1),
    lambda y: np.where(y > 0, bounded_exp(y), np.maximum(y + 1, 0)),
    lambda x: 1 / np.maximum(x, 1),
)
