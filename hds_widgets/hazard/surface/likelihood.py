"""The penalised likelihood of a life table, and Newton's method on it.

A row that survives a rise w of the cumulative hazard has the chance exp(-λw), and a case has
1 - exp(-λw). That is exact for grouped times, and becomes Poisson's as the rises get small.
"""

from dataclasses import dataclass

import numpy as np

from ...core.cache import cached
from ...data.arrays import Floats, Ints, divide
from .basis import Basis
from .life_table import LifeTable

MAX_ITERATIONS = 60
# The gain in log likelihood that a further step promises. Estimates are then within 0.001 of a
# standard error.
TOLERANCE = 1e-6
_LARGEST_LOG = 60.0


@dataclass(frozen=True)
class Expansion:
    """The log likelihood to second order around some coefficients, the baseline free.

    The ``baseline`` has a level for each period and stratum. All strata share the coefficients.
    """

    coefficients: Floats
    baseline: Floats
    hazard: Floats
    """By period, stratum and level."""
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


def hazard_factor(log: Floats) -> Floats:
    """The exponential of an effect or of a baseline, kept far from overflow."""
    return np.exp(log.clip(-_LARGEST_LOG, _LARGEST_LOG))


@cached
def _cases(table: LifeTable) -> tuple[Ints, Floats, Floats]:
    """The cells that have events, with their weight and their mean rise."""
    cells = np.flatnonzero(table.events)
    return cells, table.events.take(cells), table.event_steps.take(cells)


def _crude_baseline(table: LifeTable) -> Floats:
    """Each stratum's log rate of events over everyone's, by period."""
    events = table.events.sum(axis=2)
    time = (table.exposure + table.events * table.event_steps).sum(axis=2)
    expected = time * divide(events.sum(axis=1), time.sum(axis=1), 0)[:, None]
    return np.log(divide(events, expected, 1))


def expand(
    table: LifeTable,
    design: Basis,
    coefficients: Floats | None = None,
    baseline: Floats | None = None,
) -> Expansion:
    """Around these values, or around no effect at all."""
    coefficients = np.zeros(len(design)) if coefficients is None else coefficients
    baseline = _crude_baseline(table) if baseline is None else baseline
    ratio = hazard_factor(design.effect(coefficients))
    hazard, (cells, events, steps) = (
        ratio[:, None] * hazard_factor(baseline)[..., None],
        _cases(table),
    )
    rise = np.minimum(hazard.take(cells) * steps, 500)
    weight = np.multiply(hazard, table.exposure, order="C")
    chance = -np.expm1(-rise)
    log_likelihood = float(events @ np.log(chance) - weight.sum())
    share, residual = rise * (1 - chance) / chance, -weight
    residual.reshape(-1)[cells] += events * share
    weight.reshape(-1)[cells] += events * share * np.maximum(share + rise - 1, 0)
    # The floor holds still a period without survivors, whose level is otherwise free.
    total, total_residual = weight.sum(axis=2) + 1e-9, residual.sum(axis=2)
    centres = design.over_levels(weight)
    centres /= total[..., None]
    lines = (centres * np.sqrt(total)[..., None]).reshape(total.size, -1)
    gradient = design.over_levels(residual.sum(axis=1, keepdims=True)).sum(axis=(0, 1))
    return Expansion(
        coefficients, baseline, hazard, log_likelihood,
        gradient - total_residual.ravel() @ centres.reshape(lines.shape),
        design.products(weight.sum(axis=1)) - lines.T @ lines, centres, total_residual, total,
    )  # fmt: skip


def precision(information: Floats, spread: Floats) -> Floats:
    """That of the coefficients over their prior standard deviations, which may be zero."""
    return spread[:, None] * information * spread + np.eye(len(spread))


def _penalty(coefficients: Floats, spread: Floats) -> float:
    return float(np.sum(np.square(coefficients[spread > 0] / spread[spread > 0])) / 2)


def maximise(table: LifeTable, design: Basis, spread: Floats, start: Expansion) -> Expansion:
    """The posterior mode, for coefficients whose priors have the standard deviations ``spread``."""
    at = start
    if at.coefficients[spread == 0].any():
        at = expand(table, design, at.coefficients * (spread > 0), at.baseline)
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
            trial = expand(table, design, coefficients, baseline)
            if trial.log_likelihood - _penalty(coefficients, spread) >= reached:
                break
        at = trial
    return at
