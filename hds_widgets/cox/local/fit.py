"""The Cox model with coefficients that change smoothly in time (Cai and Sun 2003).

β(t) is exact in any cohort. The cumulative hazard needs it at every event time, which a large cohort
cannot afford: there, each event time takes the β of the nearest of a hundred or more *knots*.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ...core.bandwidths import Width
from ...core.binning import event_axis
from ...core.kernels import Kernel
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS, HAZARD_TOLERANCE, KNOTS_A_ROUND, MOST_KNOTS
from ...data.arrays import Bools, Floats, Ints, chunks
from ...data.cohort import Cohort
from ..newton import STEP_TOLERANCE
from ..partial_likelihood import BATCH_CELLS, partial_likelihood, shifted_risk
from .likelihood import (
    PREDICTOR_TOLERANCE,
    LocalCoefficients,
    fit_locally,
    interpolate,
    overall_beta,
)


class LocalCox:
    """β(t) under a kernel in time, and the cumulative hazard that goes with it."""

    def __init__(self, cohort: Cohort, width: Width, kernel: Kernel) -> None:
        self._likelihood, self._events = partial_likelihood(cohort), event_axis(cohort)
        self._width, self._kernel, self._overall = width, kernel, overall_beta(cohort)
        self._is_large = cohort.n_subjects > EXACT_SUBJECTS
        self._pooled, self.scale = risk_sets(cohort), self._likelihood.scale
        # With strata, the likelihood has an event time once for each stratum that has an event then.
        self._time_number = np.searchsorted(self._events.values, self._likelihood.sets.times)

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
        for line in np.flatnonzero(np.isfinite(local.beta[:, 0])).tolist():
            emphasis = self._kernel.weights(times[[line]], likelihood.sets.times, reach[[line]])[0]
            residuals = likelihood.score_residuals(local.beta[line], emphasis)
            yield line, local.inverse_information[line] @ residuals

    def has_no_events(self, times: Floats) -> Bools:
        return self._events.weight_under(self._kernel, self._width, times) == 0

    def path(self, times: Floats) -> Floats:
        """β interpolated between the knots, bridging those whose fit diverged."""
        knots, beta = self._knots
        return interpolate(times, self._events.values[knots], beta)

    def cumulative_hazard(self, times: Floats, stratum: int = 0) -> Callable[[Floats], Floats]:
        """From markers (columns) to the integral of exp(β(u)'x) dΛ₀(u) up to each time (lines)."""
        first, end, beta = self._periods
        (steps, shift), own = (
            self._baseline_hazard,
            self._likelihood.sets.stratum_of_time == stratum,
        )
        steps = np.bincount(self._time_number, steps * own).astype(float)
        passed = np.searchsorted(self._events.values, times, side="right")
        # Steps under different β may differ hugely in size, so no sum runs across two periods.
        by_period = np.add.reduceat(steps, first) * (end <= passed[:, None])
        for line, period in enumerate(np.searchsorted(first, passed) - 1):
            if period >= 0:
                by_period[line, period] = steps[first[period] : passed[line]].sum()
        begun = first < passed.max()
        by_period, beta, shift = by_period[:, begun], beta[begun], shift[begun]
        return lambda x: by_period @ shifted_risk(beta, x, shift)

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
        tolerance = PREDICTOR_TOLERANCE / max(self._furthest, 1)
        beta = self._fit(times[knots], self._overall, tolerance).beta
        while len(more := self._more_knots(knots, beta)):
            added = self._fit(times[more], interpolate(times[more], times[knots], beta), tolerance)
            place = np.searchsorted(knots, more)
            knots, beta = np.insert(knots, place, more), np.insert(beta, place, added.beta, axis=0)
        return knots, beta

    def _first_knots(self) -> Ints:
        """Even in the log odds of the share of events passed, and so close at both ends."""
        events = self._events.weight
        share = (np.cumsum(events) - events / 2) / events.sum()
        log_odds = np.log(share / (1 - share))
        steps = np.linspace(log_odds[0], log_odds[-1], KNOTS_A_ROUND)
        return np.unique(np.searchsorted(log_odds, steps))

    def _more_knots(self, knots: Ints, beta: Floats) -> Ints:
        """In a small cohort, all the other event times. In a large one, the middles of doubtful gaps."""
        if not self._is_large:
            return np.setdiff1d(np.arange(len(self._events)), knots)
        sets = self._pooled
        # The change in β bounds that in anyone's log hazard, which moves the cumulative hazard in
        # proportion to the gap's share of it.
        change = np.linalg.norm(np.diff(beta, axis=0), axis=1)
        change[np.isnan(change)] = np.inf
        cumulative = np.cumsum(sets.events / sets.at_risk)[knots]
        effect = change * self._furthest * np.diff(cumulative) / cumulative[1:]
        # Fits more than a bandwidth apart can agree and still miss a swing between them.
        times = sets.times[knots]
        is_wide = np.diff(times) > self._events.reach(self._width, times[1:])
        gaps = np.flatnonzero((is_wide | (effect > HAZARD_TOLERANCE)) & (np.diff(knots) > 1))
        worst = np.argsort(-effect[gaps], kind="stable")
        gaps = np.sort(gaps[worst[: min(KNOTS_A_ROUND, MOST_KNOTS - len(knots))]])
        return (knots[gaps] + knots[gaps + 1]) // 2

    @cached_property
    def _furthest(self) -> float:
        """The greatest distance of anyone's markers from the centre."""
        x = self._likelihood.x
        return float(np.sqrt(np.einsum("pn,pn->n", x, x).max()))

    @cached_property
    def _periods(self) -> tuple[Ints, Ints, Floats]:
        """The event times numbered ``first <= k < end`` are nearest each knot, and take its β."""
        knots = self._knots[0]
        cuts = (knots[:-1] + knots[1:]) // 2 + 1
        beta = self.path(self._events.values[knots])
        return np.append(0, cuts), np.append(cuts, len(self._events)), beta

    @cached_property
    def _baseline_hazard(self) -> tuple[Floats, Floats]:
        """Breslow's step at each of the likelihood's times under its period's β, and each period's shift."""
        first, end, beta = self._periods
        steps, shift = np.empty(len(self._time_number)), np.empty((len(beta), 1))
        # A few periods at a time share the search for their rows.
        for part in chunks(len(beta), max(BATCH_CELLS // len(self._likelihood.sets.rows), 8)):
            low, high = np.searchsorted(self._time_number, [first[part.start], end[part.stop - 1]])
            window = self._likelihood.window(*self._likelihood.sets.times[[low, high - 1]])
            number = np.searchsorted(self._events.values, window.sets.times)
            own = (first[part, None] <= number) & (number < end[part, None])
            by_period, shift[part] = window.breslow_steps(beta[part], own * 1.0)
            steps[low:high] = by_period.sum(axis=0)[: high - low]
        return steps, shift
