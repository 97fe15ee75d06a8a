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
from ..strip_estimator import StripHDS, sparse_windows


class GraphicalHDS(StripHDS):
    """A kernel regression through each case's strip hazard over the hazard of everyone.

    The correction leaves each case out of its own ratio. ``smoother_bandwidth`` is that of the
    regression, by default the time bandwidth; the other settings are those of ``StripEstimator``.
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
        """The events that the curve runs through: ``time``, ``marker`` and ``ratio``."""
        return event_table(self.cohort_, ratio=self.event_values())

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        kernel, reach = self._strips.kernel, event_axis(self.cohort_).reach(self._smoother, times)
        values = self._ratios.regression.means(times, reach, kernel)
        reasons = sparse_windows(self.cohort_, kernel, self._smoother, times, self.bias_correction)
        reasons[f"{NO_EVENTS}, or only isolated ones"] = np.isnan(values)
        return Estimate(values, None, reasons)
