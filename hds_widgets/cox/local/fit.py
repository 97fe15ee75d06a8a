"""The Cox model with coefficients that change smoothly in time (Cai and Sun 2003)."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...core.bandwidths import Width
from ...core.binning import event_axis
from ...core.kernels import Kernel
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS
from ...core.time_grid import GRID_POINTS, default_times, time_range
from ...data.arrays import Bools, Floats
from ...data.cohort import Cohort
from ..partial_likelihood import partial_likelihood
from .likelihood import (
    Baseline,
    ExactLikelihood,
    LocalCoefficients,
    overall_beta,
    shared_likelihood,
)

KNOTS_IN_A_BANDWIDTH = 6
MOST_KNOTS = 400
SPARSE_EVENTS = 15
LARGEST_JUMP = 0.02


def interpolate(at: Floats, times: Floats, beta: Floats) -> Floats:
    """Coefficients at other times, from those that converged; zero if none did."""
    known = np.isfinite(beta[:, 0])
    if not known.any():
        return np.zeros((len(at), beta.shape[1]))
    return np.column_stack([np.interp(at, times[known], values) for values in beta[known].T])


def is_fitted_exactly(cohort: Cohort) -> bool:
    return (
        len(risk_sets(cohort).times) * len(cohort.rows) <= EXACT_SUBJECTS**2
        and cohort.n_events <= 10 * EXACT_SUBJECTS
    )


class LocalCox:
    """The kernel-weighted fit along the ``knots``, and the baseline hazard that goes with it.

    The knots are the event times in a small cohort, and in a large one the default times, more
    between them where β moves fast, and the events of sparse windows. Other times are fitted too.
    ``guess`` is a similar fit to start from: it makes this one a rough fit on a sample of the rows.
    """

    def __init__(
        self, cohort: Cohort, width: Width, kernel: Kernel, guess: "LocalCox | None" = None
    ) -> None:
        self.scale, self._events = partial_likelihood(cohort).scale, event_axis(cohort)
        self.width, self.kernel = width, kernel
        exact = guess is None and is_fitted_exactly(cohort)
        self._likelihood = (
            ExactLikelihood(cohort) if exact else shared_likelihood(cohort, guess is not None)
        )
        self.knots = self._events.values if exact else self._grid(cohort, guess is not None)
        if guess is None:
            # A few fits first bring the others close enough to converge in two or three steps.
            known = self.knots[::6]
            path = self._solve(known, np.tile(overall_beta(cohort), (len(known), 1)), False).beta
        else:
            known, path = guess.knots, guess.path
        self._at_knots = self._solve(self.knots, interpolate(self.knots, known, path), not exact)
        if not exact and guess is None:
            self._refine(partial_likelihood(cohort).x, cohort.rows.stop)
        self._reusable = not exact
        self.path: Floats = self._filled(self._at_knots.beta)

    def coefficients(self, times: Floats, with_covariance: bool) -> LocalCoefficients:
        knot = np.minimum(np.searchsorted(self.knots, times), len(self.knots) - 1)
        if self._reusable and (self.knots[knot] == times).all():
            return LocalCoefficients(self._at_knots.beta[knot], self._at_knots.covariance[knot])
        return self._solve(times, interpolate(times, self.knots, self.path), with_covariance)

    def has_no_events(self, times: Floats) -> Bools:
        return self._events.weight_under(self.kernel, self.width, times) == 0

    def cumulative_hazard(self, times: Floats) -> Callable[[Floats], Floats]:
        """From markers (columns) to the integral of exp(β(u)'x) against the baseline, by time."""
        baseline = self._baseline
        reached = baseline.running[np.searchsorted(self._events.values, times, side="right")]
        begins = baseline.running[baseline.first]
        ends = np.append(begins[1:], baseline.running[-1])
        pieces = (np.clip(reached[:, None], begins, ends) - begins) * baseline.factor
        used, first = np.unique(baseline.knot[begins < reached.max()], return_index=True)
        if not len(used):
            return lambda x: np.zeros((len(times), x.shape[1]))
        weights = np.add.reduceat(pieces, first, axis=1)
        path, shifts = self.path[used], baseline.shifts[used]
        return lambda x: weights @ np.exp(np.minimum(path @ x - shifts, 300))

    @cached_property
    def _baseline(self) -> Baseline:
        """Each event time takes the nearest knot's coefficients."""
        between = (self.knots[1:] + self.knots[:-1]) / 2
        first = np.append(0, np.searchsorted(self._events.values, between, side="right"))
        return self._likelihood.baseline(self.path, first)

    def _refine(self, x: Floats, stop: Floats) -> None:
        """Add knots where β moves so far between two that the hazard of someone at risk jumps."""
        events, knots, path = self._events.values, self.knots, self._filled(self._at_knots.beta)
        followed = np.minimum(np.searchsorted(stop, knots[:-1]), len(stop) - 1)
        furthest = np.maximum.reduceat(np.abs(x), followed, axis=1)
        furthest = np.maximum.accumulate(furthest[:, ::-1], axis=1)[:, ::-1]
        jumps = np.einsum("kp,pk->k", np.abs(np.diff(path, axis=0)), furthest)
        first, end = (
            np.searchsorted(events, knots[:-1], "right"),
            np.searchsorted(events, knots[1:]),
        )
        wanted = np.minimum(jumps / LARGEST_JUMP, end - first)
        wanted = (wanted * min(MOST_KNOTS / max(wanted.sum(), 1), 1)).astype(int)
        gap = np.repeat(np.arange(len(wanted)), wanted)
        if not len(gap):
            return
        place = np.arange(len(gap)) - np.searchsorted(gap, gap) + 1
        extra = events[first[gap] + (end - first)[gap] * place // (wanted[gap] + 1)]
        added = self._solve(extra, interpolate(extra, knots, path), True)
        self.knots = np.insert(knots, gap + 1, extra)
        self._at_knots = LocalCoefficients(
            np.insert(self._at_knots.beta, gap + 1, added.beta, axis=0),
            np.insert(self._at_knots.covariance, gap + 1, added.covariance, axis=0),
        )

    def _filled(self, beta: Floats) -> Floats:
        """A knot whose fit diverged takes the β of the nearest events, or else of any knots."""
        failed = np.isnan(beta[:, :1])
        if not failed.any():
            return beta
        events = self._events.values
        at_event = events.take(np.searchsorted(events, self.knots), mode="clip") == self.knots
        sources = at_event | ~(at_event & ~failed[:, 0]).any()
        return np.where(failed, interpolate(self.knots, self.knots[sources], beta[sources]), beta)

    def _grid(self, cohort: Cohort, rough: bool) -> Floats:
        times, drawn, (first, last) = self._events.values, default_times(cohort), time_range(cohort)
        # Events crowd into a few steps of the grid when follow-up has a long tail.
        shares = np.linspace(0, 1, 6 if rough else 40)
        extra = times if len(times) <= len(shares) * 2 else self._events.quantiles(shares)
        if rough:
            return np.union1d(drawn, extra[extra < last])
        spacing = np.median(self._events.reach(self.width, drawn)) / KNOTS_IN_A_BANDWIDTH
        finer = int(
            np.clip(np.ceil((last - first) / spacing / GRID_POINTS), 1, MOST_KNOTS // GRID_POINTS)
        )
        between = drawn[:-1, None] + np.diff(drawn)[:, None] * np.arange(1, finer) / finer
        late = times[times > last]
        late = late[-np.geomspace(1, len(late), 12).astype(int)] if len(late) else late
        return np.unique(np.concatenate([drawn, between.ravel(), extra, late, self._sparse(last)]))

    def _sparse(self, last: float) -> Floats:
        """The event times whose windows hold so few events that β jumps from one to the next."""
        times = self._events.values[self._events.values <= last]
        events = self._events.weight_under(self.kernel, self.width, times)
        sparse = np.flatnonzero(events < SPARSE_EVENTS * (len(self.scale) + 2))
        return times[sparse[np.argsort(events[sparse], kind="stable")[:MOST_KNOTS]]]

    def _solve(self, times: Floats, start: Floats, with_covariance: bool) -> LocalCoefficients:
        reach = self._events.reach(self.width, times)
        return self._likelihood.solve(times, reach, self.kernel, start, with_covariance)
