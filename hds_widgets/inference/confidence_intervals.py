"""Pointwise intervals and a simultaneous band, from bootstrap replicates."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, divide
from ..measures.scales import Z95, Scale
from .replicates import quantiles


def deviation(draws: Floats) -> Floats:
    """The standard deviation of each column; NaN where over half of it is missing."""
    known = np.isfinite(draws)
    count = known.sum(axis=0)
    values = np.where(known, draws, 0)
    squares = ((values - divide(values.sum(axis=0), count, 0)) ** 2 * known).sum(axis=0)
    return np.where(count >= len(draws) / 2, np.sqrt(divide(squares, count - 1)), np.nan)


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
    band_lower, band_upper = limits(max(float(np.quantile(largest, 0.95)), Z95))
    # The band is symmetric whatever the method, so skewed percentiles could lie outside it.
    return Intervals(se, lower, upper, np.minimum(band_lower, lower), np.maximum(band_upper, upper))
