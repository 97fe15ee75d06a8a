"""The Cox model with coefficients that change smoothly in time (Cai and Sun 2003)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Bools, Floats, Ints, chunks
from ..data.cohort import Cohort, per_cohort
from ..data.errors import FitError
from .bandwidths import Width
from .binning import EXACT_VALUES, Axis, time_axis
from .cox import BATCH_CELLS, PartialLikelihood, cox_fit, partial_likelihood
from .folds import deal_folds
from .follow_up import time_range, time_scale
from .kernels import KERNELS, Kernel
from .risk_sets import RiskSets

MOST_ROWS_FITTED_DIRECTLY = 20_000
# Prediction tolerates more bias than an interval does (Tian, Zucker and Wei 2005).
UNDERSMOOTHING = 0.7
RULES = ("auto", "cross_validation")
CV_ROWS = 1000
CV_TIMES = 16


@dataclass(frozen=True)
class LocalCoefficients:
    """One line a time, for the standardised markers; NaN where the fit diverged or had no event."""

    beta: Floats
    covariance: Floats


def interpolate(at: Floats, times: Floats, beta: Floats) -> Floats:
    """Coefficients at other times, from those that converged; zero if none did."""
    known = np.isfinite(beta[:, 0])
    if not known.any():
        return np.zeros((len(at), beta.shape[1]))
    return np.column_stack([np.interp(at, times[known], values) for values in beta[known].T])


def _start(cohort: Cohort) -> Floats:
    try:
        return cox_fit(cohort).beta
    except FitError:
        return np.zeros(len(cohort.marker_names))


class LocalCox:
    """The kernel-weighted fit along the ``knots``, and the baseline hazard that goes with it.

    The knots are the event times in a small cohort, and a grid finer than the bandwidth in a large
    one. Only in a very large one are other times interpolated rather than fitted.
    """

    def __init__(self, cohort: Cohort, width: Width, kernel: Kernel) -> None:
        self.likelihood = partial_likelihood(cohort)
        self.axis: Axis = time_axis(cohort)
        self.width, self.kernel = width, kernel
        self.knots = self._choose_knots(cohort)
        self._interpolates = len(cohort.rows) > MOST_ROWS_FITTED_DIRECTLY and len(self.knots) < len(
            self.likelihood.sets.times
        )
        # A few rough fits first bring the others close enough to converge in two or three steps.
        scouts = self.knots[::6]
        rough = self._solve(scouts, np.tile(_start(cohort), (len(scouts), 1)), False).beta
        self._at_knots = self._solve(
            self.knots, interpolate(self.knots, scouts, rough), self._interpolates
        )
        self.path = interpolate(self.knots, self.knots, self._at_knots.beta)

    def coefficients(self, times: Floats, with_covariance: bool) -> LocalCoefficients:
        if not self._interpolates:
            return self._solve(times, interpolate(times, self.knots, self.path), with_covariance)
        # NaN spreads from a knot that failed to the times on either side of it.
        beta, covariance = (
            np.apply_along_axis(lambda values: np.interp(times, self.knots, values), 0, fitted)
            for fitted in (self._at_knots.beta, self._at_knots.covariance)
        )
        return LocalCoefficients(beta, covariance)

    def _choose_knots(self, cohort: Cohort) -> Floats:
        times = self.likelihood.sets.times
        if len(times) <= 64 or (
            len(times) <= EXACT_VALUES and len(times) * len(cohort.rows) <= EXACT_VALUES**2
        ):
            return times
        first, last = time_range(cohort)
        spacing = max(
            self.axis.reach(self.width, self.axis.values).min() / 6, time_scale(cohort) / 100
        )
        grid = np.linspace(first, last, int((last - first) / spacing) + 2)
        return np.unique(
            [*grid, *times[np.linspace(0, len(times) - 1, 10).astype(int)], (last + times[-1]) / 2]
        )

    def has_no_events(self, times: Floats) -> Bools:
        weights = self.kernel.weights(times, self.axis.values, self.axis.reach(self.width, times))
        return weights.sum(axis=1) == 0

    def _solve(self, times: Floats, start: Floats, with_covariance: bool) -> LocalCoefficients:
        likelihood = self.likelihood
        beta = np.full_like(start, np.nan)
        covariance = np.full((*start.shape, start.shape[1]), np.nan)
        for part in chunks(len(times), BATCH_CELLS // likelihood.x.size):
            reach = self.axis.reach(self.width, times[part])
            emphasis = self.kernel.weights(times[part], likelihood.sets.times, reach)
            solution = likelihood.solve(emphasis, start[part])
            good = np.flatnonzero(solution.converged)
            beta[part][good] = solution.beta[good]
            if with_covariance and len(good):
                bread = np.linalg.inv(solution.information[good])
                filling = likelihood.evaluate(solution.beta[good], emphasis[good] ** 2)[2]
                covariance[part][good] = bread @ filling @ bread
        return LocalCoefficients(beta, covariance)

    @cached_property
    def _baseline(self) -> tuple[Floats, Floats, Ints]:
        """Breslow's steps under the nearest knot's coefficients, each knot's shift and first step."""
        sets = self.likelihood.sets
        knot = np.searchsorted((self.knots[1:] + self.knots[:-1]) / 2, sets.times)
        first = np.searchsorted(knot, np.arange(len(self.knots) + 1))
        steps, shifts = np.empty(len(knot)), np.empty((len(self.knots), 1))
        for part in chunks(len(self.knots), BATCH_CELLS // len(sets.rows)):
            risk, shifts[part] = self.likelihood.relative_risk(self.path[part])
            own = np.arange(first[part.start], first[part.stop])
            steps[own] = sets.events[own] / np.maximum(
                sets.total(risk)[knot[own] - part.start, own], 1e-250
            )
        return steps, shifts, first

    def cumulative_hazard(self, times: Floats) -> Callable[[slice], Floats]:
        """For some rows, the integral of exp(beta(u)'x) against the baseline: one line a time."""
        steps, shifts, first = self._baseline
        passed = np.searchsorted(self.likelihood.sets.times, times, side="right")
        totals = np.add.reduceat(np.append(steps, 0), first)[:-1] * (first[1:] > first[:-1])
        weights = totals * (first[1:] <= passed[:, None])
        current = np.searchsorted(first, passed, side="right") - 1
        for line in np.flatnonzero(first[current] < passed):
            weights[line, current[line]] = steps[first[current[line]] : passed[line]].sum()
        return lambda rows: weights @ np.exp(self.path @ self.likelihood.x[:, rows] - shifts)


def prediction_errors(cohort: Cohort, bandwidths: Floats, folds: int, kernel: Kernel) -> Floats:
    """Minus the log partial likelihood of each fold under the others' beta(t), summed (§2.2.3).

    Where a local fit fails it predicts nothing, as if beta were zero.
    """
    rows, errors = cohort.rows, np.zeros(len(bandwidths))
    fold = deal_folds(cohort, folds)[rows.subject]
    first, last = time_range(cohort)
    for number in range(folds):
        held, rest = rows.take(fold == number), rows.take(fold != number)
        cases = np.flatnonzero(held.event & (held.stop >= first) & (held.stop <= last))
        if not len(cases) or not rest.event.any():
            continue
        times = held.stop[cases]
        knots = np.unique(times)
        if len(knots) > 2 * CV_TIMES:
            knots = np.unique(
                np.append(
                    np.quantile(times, np.linspace(0, 1, CV_TIMES)),
                    np.linspace(first, last, CV_TIMES),
                )
            )
        likelihood = PartialLikelihood(RiskSets(rest))
        emphasis = kernel.weights(
            np.tile(knots, len(bandwidths)),
            likelihood.sets.times,
            np.repeat(bandwidths, len(knots)),
        )
        solution = likelihood.solve(emphasis, _start(cohort))
        paths = (solution.beta * solution.converged[:, None] / likelihood.scale).reshape(
            len(bandwidths), len(knots), -1
        )
        at_risk = (held.start < times[:, None]) & (times[:, None] <= held.stop)
        for index, path in enumerate(paths):
            predictor = interpolate(times, knots, path) @ (held.markers - likelihood.centre).T
            predictor -= predictor[np.arange(len(cases)), cases][:, None]
            rivals = np.exp(np.minimum(predictor, 600)) * at_risk
            errors[index] += held.weight[cases] @ np.log(rivals @ held.weight)
    return errors


@per_cohort
def cross_validated_bandwidth(cohort: Cohort, folds: int, kernel: str) -> float:
    """The time bandwidth of the local fit with the least K-fold prediction error.

    Cohorts with many events are thinned evenly first, and the choice narrowed in proportion to
    the cube root of the thinning.
    """
    thinning = min(len(cohort.rows) // CV_ROWS, cohort.n_events // 200)
    sample = cohort
    if thinning > 1:
        sample = cohort.reweighted((deal_folds(cohort, thinning, seed=0) == 0).astype(float))
    bandwidths = np.geomspace(0.08, 0.64, 7) * time_scale(cohort)
    errors = prediction_errors(sample, bandwidths, folds, KERNELS[kernel])
    best = np.flatnonzero(errors <= errors.min() + 1e-7)[-1]
    return float(bandwidths[best] / max(thinning, 1) ** (1 / 3))


def local_bandwidth(cohort: Cohort, kernel: str, rule: str = "auto", folds: int = 5) -> float:
    return cross_validated_bandwidth(cohort, folds, kernel) * (
        UNDERSMOOTHING if rule == "auto" else 1
    )
