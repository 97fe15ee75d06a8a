"""The hazard within one strip of marker values (Liang 2015, §4.3.1)."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.bandwidths import Bandwidth
from ..core.formatting import number
from ..core.risk_sets import RiskSets
from ..data.arrays import Bools, Floats
from ..data.cohort import Cohort
from ..drawing.style import rate_unit
from ..hazard.strips.bandwidth_selection import strips_for
from ..hazard.strips.kernel_hazard import Strip, strip_at
from ..hazard.strips.strata import pooled
from .estimator import Estimate, Estimator
from .scales import LOG

MAX_SURFACE_SIDE = 2000


class ConditionalHazard(Estimator):
    """The hazard over time of the subjects whose marker is near a given value.

    A strip holds the subjects whose score is within a marker bandwidth of some value, and its
    hazard is their Nelson-Aalen steps smoothed with a kernel in time. The score is a single marker
    as it is, or the Cox linear predictor of several. The curve's ``at_risk`` counts the strip
    alone.

    Parameters
    ----------
    marker_value : float, optional
        The centre of the strip. Without it, the hazard is that of everyone.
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
    cumulative : bool, default False
        Give the Nelson-Aalen cumulative hazard instead.

    Attributes
    ----------
    marker_bandwidth_, time_bandwidth_ : float or Nearest
        The bandwidths in use, after any rule has chosen.

    Notes
    -----
    With dᵢ events among nᵢ at risk in the strip at tᵢ, a kernel K and a time bandwidth b,

        λ(t|m) = (1/b) Σ K((t − tᵢ)/b) · (dᵢ/nᵢ)

    That is divided by the share of the kernel that lies within the strip's follow-up, so that a
    constant hazard reads the same at either end. Censoring must be independent of the event time
    within the strip.

    With competing causes the hazard is cause-specific, so the cumulative hazard does not give a
    risk. A strip is pooled over any strata. With sampling weights dᵢ and nᵢ are weighted, standard
    errors are sandwiches over the subjects, and ``at_risk`` still counts subjects.

    ``docs/methods.md#strips`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> strip = hw.ConditionalHazard(7.0, 0.5, 400).fit(hw.datasets.pbc())
    >>> (strip.values([365, 1100]) * 365).round(2)  # events a person-year
    array([0.06, 0.24])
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
        self.meaning = "The hazard is the rate of events per subject at risk and unit of time"
        widths = self.marker_bandwidth, self.time_bandwidth
        self._strips = strips_for(pooled(cohort), *widths, self.kernel)
        self.marker_bandwidth_, self.time_bandwidth_ = (
            self._strips.marker_width,
            self._strips.time_width,
        )

    def surface(self, marker_values: ArrayLike, times: ArrayLike | None = None) -> pd.DataFrame:
        """The hazards of many strips.

        Parameters
        ----------
        marker_values : array-like of float
            The centres of the strips.
        times : array-like of float, optional
            Times in the cohort's unit. By default 100 of them, as far as enough subjects are at
            risk.

        Returns
        -------
        DataFrame
            One line a marker value, and one column a time.
        """
        centres, at = np.atleast_1d(np.asarray(marker_values, dtype=float)), self.times(times)
        if max(len(centres), len(at)) > MAX_SURFACE_SIDE:
            raise ValueError(
                f"A surface has at most {MAX_SURFACE_SIDE:,} marker values and times. Ask for fewer."
            )
        values = [self._of(strip_at(self._strips, centre), at.astype(float)) for centre in centres]
        return pd.DataFrame(
            values, index=pd.Index(centres, name="marker"), columns=pd.Index(at, name="time")
        )

    def _unit(self) -> str:
        return "" if self.cumulative else rate_unit(self.cohort_.time_unit)

    def _counted(self) -> RiskSets:
        return strip_at(self._strips, self.marker_value).sets

    def _of(self, strip: Strip, times: Floats, error: bool = False) -> Floats:
        if self.cumulative:
            return strip.cumulative(times, error)
        return strip.hazard(self._strips, times, error)

    def _label(self) -> str:
        return "Everyone" if self.marker_value is None else f"Strip at {number(self.marker_value)}"

    def _definition(self) -> str:
        return "cause-specific hazard" * self.cohort_.rows.has_competing

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return {}

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        strip = strip_at(self._strips, self.marker_value)
        values, se = self._of(strip, times), self._of(strip, times, error=True) if with_se else None
        return Estimate(values, se, {"nobody in the strip is at risk": np.isnan(values)})
