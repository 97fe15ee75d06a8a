"""Joint laws of a marker and a time, with their true HDS and information, for the smooth surface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr

import hds_widgets as hw

SHARES = [0.1, 0.25, 0.45, 0.65]
# Hazards are constant within the cells of these grids, so that the truth is a finite sum.
Z = np.linspace(-6, 6, 1200)
MASS = np.diff(ndtr(np.r_[-np.inf, (Z[1:] + Z[:-1]) / 2, np.inf]))
TIMES = np.r_[0, np.geomspace(1e-4, 200, 1500)]


@dataclass(frozen=True)
class Law:
    """Everything is a function of a standard normal z: the marker, the hazard, the censoring rate.

    With ``entry``, subjects join at a uniform time up to it if they are still free of the event.
    With ``period``, follow-up is recorded at its multiples, for eight periods.
    """

    hazard: Callable
    marker: Callable = lambda z: z
    censoring: Callable = lambda z: 0.5
    shares: tuple = tuple(SHARES)
    entry: float = 0
    period: float = 0

    @cached_property
    def _rates(self):
        middles = (TIMES[1:] + TIMES[:-1]) / 2
        return np.broadcast_to(self.hazard(middles, Z[:, None]), (len(Z), len(middles)))

    @cached_property
    def _cumulative(self):
        return np.pad(np.cumsum(self._rates * np.diff(TIMES), axis=1), ((0, 0), (1, 0)))

    @cached_property
    def _alive(self):
        return MASS[:, None] * np.exp(-self._cumulative)

    @cached_property
    def times(self):
        """When the ``shares`` have had the event; with periods, the ends of those periods."""
        times = np.interp(self.shares, 1 - self._alive.sum(axis=0), TIMES)
        return np.ceil(times / self.period) * self.period if self.period else times

    @cached_property
    def hds(self):
        cell = np.searchsorted(TIMES, self.times) - 1
        rate = self._rates[:, cell]
        alive = self._alive[:, cell] * np.exp(-rate * (self.times - TIMES[cell]))
        return (alive * rate**2).sum(axis=0) * alive.sum(axis=0) / (alive * rate).sum(axis=0) ** 2

    @cached_property
    def information(self):
        joint = np.c_[-np.diff(self._alive), self._alive[:, -1]]
        apart = MASS[:, None] * joint.sum(axis=0)
        seen = joint > 1e-200
        return float(joint[seen] @ np.log(joint[seen] / apart[seen]))

    def frame(self, n, seed):
        random = np.random.default_rng(seed)
        drawn = 10 * n if self.entry else n
        z, spent = random.normal(size=drawn), random.exponential(size=drawn)
        line = np.searchsorted((Z[1:] + Z[:-1]) / 2, z)
        cell = np.zeros(drawn, dtype=int)
        for stride in 2 ** np.arange(10, -1, -1):
            ahead = np.minimum(cell + stride, len(TIMES) - 2)
            cell = np.where(self._cumulative[line, ahead] <= spent, ahead, cell)
        time = TIMES[cell] + (spent - self._cumulative[line, cell]) / self._rates[line, cell]
        start = random.uniform(0, self.entry, drawn)
        lost = start + random.exponential(size=drawn) / self.censoring(z)
        if self.period:
            time, lost = (np.ceil(values / self.period) for values in (time, lost))
            time, lost = time * self.period, np.minimum(lost, 8) * self.period
        columns = {"start": start, "time": np.minimum(time, lost), "event": time <= lost}
        return pd.DataFrame({**columns, "m": self.marker(z)})[time > start][:n]

    def sample(self, n, seed):
        start = "start" if self.entry else None
        return hw.Cohort(
            self.frame(n, seed), time="time", event="event", markers=["m"], start=start
        )


class FiveMarkers:
    """A Cox model of five markers, correlated, binary and skewed, whose score has to be fitted."""

    BETA = np.array([0.5, 0.3, 0.6, 0.3, 0])

    def _markers(self, random, n):
        a, b, c, d, e = random.normal(size=(5, n))
        return np.c_[a, 0.5 * a + 0.87 * b, c > 0.5, np.exp(0.5 * d) - 1, e]

    @cached_property
    def _law(self):
        scores = self._markers(np.random.default_rng(0), 4_000_000) @ self.BETA
        return Law(lambda t, z: np.exp(np.quantile(scores, ndtr(z))))

    times = property(lambda self: self._law.times)
    hds = property(lambda self: self._law.hds)

    def sample(self, n, seed):
        random = np.random.default_rng(seed)
        markers = self._markers(random, n)
        time, lost = random.exponential(np.exp(-markers @ self.BETA)), random.exponential(2, n)
        frame = pd.DataFrame(markers, columns=list("abcde"))
        frame = frame.assign(time=np.minimum(time, lost), event=time <= lost)
        return hw.Cohort(frame, time="time", event="event", markers=list("abcde"))


class Visits:
    """The dissertation's updated marker, a quarter censored."""

    _scenario = hw.scenarios.UpdatedMarker(censoring=0.25)
    times = cached_property(lambda self: self._scenario.quantile(SHARES))
    hds = cached_property(lambda self: self._scenario.hds(self.times))

    def sample(self, n, seed):
        return self._scenario.sample(n, seed)


def _log_normal_hazard(t, z):
    u = (np.log(t) + 0.7 * z) / np.sqrt(0.51)
    return np.exp(-(u**2) / 2 - log_ndtr(-u)) / (np.sqrt(2 * np.pi * 0.51) * t)


def _uniform(z):
    return 2 * ndtr(z) - 1


def _by_marker(z):
    return 0.5 * np.exp(0.5 * z)


def _stage(z):
    return np.digitize(z, [-1, -0.2, 0.6, 1.4])


SIGNALS = {
    "normal": Law(_log_normal_hazard, censoring=lambda z: 0.3),
    "Cox": Law(lambda t, z: np.exp(0.9 * z)),
    "skewed": Law(lambda t, z: np.exp(0.8 * z), lambda z: np.exp(1.3 * z)),
    "U-shaped": Law(lambda t, z: np.exp(2.5 * _uniform(z) ** 2 - 1), _uniform, lambda z: 0.33),
    "step": Law(lambda t, z: np.where(z > 0.7, 2.5, 0.6)),
    "fading": Law(lambda t, z: np.exp(1.1 * z * np.exp(-2 * t)), censoring=_by_marker),
}
NOISE = {"noise": Law(lambda t, z: 1.5 * np.sqrt(t), np.exp, _by_marker)}
DESIGNS = {
    "visits": Visits(),
    "five fitted markers": FiveMarkers(),
    "eight periods": Law(lambda t, z: np.exp(0.9 * z), period=0.15),
}
# These played no part in the design of the surface.
HELD_OUT = {
    "crossing hazards": Law(lambda t, z: np.exp(z * (1.5 * np.exp(-2 * t) - 0.7))),
    "hump, rare events": Law(
        lambda t, z: 0.1 + 0.6 * np.exp(-((z - 0.5) ** 2)),
        censoring=lambda z: 0.8,
        shares=(0.05, 0.1, 0.2, 0.35),
    ),
    "half zero": Law(
        lambda t, z: 0.5 * np.exp(np.where(z > 0, 0.6 + 0.5 * z, 0)),
        lambda z: np.expm1(2 * np.maximum(z, 0)),
    ),
    "stages, growing effect": Law(
        lambda t, z: np.exp(
            (np.array([0, 0.1, 0.3, 1, 1.6])[_stage(z)] - 0.5) * 1.5 * t / (t + 0.3)
        ),
        _stage,
    ),
    "plateau, late entry": Law(lambda t, z: 2 * t * np.exp(-np.tanh(1.5 * z)), entry=0.5),
}
LAWS = SIGNALS | NOISE | DESIGNS | HELD_OUT
