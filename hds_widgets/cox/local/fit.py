"""The Cox model with coefficients that change smoothly in time (Cai and Sun 2003).

β(t) is exact in any cohort. The cumulative hazard needs it at every event time, but it changes little
from one to the next. So it is fitted at *knots*, and each event time shares its hazard between the
knots on either side. Knots are added until that is as accurate as the cohort's size requires.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ...core.bandwidths import Width
from ...core.binning import event_axis
from ...core.kernels import Kernel
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_HAZARD_TOLERANCE, EXACT_SUBJECTS, HAZARD_TOLERANCE, MOST_KNOTS
from ...data import progress
from ...data.arrays import Bools, Floats, Ints, chunks
from ...data.cohort import Cohort
from ..newton import STEP_TOLERANCE
from ..partial_likelihood import BATCH_CELLS, partial_likelihood, shifted_risk
from .likelihood import (
    LocalCoefficients,
    fit_locally,
    interpolate,
    overall_beta,
)

# The knots to begin with, and the most pieces that one round cuts a gap into before it looks again.
FIRST_KNOTS, MOST_PIECES = 12, 4


class LocalCox:
    """β(t) under a kernel in time, and the cumulative hazard that goes with it."""

    def __init__(self, cohort: Cohort, width: Width, kernel: Kernel) -> None:
        self._likelihood, self._events = partial_likelihood(cohort), event_axis(cohort)
        self._width, self._kernel, self._overall = width, kernel, overall_beta(cohort)
        is_large = cohort.n_subjects > EXACT_SUBJECTS
        self._tolerance = HAZARD_TOLERANCE if is_large else EXACT_HAZARD_TOLERANCE
        self._most_knots = MOST_KNOTS if is_large else len(self._events)
        self._pooled, self.scale = risk_sets(cohort), self._likelihood.scale

    def coefficients(
        self, times: Floats, with_covariance: bool = False, start: Floats | None = None
    ) -> LocalCoefficients:
        """A fit at each time. A ``start`` near each one saves some steps."""
        start = self._overall if start is None else start
        return self._fit(times, start, STEP_TOLERANCE, with_covariance)

    def covariance(self, times: Floats, local: LocalCoefficients) -> Floats:
        """That of these fits. With sampling weights it is the sandwich over subjects."""
        covariance = local.covariance.copy()
        if self._likelihood.is_sampled:
            for line, influence in self.influences(times, local):
                covariance[line] = self._likelihood.sandwich(influence)
        return covariance

    def influences(self, times: Floats, local: LocalCoefficients) -> Iterator[tuple[int, Floats]]:
        """For each fit that converged: its number, and the derivative of β by each row's weight."""
        likelihood, reach = self._likelihood, self._events.reach(self._width, times)
        for line in progress.steps(np.flatnonzero(np.isfinite(local.beta[:, 0])).tolist()):
            emphasis = self._kernel.weights(times[[line]], likelihood.sets.times, reach[[line]])[0]
            residuals = likelihood.score_residuals(local.beta[line], emphasis)
            yield line, local.inverse_information[line] @ residuals

    def has_no_events(self, times: Floats) -> Bools:
        return self._events.weight_under(self._kernel, self._width, times) == 0

    def path(self, times: Floats) -> Floats:
        """β interpolated between the knots, bridging those whose fit diverged."""
        return interpolate(times, self._knot_times, self._knots[1])

    def cumulative_hazard(self, times: Floats, stratum: int = 0) -> Callable[[Floats], Floats]:
        """From markers (columns) to the integral of exp(β(u)'x) dΛ₀(u) up to each sorted time (lines)."""
        sets, knots = self._likelihood.sets, self._knot_times
        steps, beta, shift = self._baseline_hazard
        own = np.flatnonzero((sets.stratum_of_time == stratum) & (sets.times <= times[-1]))
        # Steps under different β may differ hugely in size, so each knot has its own sums.
        width, own_times = len(knots) + 1, sets.times[own]
        cell = times.searchsorted(own_times) * width + knots.searchsorted(own_times, "right") - 1
        by_knot = np.bincount(
            np.append(cell, cell + 1), steps.take(own, axis=1).ravel(), len(times) * width
        )
        by_knot = by_knot.reshape(-1, width).cumsum(axis=0)
        begun = np.flatnonzero(by_knot.any(axis=0))
        by_knot, beta, shift = by_knot[:, begun], beta[begun], shift[begun]
        return lambda x: by_knot @ shifted_risk(beta, x, shift)

    def _fit(
        self, times: Floats, start: Floats, tolerance: float, with_covariance: bool = False
    ) -> LocalCoefficients:
        reach = self._events.reach(self._width, times)
        local = fit_locally(
            self._likelihood, times, reach, self._kernel, start, tolerance, with_covariance
        )
        # A neighbour's β may let one outlier swamp the risk sets, which looks like divergence.
        failed = local.lost
        if failed.any() and start is not self._overall:
            again = self._fit(times[failed], self._overall, tolerance, with_covariance)
            local.beta[failed], local.covariance[failed] = again.beta, again.covariance
            local.inverse_information[failed] = again.inverse_information
        return local

    @cached_property
    def _knots(self) -> tuple[Ints, Floats]:
        """The numbers of the event times at which β is fitted, and those fits."""
        times, knots = self._events.values, self._first_knots()
        # Newton's last step leaves an error of about its square in a predictor.
        last_step = np.sqrt(self._tolerance) / max(self._furthest, 1)
        beta = self._fit(times[knots], self._overall, last_step).beta
        while len(more := self._more_knots(knots, beta)):
            start = interpolate(times[more], times[knots], beta)
            added = self._fit(times[more], start, last_step)
            place = np.searchsorted(knots, more)
            knots, beta = np.insert(knots, place, more), np.insert(beta, place, added.beta, axis=0)
        return knots, beta

    @property
    def _knot_times(self) -> Floats:
        return self._events.values[self._knots[0]]

    def _first_knots(self) -> Ints:
        """Even in the number of event times passed."""
        return np.unique(np.linspace(0, len(self._events) - 1, FIRST_KNOTS).round().astype(int))

    def _more_knots(self, knots: Ints, beta: Floats) -> Ints:
        """Those that cut up the doubtful gaps, the worst first."""
        times, sizes = self._events.values[knots], np.diff(knots)
        # So few fits cost less than a further round would.
        if (sizes - 1).sum() * len(self._likelihood.sets.rows) < BATCH_CELLS:
            return np.setdiff1d(np.arange(len(self._events)), knots)
        # An error in someone's hazard moves their cumulative hazard by the gap's share of it.
        cumulative = self._cumulative[knots]
        excess = _hazard_errors(times, beta * self._furthest) / self._tolerance
        excess *= np.diff(cumulative) / cumulative[1:]
        # That falls with the cube of a gap's length. Fits more than a bandwidth apart can agree and
        # still miss a swing between them.
        widths = np.diff(times) / self._events.reach(self._width, times[1:])
        pieces = np.ceil(np.minimum(np.maximum(np.cbrt(excess), widths), MOST_PIECES))
        pieces = np.minimum(pieces.astype(int), sizes)
        gaps = np.argsort(-excess, kind="stable")
        gaps = gaps[pieces[gaps] > 1]
        gaps = gaps[np.cumsum(pieces[gaps] - 1) <= self._most_knots - len(knots)]
        cuts = np.arange(1, MOST_PIECES) / pieces[gaps, None]
        more = knots[gaps, None] + (cuts * sizes[gaps, None]).round().astype(int)
        return np.unique(more[cuts < 1])

    @cached_property
    def _cumulative(self) -> Floats:
        return np.cumsum(self._pooled.events / self._pooled.at_risk)

    @cached_property
    def _furthest(self) -> float:
        """The greatest distance of anyone's markers from the centre."""
        x = self._likelihood.x
        return float(np.sqrt(np.einsum("pn,pn->n", x, x).max()))

    @cached_property
    def _baseline_hazard(self) -> tuple[Floats, Floats, Floats]:
        """Breslow's steps at the likelihood's times, and each knot's β and shift.

        The steps have two lines: the part under the last knot's β, and that under the next one's.
        """
        times, knots = self._likelihood.sets.times, self._knot_times
        beta, numbers = self.path(knots), np.arange(len(knots))
        place = np.interp(times, knots, numbers)
        steps, shift = np.zeros((2, len(times))), np.empty((len(beta), 1))
        # A few knots at a time share the search for their rows.
        for part in chunks(len(beta), max(BATCH_CELLS // len(self._likelihood.sets.rows), 4)):
            near = slice(place.searchsorted(part.start - 1, "right"), place.searchsorted(part.stop))
            window = self._likelihood.window(*times[near][[0, -1]])
            ahead = np.interp(window.sets.times, knots, numbers) - numbers[part, None]
            own, shift[part] = window.breslow_steps(beta[part], np.maximum(1 - np.abs(ahead), 0))
            for line, side in zip(steps, (ahead >= 0, ahead < 0), strict=True):
                line[near] += own.sum(axis=0, where=side)[: near.stop - near.start]
        return steps, beta, shift


def _hazard_errors(times: Floats, predictor: Floats) -> Floats:
    """For each gap, about the most that a hazard can err by if it is interpolated between the ends.

    ``predictor`` is β at each knot (lines) times the greatest distance of anyone's markers.
    """
    lengths, change = np.diff(times), np.diff(predictor, axis=0)
    turn = np.linalg.norm(np.diff(change / lengths[:, None], axis=0), axis=1)
    bend = np.pad(np.nan_to_num(turn) / (lengths[1:] + lengths[:-1]), 1)
    # The path leaves the straight line, and the exponential of a straight line is not one.
    errors = np.maximum(bend[1:], bend[:-1]) * lengths**2 / 4 + np.vecdot(change, change) / 8
    return np.where(np.isnan(errors), np.inf, errors)
