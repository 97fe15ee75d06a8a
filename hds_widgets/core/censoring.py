"""The chance of still being uncensored, which inverse-probability weights are made from."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, divide, remaining_sum, running_sum
from .risk_sets import RiskSets


class Censoring:
    """A Kaplan-Meier curve G of the censoring times in each stratum of baseline rows.

    Rows list events of every cause before censorings at a tied time, so a product down the rows
    gives G(T-). A competing event is an outcome that was seen, and no censoring.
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
    def _strata(self) -> list["_Stratum"]:
        return [_Stratum(self.sets, members) for members in self.members]

    @cached_property
    def _end_to_end(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Sorted keys of stratum and row; each stratum's lowest key and first place; the curves."""
        lowest = np.arange(len(self.members)) * (len(self.rows) + 1)
        keys = np.concatenate([low + rows for low, rows in zip(lowest, self.members, strict=True)])
        return keys, lowest, keys.searchsorted(lowest), np.concatenate(self.curves)

    def _ended(self, time: float) -> Ints:
        """How many of each stratum's rows have ended by the time."""
        keys, lowest, first, _ = self._end_to_end
        return keys.searchsorted(lowest + self.rows.stop.searchsorted(time, "right")) - first

    def at(self, time: float) -> Floats:
        """G(t) in each stratum."""
        *_, first, curves = self._end_to_end
        return curves[first + np.arange(len(first)) + self._ended(time)]

    @cached_property
    def _exit_factors(self) -> Floats:
        return divide(1, self.before_exit * ~self.sets.is_censored, 0)

    def factors(self, time: float) -> Floats:
        """1/G(T-) for the rows with an event of any cause by the time, and 1/G(t) for later ones."""
        ended = int(np.searchsorted(self.rows.stop, time, side="right"))
        by_stratum, factors = divide(1, self.at(time), 0), np.empty(len(self.rows))
        factors[:ended] = self._exit_factors[:ended]
        factors[ended:] = by_stratum.take(self.stratum[ended:] if len(by_stratum) > 1 else 0)
        return factors

    def unresolved(self, time: float) -> float:
        """The share of subjects whose weight reaches nobody, since their whole stratum has left."""
        if self.at(time).all():
            return 0.0
        return float(1 - self.factors(time) @ self.sets.weight / self.sets.weight.sum())

    def cut_by(self, flag: Ints) -> "Censoring":
        """With each stratum cut in two, by a 0 or a 1 for each row."""
        return Censoring(self.sets, np.unique(2 * self.stratum + flag, return_inverse=True)[1])

    def influence(self, terms: Floats, time: float) -> Floats:
        """The derivative of ``weight @ terms`` by each row's weight, G being estimated too.

        ``terms`` holds something times each row's ``factors``.
        """
        result = np.empty(len(terms))
        for stratum, values in self._influences(terms, time):
            result[stratum.rows] = values
        return result

    def variance(self, terms: Floats, time: float) -> float:
        """The sandwich variance from ``influence``, which need not be put in the rows' order."""
        parts = self._influences(terms, time)
        return float(sum(np.square(values, out=values) @ one.squares for one, values in parts))

    def _influences(self, terms: Floats, time: float) -> Iterator[tuple["_Stratum", Floats]]:
        for stratum, ended in zip(self._strata, self._ended(time).tolist(), strict=True):
            yield stratum, stratum.influence(terms, ended)


class _Stratum:
    """How the rows of one curve move it.

    Let R be the weight from a row on, and R′ that after it. A censored row raises the factors of
    the later ones by 1/R, and each later one lowers them by w/(R R′). With L the sum of those
    before it, a row i that has ended adds to its own term t

        (censored/R − L)ᵢ Σⱼ>ᵢ wⱼ tⱼ − Σⱼ≤ᵢ Lⱼ wⱼ tⱼ
    """

    def __init__(self, sets: RiskSets, members: Ints) -> None:
        self.rows = members if len(members) < len(sets.weight) else slice(None)
        self._weight, lost = sets.weight[self.rows], sets.is_censored[self.rows]
        is_counted = sets.rows.sampling_weight is None
        self.squares = self._weight if is_counted else sets.squared_weight[self.rows]
        remaining = remaining_sum(self._weight)
        steps = divide(lost * self._weight, remaining[:-1] * remaining[1:], 0)
        self._lowered = running_sum(steps)[:-1]
        self._raised = lost / remaining[:-1] - self._lowered

    def influence(self, terms: Floats, ended: int) -> Floats:
        values = terms.copy() if isinstance(self.rows, slice) else terms.take(self.rows)
        if not ended:
            return values
        total, sums = self._weight @ values, np.empty(ended, dtype=complex)  # two for one's time
        np.multiply(self._weight[:ended], values[:ended], out=sums.real)
        np.multiply(self._lowered[:ended], sums.real, out=sums.imag)
        sums.cumsum(out=sums)
        change = total - sums.real
        if ended < len(values):
            values[ended:] -= self._lowered[ended] * change[-1] + sums[-1].imag
        change *= self._raised[:ended]
        change -= sums.imag
        values[:ended] += change
        return values
