"""HDS(t) by smoothing the partial likelihood's terms (Liang 2015, §2.2.4 and equation 3.5)."""

import pandas as pd

from ...core.bandwidths import Bandwidth
from ...core.binning import event_axis
from ...core.cache import cached
from ...core.kernels import Regression, kernel_named
from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints
from ...data.cohort import Cohort
from ...hazard.strips.bandwidth_selection import automatic, time_width
from ..estimator import Estimate
from ..event_points import event_table
from ..strip_estimator import sparse_windows
from .cox import CoxBasedHDS
from .risk_set import relative_risk


@cached
def _contributions(cohort: Cohort) -> tuple[Floats, Regression]:
    """Each case's relative risk over the mean of its risk set, and the regression through them."""
    sets, risk = risk_sets(cohort), relative_risk(cohort)
    mean_risk = sets.total(risk * sets.weight) / sets.at_risk
    ratios = risk[sets.event_rows] / mean_risk[sets.time_of_event]
    return ratios, Regression(sets.times, sets.over_ties(ratios * sets.event_weight), sets.events)


class PartialLikelihoodHDS(CoxBasedHDS):
    """A kernel regression through each case's relative risk over the mean of its risk set.

    ``time_bandwidth=Nearest(25), kernel="box"`` is a running mean of 25 events. "auto" is the time
    bandwidth of the hazard strips.
    """

    name = "partial_likelihood"
    label = "Partial likelihood"
    menu_order = 60
    methods = "by kernel regression of the scaled terms of the Cox partial likelihood"

    def __init__(self, time_bandwidth: Bandwidth = "auto", kernel: str = "epanechnikov") -> None:
        self.time_bandwidth, self.kernel = time_bandwidth, kernel

    def _fit(self, cohort: Cohort) -> None:
        self._kernel = kernel_named(self.kernel)
        self.time_bandwidth_ = time_width(cohort, self.time_bandwidth, self.kernel)
        self._ratios, self._regression = _contributions(cohort)

    def automatic_bandwidths(self, cohort: Cohort) -> dict[str, float]:
        return {"time_bandwidth": automatic(cohort, self.kernel)[1]}

    def event_values(self, events: Ints | slice = slice(None)) -> Floats:
        """The ratios of these events, numbered in order of time."""
        return self._ratios[events]

    def points(self) -> pd.DataFrame:
        """The events that the curve runs through: ``time``, ``marker`` and ``ratio``."""
        return event_table(self.cohort_, ratio=self.event_values())

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        reach = event_axis(self.cohort_).reach(self.time_bandwidth_, times)
        values = self._regression.means(times, reach, self._kernel)
        reasons = sparse_windows(self.cohort_, self._kernel, self.time_bandwidth_, times)
        return Estimate(values, None, reasons)
