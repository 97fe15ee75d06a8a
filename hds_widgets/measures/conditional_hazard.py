"""The hazard within one strip of marker values (Liang 2015, §4.3.1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.bandwidths import Bandwidth
from ..core.formatting import number
from ..data.arrays import Bools, Floats
from ..data.cohort import Cohort
from ..hazard.strips.bandwidth_selection import strips_for
from ..hazard.strips.kernel_hazard import Strip, strip_at
from .estimator import Estimate, Estimator
from .scales import LOG

MAX_SURFACE_SIDE = 2000


class ConditionalHazard(Estimator):
    """The boundary-corrected kernel hazard of those within a bandwidth of ``marker_value``.

    With ``marker_value=None`` it is the hazard of everyone, and with ``cumulative=True`` the
    Nelson-Aalen cumulative hazard; ``at_risk`` counts the strip alone.
    Bandwidths and kernel are as in ``StripEstimator``.
    """

    definition = ""
    contrast = "ratio"
    scale = LOG

    def __init__(
        self,
        marker_value: float | None = None,
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
        kernel: str = "epanechnikov",
        cumulative: bool = False,
    ) -> None:
        self.marker_value, self.cumulative, self.kernel = marker_value, cumulative, kernel
        self.marker_bandwidth, self.time_bandwidth = marker_bandwidth, time_bandwidth

    def _fit(self, cohort: Cohort) -> None:
        if self.marker_value is not None and not np.isfinite(self.marker_value):
            raise ValueError("marker_value must be a finite number, or None for everyone.")
        self.measure = "Cumulative hazard" if self.cumulative else "Hazard"
        self._strips = strips_for(cohort, self.marker_bandwidth, self.time_bandwidth, self.kernel)
        self.marker_bandwidth_, self.time_bandwidth_ = (
            self._strips.marker_width,
            self._strips.time_width,
        )

    def surface(self, marker_values: ArrayLike, times: ArrayLike | None = None) -> pd.DataFrame:
        """The hazards of many strips: one line a marker value, one column a time."""
        centres, at = np.atleast_1d(np.asarray(marker_values, dtype=float)), self.times(times)
        if max(len(centres), len(at)) > MAX_SURFACE_SIDE:
            raise ValueError(
                f"A surface has at most {MAX_SURFACE_SIDE:,} marker values and times. Ask for fewer."
            )
        values = [self._of(strip_at(self._strips, centre), at.astype(float)) for centre in centres]
        return pd.DataFrame(
            values, index=pd.Index(centres, name="marker"), columns=pd.Index(at, name="time")
        )

    def _at_risk(self, times: Floats) -> Floats:
        return strip_at(self._strips, self.marker_value).at_risk(times)

    def _of(self, strip: Strip, times: Floats, error: bool = False) -> Floats:
        if self.cumulative:
            return strip.cumulative(times, error)
        return strip.hazard(self._strips, times, error)

    def _label(self) -> str:
        return "Everyone" if self.marker_value is None else f"Strip at {number(self.marker_value)}"

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return {}

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        strip = strip_at(self._strips, self.marker_value)
        values, se = self._of(strip, times), self._of(strip, times, error=True) if with_se else None
        return Estimate(values, se, {"nobody in the strip is at risk": np.isnan(values)})
