"""What the estimators built on hazard strips share."""

import numpy as np

from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..survival.bandwidths import Bandwidth, Nearest, Width
from ..survival.selection import strips_for
from .estimator import Estimator


class StripEstimator(Estimator):
    """An estimator with a marker and a time bandwidth.

    Parameters
    ----------
    marker_bandwidth, time_bandwidth
        Half-widths in the data's units; ``Nearest(k)``; or a rule: "likelihood" or "schoenfeld"
        for the best cross-validation score, "auto" for a narrower version of the first.
    kernel
        The time kernel: "epanechnikov", "box" or "biweight".
    bias_correction
        False gives the estimator as the dissertation prints it, which reads signal in pure noise.
    """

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
        self._strips = strips_for(cohort, self.marker_bandwidth, self.time_bandwidth, self.kernel)
        self.marker_bandwidth_, self.time_bandwidth_ = (
            self._strips.marker_width,
            self._strips.time_width,
        )

    def _label(self) -> str:
        return self.label if self.bias_correction else f"{self.label}, as printed"

    def smoothing_bias(self, times: Floats) -> Floats:
        """What is lost between these bandwidths and twice them.

        A bias in the square of the bandwidth would be a third of that. The rest allows for
        strips in the marker's tails, which hold too few subjects to show their hazard.
        """
        if not self.bias_correction:
            return np.zeros(len(times))
        wider = self.clone(
            marker_bandwidth=_doubled(self.marker_bandwidth_),
            time_bandwidth=_doubled(self.time_bandwidth_),
        )
        loss = self.scale.forward(self.values(times)) - self.scale.forward(
            wider.fit(self.cohort_).values(times)
        )
        return np.maximum(np.nan_to_num(loss), 0)


def _doubled(width: Width) -> Width:
    return Nearest(2 * width.count) if isinstance(width, Nearest) else 2 * width
