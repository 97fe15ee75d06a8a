"""Data generators whose true HDS(t), incident AUC and mutual information are known."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .arrays import Floats
from .cohort import Cohort

MAX_SUBJECTS = 20_000_000


def _uniform(low: float, high: float, count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return low + (high - low) * (nodes + 1) / 2, weights / 2


def _normal(count: int) -> tuple[Floats, Floats]:
    nodes = np.linspace(-8, 8, count)
    weights = np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()


def _product(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    nodes = np.array(np.meshgrid(first[0], second[0], indexing="ij")).reshape(2, -1)
    return nodes, np.outer(first[1], second[1]).ravel()


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A joint law of markers and time. ``censoring`` is the share censored, independently.

    ``censoring_by_marker`` is the log hazard ratio of censoring for one standard deviation of the
    first marker; the share censored is then approximate.
    """

    censoring: float = 0.25
    censoring_by_marker: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.censoring <= 0.95:
            raise ValueError(f"censoring is {self.censoring!r}. Give a share from 0 to 0.95.")

    def sample(self, n: int = 500, seed: int = 0) -> Cohort:
        """A cohort of ``n`` subjects."""
        frame = self.frame(n, seed)
        markers = [name for name in frame if name.startswith("marker")]
        cohort = Cohort(frame, time="time", event="event", markers=markers, name=self.name)
        return cohort.derive(source=f"hw.scenarios.{self!r}.sample({n}, seed={seed})")

    def frame(self, n: int = 500, seed: int = 0) -> pd.DataFrame:
        """The same subjects as a table, with the uncensored ``true_time``."""
        if not 2 <= n <= MAX_SUBJECTS:
            raise ValueError(f"n is {n!r}. Give between 2 and {MAX_SUBJECTS:,} subjects.")
        random = np.random.default_rng(seed)
        markers = self._markers(random, n)
        time = self._time(markers, random.exponential(size=n))
        nodes, weights = self._law
        centre = weights @ nodes[0]
        standardised = (markers[0] - centre) / np.sqrt(weights @ (nodes[0] - centre) ** 2)
        exposure = random.exponential(size=n) * np.exp(-self.censoring_by_marker * standardised)
        lost = self._censoring_time(exposure) if self.censoring else np.inf
        names = ["marker"] if len(markers) == 1 else ["marker1", "marker2"]
        outcome = {"time": np.minimum(time, lost), "event": time <= lost, "true_time": time}
        return pd.DataFrame({**outcome, **dict(zip(names, markers, strict=True))})

    def survival(self, times: ArrayLike) -> Floats:
        """The true S(t) of the whole population."""
        return self._survivors(times)[1].sum(axis=1)

    def hds(self, times: ArrayLike) -> Floats:
        """The true HDS(t)."""
        hazard, share = self._survivors(times)
        return (
            (share * hazard**2).sum(axis=1) * share.sum(axis=1) / (share * hazard).sum(axis=1) ** 2
        )

    def incident_auc(self, times: ArrayLike) -> Floats:
        """The true incident/dynamic AUC of the hazard itself as the score."""
        hazard, share = self._survivors(times)
        order = np.argsort(hazard, axis=1)
        hazard, share = np.take_along_axis(hazard, order, 1), np.take_along_axis(share, order, 1)
        below = np.cumsum(share, axis=1) - share / 2
        return (
            (share * hazard * below).sum(axis=1) / (share * hazard).sum(axis=1) / share.sum(axis=1)
        )

    def information(self, until: float = np.inf) -> float:
        """The true mutual information of the markers and min(T, ``until``), in nats."""
        reached = 1.0 if until == np.inf else 1 - self.survival([until])[0]
        shares, weights = _uniform(0, reached, 96)
        hazard, share = self._survivors(self.quantile(shares))
        ratio = np.maximum(
            hazard * (share.sum(axis=1) / (share * hazard).sum(axis=1))[:, None], 1e-300
        )
        return float(
            reached * weights @ ((share * ratio * np.log(ratio)).sum(axis=1) / share.sum(axis=1))
        )

    def quantile(self, shares: ArrayLike) -> Floats:
        """The times by which these shares of the population have had the event."""
        target = 1 - np.atleast_1d(np.asarray(shares, dtype=float))
        nodes = self._law[0]
        ends = [self._time(nodes, np.full(nodes.shape[1], -np.log(value))) for value in target]
        low, high = np.min(ends, axis=1), np.max(ends, axis=1)
        for _ in range(45):
            middle = (low + high) / 2
            early = self.survival(middle) > target
            low, high = np.where(early, middle, low), np.where(early, high, middle)
        return (low + high) / 2

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def _law(self) -> tuple[Floats, Floats]:
        """Quadrature for the markers: nodes (one line a marker) and weights."""
        raise NotImplementedError

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        raise NotImplementedError

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        """The hazard and cumulative hazard; ``times`` is a column."""
        raise NotImplementedError

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        """When each subject's cumulative hazard reaches ``exposure``."""
        raise NotImplementedError

    def _survivors(self, times: ArrayLike) -> tuple[Floats, Floats]:
        nodes, weights = self._law
        hazard, cumulative = self._hazards(nodes, np.asarray(times, dtype=float).reshape(-1, 1))
        return np.broadcast_to(hazard, cumulative.shape), weights * np.exp(-cumulative)

    def _censoring_time(self, exposure: Floats) -> Floats:
        return exposure / self._censoring_rate

    @cached_property
    def _censoring_rate(self) -> float:
        from scipy.optimize import brentq

        waits, weights = np.polynomial.laguerre.laggauss(32)
        nodes, shares = self._law
        times = np.array([self._time(nodes, np.full(len(shares), wait)) for wait in waits])
        return float(
            brentq(
                lambda rate: weights @ -np.expm1(-rate * times) @ shares - self.censoring, 0, 1e6
            )
        )


@dataclass(frozen=True)
class BivariateNormal(Scenario):
    """A standard normal marker and time with this ``correlation``; times can be negative.

    With ``log_time`` the normal variable is the logarithm of the time, as in Liang's Figure 2.1.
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
        nodes, weights = _normal(801)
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
    """The hazard 0.5 exp(β₁m₁ + β₂m₂), both markers uniform on (0, 2) (Liang 2015, §2.4.1)."""

    beta: tuple[float, float] = (1.0, 1.0)

    @property
    def name(self) -> str:
        return "Proportional hazards"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return _product(_uniform(0, 2, 40), _uniform(0, 2, 41))

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.uniform(0, 2, size=(2, n))

    def _rate(self, markers: Floats) -> Floats:
        return 0.5 * np.exp(np.array(self.beta) @ markers)


@dataclass(frozen=True)
class UShaped(_ConstantHazards):
    """The hazard exp(``strength`` m² - 1), m uniform on (-1, 1): a Cox model sees nothing."""

    strength: float = 2.5

    @property
    def name(self) -> str:
        return "U-shaped marker"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        nodes, weights = _uniform(-1, 1, 200)
        return nodes[None], weights

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.uniform(-1, 1, size=(1, n))

    def _rate(self, markers: Floats) -> Floats:
        return np.exp(self.strength * markers[0] ** 2 - 1)


@dataclass(frozen=True)
class Noise(_ConstantHazards):
    """A marker unrelated to a time of hazard 1: standard normal, or log-normal if ``skewed``."""

    skewed: bool = False

    @property
    def name(self) -> str:
        return "Noise"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        nodes, weights = _normal(201)
        return (np.exp(nodes) if self.skewed else nodes)[None], weights

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.lognormal(size=(1, n)) if self.skewed else random.normal(size=(1, n))

    def _rate(self, markers: Floats) -> Floats:
        return np.ones(markers.shape[1])


@dataclass(frozen=True)
class TimeVaryingEffect(Scenario):
    """The hazard exp(t m₁ + 0.5 m₂), m₁ uniform on (1, 3), m₂ normal (Liang 2015, §2.4.2)."""

    @property
    def name(self) -> str:
        return "Time-varying effect"

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return _product(_uniform(1, 3, 24), _normal(81))

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return np.array([random.uniform(1, 3, n), random.normal(size=n)])

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        level = np.exp(0.5 * markers[1])
        return level * np.exp(times * markers[0]), level * np.expm1(times * markers[0]) / markers[0]

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        return np.log1p(exposure * markers[0] * np.exp(-0.5 * markers[1])) / markers[0]


@dataclass(frozen=True)
class UpdatedMarker(Scenario):
    """The hazard 0.5 exp(``effect`` M(t)), M a random line seen every 0.05 (Liang 2015, §3.5).

    M(t) = 2 + a₁ + a₂t, with a₁ uniform on (-1, 1) and a₂ on (-0.25, 0.25). Follow-up ends at 4.
    """

    effect: float = 0.8
    censoring: float = field(default=0.0, kw_only=True)
    VISITS: ClassVar[Floats] = np.arange(81) / 20

    @property
    def name(self) -> str:
        return "Updated marker"

    def sample(self, n: int = 500, seed: int = 0) -> Cohort:
        cohort = Cohort.from_visits(
            self.frame(n, seed), subject="subject", visit="visit", time="time", event="event",
            markers=["marker"], name=self.name,
        )  # fmt: skip
        return cohort.derive(source=f"hw.scenarios.{self!r}.sample({n}, seed={seed})")

    def frame(self, n: int = 500, seed: int = 0) -> pd.DataFrame:
        """One row a visit."""
        if n > MAX_SUBJECTS // 40:
            raise ValueError(f"n is {n!r}. Give at most {MAX_SUBJECTS // 40:,} subjects.")
        people = super().frame(n, seed)
        people["event"] &= people["time"] < self.VISITS[-1]
        counts = np.searchsorted(self.VISITS, people["time"])
        rows = people.loc[people.index.repeat(counts)].rename_axis("subject").reset_index()
        rows["visit"] = self.VISITS[rows.groupby("subject").cumcount()]
        rows["marker"] = rows.pop("marker1") + rows.pop("marker2") * rows["visit"]
        return rows

    def information(self, until: float = np.inf) -> float:
        return super().information(min(until, self.VISITS[-1] * (1 - 1e-9)))

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return _product(_uniform(1, 3, 24), _uniform(-0.25, 0.25, 13))

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return np.array([random.uniform(1, 3, n), random.uniform(-0.25, 0.25, n)])

    def _steps(self, markers: Floats) -> tuple[Floats, Floats]:
        """The hazard after each visit, and the cumulative hazard at it: one line a visit."""
        rates = 0.5 * np.exp(self.effect * (markers[0] + markers[1] * self.VISITS[:, None]))
        return rates, (np.cumsum(rates, axis=0) - rates) / 20

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        rates, reached = self._steps(markers)
        visit = np.maximum(np.searchsorted(self.VISITS, times[:, 0]) - 1, 0)
        return rates[visit], reached[visit] + rates[visit] * (times - self.VISITS[visit, None])

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        rates, reached = self._steps(markers)
        own = (reached <= exposure).sum(axis=0) - 1, np.arange(len(exposure))
        return np.minimum(
            self.VISITS[own[0]] + (exposure - reached[own]) / rates[own], self.VISITS[-1]
        )
