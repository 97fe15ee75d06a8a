"""The weighted partial likelihood, with Efron's ties, on (start, stop] rows.

It solves a batch of problems that share their rows and differ in the ``emphasis`` that they give to
each event time: one problem for the ordinary fit, one for each time of the local fit. Weights on the
rows make a bootstrap replicate.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.cache import cached
from ..core.risk_sets import RiskSets
from ..core.strata import stratified_risk_sets
from ..data.arrays import Bools, Floats, Ints, chunks, nonzero_ends
from ..data.cohort import Cohort
from .newton import STEP_TOLERANCE, Evaluation, Solution, maximise

# Arrays of this many numbers stay in the processor's cache.
BATCH_CELLS = 80_000
# exp(4 * 150) is still a float, and no standard error needs a higher power of a relative risk.
LARGEST_PREDICTOR = 150.0
# Taking exp(16) off a sum again still leaves nine digits of the rest.
SAFE_TO_SUBTRACT = 16.0


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    """The likelihood of the rows of ``sets``, whose markers less ``centre`` over ``scale`` are ``x``.

    ``x`` has one line a marker. A window of time also has survivors: further rows that are at risk
    throughout it, and so add the same to each of its risk sets.
    """

    sets: RiskSets
    x: Floats
    centre: Floats
    scale: Floats
    survivor_x: Floats = field(default_factory=lambda: np.empty((0, 0)))
    survivor_weight: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, sets: RiskSets) -> "PartialLikelihood":
        x = np.array(sets.rows.markers.T, order="C")
        centre = x.mean(axis=1)
        x -= centre[:, None]
        spread = np.sqrt(np.vecdot(x, x) / x.shape[1])
        scale = np.where(spread > 0, spread, 1.0)
        x /= scale[:, None]
        return cls(sets, x, centre, scale)

    def window(self, first: int, end: int) -> "PartialLikelihood":
        """The same likelihood from fewer rows, for the event times numbered ``first <= k < end``.

        Its first event times are those. Any later ones lack part of their risk sets.
        """
        sets, (enters, leaves) = self.sets, self.sets.span
        # With strata, nobody is in every risk set.
        survives = (enters <= first) & (self._outlived >= end) & (sets.rows.stratum is None)
        moving = np.flatnonzero((enters < end) & (leaves > first) & ~survives)
        return replace(
            self,
            sets=sets.among(moving),
            x=self.x.take(moving, axis=1),
            survivor_x=self.x.compress(survives, axis=1),
            survivor_weight=sets.weight[survives],
        )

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
        size = max(BATCH_CELLS // self.x.size, 1)
        if len(beta) <= size:
            return self._evaluate(beta, emphasis)
        parts = [self._evaluate(beta[part], emphasis[part]) for part in chunks(len(beta), size)]
        likelihood, gradient, information = map(np.concatenate, zip(*parts, strict=True))
        return likelihood, gradient, information

    def _evaluate(self, beta: Floats, emphasis: Floats) -> Evaluation:
        sets, x, stable = self.sets, self.x, self._needs_stable_sums(beta)
        risk, shift = self._relative_risk(beta, emphasis)
        weighted_x = risk[:, None, :] * x
        survivors, survivors_x, survivors_xx = self._survivor_sums(beta, shift)
        total = np.maximum(self._efron(risk, stable) + survivors, 1e-150)
        mean = self._efron(weighted_x, stable)
        mean += survivors_x[:, :, None]
        mean /= total[:, None, :]

        weight = emphasis.take(sets.time_of_event, axis=1) * self._mean_weight
        observed = emphasis @ self._observed.T
        likelihood = np.vecdot(observed, beta) - np.vecdot(weight, np.log(total) + shift)
        gradient = observed - (mean @ weight[:, :, None])[..., 0]
        # Summing x x' over rows, each by its hazard while at risk, avoids a p-by-p sum per event.
        hazard = weight / total
        weighted_x *= self._exposure(hazard, stable)[:, None, :]
        information = hazard.sum(axis=1)[:, None, None] * survivors_xx
        information += (weighted_x.reshape(-1, x.shape[1]) @ x.T).reshape(information.shape)
        return likelihood, gradient, information - (mean * weight[:, None, :]) @ mean.mT

    def breslow_steps(self, beta: Floats, used: Bools) -> tuple[Floats, Floats]:
        """Each β's baseline hazard over the event times that it ``used``, for the risks less a shift.

        The hazard of the markers x at such a time is the step times exp(β'x - shift).
        """
        risk, shift = self._relative_risk(beta, used)
        total = self.sets.total(risk, self._needs_stable_sums(beta))
        for _, risk in self._survivor_risks(beta, shift):
            total += risk.sum(axis=1, keepdims=True)
        return used * self.sets.events / np.maximum(total, 1e-150), shift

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

    def _relative_risk(self, beta: Floats, emphasis: Floats | Bools) -> tuple[Floats, Floats]:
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

    def _survivor_risks(self, beta: Floats, shift: Floats) -> Iterator[tuple[Floats, Floats]]:
        """The survivors' markers and weighted relative risks, a few at a time."""
        for part in chunks(len(self.survivor_weight), BATCH_CELLS // beta.size):
            x = self.survivor_x[:, part]
            risk = shifted_risk(beta, x, shift)
            risk *= self.survivor_weight[part]
            yield x, risk

    def _survivor_sums(self, beta: Floats, shift: Floats) -> tuple[Floats, Floats, Floats]:
        """The survivors' relative risks for each problem, summed with 1, x and x x'."""
        total, with_x = np.zeros_like(shift), np.zeros_like(beta)
        with_xx = np.zeros((*beta.shape, len(self.x)))
        for x, risk in self._survivor_risks(beta, shift):
            total += risk.sum(axis=1, keepdims=True)
            with_x += risk @ x.T
            with_xx += (risk[:, None, :] * x) @ x.T
        return total, with_x, with_xx

    def _efron(self, values: Floats, stable: bool) -> Floats:
        """For each event, the sum of ``values`` over its risk set, less its share of the ties."""
        sets = self.sets
        total = np.ascontiguousarray(sets.total(values, stable))
        if sets.has_ties:
            total = total.take(sets.time_of_event, axis=-1)
            events, rows, share = self._tied
            total[..., events] -= share * self._among_ties(values.take(rows, axis=-1))
        return total

    def _exposure(self, hazard: Floats, stable: bool) -> Floats:
        """The transpose of ``_efron``: for each row, the sum of ``hazard`` over the events it faces."""
        exposure = self.sets.while_at_risk(self.sets.over_ties(hazard), stable)
        if self.sets.has_ties:
            events, rows, share = self._tied
            exposure[:, rows] -= self._among_ties(share * hazard.take(events, axis=-1))
        return np.ascontiguousarray(exposure)

    def _among_ties(self, values: Floats) -> Floats:
        """From a value for each tied event, to its sum over the events of the same time."""
        sizes = self.sets.tied[self.sets.tied > 1]
        return np.add.reduceat(values, sizes.cumsum() - sizes, axis=-1).repeat(sizes, axis=-1)

    def _steepness(self, beta: Floats) -> float:
        """A bound on the size of any row's predictor."""
        return float((np.abs(beta) @ self._extent).max())

    def _needs_stable_sums(self, beta: Floats) -> bool:
        """Whether to sum over risk sets without subtracting those who enter later.

        A steep slope needs that. It takes setting up, but is then the quicker way for a batch.
        """
        if self.sets.rows.is_baseline:
            return False
        return beta.size > len(self.x) or self._steepness(beta) > SAFE_TO_SUBTRACT

    @cached_property
    def _extent(self) -> Floats:
        return np.maximum(self.x.max(axis=1), -self.x.min(axis=1))

    @cached_property
    def _outlived(self) -> Ints:
        """How many event times have passed by the last that each row lives through."""
        return self.sets.span[1] - self.sets.is_event

    @cached_property
    def _tied(self) -> tuple[Ints, Ints, Floats]:
        """The events that share their time, often only a few: their numbers, rows and shares."""
        sets = self.sets
        events = np.flatnonzero(sets.tied[sets.time_of_event] > 1)
        return events, sets.event_rows[events], sets.tie_share[events]

    @cached_property
    def _observed(self) -> Floats:
        """The sum of the cases' markers at each event time."""
        sets = self.sets
        return sets.over_ties(self.x.take(sets.event_rows, axis=1) * sets.event_weight)

    @cached_property
    def _mean_weight(self) -> Floats:
        """Tied events share their weight evenly."""
        return (self.sets.events / self.sets.tied)[self.sets.time_of_event]


def shifted_risk(beta: Floats, x: Floats, shift: Floats) -> Floats:
    """exp(β'x - shift) for each β (lines) and row (columns), capped short of overflow."""
    risk = beta @ x
    risk -= shift
    return np.exp(np.minimum(risk, 2 * LARGEST_PREDICTOR, out=risk), out=risk)


@cached
def partial_likelihood(cohort: Cohort) -> PartialLikelihood:
    return PartialLikelihood.of(stratified_risk_sets(cohort))
