"""The chance of still being uncensored, overall or among subjects with a similar marker."""

from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, remaining_sum
from ..data.cohort import Cohort, per_cohort
from ..data.rows import Rows
from .binning import Axis, marker_axis


def stratum_count(subjects: float) -> int:
    return max(round(subjects ** (1 / 3)), 2)


def stratify(axis: Axis, count: int) -> Ints:
    """Each item's group: its own value if there are few, else a quantile group that keeps ties."""
    if len(axis) <= count:
        return axis.bin_of
    quantile = (np.cumsum(axis.weight) - axis.weight / 2) / axis.weight.sum()
    return np.unique(np.floor(quantile * count), return_inverse=True)[1][axis.bin_of]


class Censoring:
    """A Kaplan-Meier curve G of the censoring times in each stratum of baseline rows.

    Rows list events before censorings at a tied time, so a product down the rows gives G(T-).
    """

    def __init__(self, rows: Rows, stratum: Ints) -> None:
        self.rows, self.stratum = rows, stratum
        order = np.argsort(stratum.astype(np.min_scalar_type(stratum.max())), kind="stable")
        self.members: list[Ints] = np.split(order, np.cumsum(np.bincount(stratum))[:-1])
        self.curves: list[Floats] = []
        """For each stratum, G before each of its rows and after the last."""
        for members in self.members:
            weight = rows.weight[members]
            lost = weight * ~rows.event[members] / remaining_sum(weight)[:-1]
            self.curves.append(np.append(1.0, np.cumprod(1 - lost)))

    @cached_property
    def before_exit(self) -> Floats:
        """G(T-) for each row that ends in an event."""
        values = np.empty(len(self.rows))
        for members, curve in zip(self.members, self.curves, strict=True):
            values[members] = curve[:-1]
        return values

    def at(self, times: Floats) -> Floats:
        """G(t): one line a stratum, one column a time."""
        pairs = zip(self.members, self.curves, strict=True)
        return np.array(
            [curve[np.searchsorted(self.rows.stop[own], times, "right")] for own, curve in pairs]
        )


@per_cohort
def censoring_model(cohort: Cohort, conditional: bool) -> Censoring:
    rows = cohort.rows
    if not conditional:
        return Censoring(rows, np.zeros(len(rows), dtype=int))
    return Censoring(rows, stratify(marker_axis(cohort), stratum_count(rows.weight.sum())))
