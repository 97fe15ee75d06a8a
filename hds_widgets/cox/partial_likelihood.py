"""The weighted partial likelihood, with Efron's ties, on (start, stop] rows.

It solves a batch of problems that share their rows and differ in the ``emphasis`` that they give to
each event time: one problem for the ordinary fit, one for each time of the local fit. Weights on the
rows make a bootstrap replicate.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.cache import cached
from ..core.risk_sets import RiskSets
from ..core.strata import stratified_risk_sets
from ..data.arrays import Floats, Ints, chunks, nonzero_ends
from ..data.cohort import Cohort
from ..data.rows import Rows
from .newton import STEP_TOLERANCE, Evaluation, Solution, maximise

# Arrays of this many numbers stay in the processor's cache.
BATCH_CELLS = 80_000
# exp(4 * 150) is still a float, and no standard error needs a higher power of a relative risk.
LARGEST_PREDICTOR = 150.0
# Taking exp(16) off a sum again still leaves nine digits of the rest.
SAFE_TO_SUBTRACT = 16.0


class Outlasting(NamedTuple):
    """Rows of one stratum that are at risk throughout a window, and the event times that they face."""

    times: Ints | slice
    x: Floats
    weight: Floats

    def risks(self, beta: Floats, shift: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Their weighted relative risks and their markers, a few at a time."""
        for part in chunks(len(self.weight), BATCH_CELLS // beta.size):
            x = self.x[:, part]
            risk = shifted_risk(beta, x, shift)
            risk *= self.weight[part]
            yield risk, x

    def sums(self, beta: Floats, shift: Floats) -> tuple[Floats, Floats, Floats]:
        """Their relative risks for each problem, summed with 1, x and x x'."""
        total, with_x = np.zeros_like(shift), np.zeros_like(beta)
        with_xx = np.zeros((*beta.shape, beta.shape[1]))
        for risk, x in self.risks(beta, shift):
            total += risk.sum(axis=1, keepdims=True)
            with_x += risk @ x.T
            with_xx += _squares(risk, x)
        return total, with_x, with_xx


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    """The likelihood of the rows of ``sets``, whose markers less ``centre`` over ``scale`` are ``x``.

    ``x`` has one line a marker. A window of time also has ``survivors``, who add the same to each of
    its risk sets.
    """

    sets: RiskSets
    x: Floats
    centre: Floats
    scale: Floats
    survivors: tuple[Outlasting, ...] = ()

    @classmethod
    def of(cls, sets: RiskSets) -> "PartialLikelihood":
        markers = sets.rows.markers
        x = np.empty(markers.shape[::-1])
        for part in chunks(len(markers), BATCH_CELLS // len(x)):
            x[:, part] = markers[part].T
        return cls(sets, x, *standardise(x))

    def among(self, members: Ints) -> "PartialLikelihood":
        """That of some of the rows, on the same scale."""
        # ``x`` has the markers, and copying them twice would take as long as all the rest.
        rows = replace(self.sets.rows, markers=self.sets.rows.markers[:, :0]).take(members)
        return replace(self, sets=type(self.sets)(rows), x=self.x.take(members, axis=1))

    def window(self, first: float, last: float) -> "PartialLikelihood":
        """The same likelihood from fewer rows, for the event times from ``first`` to ``last``.

        Its first event times are those. Any later ones lack part of their risk sets.
        """
        rows = self.sets.rows
        low, high = rows.stop.searchsorted(first), rows.stop.searchsorted(last, "right")
        moving = np.arange(low, high)
        if not rows.is_baseline:
            present = rows.start[low:] < last
            present[high - low :] &= rows.start[high:] >= first
            moving = low + np.flatnonzero(present)
        window, survivors = self.among(moving), []
        for number, (own, x) in self._strata.items():
            times = np.flatnonzero(window.sets.stratum_of_time == number)
            later = slice(own.stop.searchsorted(last, "right"), None)
            x, weight = x[:, later], own.weight[later]
            if not rows.is_baseline:
                entered = np.flatnonzero(own.start[later] < first)
                x, weight = x.take(entered, axis=1), weight[entered]
            if len(times):
                survivors.append(Outlasting(slice(None) if own is rows else times, x, weight))
        return replace(window, survivors=tuple(survivors))

    def solve(
        self, emphasis: Floats, start: Floats | None = None, tolerance: float = STEP_TOLERANCE
    ) -> Solution:
        """Maximise the likelihood under each line of ``emphasis``."""
        return maximise(
            lambda beta, active: self.evaluate(beta, emphasis[active]),
            emphasis @ self.sets.events,
            np.zeros(len(self.x)) if start is None else start,
            tolerance,
        )

    def evaluate(self, beta: Floats, emphasis: Floats) -> Evaluation:
        size = max(BATCH_CELLS // (3 * self.x.size), 1)  # three such arrays are in use at once
        if len(beta) <= size:
            return self._evaluate(beta, emphasis)
        parts = [self._evaluate(beta[part], emphasis[part]) for part in chunks(len(beta), size)]
        likelihood, gradient, information = map(np.concatenate, zip(*parts, strict=True))
        return likelihood, gradient, information

    def _evaluate(self, beta: Floats, emphasis: Floats) -> Evaluation:
        sets, x, stable = self.sets, self.x, self._needs_stable_sums(beta)
        risk, shift = self._relative_risk(beta, emphasis)
        total, with_x = sets.total(risk, stable), self._marker_sums(risk, stable)
        outlasting = [(one.times, *one.sums(beta, shift)) for one in self.survivors]
        for times, more, more_x, _ in outlasting:
            total[:, times] += more
            with_x[..., times] += more_x[..., None]
        total = np.maximum(self._less_ties(total, risk), 1e-150)

        weight = self._for_events(emphasis) * self._mean_weight
        observed, hazard = emphasis @ self._observed.T, weight / total
        likelihood = np.vecdot(observed, beta) - np.vecdot(weight, np.log(total) + shift)
        information = -self._squared_means(with_x, risk, hazard / total)
        # Summing over rows, each by its hazard while at risk, avoids a p-by-p sum for each event.
        risk *= self._exposure(hazard, stable)
        gradient = observed - risk @ x.T
        information += _squares(risk, x)
        by_time = sets.over_ties(hazard)
        for times, _, more_x, more_xx in outlasting:
            faced = by_time[:, times].sum(axis=1, keepdims=True)
            gradient -= faced * more_x
            information += faced[..., None] * more_xx
        return likelihood, gradient, information

    def _marker_sums(self, risk: Floats, stable: bool) -> Floats:
        """By problem, marker and time: the sum over the risk set of the relative risk times x."""
        sums = np.empty((len(risk), len(self.x), len(self.sets.times)))
        for part in chunks(len(self.x), BATCH_CELLS // risk.size):
            sums[:, part] = self.sets.total(risk[:, None] * self.x[part], stable)
        return sums

    def _squared_means(self, sums: Floats, risk: Floats, weight: Floats) -> Floats:
        """The weighted sum over the events of s s', where s is ``sums`` less Efron's share of the ties.

        The events of one time differ only in that share, so its mean and variance are enough.
        ``sums`` is overwritten.
        """
        by_time = self.sets.over_ties(weight)
        if not self.sets.has_ties:
            return _squares(by_time, sums)
        ties = self._ties
        shared = weight.take(ties.events, axis=1) * ties.share
        once, twice = ties.total(shared), ties.total(shared * ties.share)
        whole = by_time.take(ties.times, axis=1)
        mean = once / np.where(whole == 0, 1, whole)  # an emphasis may be zero or negative
        risk, own = risk.take(ties.rows, axis=1), np.empty((*sums.shape[:2], len(ties.times)))
        for part in chunks(len(self.x), BATCH_CELLS // risk.size):
            own[:, part] = ties.total(risk[:, None] * self.x[part].take(ties.rows, axis=1))
        sums[..., ties.times] -= mean[:, None] * own
        return _squares(by_time, sums) + _squares(twice - mean * once, own)

    def breslow_steps(self, beta: Floats, share: Floats) -> tuple[Floats, Floats]:
        """Each β's baseline hazard for its ``share`` of each event time, for the risks less a shift.

        The hazard of the markers x at such a time is the step times exp(β'x - shift).
        """
        risk, shift = self._relative_risk(beta, share)
        total = self.sets.total(risk, self._needs_stable_sums(beta))
        for one in self.survivors:
            more = sum(risk.sum(axis=1, keepdims=True) for risk, _ in one.risks(beta, shift))
            total[:, one.times] += more
        return share * self.sets.events / np.maximum(total, 1e-150), shift

    def hazard_steps(self, beta: Floats) -> tuple[Floats, Floats, Floats]:
        """At each event time: Efron's baseline hazard step, its variance and minus its gradient."""
        total, mean, shift = self._at_events(beta)
        step = self._mean_weight / total * np.exp(-shift)
        over_ties = self.sets.over_ties
        return over_ties(step), over_ties(step * step / self._mean_weight), over_ties(step * mean)

    def residuals(self, beta: Floats) -> Floats:
        """Each event's term (columns) in the gradient."""
        sets, mean = self.sets, self._at_events(beta)[1]
        return self.x[:, sets.event_rows] * sets.event_weight - mean * self._mean_weight

    def score_residuals(self, beta: Floats, emphasis: Floats | None = None) -> Floats:
        """The derivative of the gradient by each row's weight (columns). Not for a window."""
        emphasis = np.ones(len(self.sets.times)) if emphasis is None else emphasis
        risk, stable = (
            self._relative_risk(beta[None], emphasis[None])[0],
            self._needs_stable_sums(beta),
        )
        total = np.maximum(self._efron(risk, stable), 1e-150)
        values = np.vstack([np.ones_like(total), self._efron(risk * self.x, stable) / total])
        values *= emphasis[self.sets.time_of_event]
        integrals = self._martingale(values, risk, total, stable)
        return self.x * integrals[0] - integrals[1:]

    def hazard_residuals(self, beta: Floats) -> Floats:
        """The derivative by each row's weight of its stratum's whole baseline hazard, with β fixed."""
        risk, shift = self._relative_risk(beta[None], np.ones((1, len(self.sets.times))))
        stable = self._needs_stable_sums(beta)
        total = np.maximum(self._efron(risk, stable), 1e-150)
        return self._martingale(np.exp(-shift) / total, risk, total, stable)[0]

    def _martingale(self, values: Floats, risk: Floats, total: Floats, stable: bool) -> Floats:
        """From lines of values at the events, to each row's own less those that it is expected to have."""
        sets = self.sets
        sums = self._exposure(values * self._mean_weight / total, stable) * (-risk / sets.weight)
        sums[:, sets.event_rows] += (sets.over_ties(values) / sets.tied)[:, sets.time_of_event]
        return sums

    def sandwich(self, influence: Floats) -> Floats:
        """The covariance of some estimates (lines), from the influence of each row's weight."""
        summed, squared_weight = self.sets.by_subject(influence)
        return (summed * squared_weight) @ summed.T

    @property
    def is_sampled(self) -> bool:
        """Whether there are sampling weights, under which the information is not a variance."""
        return self.sets.rows.sampling_weight is not None

    def _at_events(self, beta: Floats) -> tuple[Floats, Floats, float]:
        """The total relative risk and the mean markers that each event meets, and the risks' shift."""
        risk, shift = self._relative_risk(beta[None], np.ones((1, len(self.sets.times))))
        stable = self._needs_stable_sums(beta)
        total = np.maximum(self._efron(risk[0], stable), 1e-300)
        return total, self._efron(risk * self.x, stable) / total, shift.item()

    def _relative_risk(self, beta: Floats, emphasis: Floats) -> tuple[Floats, Floats]:
        """Weighted exp(β'x - shift) for each problem, and the shift that prevents overflow."""
        risk = beta @ self.x
        if self._steepness(beta) > LARGEST_PREDICTOR:
            # The others would underflow beside an outlier, even one who is at no time of interest.
            (enters, leaves), (first, last) = self.sets.span, nonzero_ends(emphasis)
            absent = (enters == leaves) | (enters > last[:, None]) | (leaves <= first[:, None])
            risk[absent] = -np.inf
        shift = risk.max(axis=1, keepdims=True)
        risk -= shift
        np.exp(risk, out=risk)
        risk *= self.sets.weight
        return risk, shift

    def _for_events(self, values: Floats) -> Floats:
        """From a value for each time to one for each event."""
        return values.repeat(self.sets.tied, axis=-1) if self.sets.has_ties else values

    def _efron(self, values: Floats, stable: bool) -> Floats:
        """For each event, the sum of ``values`` over its risk set, less its share of the ties."""
        return self._less_ties(self.sets.total(values, stable), values)

    def _less_ties(self, total: Floats, values: Floats) -> Floats:
        total = np.ascontiguousarray(self._for_events(total))
        if self.sets.has_ties:
            ties = self._ties
            total[..., ties.events] -= ties.share * ties.among(values.take(ties.rows, axis=-1))
        return total

    def _exposure(self, hazard: Floats, stable: bool) -> Floats:
        """The transpose of ``_efron``: for each row, the sum of ``hazard`` over the events it faces."""
        exposure = self.sets.while_at_risk(self.sets.over_ties(hazard), stable)
        if self.sets.has_ties:
            ties = self._ties
            exposure[:, ties.rows] -= ties.among(ties.share * hazard.take(ties.events, axis=-1))
        return np.ascontiguousarray(exposure)

    def _steepness(self, beta: Floats) -> float:
        """A bound on the size of any row's predictor."""
        return float((np.abs(beta) @ self.extent).max())

    def _needs_stable_sums(self, beta: Floats) -> bool:
        """Whether to sum over risk sets without subtracting those who enter later.

        A steep slope needs that. It takes setting up, but is then the quicker way for a batch.
        """
        if self.sets.rows.is_baseline:
            return False
        return beta.size > len(self.x) or self._steepness(beta) > SAFE_TO_SUBTRACT

    @cached_property
    def extent(self) -> Floats:
        """The greatest size of each line of ``x``."""
        return np.maximum(self.x.max(axis=1), -self.x.min(axis=1))

    @cached_property
    def _strata(self) -> dict[int, tuple[Rows, Floats]]:
        """Each one's rows and their ``x``, so that a window's survivors are a slice of them."""
        return {
            number: (sets.rows, self.x if sets is self.sets else self.x.take(members, axis=1))
            for number, (members, sets) in self.sets.by_stratum().items()
        }

    @cached_property
    def _ties(self) -> "_Ties":
        return _Ties(self.sets)

    @cached_property
    def _observed(self) -> Floats:
        """The sum of the cases' markers at each event time."""
        sets = self.sets
        cases = self.x.take(sets.event_rows, axis=1)
        cases *= sets.event_weight
        return sets.over_ties(cases)

    @cached_property
    def _mean_weight(self) -> Floats:
        """Tied events share their weight evenly."""
        return self._for_events(self.sets.events / self.sets.tied)


class _Ties:
    """The events that share their time, often only a few, with their rows and Efron's shares."""

    def __init__(self, sets: RiskSets) -> None:
        self.times = np.flatnonzero(sets.tied > 1)
        self.events = np.flatnonzero(sets.tied[sets.time_of_event] > 1)
        self.rows, self.share = sets.event_rows[self.events], sets.tie_share[self.events]
        self._sizes = sets.tied[self.times]
        self._first = self._sizes.cumsum() - self._sizes

    def total(self, values: Floats) -> Floats:
        """From a value for each of ``events`` to its sum at each of ``times``."""
        return np.add.reduceat(values, self._first, axis=-1)

    def among(self, values: Floats) -> Floats:
        """From a value for each of ``events`` to its sum over the events of the same time."""
        return self.total(values).repeat(self._sizes, axis=-1)


def _squares(weight: Floats, x: Floats) -> Floats:
    """For each line of weights, the weighted sum of x x' over the columns of its own or a shared x."""
    if x.shape[-1] > 1 and weight.size * x.shape[-2] > BATCH_CELLS:
        half = x.shape[-1] // 2
        return _squares(weight[:, :half], x[..., :half]) + _squares(weight[:, half:], x[..., half:])
    return (weight[:, None] * x) @ x.mT


def standardise(x: Floats) -> tuple[Floats, Floats]:
    """Give each line mean 0 and variance 1, in place, and return its former centre and scale."""
    centre = x.mean(axis=1)
    x -= centre[:, None]
    spread = np.sqrt(np.vecdot(x, x) / x.shape[1])
    scale = np.where(spread > 0, spread, 1.0)
    x /= scale[:, None]
    return centre, scale


def shifted_risk(
    beta: Floats, x: Floats, shift: Floats, limit: float = 2 * LARGEST_PREDICTOR
) -> Floats:
    """exp(β'x - shift) for each β (lines) and row (columns), kept short of overflow and underflow."""
    risk = beta @ x
    risk -= shift
    return np.exp(risk.clip(-limit, limit, out=risk), out=risk)


@cached
def partial_likelihood(cohort: Cohort) -> PartialLikelihood:
    return PartialLikelihood.of(stratified_risk_sets(cohort))
