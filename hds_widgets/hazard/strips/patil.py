"""Patil's cross-validation of the time bandwidth of everyone's hazard (Liang 2015, Figure 4.2)."""

import numpy as np

from ...core.kernels import Series, kernel_named
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS, PATIL_OUTER_POINTS, PATIL_POINTS
from ...core.time_grid import time_range, time_scale
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort


def patil_candidates(cohort: Cohort) -> Floats:
    return np.geomspace(0.02, 1, 40) * time_scale(cohort)


def patil_scores(cohort: Cohort, bandwidths: Floats, kernel: str) -> Floats:
    """The leave-one-out estimate of the marginal hazard's integrated squared error, less a constant."""
    sets, shape = risk_sets(cohort), kernel_named(kernel)
    (first, last), times, steps = time_range(cohort), sets.times, sets.events / sets.at_risk
    counted = steps * ((times >= first) & (times <= last))
    # An event is left out with all of its sampling weight.
    terms = np.array([steps, counted, counted * sets.one_event / sets.at_risk])
    grid = np.linspace(first, last, 400)
    if len(times) > EXACT_SUBJECTS:
        # With the integral on the same even grid as the steps, the grid's errors cancel in the score.
        grid = np.linspace(first, last, PATIL_POINTS)
        times, terms = _spread(times, terms, grid)
    series, (_, counted, own) = Series(times, terms[0]), terms
    at, scores = np.union1d(grid, times), []
    on_grid, at_events = np.searchsorted(at, grid), np.searchsorted(at, times)
    for width in bandwidths:
        reach = np.full(len(at), width)
        scale = divide(1, shape.mass(at, *sets.period, reach) * width, 0)
        hazard = series.sums(at, reach, shape) * scale
        left_out = counted @ hazard[at_events] - shape.height * own @ scale[at_events]
        scores.append(np.trapezoid(hazard[on_grid] ** 2, grid) - 2 * left_out)
    return np.array(scores)


def _spread(times: Floats, terms: Floats, grid: Floats) -> tuple[Floats, Floats]:
    """Each term shared between its two nearest points of the grid, which thins out beyond its ends."""
    step = grid[1] - grid[0]
    before, after = (
        np.geomspace(step, max(gap, step), PATIL_OUTER_POINTS)
        for gap in (grid[0] - times[0], times[-1] - grid[-1])
    )
    points = np.unique(np.concatenate([grid[0] - before, grid, grid[-1] + after]))
    position = np.interp(times, points, np.arange(len(points)))
    left = np.minimum(position.astype(int), len(points) - 2)
    right = position - left
    return points, np.array(
        [
            np.bincount(left, line * (1 - right), len(points))
            + np.bincount(left + 1, line * right, len(points))
            for line in terms
        ]
    )
