"""The penalised likelihood of a life table, and Newton's method on it.

A row that survives a rise w of the cumulative hazard has the chance exp(-λw), and a case has
1 - exp(-λw). That is exact for grouped times, and becomes Poisson's as the rises get small.
"""

from dataclasses import dataclass

import numpy as np

from ...data.arrays import Floats, divide
from .life_table import LifeTable

MAX_ITERATIONS = 60
# The gain in log likelihood that a further step promises. Estimates are then within 0.001 of a
# standard error.
TOLERANCE = 1e-6
LARGEST_LOG_HAZARD = 60.0


@dataclass(frozen=True)
class Expansion:
    """The log likelihood to second order around some coefficients, the baseline free.

    The ``baseline`` has a level for each period and stratum. All strata share the coefficients.
    """

    coefficients: Floats
    baseline: Floats
    log_hazard: Floats
    log_likelihood: float
    gradient: Floats
    information: Floats
    centres: Floats
    """The columns' mean by period and stratum, whose level falls by as much when a coefficient rises."""
    baseline_gradient: Floats
    baseline_information: Floats

    @property
    def pull(self) -> Floats:
        """The gradient that the quadratic has at zero."""
        return self.gradient + self.information @ self.coefficients


def _log_hazard(columns: Floats, coefficients: Floats, baseline: Floats) -> Floats:
    return ((columns @ coefficients)[:, None] + baseline[..., None]).clip(
        -LARGEST_LOG_HAZARD, LARGEST_LOG_HAZARD
    )


def _log_likelihood(table: LifeTable, log_hazard: Floats) -> float:
    hazard = np.exp(log_hazard)
    cases = table.events * np.log(-np.expm1(-hazard * table.event_steps))
    return float((cases - hazard * table.exposure).sum())


def _crude_baseline(table: LifeTable) -> Floats:
    """Each stratum's log rate of events over everyone's, by period."""
    events = table.events.sum(axis=2)
    time = (table.exposure + table.events * table.event_steps).sum(axis=2)
    expected = time * divide(events.sum(axis=1), time.sum(axis=1), 0)[:, None]
    return np.log(divide(events, expected, 1))


def expand(
    table: LifeTable,
    columns: Floats,
    coefficients: Floats | None = None,
    baseline: Floats | None = None,
) -> Expansion:
    """Around these values, or around no effect at all."""
    coefficients = np.zeros(columns.shape[2]) if coefficients is None else coefficients
    baseline = _crude_baseline(table) if baseline is None else baseline
    log_hazard = _log_hazard(columns, coefficients, baseline)
    hazard = np.exp(log_hazard)
    rise, expected = np.minimum(hazard * table.event_steps, 500), hazard * table.exposure
    share = rise / np.expm1(rise)
    residual = table.events * share - expected
    weight = expected + table.events * share * np.maximum(share + rise - 1, 0)
    # The floor holds still a period without survivors, whose level is otherwise free.
    total, total_residual = weight.sum(axis=2) + 1e-9, residual.sum(axis=2)
    centres = weight @ columns / total[..., None]
    weighted = (np.sqrt(weight.sum(axis=1))[..., None] * columns).reshape(-1, len(coefficients))
    lines = centres.reshape(total.size, -1)
    return Expansion(
        coefficients, baseline, log_hazard, _log_likelihood(table, log_hazard),
        np.tensordot(residual.sum(axis=1), columns) - total_residual.ravel() @ lines,
        weighted.T @ weighted - lines.T * total.ravel() @ lines, centres, total_residual, total,
    )  # fmt: skip


def precision(information: Floats, spread: Floats) -> Floats:
    """That of the coefficients over their prior standard deviations, which may be zero."""
    return spread[:, None] * information * spread + np.eye(len(spread))


def _penalty(coefficients: Floats, spread: Floats) -> float:
    return float(np.sum(np.square(coefficients[spread > 0] / spread[spread > 0])) / 2)


def maximise(table: LifeTable, columns: Floats, spread: Floats, start: Expansion) -> Expansion:
    """The posterior mode, for coefficients whose priors have the standard deviations ``spread``."""
    at = start
    if at.coefficients[spread == 0].any():
        at = expand(table, columns, at.coefficients * (spread > 0), at.baseline)
    for _ in range(MAX_ITERATIONS):
        target = spread * np.linalg.solve(precision(at.information, spread), spread * at.pull)
        step, alone = target - at.coefficients, at.baseline_gradient / at.baseline_information
        promise = (step @ at.information @ step + np.vdot(alone, at.baseline_gradient)) / 2
        if promise + _penalty(step, spread) < TOLERANCE:
            break
        reached = at.log_likelihood - _penalty(at.coefficients, spread)
        for length in 0.5 ** np.arange(40):
            coefficients = at.coefficients + length * step
            baseline = at.baseline + length * (alone - at.centres @ step)
            value = _log_likelihood(table, _log_hazard(columns, coefficients, baseline))
            if value - _penalty(coefficients, spread) >= reached:
                break
        at = expand(table, columns, coefficients, baseline)
    return at
