"""Scenarios whose markers are measured once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from .scenario import Scenario, normal_nodes, product_nodes, uniform_nodes


@dataclass(frozen=True)
class BivariateNormal(Scenario):
    """A scenario in which marker and time are standard normal and correlated.

    Parameters
    ----------
    correlation : float, default -0.7
        A negative one makes a high marker a high risk.
    log_time : bool, default False
        Make the normal variable the logarithm of the time.
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Notes
    -----
    Times can be negative. With the correlation ρ, the true information is

        −½ log(1 − ρ²)

    Examples
    --------
    >>> import hds_widgets as hw
    >>> round(hw.scenarios.BivariateNormal(-0.7).information(), 2)
    0.34
    """

    correlation: float = -0.7
    log_time: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not abs(self.correlation) <= 0.99:
            raise ValueError(f"correlation is {self.correlation!r}. Give one from -0.99 to 0.99.")

    @property
    def name(self) -> str:
        return f"Bivariate normal, ρ = {self.correlation:g}"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        nodes, weights = normal_nodes(801)
        return nodes[None], weights

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.normal(size=(1, n))

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        from scipy.special import log_ndtr

        spread = np.sqrt(1 - self.correlation**2)
        z = ((np.log(times) if self.log_time else times) - self.correlation * markers[0]) / spread
        cumulative = -log_ndtr(-z)
        hazard = np.exp(cumulative - z**2 / 2) / np.sqrt(2 * np.pi) / spread
        return hazard / times if self.log_time else hazard, cumulative

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        return self._from_normal(
            self.correlation * markers[0], np.sqrt(1 - self.correlation**2), exposure
        )

    def _censoring_time(self, exposure: Floats) -> Floats:
        from scipy.special import ndtri

        return self._from_normal(-np.sqrt(2) * ndtri(self.censoring), 1.0, exposure)

    def _from_normal(self, mean: Floats, spread: float, exposure: Floats) -> Floats:
        from scipy.special import ndtri_exp

        normal: Floats = mean - spread * ndtri_exp(-exposure)
        return np.exp(normal) if self.log_time else normal


class _ConstantHazards(Scenario):
    def _rate(self, markers: Floats) -> Floats:
        raise NotImplementedError

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        return self._rate(markers), self._rate(markers) * times

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        return exposure / self._rate(markers)


@dataclass(frozen=True)
class ProportionalHazards(_ConstantHazards):
    """A scenario in which Cox's model of two markers is true.

    Parameters
    ----------
    beta : pair of float, default (1.0, 1.0)
        The two log hazard ratios.
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Notes
    -----
    As in Liang (2015), both markers are uniform on (0, 2), and

        λ(t|m) = 0.5 exp(β₁m₁ + β₂m₂)

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.scenarios.ProportionalHazards().hds([0.1, 1]).round(2)
    array([1.66, 1.31])
    """

    beta: tuple[float, float] = (1.0, 1.0)

    @property
    def name(self) -> str:
        return "Proportional hazards"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return product_nodes(uniform_nodes(0, 2, 40), uniform_nodes(0, 2, 41))

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.uniform(0, 2, size=(2, n))

    def _rate(self, markers: Floats) -> Floats:
        return 0.5 * np.exp(np.array(self.beta) @ markers)


@dataclass(frozen=True)
class UShaped(_ConstantHazards):
    """A scenario in which both ends of the marker carry a high risk, so a Cox model sees nothing.

    Parameters
    ----------
    strength : float, default 2.5
        The log hazard ratio of either end against the middle.
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Notes
    -----
    The marker is uniform on (−1, 1), and

        λ(t|m) = exp(strength · m² − 1)

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.scenarios.UShaped().hds([0.1, 1]).round(2)
    array([1.77, 1.47])
    """

    strength: float = 2.5

    @property
    def name(self) -> str:
        return "U-shaped marker"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        nodes, weights = uniform_nodes(-1, 1, 200)
        return nodes[None], weights

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.uniform(-1, 1, size=(1, n))

    def _rate(self, markers: Floats) -> Floats:
        return np.exp(self.strength * markers[0] ** 2 - 1)


@dataclass(frozen=True)
class Noise(_ConstantHazards):
    """A scenario in which the marker has nothing to do with the event.

    The hazard is 1 for everyone.

    Parameters
    ----------
    skewed : bool, default False
        Make the marker log-normal, in place of standard normal.
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.scenarios.Noise().hds([0.1, 1]).round(2)
    array([1., 1.])
    """

    skewed: bool = False

    @property
    def name(self) -> str:
        return "Noise"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        nodes, weights = normal_nodes(201)
        return (np.exp(nodes) if self.skewed else nodes)[None], weights

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.lognormal(size=(1, n)) if self.skewed else random.normal(size=(1, n))

    def _rate(self, markers: Floats) -> Floats:
        return np.ones(markers.shape[1])


@dataclass(frozen=True)
class TimeVaryingEffect(Scenario):
    """A scenario in which the effect of the first of two markers grows with time.

    Parameters
    ----------
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Notes
    -----
    As in Liang (2015), m₁ is uniform on (1, 3), m₂ is standard normal, and

        λ(t|m) = exp(t m₁ + 0.5 m₂)

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.scenarios.TimeVaryingEffect().hds([0.1, 0.8]).round(2)
    array([1.28, 1.36])
    """

    @property
    def name(self) -> str:
        return "Time-varying effect"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return product_nodes(uniform_nodes(1, 3, 24), normal_nodes(81))

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return np.array([random.uniform(1, 3, n), random.normal(size=n)])

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        level = np.exp(0.5 * markers[1])
        return level * np.exp(times * markers[0]), level * np.expm1(times * markers[0]) / markers[0]

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        return np.log1p(exposure * markers[0] * np.exp(-0.5 * markers[1])) / markers[0]


@dataclass(frozen=True)
class BinaryMarker(_ConstantHazards):
    """The scenario of Antolini's example, with a binary marker.

    Of the subjects, 40% are positive. Survival is exponential, with a mean of 5 for them and 15 for
    the others.

    Parameters
    ----------
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> tpf, fpf = hw.scenarios.BinaryMarker().classification(8, 0.5)
    >>> round(tpf, 2), round(fpf, 2)
    (0.56, 0.19)
    """

    @property
    def name(self) -> str:
        return "Binary marker"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return np.array([[0.0, 1.0]]), np.array([0.6, 0.4])

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return (random.random((1, n)) < 0.4).astype(float)

    def _rate(self, markers: Floats) -> Floats:
        return np.where(markers[0] == 1, 1 / 5, 1 / 15)
