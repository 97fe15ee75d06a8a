"""Mutual information between a marker and a censored time (Liang 2015, §4.3.4)."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.bandwidths import Bandwidth
from ...core.cache import cached
from ...core.kernels import kernel_named
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, Ints, divide
from ...data.cohort import Cohort
from ...hazard.surface.dependence import dependence_p_value
from ...hazard.surface.fit import surface_for
from ..curve import Curve
from ..estimator import NO_EVENTS, Estimate
from ..event_points import event_table
from ..strip_estimator import StripEstimator
from .divergences import divergence_named
from .integrand import StripTerms, competing_incidence
from .surface_terms import SurfaceTerms

METHODS = ("surface", "strips")


@cached
def information_decimals(cohort: Cohort) -> int:
    """How many to show. The integral is as small as the share who have had the event."""
    sets = risk_sets(cohort)
    incidence = max(sets.incidence_steps.sum(), 1e-6)
    return 2 if incidence >= 0.4 else 3 + int(-np.log10(incidence))


class MutualInformation(StripEstimator):
    """How much the marker tells about the time of the event, in nats.

    It is 0 for a useless marker, and no one-to-one change of the marker or of time alters it.
    ``curve()`` gives the information about whether, and when, the event happens by each time t. By
    default it comes from the smooth surface, with an interval.

    Parameters
    ----------
    marker_bandwidth : float, Nearest, Normalised or str, default "auto"
        A half-width in the marker's units. "auto" is the method's own choice; "likelihood" and
        "schoenfeld" take the width at which strips cross-validate best.
    time_bandwidth : float, Nearest or str, default "auto"
        A half-width in the cohort's time unit, one of the same rules, or "patil".
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window. Only strips use it.
    bias_correction : bool, default True
        False gives the uncorrected estimator from strips, whatever the ``method``. That finds signal
        in pure noise.
    divergence : {"kl", "hellinger", "chi_squared"}, default "kl"
        What replaces the logarithm in comparing the markers of the cases with those of the
        controls.
    method : {"surface", "strips"}, default "surface"
        With "strips", events are counted in a window of marker and time around each case. Its
        interval needs ``bootstrap`` or ``summarize``.

    Attributes
    ----------
    estimate_ : float
        The integral up to the last event. It needs no extrapolation.
    lower_, upper_ : float
        Its 95% interval; NaN for strips.
    incidence_ : float
        The cumulative incidence of the event, against which the integral is taken.
    support_ : float
        The share of all event times that the integral covers: ``incidence_``, plus that of any
        competing causes by the end of follow-up.
    extrapolated_ : float
        ``estimate_ / support_``: a guess at the information about the uncensored time.

    Notes
    -----
    A case at time u with the marker M has the hazard λ(u|M), where everyone's is λ(u). The information
    is the area under the cases' mean log hazard ratio, drawn against the share F(u) who have had the
    event:

        I(t) = ∫₀ᵗ E[log(λ(u|M) / λ(u)) | T = u] dF(u)

    Censoring must be independent of the event time given the markers.

    With competing causes, λ is cause-specific and F is the event's cumulative incidence. That is
    this cause's part of the information about the time and the cause together, and the parts of one
    marker add up to the whole. With strata it is the mean of the strata's own information, weighted
    by their sizes. Sampling weights enter every sum.

    ``docs/information.md`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> fitted = hw.MutualInformation().fit(hw.datasets.pbc())
    >>> print(f"{fitted.estimate_:.2f} ({fitted.lower_:.2f} to {fitted.upper_:.2f})")
    0.41 (0.27 to 0.54)
    """

    label = "Mutual information"
    meaning = "The information is what the marker tells of the event time; a useless one gives 0"
    reference = 0.0

    def __init__(
        self,
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
        kernel: str = "epanechnikov",
        bias_correction: bool = True,
        divergence: str = "kl",
        method: str = "surface",
    ) -> None:
        super().__init__(marker_bandwidth, time_bandwidth, kernel, bias_correction)
        self.divergence, self.method = divergence, method

    @property
    def uses_strips(self) -> bool:
        return self.method == "strips" or not self.bias_correction

    def _fit(self, cohort: Cohort) -> None:
        if self.method not in METHODS:
            raise ValueError(f"There is no method {self.method!r}. Choose from {METHODS}.")
        power, name = divergence_named(self.divergence)
        self.measure = f"{name} up to t"
        self._terms: StripTerms | SurfaceTerms
        if self.uses_strips:
            super()._fit(cohort)
            self._terms = StripTerms(self._strips, power, bool(self.bias_correction))
        else:
            surface = surface_for(cohort, *self._surface_bandwidths(cohort))
            self.marker_bandwidth_, self.time_bandwidth_ = surface.marker_width, surface.time_width
            self._terms = SurfaceTerms(cohort, surface, power)
        self.estimate_ = float(self._terms.totals.sum())
        self.incidence_ = float(self._terms.shares.sum())
        others = competing_incidence(cohort, bool(self.bias_correction))
        self.support_ = self.incidence_ + min(others, max(1 - self.incidence_, 0))
        self.extrapolated_ = self.estimate_ / self.support_

    def _surface_bandwidths(self, cohort: Cohort) -> tuple[Bandwidth, Bandwidth]:
        """The dissertation's rules for a bandwidth are the strips' to apply."""
        kernel_named(self.kernel)
        marker, time = self.marker_bandwidth, self.time_bandwidth
        if not any(isinstance(width, str) and width != "auto" for width in (marker, time)):
            return marker, time
        strips = self._strips_for(cohort)
        return (
            marker if marker == "auto" else strips.marker_width,
            time if time == "auto" else strips.time_width,
        )

    @property
    def lower_(self) -> float:
        return float(self.total().lower[0])

    @property
    def upper_(self) -> float:
        return float(self.total().upper[0])

    def total(self) -> Curve:
        """The curve at the last event.

        Returns
        -------
        Curve
            ``estimate_`` with its standard error and interval.
        """
        return self.curve(risk_sets(self.cohort_).times[-1:])

    def event_values(self, events: Ints | slice = slice(None)) -> Floats:
        """The log ratios of these events, numbered in order of time."""
        return self._terms.of_events(events)

    def points(self) -> pd.DataFrame:
        """The terms of the integral.

        Returns
        -------
        DataFrame
            One line an event: ``time``, ``marker``, ``log_ratio`` and ``weight``.
        """
        weight = self._terms.event_shares()
        return event_table(self.cohort_, log_ratio=self.event_values(), weight=weight)

    def steps(self) -> tuple[Floats, Floats, Floats]:
        """The integral by event time.

        Returns
        -------
        tuple of arrays
            The times, the share of all event times at each, and the mean log ratio there.
        """
        terms = self._terms
        return terms.columns.highest, terms.shares, divide(terms.totals, terms.shares, 0)

    def decomposition(self, times: ArrayLike | None = None) -> Curve:
        """The information at each time: the cases' mean log hazard ratio.

        Parameters
        ----------
        times : array-like of float, optional
            Times in the cohort's unit. By default 100 of them, as far as enough subjects are at
            risk.

        Returns
        -------
        Curve
            Without an interval.
        """
        running = self.curve(times, with_se=False)
        values = self._terms.rate(running.times.astype(float))
        note = np.where(
            running.at_risk <= 0, "nobody is at risk", np.where(np.isnan(values), NO_EVENTS, "")
        )
        values[note != ""] = np.nan
        return replace(
            running,
            estimate=values,
            note=note.astype(object),
            measure=self.measure.replace("up to", "at"),
        )

    @property
    def has_subject_errors(self) -> bool:
        return not self.uses_strips

    def subject_errors(self, times: Floats) -> Floats:
        """Each subject's part in the error of the surface's integral, for a paired contrast."""
        assert isinstance(self._terms, SurfaceTerms)
        return self._terms.subject_errors(times)

    def summaries(self, times: Floats) -> dict[str, float]:
        return {"information": self.estimate_, "extrapolated": self.extrapolated_}

    def bias_probes(self) -> list[tuple[Self, int]]:
        return super().bias_probes() if self.uses_strips else []

    def under_null(self) -> Self:
        return self.frozen() if self.uses_strips else self.clone()

    def _definition(self) -> str:
        part = "this cause's part of the information about time and cause"
        return self.definition + f"; {part}" * self.cohort_.rows.has_competing

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return {"beyond the end of follow-up": times > risk_sets(self.cohort_).period[1]}

    def _default_times(self) -> Floats:
        events = risk_sets(self.cohort_).times
        return np.unique(np.linspace(events[0], events[-1], 100))

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        terms = self._terms
        if isinstance(terms, StripTerms):
            return Estimate(terms.columns.running_total(terms.totals, times))
        running = terms.running(times)
        if not with_se:
            return Estimate(running.estimate)
        limits = running.limits(terms.simultaneous_critical, dependence_p_value(self.cohort_))
        return Estimate(running.estimate, running.se, limits=limits)
