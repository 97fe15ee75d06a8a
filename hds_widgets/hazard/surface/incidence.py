"""Each level's chance of having the event over a stretch of time, from a baseline cohort's surface."""

import numpy as np

from ...data.arrays import Floats, divide, running_sum
from .fit import Surface

# Competing events thin out the survivors during a period, so it is then taken in parts.
_PARTS = 8


def incidence(surface: Surface, times: Floats, since: float = -np.inf) -> Floats:
    """By time, stratum and level: the chance of the event by each time, having outlived ``since``."""
    table, start = surface.table, _elapsed(surface, np.array([since]))
    first, parts = table.cumulative_steps(np.array([since])), _PARTS ** (len(start) > 1)
    cuts = table.edges[:-1, None] + table.lengths[:, None] * np.arange(parts) / parts
    cuts, reached = np.append(first, cuts[cuts > first]), table.cumulative_steps(times).clip(first)
    last = np.searchsorted(cuts, reached, "right") - 1
    whole = running_sum(_chance_between(surface, start, cuts[:-1], cuts[1:]), axis=0)
    return whole[last] + _chance_between(surface, start, cuts[last], reached)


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
    return surface.cumulative(_elapsed(surface, times))


def _elapsed(surface: Surface, times: Floats) -> list[Floats]:
    return [fit.table.elapsed(fit.table.cumulative_steps(times)) for fit in surface.causes]


def _chance_between(surface: Surface, start: list[Floats], begin: Floats, end: Floats) -> Floats:
    """Between two values of everyone's cumulative hazard, with other causes as they are half way."""
    table, others = surface.table, surface.elapsed_by((begin + end) / 2)[1:]
    passed = [now - then for now, then in zip([table.elapsed(begin), *others], start, strict=True)]
    rise = surface.fit.cumulative(table.elapsed(end) - table.elapsed(begin))
    return np.exp(-np.maximum(surface.cumulative(passed), 0)) * -np.expm1(-rise)
