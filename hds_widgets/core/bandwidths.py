"""What a bandwidth can be, and the half-width it gives at each centre."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from ..data.arrays import Floats


@dataclass(frozen=True)
class Nearest:
    """A bandwidth that widens until its window holds a given number of neighbours.

    Windows are then narrow where data crowd, and wide where they are sparse.

    Parameters
    ----------
    count : int
        How many subjects a strip holds, or how many events a time window holds; 2 or more.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> running_mean = hw.PartialLikelihoodHDS(hw.Nearest(25), kernel="box")
    >>> running_mean.fit(hw.datasets.pbc()).values([1100]).round(2)
    array([5.59])
    """

    count: int

    def __post_init__(self) -> None:
        if not isinstance(self.count, Integral) or self.count < 2:
            raise ValueError(f"Nearest() takes a whole number of 2 or more, not {self.count!r}.")

    def __repr__(self) -> str:
        return f"Nearest({self.count})"


class Normalised(float):
    """A marker bandwidth for strips laid on the marker's normal scores.

    For a normal marker it is a half-width in the data's units. For a skewed one, strips are
    narrower where values crowd and wider in the tail. Multiplied or divided, it stays normalised.

    Notes
    -----
    ``Normalised(b)`` takes one positive number. Let F(m) be the share of the values below m, with
    ties counting as half, and Φ the standard normal distribution. Let s be the standard deviation of
    a normal marker with the same quartiles. A strip reaches b to either side on the scale

        s · Φ⁻¹(F(m))

    Examples
    --------
    >>> import hds_widgets as hw
    >>> width = hw.Normalised(0.5)
    >>> 2 * width
    Normalised(1.0)
    >>> hw.NonparametricHDS(width, 400).fit(hw.datasets.pbc()).values([1100]).round(2)
    array([4.24])
    """

    def __repr__(self) -> str:
        return f"Normalised({float(self)!r})"

    def __mul__(self, factor: float) -> "Normalised":
        return Normalised(float(self) * factor) if isinstance(factor, Real) else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Normalised":
        return Normalised(float(self) / divisor) if isinstance(divisor, Real) else NotImplemented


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
    if isinstance(bandwidth, Normalised) and name != "marker_bandwidth":
        raise ValueError(f"{name} is {bandwidth!r}, but only a marker bandwidth can be normalised.")
    if (
        isinstance(bandwidth, Real)
        and not isinstance(bandwidth, bool)
        and 0 < float(bandwidth) < np.inf
    ):
        return bandwidth if isinstance(bandwidth, Normalised) else float(bandwidth)
    kinds = "Nearest(k)" + ", Normalised(b)" * (name == "marker_bandwidth")
    raise ValueError(
        f"{name} is {bandwidth!r}. Give a positive number (a half-width in the data's units), "
        f"{kinds}, or one of: {', '.join(map(repr, rules))}."
    )


class Neighbourhoods:
    """The shortest runs of sorted points that hold a given weight."""

    def __init__(self, count: float, points: Floats, cumulative_weight: Floats) -> None:
        count = min(count, cumulative_weight[-1])
        right = np.searchsorted(cumulative_weight, cumulative_weight[:-1] + count - 1e-9) - 1
        full = right < len(points)
        self._lows, self._highs = points[full], points[right[full]]
        self._middles = (self._lows + self._highs) / 2
        # With many ties the nearest points are all at distance zero.
        self._least = 1e-12 * (points[-1] - points[0] or 1.0)

    def reach(self, centres: Floats) -> Floats:
        """The half-width that holds the weight, at each centre."""
        best = np.searchsorted(self._middles, centres)
        options = np.clip([best - 1, best], 0, len(self._lows) - 1)
        distances = np.maximum(centres - self._lows[options], self._highs[options] - centres)
        reach: Floats = np.maximum(distances.min(axis=0), self._least)
        return reach
