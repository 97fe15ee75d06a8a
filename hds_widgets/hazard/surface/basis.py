"""The five parts of the log hazard ratio, as columns with independent Gaussian priors.

The columns of a part are scaled so that, with standard normal coefficients, it has a mean square
of 1 over the cohort. A part's amplitude is then a typical log hazard ratio.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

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


class _Group(NamedTuple):
    """The columns of one curve, and their ``pairs`` with those of that curve or a later one."""

    number: int
    own: Ints
    pairs: tuple[Ints, Ints]
    shapes: Floats
    later_shapes: Floats
    both_curves: Floats


@dataclass(frozen=True)
class Basis:
    """Each column is a curve over the periods times a shape over the levels.

    There are only a few ``curves``, so no sum needs the columns written out cell by cell. Within a
    part, the smoothest column comes first.
    """

    curves: Floats
    curve_of: Ints
    shapes: Floats
    part: Ints
    sizes: Floats
    """The root mean square of each column."""

    def of(self, *parts: Part) -> Ints:
        return np.flatnonzero(np.isin(self.part, parts))

    def standardised(self, used: Ints) -> "Basis":
        """Some of the columns, each with a mean square of 1."""
        shapes = self.shapes[:, used] / self.sizes[used]
        return Basis(self.curves, self.curve_of[used], shapes, self.part[used], np.ones(len(used)))

    def __len__(self) -> int:
        return len(self.part)

    @cached_property
    def along(self) -> Floats:
        """Each column's curve."""
        return self.curves[:, self.curve_of]

    @property
    def columns(self) -> Floats:
        """By period, level and coefficient."""
        return self.along[:, None] * self.shapes

    @cached_property
    def _groups(self) -> list[_Group]:
        groups = []
        for number in np.unique(self.curve_of):
            own, later = map(np.flatnonzero, (self.curve_of == number, self.curve_of >= number))
            both = self.curves[:, [number]] * self.along[:, later]
            shapes = self.shapes[:, own], self.shapes[:, later]
            groups.append(_Group(number, own, (own[:, None], later), *shapes, both))
        return groups

    def effect(self, coefficients: Floats) -> Floats:
        """By period and level, the sum of the columns with these coefficients."""
        return self.along * coefficients @ self.shapes.T

    def over_levels(self, values: Floats) -> Floats:
        """From values by period, stratum and level to their sum with each column, over the levels."""
        sums = (values.reshape(-1, len(self.shapes)) @ self.shapes).reshape(*values.shape[:2], -1)
        sums *= self.along[:, None]
        return sums

    def over_cells(self, values: Floats) -> Floats:
        """From values by line, period and level to each line's sum with each column."""
        by_curve, sums = self.curves.T @ values, np.empty((len(values), len(self)))
        for group in self._groups:
            sums[:, group.own] = by_curve[:, group.number] @ group.shapes
        return sums

    def products(self, weight: Floats) -> Floats:
        """The sum of the product of each pair of columns, with a weight by period and level."""
        sums = np.empty((len(self), len(self)))
        for _, _, pairs, shapes, later_shapes, both_curves in self._groups:
            sums[pairs] = sums.T[pairs] = shapes.T @ (weight.T @ both_curves * later_shapes)
        return sums

    def variances(self, covariance: Floats) -> Floats:
        """By period and level, that of the effect of coefficients with this covariance."""
        variances = np.zeros((len(self.curves), len(self.shapes)))
        counted = covariance * (1 + (self.curve_of[:, None] != self.curve_of))
        for _, _, pairs, shapes, later_shapes, both_curves in self._groups:
            variances += both_curves @ (shapes @ counted[pairs] * later_shapes).T
        return variances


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
    curves, drifts = np.hstack([constant, drift]), 1 + np.arange(drift.shape[1])
    steady = np.zeros(1, dtype=int)
    # Each part has every product of some of the curves and some shapes.
    parts = [
        (steady, slope), (steady, curve), (steady, rough), (drifts, slope),
        (drifts[:side], rough[:, :side]),
    ]  # fmt: skip
    numbers = [np.repeat(used, shapes.shape[1]) for used, shapes in parts]
    curve_of = np.concatenate(numbers)
    shapes = np.hstack([np.tile(shapes, len(used)) for used, shapes in parts])
    squares = (periods.weight @ curves**2)[curve_of] * (levels.weight @ shapes**2)
    return Basis(
        curves, curve_of, shapes, np.repeat(np.arange(len(Part)), list(map(len, numbers))),
        np.sqrt(squares / periods.weight.sum() / levels.weight.sum()) + 1e-12,
    )  # fmt: skip
