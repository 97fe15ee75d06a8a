"""HDS(t) by smoothing the partial likelihood's terms (Liang 2015, §2.2.4 and equation 3.5)."""

import pandas as pd

from ...core.bandwidths import Bandwidth
from ...core.binning import event_axis
from ...core.cache import cached
from ...core.kernels import Regression, kernel_named
from ...core.strata import stratified_risk_sets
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
    sets, risk = stratified_risk_sets(cohort), relative_risk(cohort)
    mean_risk = sets.total(risk * sets.weight) / sets.at_risk
    ratios = risk[sets.event_rows] / mean_risk[sets.time_of_event]
    return ratios, Regression(sets.times, sets.over_ties(ratios * sets.event_weight), sets.events)


class PartialLikelihoodHDS(CoxBasedHDS):
    """HDS(t) as a running mean of each case's Cox relative risk over that of their risk set.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    Parameters
    ----------
    time_bandwidth : float, Nearest or str, default "auto"
        The half-width of the running mean, in the cohort's unit. "auto", "likelihood", "schoenfeld"
        and "patil" choose it as they do for hazard strips. ``Nearest(25)`` with the box kernel is a
        mean of 25 events.
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window.

    Attributes
    ----------
    time_bandwidth_ : float or Nearest
        The bandwidth in use.

    Notes
    -----
    Case i has the event at tᵢ. Its ratio ρᵢ is its relative risk exp(β′m), divided by the mean
    relative risk of those then at risk. With kᵢ the weight that the kernel around t gives to tᵢ,

        HDS(t) = (Σ kᵢ ρᵢ) / (Σ kᵢ)

    The relative risks assume proportional hazards and a log-linear effect, and censoring must be
    unrelated to the markers. ``bootstrap`` gives the intervals.

    Those at risk are free of every cause. With strata, they are those of the case's own stratum.

    ``docs/methods.md#partial-likelihood`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.PartialLikelihoodHDS(time_bandwidth=400).fit(pbc).values([365, 1100]).round(2)
    array([7.8 , 4.72])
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
        """The events whose running mean is the curve.

        Returns
        -------
        DataFrame
            One line an event: ``time``, ``marker``, and as ``ratio`` its relative risk over that of
            its risk set.
        """
        return event_table(self.cohort_, ratio=self.event_values())

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        reach = event_axis(self.cohort_).reach(self.time_bandwidth_, times)
        values = self._regression.means(times, reach, self._kernel)
        reasons = sparse_windows(self.cohort_, self._kernel, self.time_bandwidth_, times)
        return Estimate(values, None, reasons)
