"""HDS(t) by smoothing each case's hazard ratio (Liang 2015, §4.3.3)."""

import numpy as np
import pandas as pd

from ...core.bandwidths import Bandwidth, resolve
from ...core.binning import event_axis
from ...core.time_grid import default_times
from ...data.arrays import Floats, Ints
from ...data.cohort import Cohort
from ...hazard.strips.case_ratios import CaseRatios
from ..estimator import NO_EVENTS, Estimate
from ..event_points import event_table
from ..strip_estimator import StripHDS, sparse_strata, sparse_windows


class GraphicalHDS(StripHDS):
    """HDS(t) as a running mean of each case's strip hazard over the hazard of everyone.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    A strip holds the subjects whose score is within a marker bandwidth of some value, and its
    hazard is their Nelson-Aalen steps smoothed with a kernel in time. The score is a single marker
    as it is, or the Cox linear predictor of several.

    Parameters
    ----------
    marker_bandwidth : float, Nearest, Normalised or str, default "auto"
        The half-width of a strip, in the marker's units, or a rule. "likelihood" and "schoenfeld"
        take the width that cross-validates best. "auto" takes a narrower version of the first, on the
        marker's ranks.
    time_bandwidth : float, Nearest or str, default "auto"
        The half-width of the time window, in the cohort's unit, or a rule: "auto", "likelihood" or
        "schoenfeld" for cross-validation together with a marker bandwidth, or "patil" for that of
        everyone's hazard.
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window.
    bias_correction : bool, default True
        False gives the uncorrected estimator, which finds signal in pure noise.
    smoother_bandwidth : float, Nearest or "auto", default "auto"
        The half-width of the running mean. "auto" is the time bandwidth.

    Attributes
    ----------
    marker_bandwidth_, time_bandwidth_ : float or Nearest
        The bandwidths in use, after any rule has chosen.

    Notes
    -----
    Case i has the event at tᵢ. Its ratio ρᵢ is the hazard of its own strip then, divided by that of
    everyone. With kᵢ the weight that the kernel around t gives to tᵢ,

        HDS(t) = (Σ kᵢ ρᵢ) / (Σ kᵢ)

    The correction leaves each case out of its own ratio. It assumes no model, but censoring must be
    unrelated to the marker. ``bootstrap`` gives the intervals.

    With competing causes both hazards are cause-specific. With strata both are those of the case's
    own stratum. With sampling weights every sum is weighted, and the correction also offsets the
    noise of a sampled risk set.

    ``docs/methods.md#graphical`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.GraphicalHDS(0.5, 400).fit(pbc).values([365, 1100]).round(2)
    array([7.26, 4.15])
    """

    name = "graphical"
    label = "Graphical"
    menu_order = 20
    methods = "by kernel regression of each case's ratio of strip hazard to marginal hazard"

    def __init__(
        self,
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
        kernel: str = "epanechnikov",
        bias_correction: bool = True,
        smoother_bandwidth: Bandwidth = "auto",
    ) -> None:
        super().__init__(marker_bandwidth, time_bandwidth, kernel, bias_correction)
        self.smoother_bandwidth = smoother_bandwidth

    def _fit(self, cohort: Cohort) -> None:
        super()._fit(cohort)
        self._smoother = finest = self.time_bandwidth_
        if self.smoother_bandwidth != "auto":
            self._smoother = resolve(self.smoother_bandwidth, "smoother_bandwidth", ["auto"], float)
            axis, times = event_axis(cohort), default_times(cohort)
            finest = min(finest, self._smoother, key=lambda w: np.median(axis.reach(w, times)))
        self._ratios = CaseRatios(self._strips, self.bias_correction, finest)

    def event_values(self, events: Ints | slice = slice(None)) -> Floats:
        """The ratios of these events, numbered in order of time; NaN for one alone in its window."""
        return self._ratios.of(events)

    def points(self) -> pd.DataFrame:
        """The events whose running mean is the curve.

        Returns
        -------
        DataFrame
            One line an event: ``time``, ``marker``, and as ``ratio`` its strip's hazard ratio.
        """
        return event_table(self.cohort_, ratio=self.event_values())

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        kernel, reach = self._strips.kernel, event_axis(self.cohort_).reach(self._smoother, times)
        values = self._ratios.regression.means(times, reach, kernel)
        reasons = sparse_windows(self.cohort_, kernel, self._smoother, times, self.bias_correction)
        reasons[f"{NO_EVENTS}, or only isolated ones"] = np.isnan(values)
        if self.cohort_.rows.stratum is not None:
            known = self._ratios.share_known.means(times, reach, kernel)
            reasons |= sparse_strata(self.cohort_, known)
        return Estimate(values, None, reasons)
