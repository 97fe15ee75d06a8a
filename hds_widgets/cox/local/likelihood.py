"""The kernel-weighted partial likelihood at many times: exact, or on shared risk sets."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.binning import time_axis
from ...core.cache import cached
from ...core.kernels import Kernel, windows
from ...data.arrays import Floats, Ints, chunks, divide, run_starts, running_sum
from ...data.cohort import Cohort
from ..fit import coefficients_or_zeros
from ..newton import Evaluation, maximise
from ..partial_likelihood import BATCH_CELLS, partial_likelihood
from .shared_risk_sets import Runs, SharedRiskSets
from .thinning import sample_of_risk_sets

_PROBLEM_CELLS = 4_000_000
_FAR_OUT, _STRETCHES = 2.5, 100


@dataclass(frozen=True)
class LocalCoefficients:
    """One line a time, for the standardised markers; NaN where the fit diverged or had no event."""

    beta: Floats
    covariance: Floats

    @classmethod
    def unknown(cls, times: int, markers: int) -> "LocalCoefficients":
        return cls(np.full((times, markers), np.nan), np.full((times, markers, markers), np.nan))


@dataclass(frozen=True)
class Baseline:
    """Breslow's hazard in pieces that begin at the event times numbered ``first``.

    Over each piece, the subject x gains ``factor * exp(β'x - shift)`` times the rise of ``running``,
    with the β and shift of the piece's ``knot``.
    """

    first: Ints
    knot: Ints
    factor: Floats
    running: Floats
    shifts: Floats


def overall_beta(cohort: Cohort) -> Floats:
    return coefficients_or_zeros(cohort) * partial_likelihood(cohort).scale


def _outliers(x: Floats) -> Ints:
    """Rows that may carry a risk set: far out among all, or among those who leave about as late."""
    found = []
    stretches = chunks(x.shape[1], x.shape[1] // _STRETCHES + 1)
    for part, most in [(slice(0, None), 2 * _STRETCHES), *((part, 3) for part in stretches)]:
        centred = x[:, part] - x[:, part].mean(axis=1, keepdims=True)
        distance = np.abs(divide(centred, centred.std(axis=1, keepdims=True), 0)).max(axis=0)
        far = np.flatnonzero(distance > _FAR_OUT)
        found.append(part.start + far[np.argsort(-distance[far], kind="stable")[:most]])
    return np.concatenate(found)


class ExactLikelihood:
    """Every event against its own risk set."""

    def __init__(self, cohort: Cohort) -> None:
        self._likelihood = partial_likelihood(cohort)

    def solve(
        self, times: Floats, reach: Floats, kernel: Kernel, start: Floats, with_covariance: bool
    ) -> LocalCoefficients:
        likelihood, local = self._likelihood, LocalCoefficients.unknown(*start.shape)
        for part in chunks(
            len(times), _PROBLEM_CELLS // (len(likelihood.sets.times) + start.shape[1] ** 2)
        ):
            emphasis = kernel.weights(times[part], likelihood.sets.times, reach[part])
            solution = likelihood.solve(emphasis, start[part])
            good = np.flatnonzero(solution.converged)
            local.beta[part][good] = solution.beta[good]
            if with_covariance and len(good):
                bread = np.linalg.inv(solution.information[good])
                filling = likelihood.evaluate(solution.beta[good], emphasis[good] ** 2)[2]
                local.covariance[part][good] = bread @ filling @ bread
        return local

    def baseline(self, path: Floats, first: Ints) -> Baseline:
        """Knot q has the coefficients ``path[q]`` from the event time numbered ``first[q]`` on."""
        sets = self._likelihood.sets
        knot = np.repeat(np.arange(len(path)), np.diff(first, append=len(sets.times)))
        totals, shifts = np.empty(len(knot)), np.empty((len(path), 1))
        last = np.append(first[1:], len(knot)) - 1
        for part in chunks(len(path), BATCH_CELLS // len(sets.rows)):
            risk, shifts[part] = self._likelihood.relative_risk(
                path[part], periods=(first[part], last[part])
            )
            own = np.arange(*np.searchsorted(knot, [part.start, part.stop]))
            totals[own] = sets.total(risk)[knot[own] - part.start, own]
        factor = 1 / np.maximum(totals, 1e-250)
        return Baseline(np.arange(len(knot)), knot, factor, running_sum(sets.events), shifts)


class SharedLikelihood:
    """Exact at the overall coefficients. Only the change from there is taken on shared risk sets.

    A ``rough`` one takes that change from a sample of the rows, put right to second order.
    """

    def __init__(self, cohort: Cohort, rough: bool) -> None:
        exact, rows = partial_likelihood(cohort), cohort.rows
        sets, self._beta = exact.sets, overall_beta(cohort)
        self._tolerance = 1e-2 if rough else 1e-3
        runs = Runs.of(sets, 128) if rough else Runs.of(sets, 2048, _outliers(exact.x))
        self._sets = whole = SharedRiskSets(runs, exact.x, rows.weight, slice(None))
        predictor = np.clip(self._beta @ exact.x, -100, 100)
        self._missed_covariance: Floats | None = None
        if rough:
            chosen, weight = sample_of_risk_sets(rows, predictor, runs)
            self._sets = SharedRiskSets(runs, exact.x, weight, chosen)
            if len(chosen) < len(rows):
                self._missed_covariance = whole.covariances(self._beta) - self._sets.covariances(
                    self._beta
                )
        overall = self._sets.moments(self._beta[None], np.zeros(1, dtype=int))
        self._total, self._mean = overall.total[:, 0], overall.mean[:, :, 0]
        self._missed_mean = (
            whole.moments(self._beta[None], np.zeros(1, dtype=int)).mean[:, :, 0] - self._mean
        )
        self._breslow = running_sum(
            sets.events / np.maximum(sets.total(np.exp(predictor) * rows.weight), 1e-250)
        )
        self._first_time = sets.time_of_event[runs.first_event]
        # The kernel is taken at short stretches of time, none of which spans two runs.
        first = np.union1d(
            runs.first_event, run_starts(time_axis(cohort, 768 if rough else 8192).bin_of)
        )
        self._run = np.searchsorted(runs.first_event, first, side="right") - 1
        when, mean_weight = rows.stop[sets.event_rows], exact.mean_weight
        self._weight = np.add.reduceat(mean_weight, first)
        self._times = np.maximum.accumulate(
            np.clip(
                np.add.reduceat(when * mean_weight, first) / self._weight,
                when[first],
                when[np.append(first[1:], 0) - 1],
            )
        )
        self._residuals = np.add.reduceat(exact.residuals(self._beta), first, axis=1).T

    def solve(
        self, times: Floats, reach: Floats, kernel: Kernel, start: Floats, with_covariance: bool
    ) -> LocalCoefficients:
        local = LocalCoefficients.unknown(*start.shape)
        for part in chunks(len(times), _PROBLEM_CELLS // self._sets.cells_a_problem):
            emphasis, squared, observed = self._windows(times[part], reach[part], kernel)
            evaluate = partial(self._evaluate, emphasis, observed)
            solution = maximise(evaluate, emphasis.sum(axis=0), start[part], self._tolerance)
            good = np.flatnonzero(solution.converged)
            local.beta[part][good] = solution.beta[good]
            if with_covariance and len(good):
                bread = np.linalg.inv(solution.information[good])
                filling = self._evaluate(squared, observed, solution.beta[good], good)[2]
                local.covariance[part][good] = bread @ filling @ bread
        return local

    def baseline(self, path: Floats, first: Ints) -> Baseline:
        pieces = np.union1d(first, self._first_time)
        knot = np.searchsorted(first, pieces, side="right") - 1
        run = np.maximum(np.searchsorted(self._first_time, pieces), 0)
        run -= (run == len(self._first_time)) | (self._first_time.take(run, mode="clip") > pieces)
        earliest = np.maximum(np.searchsorted(self._first_time, first) - 1, 0)
        totals = np.empty(len(pieces))
        for part in chunks(len(path), _PROBLEM_CELLS // self._sets.cells_a_problem):
            own = np.arange(*np.searchsorted(knot, [part.start, part.stop]))
            totals[own] = self._sets.moments(path[part], earliest[part]).total[
                run[own], knot[own] - part.start
            ]
        change = path[knot] - self._beta
        missed = np.einsum("kp,kp->k", change, self._missed_mean[run])
        factor = divide(self._total[run], totals * np.exp(missed), 0)
        return Baseline(pieces, knot, factor, self._breslow, np.zeros((len(path), 1)))

    def _windows(
        self, times: Floats, reach: Floats, kernel: Kernel
    ) -> tuple[Floats, Floats, Floats]:
        """Each run's events under the kernel and under its square; and the events' markers."""
        emphasis = np.zeros((2, self._sets.count, len(times)))
        observed = np.zeros((len(times), len(self._beta)))
        for part, near in windows(self._times, times, reach, 34):
            if near.start < near.stop:
                weights = kernel.weights(times[part], self._times[near], reach[part])
                observed[part] = weights @ self._residuals[near]
                first = run_starts(self._run[near])
                for power in (1, 2):
                    sums = np.add.reduceat(weights**power * self._weight[near], first, axis=1)
                    emphasis[power - 1, self._run[near][first], part] = sums.T
        return emphasis[0], emphasis[1], observed + emphasis[0].T @ self._mean

    def _evaluate(
        self, emphasis: Floats, observed: Floats, beta: Floats, problems: Ints
    ) -> Evaluation:
        emphasis, observed = emphasis[:, problems], observed[problems]
        moments = self._sets.moments(beta, (emphasis > 0).argmax(axis=0))
        likelihood = (observed * beta).sum(axis=1) - (emphasis * np.log(moments.total)).sum(axis=0)
        gradient = observed - np.einsum("rpq,rq->qp", moments.mean, emphasis)
        information = self._sets.information(moments, emphasis)
        if self._missed_covariance is not None:
            missed, change = (
                np.tensordot(emphasis, self._missed_covariance, (0, 0)),
                beta - self._beta,
            )
            pull = np.einsum("qab,qb->qa", missed, change)
            return (
                likelihood - (pull * change).sum(axis=1) / 2,
                gradient - pull,
                information + missed,
            )
        return likelihood, gradient, information


@cached
def shared_likelihood(cohort: Cohort, rough: bool) -> SharedLikelihood:
    return SharedLikelihood(cohort, rough)
