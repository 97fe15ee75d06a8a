"""Seeded replicates of a statistic, and the intervals they give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral

import numpy as np

from ..data.arrays import Floats, divide
from ..data.errors import DataError
from ..measures.scales import Z95, Scale
from .parallel import Progress, run_tasks

MAX_REPLICATES = 100_000
MAX_VALUES = 50_000_000

Statistic = Callable[[np.random.Generator], Floats]


def _attempt(statistic: Statistic, seed: int, number: int) -> Floats | None:
    try:
        return statistic(np.random.default_rng([seed, number]))
    except DataError:
        return None


def draw_replicates(
    statistic: Statistic,
    size: int,
    replicates: int,
    seed: int,
    workers: int | None,
    progress: Progress,
    name: str,
) -> tuple[Floats, int]:
    """One line for each replicate that could be computed, and the number that failed."""
    if not isinstance(replicates, Integral) or not 2 <= replicates <= MAX_REPLICATES:
        raise ValueError(
            f"replicates is {replicates!r}. Give a whole number from 2 to {MAX_REPLICATES:,}."
        )
    if replicates * size > MAX_VALUES:
        raise ValueError(
            f"Replicates times time points is beyond the limit of {MAX_VALUES:,}. Ask for fewer."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed is {seed!r}. Give a whole number, zero or more.")
    task = partial(_attempt, statistic, seed)
    results = run_tasks(task, replicates, workers=workers, progress=progress, name=name)
    draws = [values for values in results if values is not None]
    if len(draws) < max(replicates / 2, 2):
        raise DataError(
            f"{replicates - len(draws)} of {replicates} replicates could not be fitted: there are "
            "too few events for this model. Use fewer markers, or merge rare categories."
        )
    return np.array(draws), replicates - len(draws)


def deviation(draws: Floats) -> Floats:
    """The standard deviation of each column; NaN where over half of it is missing."""
    known = np.isfinite(draws)
    count = known.sum(axis=0)
    values = np.where(known, draws, 0)
    squares = ((values - divide(values.sum(axis=0), count, 0)) ** 2 * known).sum(axis=0)
    return np.where(count >= len(draws) / 2, np.sqrt(divide(squares, count - 1)), np.nan)


def quantiles(draws: Floats, levels: list[float]) -> Floats:
    """Quantiles of each column; NaN where over half of it is missing."""
    enough = np.isfinite(draws).mean(axis=0) >= 0.5
    result = np.full((len(levels), draws.shape[1]), np.nan)
    if enough.any():
        result[:, enough] = np.nanquantile(draws[:, enough], levels, axis=0)
    return result


@dataclass(frozen=True)
class Intervals:
    se: Floats
    lower: Floats
    upper: Floats
    band_lower: Floats
    band_upper: Floats


def intervals(
    estimate: Floats,
    draws: Floats,
    scale: Scale,
    probes: list[tuple[Floats, int]],
    method: str,
    least_spread: Floats | float = 0.0,
) -> Intervals:
    """Pointwise and simultaneous 95% limits, symmetric on ``scale`` but for the bias probes."""
    draws = np.where(np.isfinite(estimate), draws, np.nan)
    se, centre, scaled = deviation(draws), scale.forward(estimate), scale.forward(draws)
    # Replicates on the edge of the scale, such as an AUC of 1, call for the delta method.
    off_scale = (np.isfinite(draws) & ~np.isfinite(scaled)).any(axis=0)
    spread = np.where(off_scale, se * scale.slope(estimate), deviation(scaled))
    errors = np.where(off_scale, divide(draws - estimate, se), divide(scaled - centre, spread))
    largest = np.abs(np.nan_to_num(errors)).max(axis=1, initial=0)
    gaps = np.nan_to_num(
        [0 * centre, *(sign * (scale.forward(values) - centre) for values, sign in probes)]
    )
    below, above = np.minimum(gaps, 0).sum(axis=0), np.maximum(gaps, 0).sum(axis=0)
    spread = np.maximum(spread, least_spread)
    low, high = quantiles(draws, [0.025, 0.975])

    def limits(critical: float) -> tuple[Floats, Floats]:
        lower = scale.inverse(centre + below - critical * spread)
        upper = scale.inverse(centre + above + critical * spread)
        return np.where(np.isfinite(centre), lower, low), np.where(np.isfinite(centre), upper, high)

    lower, upper = (low, high) if method == "percentile" else limits(Z95)
    return Intervals(se, lower, upper, *limits(max(float(np.quantile(largest, 0.95)), Z95)))
