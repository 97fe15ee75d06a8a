"""Each level's chance of having the event over a stretch of time, from a baseline cohort's surface."""

import numpy as np

from ...core.cache import cached_last
from ...data.arrays import Floats, Ints, divide, running_sum
from .cause_fit import CauseFit
from .fit import Surface
from .life_table import LifeTable

# Competing events thin out the survivors during a period, so a stretch is then taken in parts.
_PARTS = 8


def incidence(surface: Surface, times: Floats, since: float = -np.inf) -> Floats:
    """By time, stratum and level: the chance of the event by each time, having outlived ``since``."""
    table, whole = surface.table, running_sum(period_chances(surface, since), axis=0)
    first = table.cumulative_steps(np.array([since]))
    reached = table.cumulative_steps(times).clip(first)
    period = np.searchsorted(table.edges[1:-1], reached, "right")
    begin = table.edges[period].clip(first)
    return whole[period] + _chance_between(surface, since, period, begin, reached)


def period_chances(surface: Surface, since: float = -np.inf) -> Floats:
    """By period, stratum and level: the chance of the event then, having outlived ``since``."""
    edges = surface.table.edges.clip(surface.table.cumulative_steps(np.array([since])))
    return _chance_between(surface, since, np.arange(len(edges) - 1), edges[:-1], edges[1:])


def survivors(surface: Surface, time: float) -> Floats:
    """By stratum and level: the weight of those who are free of every cause after this time."""
    left: Floats = surface.table.sizes * np.exp(-_lost(surface, np.array([time]))[0])
    return left


def control_shares(
    surface: Surface, times: Floats, event_free: bool, since: float = -np.inf
) -> Floats:
    """By time, stratum and level: the share of the stratum's controls.

    They have outlived ``since``, and are not cases by the time; with ``event_free``, not of any cause.
    """
    if event_free:
        controls = surface.table.sizes * np.exp(-_lost(surface, times))
    else:
        controls = survivors(surface, since) * np.maximum(1 - incidence(surface, times, since), 0)
    return divide(controls, controls.sum(axis=2, keepdims=True), 0)


def _lost(surface: Surface, times: Floats) -> Floats:
    return surface.cumulative([_elapsed(fit.table, times) for fit in surface.causes])


def _elapsed(table: LifeTable, times: Floats) -> Floats:
    return table.elapsed(table.cumulative_steps(times))


def _chance_between(
    surface: Surface, since: float, period: Ints, begin: Floats, end: Floats
) -> Floats:
    """Between two values of everyone's cumulative hazard, which lie in one period."""
    table, (own, *others) = surface.table, surface.causes
    spared = _spared(others[0], table, since, begin, end) if others else np.ones(1)
    chance = -np.expm1(own.hazard[period] * ((begin - end) / len(spared))[:, None, None])
    outlives, trials = 1 - chance, np.zeros_like(chance)
    for part in spared[::-1]:  # Horner's rule: each part is reached by outliving those before it
        trials *= outlives
        trials += part
    passed = table.elapsed(begin) - _elapsed(table, np.array([since]))
    return np.exp(-own.cumulative(passed)) * trials * chance


@cached_last(2)
def _spared(other: CauseFit, table: LifeTable, since: float, begin: Floats, end: Floats) -> Floats:
    """For each part of these stretches, the chance that the other causes spare one to its middle."""
    middles = begin + (end - begin) * (np.arange(_PARTS)[:, None] + 0.5) / _PARTS
    passed = other.elapsed_before(table.time_of(middles.ravel()))
    log = other.cumulative(np.minimum(_elapsed(other.table, np.array([since])) - passed, 0))
    return np.exp(log, out=log).reshape(_PARTS, len(begin), *log.shape[1:])
