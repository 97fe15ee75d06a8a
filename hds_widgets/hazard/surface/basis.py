"""The five parts of the log hazard ratio, as columns with independent Gaussian priors.

The columns of a part are scaled so that, with standard normal coefficients, it has a mean square
of 1 over the cohort. A part's amplitude is then a typical log hazard ratio.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...core.cache import cached
from ...data.arrays import Floats, Ints
from .bins import blended_rank
from .life_table import LifeTable

# The normal scores of 95% of the events span about 4: a drift takes the follow-up to unfold.
DRIFT_LENGTH = 4.0


class Part(IntEnum):
    SLOPE = 0
    """A straight line in the marker's normal score: Cox's model."""
    CURVE = 1
    """A cubic spline, for a U or a plateau."""
    ROUGH = 2
    """A random walk along the marker, for a threshold."""
    SLOPE_DRIFT = 3
    """The slope's change over time."""
    SHAPE_DRIFT = 4
    """The shape's change over time."""


@dataclass(frozen=True)
class Basis:
    """``columns`` has the axes period, level and coefficient; within a part, the smoothest first."""

    columns: Floats
    part: Ints
    sizes: Floats
    """The root mean square of each column."""

    def of(self, *parts: Part) -> Ints:
        return np.flatnonzero(np.isin(self.part, parts))


def _components(covariance: Floats, weight: Floats, without: Floats, count: float) -> Floats:
    """The leading principal components of a Gaussian process, apart from the columns ``without``."""
    root = np.sqrt(weight / weight.sum())[:, None]
    rest = np.linalg.qr(root * without, mode="complete")[0][:, without.shape[1] :]
    variances, vectors = np.linalg.eigh(rest.T @ (root * covariance * root.T) @ rest)
    variances, vectors = (part[..., ::-1][..., : int(count)] for part in (variances, vectors))
    variances = np.maximum(variances, 0)
    return rest @ vectors / root * np.sqrt(variances / (variances.sum() or 1))


def _standardised(scores: Floats, weight: Floats) -> Floats:
    centred = scores - np.average(scores, weights=weight)
    return centred / (np.sqrt(np.average(centred**2, weights=weight)) or 1)


def _gaps(values: Floats) -> Floats:
    return np.abs(np.subtract.outer(values, values))


@cached
def basis(table: LifeTable) -> Basis:
    """Each part has columns to spare, so that its prior does the smoothing and not their number."""
    levels, periods, root = table.levels, table.periods, table.cube_root
    slope = _standardised(levels.scores, levels.weight)[:, None]
    line, apart = np.c_[np.ones(len(levels)), slope], _gaps(blended_rank(levels.scores))
    curve = _components(apart**3, levels.weight, line, min(root, 8))
    rough = _components(-apart, levels.weight, line, min(3 * root, 64))
    constant = np.ones((len(periods), 1))
    lag = np.sqrt(3) * _gaps(_standardised(periods.scores, periods.weight)) / DRIFT_LENGTH
    # Matérn's covariance of order 3/2.
    drift = _components((1 + lag) * np.exp(-lag), periods.weight, constant, min(root, 12))
    side = int(min(root / 2 + 1, 5))
    parts = [
        *(np.kron(constant, shape) for shape in (slope, curve, rough)),
        np.kron(drift, slope),
        np.kron(drift[:, :side], rough[:, :side]),
    ]
    columns, weight = np.hstack(parts), np.kron(periods.weight, levels.weight)
    return Basis(
        columns.reshape(len(periods), len(levels), -1),
        np.repeat(np.arange(len(Part)), [part.shape[1] for part in parts]),
        np.sqrt(weight @ columns**2 / weight.sum()) + 1e-12,
    )
