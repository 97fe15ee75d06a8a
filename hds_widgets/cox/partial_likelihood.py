"""One weighted partial-likelihood solver, with Efron's ties, on (start, stop] rows.

It solves a batch of problems that share their rows and differ in the weight given to each event
time: one problem for the ordinary fit, one for each time point of the local fit. Case weights on
the rows make a bootstrap replicate.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ..core.cache import cached
from ..core.risk_sets import RiskSets, risk_sets
from ..data.arrays import Floats, Ints, chunks, nonzero_ends
from ..data.cohort import Cohort
from .newton import Evaluation, Solution, maximise

BATCH_CELLS = 80_000
# Beyond these predictors, one row's relative risk can hide the others' in a difference, or a ratio.
_SAFE_TO_SUBTRACT, _SAFE_TO_SCALE = 16.0, 150.0
_SMALL_MATRIX = 400_000

Sum = Callable[[Floats], Floats]


class PartialLikelihood:
    """The partial likelihood of some rows. Markers are centred and scaled to ``x`` (p by n)."""

    def __init__(self, sets: RiskSets) -> None:
        self.sets = sets
        self.x = np.array(sets.rows.markers.T, order="C")
        self.centre = self.x.mean(axis=1)
        self.x -= self.centre[:, None]
        spread = np.sqrt(np.einsum("pn,pn->p", self.x, self.x) / len(sets.rows))
        self.scale = np.where(spread > 0, spread, 1.0)
        self.x /= self.scale[:, None]
        self._extent = np.maximum(self.x.max(axis=1), -self.x.min(axis=1))
        self._event_weight = sets.event_weight
        self.mean_weight = (sets.events / sets.tied)[sets.time_of_event]
        self._first_row = sets.first_row[sets.time_of_event]
        self._event_x = self.x[:, sets.event_rows]

    def relative_risk(
        self, beta: Floats, rows: slice = slice(None), periods: tuple[Ints, Ints] | None = None
    ) -> tuple[Floats, Floats]:
        """Weighted exp(beta'x - shift) for each problem, and the shift that prevents overflow.

        ``periods`` numbers the first and last event time that each problem uses, if not all. An
        outlier who is at risk at none is left out, or the others would underflow beside it.
        """
        risk = beta @ self.x[:, rows]
        if self._steepness(beta) > _SAFE_TO_SCALE:
            first, end = (side[rows] for side in self.sets.span)
            absent = first == end
            if periods is not None:
                absent = absent | (first > periods[1][:, None]) | (end <= periods[0][:, None])
            np.copyto(risk, -np.inf, where=absent)
        shift = risk.max(axis=1, keepdims=True)
        risk -= shift
        np.exp(risk, out=risk)
        risk *= self.sets.weight[rows]
        return risk, shift

    def _steepness(self, beta: Floats) -> float:
        """A bound on the size of any row's predictor."""
        return float((np.abs(beta) @ self._extent).max())

    def _needs_stable_sums(self, beta: Floats) -> bool:
        """Whether sums over risk sets must do without subtracting those who enter later."""
        return not self.sets.rows.is_baseline and self._steepness(beta) > _SAFE_TO_SUBTRACT

    def efron(self, values: Floats, stable: bool = False) -> Floats:
        """For each event, the sum of ``values`` over its risk set, less its share of the ties."""
        sets = self.sets
        total = sets.total(values, stable)
        if not sets.has_ties:
            return total
        tied = sets.over_ties(values[..., sets.event_rows])
        return total[..., sets.time_of_event] - sets.tie_share * tied[..., sets.time_of_event]

    def _exposure(self, hazard: Floats, stable: bool) -> Floats:
        """The transpose of ``efron``: for each row, the sum of ``hazard`` over the events it faces."""
        sets = self.sets
        exposure = sets.while_at_risk(sets.over_ties(hazard), stable)
        if sets.has_ties:
            exposure[:, sets.event_rows] -= sets.over_ties(hazard * sets.tie_share)[
                :, sets.time_of_event
            ]
        return exposure

    @cached_property
    def _membership(self) -> Floats:
        """``efron`` as a matrix: one line a row, one column an event."""
        sets = self.sets
        matrix = sets.members(sets.times[sets.time_of_event]).T.astype(float, order="C")
        if sets.has_ties:
            matrix[sets.event_rows] -= (
                sets.time_of_event[:, None] == sets.time_of_event
            ) * sets.tie_share
        return matrix

    def _sums(self, emphasis: Floats, beta: Floats) -> tuple[slice, slice, Sum, Sum]:
        """The rows and events that matter, and the sums from one to the other.

        In a small cohort a product with part of a matrix is quicker than running sums over all.
        """
        if self.x.shape[1] * len(self._event_weight) > _SMALL_MATRIX:
            stable = self._needs_stable_sums(beta)
            return (
                slice(None), slice(None),
                partial(self.efron, stable=stable), partial(self._exposure, stable=stable),
            )  # fmt: skip
        used = np.flatnonzero(emphasis.any(axis=0))
        events, rows = slice(used[0], used[-1] + 1), slice(self._first_row[used[0]], None)
        part = self._membership[rows, events]
        return (
            rows, events,
            lambda values: (values.reshape(-1, len(part)) @ part).reshape(*values.shape[:-1], -1),
            lambda hazard: hazard @ part.T,
        )  # fmt: skip

    def evaluate(self, beta: Floats, emphasis: Floats) -> Evaluation:
        """``emphasis`` weights each event time. Problems go in batches that fit the cache."""
        parts = [
            self._evaluate(beta[part], emphasis[part])
            for part in chunks(len(beta), BATCH_CELLS // self.x.size)
        ]
        if len(parts) == 1:
            return parts[0]
        likelihood, gradient, information = map(np.concatenate, zip(*parts, strict=True))
        return likelihood, gradient, information

    def _evaluate(self, beta: Floats, emphasis: Floats) -> Evaluation:
        periods, emphasis = nonzero_ends(emphasis), emphasis[:, self.sets.time_of_event]
        rows, events, over_risk_set, over_events = self._sums(emphasis, beta)
        x, emphasis = self.x[:, rows], emphasis[:, events]
        risk, shift = self.relative_risk(beta, rows, periods)
        weighted_x = risk[:, None, :] * x
        total = np.maximum(over_risk_set(risk), 1e-150)
        mean = over_risk_set(weighted_x)
        mean /= total[:, None, :]
        weight = emphasis * self.mean_weight[events]
        observed = (emphasis * self._event_weight[events]) @ self._event_x[:, events].T
        likelihood = (observed * beta).sum(axis=1) - (weight * (np.log(total) + shift)).sum(axis=1)
        # Summing x x' over rows, each by its hazard while at risk, avoids a p-by-p sum per event.
        weighted_x *= over_events(weight / total)[:, None, :]
        information = (weighted_x.reshape(-1, x.shape[1]) @ x.T).reshape(len(beta), len(x), len(x))
        information -= (mean * weight[:, None, :]) @ mean.transpose(0, 2, 1)
        return likelihood, observed - (mean @ weight[:, :, None])[..., 0], information

    def hazard_steps(self, beta: Floats) -> tuple[Floats, Floats, Floats]:
        """At each event time: the baseline hazard step, its variance and minus its gradient."""
        risk, shift = self.relative_risk(beta[None])
        stable = self._needs_stable_sums(beta)
        total = self.efron(risk[0], stable)
        step = self.mean_weight / total * np.exp(-shift[0, 0])
        mean = self.efron(risk * self.x, stable) / total
        over_ties = self.sets.over_ties
        return over_ties(step), over_ties(step * step / self.mean_weight), over_ties(step * mean)

    def solve(self, emphasis: Floats, start: Floats | None = None) -> Solution:
        """Maximise each row of ``emphasis`` separately, by damped Newton steps."""
        starts = np.broadcast_to(0.0 if start is None else start, (len(emphasis), len(self.x)))
        return maximise(
            lambda beta, active: self.evaluate(beta, emphasis[active]),
            emphasis @ self.sets.events,
            starts,
        )

    def residuals(self, beta: Floats) -> Floats:
        """Each event's term (columns) in the gradient."""
        risk, stable = self.relative_risk(beta[None])[0], self._needs_stable_sums(beta)
        mean = self.efron(risk * self.x, stable) / np.maximum(self.efron(risk[0], stable), 1e-300)
        return self._event_x * self._event_weight - mean * self.mean_weight


@cached
def partial_likelihood(cohort: Cohort) -> PartialLikelihood:
    return PartialLikelihood(risk_sets(cohort))
