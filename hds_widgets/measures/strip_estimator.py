"""What the estimators built on hazard strips share."""

from typing import Self

from ..core.bandwidths import Bandwidth, Nearest, Width
from ..core.binning import event_axis
from ..core.kernels import Kernel
from ..core.risk_sets import risk_sets
from ..data.arrays import Bools, Floats, divide
from ..data.cohort import Cohort
from ..hazard.strips.bandwidth_selection import automatic, strips_for
from ..hazard.strips.strata import strata_of
from ..hazard.strips.strips import Strips
from .estimator import NO_EVENTS, Estimator
from .hds_estimator import HDSEstimator
from .scales import SOFT_LOG

# With fewer in its window, an estimate rests on a few pairs of events, and can be 0 or 20 by chance.
FEWEST_EVENTS = 5
TOO_FEW_EVENTS = "too few events in the time window"
SPARSE_STRATA = "most cases are in strata with too few events in the time window"
# Strata with fewer events leave their strips nearly empty, and that lowers every estimate.
SMALL_STRATUM = 30


def sparse_windows(
    cohort: Cohort, kernel: Kernel, width: Width, times: Floats, corrected: bool = True
) -> dict[str, Bools]:
    """The times whose window holds too few events for an estimate, by reason.

    A resample is not held to ``FEWEST_EVENTS``. Where the data have just enough, nearly half of the
    resamples have fewer, and an interval without those would be too narrow, or missing.
    """
    events = event_axis(cohort).weight_under(kernel, width, times)
    fewest = FEWEST_EVENTS if corrected and not _is_resample(cohort) else 0
    return {NO_EVENTS: events == 0, TOO_FEW_EVENTS: events < fewest}


def sparse_strata(cohort: Cohort, share_known: Floats) -> dict[str, Bools]:
    """The times at which the strata that have an estimate hold under half of the cases."""
    return {SPARSE_STRATA: share_known < (0 if _is_resample(cohort) else 0.5)}


def _is_resample(cohort: Cohort) -> bool:
    return bool((cohort.rows.draws != 1).any())


class StripEstimator(Estimator):
    """An estimator with a marker and a time bandwidth.

    Parameters
    ----------
    marker_bandwidth, time_bandwidth
        Half-widths in the data's units; ``Nearest(k)``; or a rule: "likelihood" or "schoenfeld"
        for the widths that cross-validate best, "auto" for a narrower version of the first.
        "auto" gives a ``Normalised`` marker bandwidth, so that only the marker's ranks matter.
    kernel
        The time kernel: "epanechnikov", "box" or "biweight".
    bias_correction
        False gives the uncorrected estimator, which finds signal in pure noise.
    """

    within_strata = True

    def __init__(
        self,
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
        kernel: str = "epanechnikov",
        bias_correction: bool = True,
    ) -> None:
        self.marker_bandwidth, self.time_bandwidth = marker_bandwidth, time_bandwidth
        self.kernel, self.bias_correction = kernel, bias_correction

    def _fit(self, cohort: Cohort) -> None:
        self._strips = self._strips_for(cohort)
        self.marker_bandwidth_, self.time_bandwidth_ = (
            self._strips.marker_width,
            self._strips.time_width,
        )

    @property
    def uses_strips(self) -> bool:
        return True

    def automatic_bandwidths(self, cohort: Cohort) -> dict[str, float]:
        return dict(zip(self.bandwidths, automatic(cohort, self.kernel), strict=True))

    def cautions(self, name_subjects: bool = True) -> tuple[str, ...]:
        caution = (
            f"Most events are in strata with fewer than {SMALL_STRATUM} events. Strips within so "
            "small a stratum are nearly empty, and the estimate runs low. Merge some strata, or use "
            "the smooth surface."
        )
        return super().cautions(name_subjects) + (caution,) * self._has_small_strata()

    def caution_note(self) -> str:
        small = "runs low in strata this small" * self._has_small_strata()
        return "; ".join(filter(None, [super().caution_note(), small]))

    def _has_small_strata(self) -> bool:
        if not (self.uses_strips and self.bias_correction) or self.cohort_.rows.stratum is None:
            return False
        events = [risk_sets(stratum.cohort).events.sum() for stratum in strata_of(self.cohort_)]
        in_small = sum(count for count in events if count < SMALL_STRATUM)
        return bool(in_small > sum(events) / 2)

    def _strips_for(self, cohort: Cohort) -> Strips:
        return strips_for(cohort, self.marker_bandwidth, self.time_bandwidth, self.kernel)

    def _label(self) -> str:
        return self.label if self.bias_correction else f"{self.label}, uncorrected"

    def bias_probes(self) -> list[tuple[Self, int]]:
        """Smoothing is taken to cost as much again as doubling both bandwidths does."""
        marker, time = _doubled(self.marker_bandwidth_), _doubled(self.time_bandwidth_)
        doubled = self.clone(marker_bandwidth=marker, time_bandwidth=time)
        return [(doubled, -1)] if self.bias_correction else []


class StripHDS(StripEstimator, HDSEstimator):
    scale = SOFT_LOG

    @property
    def interval_methods(self) -> str:
        return "on the log scale" + self.bias_correction * (
            " (linear below 1), with a standard error of at least 2 over the events in the time "
            "window, and extended for smoothing bias: by the change that doubling both bandwidths "
            "brings, and by the gap to the uncorrected estimate"
        )

    def bias_probes(self) -> list[tuple[Self, int]]:
        """The correction also discards real signal: that of events alone in their strip."""
        printed = self.frozen().clone(bias_correction=False)
        return [*super().bias_probes(), (printed, 1)] if self.bias_correction else []

    def least_spread(self, times: Floats) -> Floats:
        """One of d events in another strip moves log HDS by 2/d, even if all resamples agree."""
        events = event_axis(self.cohort_)
        return divide(2, events.weight_under(self._strips.kernel, self.time_bandwidth_, times), 0)


def _doubled(width: Width) -> Width:
    return Nearest(2 * width.count) if isinstance(width, Nearest) else 2 * width
