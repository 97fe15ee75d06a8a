"""The chance of still being uncensored, which inverse-probability weights are made from."""

from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, divide, remaining_sum, running_sum
from .risk_sets import RiskSets


class Censoring:
    """A Kaplan-Meier curve G of the censoring times in each stratum of baseline rows.

    Rows list events before censorings at a tied time, so a product down the rows gives G(T-).
    """

    def __init__(self, sets: RiskSets, stratum: Ints) -> None:
        self.sets, self.rows, self.stratum = sets, sets.rows, stratum
        order = np.argsort(stratum.astype(np.min_scalar_type(stratum.max())), kind="stable")
        self.members: list[Ints] = np.split(order, np.cumsum(np.bincount(stratum))[:-1])
        self.curves: list[Floats] = []
        """For each stratum, G before each of its rows and after the last."""
        for members in self.members:
            weight = sets.weight[members]
            lost = weight * sets.is_censored[members] / remaining_sum(weight)[:-1]
            self.curves.append(np.append(1.0, np.cumprod(1 - lost)))

    @cached_property
    def before_exit(self) -> Floats:
        """G(T-) for each row that is not censored."""
        values = np.empty(len(self.rows))
        for members, curve in zip(self.members, self.curves, strict=True):
            values[members] = curve[:-1]
        return values

    @cached_property
    def _layout(self) -> list[tuple[Ints | slice, Floats, Floats, Floats, Floats]]:
        """For each stratum: its rows, times, weights, and the two coefficients of ``influence``."""
        layout: list[tuple[Ints | slice, Floats, Floats, Floats, Floats]] = []
        for members in self.members:
            weight, lost = self.sets.weight[members], self.sets.is_censored[members]
            remaining = remaining_sum(weight)
            own, later = (
                lost / remaining[:-1],
                divide(lost * weight, remaining[:-1] * remaining[1:], 0),
            )
            layout.append(
                (
                    members if len(self.members) > 1 else slice(None),
                    self.rows.stop[members],
                    weight,
                    own,
                    later,
                )
            )
        return layout

    def at(self, time: float) -> Floats:
        """G(t) in each stratum."""
        return np.array(
            [
                curve[np.searchsorted(stops, time, "right")]
                for (_, stops, *_), curve in zip(self._layout, self.curves, strict=True)
            ]
        )

    def influence(self, terms: Floats, time: float) -> Floats:
        """The derivative of ``weight @ terms`` by each row's weight, G being estimated too.

        ``terms`` holds something over G(T-) for cases, over G(t) for controls, and 0 otherwise.
        """
        result = terms.copy()
        for members, stops, weight, own, later in self._layout:
            values, ended = result[members], int(np.searchsorted(stops, time, "right"))
            beyond = weight @ values - np.cumsum(weight[:ended] * values[:ended])
            paid = running_sum(beyond * later[:ended])
            values[:ended] += beyond * own[:ended] - paid[:-1]
            values[ended:] -= paid[-1]
            if len(self.members) > 1:
                result[members] = values
        return result
