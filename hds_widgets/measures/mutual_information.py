"""Mutual information between a marker and a censored time (Liang 2015, §4.3.4)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.arrays import Bools, Floats, Ints, divide
from ..data.cohort import Cohort, per_cohort
from ..survival.bandwidths import Bandwidth
from ..survival.box_counts import boxes_of
from ..survival.boxes import hazard_ratios_by_box
from ..survival.case_ratios import CaseRatios
from ..survival.censoring import censoring_model
from ..survival.kernels import Regression
from ..survival.risk_sets import risk_sets
from .curve import Curve
from .estimator import NO_EVENTS, Estimate
from .event_points import event_table
from .strip_estimator import StripEstimator

# Each is the cases' mean of (r**power - 1) / power, r being the hazard ratio; power 0 is log r.
DIVERGENCES = {
    "kl": (0.0, "Information (nats)"),
    "hellinger": (-0.5, "Hellinger divergence"),
    "chi_squared": (1.0, "χ² divergence"),
}
TOTAL_VARIATION = (
    "Total variation cannot be estimated soundly: |r - 1| has a corner at 1, so the noise in the "
    "ratio r counts as signal in full, and no correction from the counts removes it."
)


@per_cohort
def event_shares(cohort: Cohort, conditional: bool) -> Floats:
    """The share of the event-time distribution F that each event stands for."""
    sets, rows = risk_sets(cohort), cohort.rows
    weight = rows.weight[sets.event_rows]
    if conditional and rows.is_baseline:
        return (
            weight / censoring_model(cohort, True).before_exit[sets.event_rows] / rows.weight.sum()
        )
    return (
        weight
        * (sets.survival(sets.times, before=True) * sets.hazard / sets.events)[sets.time_of_event]
    )


@per_cohort
def information_decimals(cohort: Cohort) -> int:
    """How many to show. The integral is as small as the share who have had the event."""
    sets = risk_sets(cohort)
    incidence = max(1 - sets.survival(sets.times[-1:])[0], 1e-6)
    return 2 if incidence >= 0.4 else 3 + int(-np.log10(incidence))


@per_cohort
def _box_shares(cohort: Cohort, conditional: bool) -> tuple[Floats, Floats]:
    """The shares of F by box, and by the boxes' times."""
    boxes = boxes_of(cohort)
    shares = np.bincount(boxes.of_event, event_shares(cohort, conditional)).astype(float)
    return shares, np.bincount(boxes.column, shares).astype(float)


class MutualInformation(StripEstimator):
    """The mean log ratio of the cases' hazard to everyone's, in nats.

    ``curve()`` is the running integral, the information about min(T, t). The correction counts
    events in boxes, whatever the kernel, and weights them for censoring that depends on the marker.
    The settings are those of ``StripEstimator``, and ``divergence``: "hellinger" or "chi_squared"
    replaces the logarithm in comparing the cases' markers with the controls' at each time.

    Attributes
    ----------
    estimate_
        The integral up to the last event. It needs no extrapolation.
    support_
        The share of all event times that the integral covers.
    extrapolated_
        ``estimate_ / support_``: a guess at the information about the uncensored time.
    """

    label = "Mutual information"
    reference = 0.0

    def __init__(
        self,
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
        kernel: str = "epanechnikov",
        bias_correction: bool = True,
        divergence: str = "kl",
    ) -> None:
        super().__init__(marker_bandwidth, time_bandwidth, kernel, bias_correction)
        self.divergence = divergence

    def _fit(self, cohort: Cohort) -> None:
        super()._fit(cohort)
        if self.divergence not in DIVERGENCES:
            reason = (
                TOTAL_VARIATION
                if self.divergence == "total_variation"
                else f"There is no divergence {self.divergence!r}."
            )
            raise ValueError(f"{reason} Choose from {', '.join(DIVERGENCES)}.")
        power, name = DIVERGENCES[self.divergence]
        self.measure = f"{name} up to t"
        self._boxes = boxes = boxes_of(cohort)
        if self.bias_correction:
            ratios = hazard_ratios_by_box(self._strips, power)
        else:
            ratios = CaseRatios(self._strips, leave_out=False).of(slice(None))
            ratios = ratios**power if power else np.log(ratios)
            ratios = np.bincount(boxes.of_event, ratios) / np.bincount(boxes.of_event)
        self._terms = (ratios - 1) / power if power else ratios
        shares, self._shares = _box_shares(cohort, bool(self.bias_correction))
        self._totals = np.bincount(boxes.column, shares * self._terms).astype(float)
        self.estimate_, self.support_ = float(self._totals.sum()), float(self._shares.sum())
        self.extrapolated_ = self.estimate_ / self.support_

    def event_values(self, events: Ints | slice = slice(None)) -> Floats:
        """The log ratios of these events, numbered in order of time."""
        return self._terms[self._boxes.of_event[events]]

    def points(self) -> pd.DataFrame:
        """The terms of the integral, one an event: ``time``, ``marker``, ``log_ratio``, ``weight``."""
        shares = event_shares(self.cohort_, bool(self.bias_correction))
        return event_table(self.cohort_, log_ratio=self.event_values(), weight=shares)

    def steps(self) -> tuple[Floats, Floats, Floats]:
        """The integral by event time: the times, the share of F at each, and the mean log ratio."""
        return (
            self._boxes.columns.highest,
            self._shares,
            divide(self._totals, self._shares, 0),
        )

    def decomposition(self, times: ArrayLike | None = None) -> Curve:
        """The information at each time: the cases' mean log ratio, smoothed with the time kernel."""
        running = self.curve(times)
        at, columns = running.times.astype(float), self._boxes.columns
        reach = self._strips.time_reach(at)
        values = Regression(columns.values, self._totals, self._shares).means(
            at, reach, self._strips.kernel
        )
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

    def summaries(self, times: Floats) -> dict[str, float]:
        return {"information": self.estimate_, "extrapolated": self.extrapolated_}

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return {"beyond the end of follow-up": times > self.cohort_.rows.stop[-1]}

    def _default_times(self) -> Floats:
        events = risk_sets(self.cohort_).times
        return np.unique(np.linspace(events[0], events[-1], 100))

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        return Estimate(self._boxes.columns.running_total(self._totals, times))
