"""What a bandwidth can be, and the half-width it gives at each centre."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from ..data.arrays import Floats


@dataclass(frozen=True)
class Nearest:
    """A bandwidth that widens until it holds ``count`` subjects (marker) or events (time)."""

    count: int

    def __post_init__(self) -> None:
        if not isinstance(self.count, Integral) or self.count < 2:
            raise ValueError(f"Nearest() takes a whole number of 2 or more, not {self.count!r}.")

    def __repr__(self) -> str:
        return f"Nearest({self.count})"


Width = float | Nearest
Bandwidth = float | Nearest | str


def resolve(
    bandwidth: Bandwidth, name: str, rules: Collection[str], choose: Callable[[str], float]
) -> Width:
    """Check a bandwidth, and call ``choose`` if it is the name of a rule."""
    if isinstance(bandwidth, Nearest):
        return bandwidth
    if isinstance(bandwidth, str) and bandwidth in rules:
        return choose(bandwidth)
    if (
        isinstance(bandwidth, Real)
        and not isinstance(bandwidth, bool)
        and 0 < float(bandwidth) < np.inf
    ):
        return float(bandwidth)
    raise ValueError(
        f"{name} is {bandwidth!r}. Give a positive number (a half-width in the data's units), "
        f"Nearest(k), or one of: {', '.join(map(repr, rules))}."
    )


def reach(width: Width, centres: Floats, points: Floats, cumulative_weight: Floats) -> Floats:
    """The half-width at each centre. ``cumulative_weight`` of the sorted points starts at zero."""
    if not isinstance(width, Nearest):
        return np.full(len(centres), width)
    count = min(width.count, cumulative_weight[-1])
    right = np.searchsorted(cumulative_weight, cumulative_weight[:-1] + count - 1e-9) - 1
    full = right < len(points)
    lows, highs = points[full], points[right[full]]
    best = np.searchsorted((lows + highs) / 2, centres)
    options = np.clip([best - 1, best], 0, len(lows) - 1)
    distance: Floats = np.maximum(centres - lows[options], highs[options] - centres).min(axis=0)
    # With many ties the nearest points are all at distance zero.
    return np.maximum(distance, 1e-12 * (np.ptp(points) or 1.0))
