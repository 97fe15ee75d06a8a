"""Seeded replicates of a statistic, and their quantiles."""

from collections.abc import Callable
from functools import partial
from numbers import Integral

import numpy as np

from ..data.arrays import Floats
from ..data.errors import DataError
from ..data.progress import Progress
from .parallel import run_tasks

MAX_REPLICATES = 100_000
MAX_VALUES = 50_000_000

Statistic = Callable[[np.random.Generator], Floats]


def _attempt(statistic: Statistic, seed: int, number: int) -> Floats | None:
    try:
        return statistic(np.random.default_rng([seed, number]))
    except DataError:
        return None


def require_settings(replicates: int, seed: int) -> None:
    if not isinstance(replicates, Integral) or not 2 <= replicates <= MAX_REPLICATES:
        raise ValueError(
            f"replicates is {replicates!r}. Give a whole number from 2 to {MAX_REPLICATES:,}."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed is {seed!r}. Give a whole number, zero or more.")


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
    require_settings(replicates, seed)
    if replicates * size > MAX_VALUES:
        raise ValueError(
            f"Replicates times time points is beyond the limit of {MAX_VALUES:,}. Ask for fewer."
        )
    task = partial(_attempt, statistic, seed)
    results = run_tasks(task, replicates, workers=workers, progress=progress, name=name)
    draws = [values for values in results if values is not None]
    if len(draws) < max(replicates / 2, 2):
        raise DataError(
            f"{replicates - len(draws)} of {replicates} replicates could not be fitted: there are "
            "too few events for this model. Use fewer markers, or merge rare categories."
        )
    return np.array(draws), replicates - len(draws)


def quantiles(draws: Floats, levels: list[float]) -> Floats:
    """Quantiles of each column; NaN where over half of it is missing."""
    enough = np.isfinite(draws).mean(axis=0) >= 0.5
    result = np.full((len(levels), draws.shape[1]), np.nan)
    if enough.any():
        result[:, enough] = np.nanquantile(draws[:, enough], levels, axis=0)
    return result
