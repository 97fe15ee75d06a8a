"""HDS for cases who have the event in an interval."""

import numpy as np

from ...core.bandwidths import Bandwidth
from ...core.risk_sets import RiskSets, risk_sets
from ...core.time_grid import default_times
from ...data.arrays import Bools, Floats, divide
from ...data.cohort import Cohort
from ...hazard.surface.incidence import control_shares, incidence, survivors
from ..cases_and_controls import require_controls, too_few_by
from ..estimator import Estimate
from ..horizon.estimator import NEEDS_LANDMARK, cumulative_definition
from .from_surface import SurfaceRatio


class IntervalHDS(SurfaceRatio):
    """HDS for interval cases: their mean risk over that of the controls.

    The cases have the event after the landmark and by t. A useless marker gives 1, and as t comes
    down to the landmark the ratio becomes HDS there. It is read off the surface that ``SmoothHDS``
    fits, and ``bootstrap`` gives its interval.

    Parameters
    ----------
    landmark : float, optional
        Judge only those still followed at this time. By default the interval begins with follow-up.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Whether those with a competing event by t are controls too, or only those free of every cause.
    marker_bandwidth : float, Nearest or "auto", default "auto"
        A half-width in the marker's units, as for ``SmoothHDS``.
    time_bandwidth : float, Nearest or "auto", default "auto"
        A half-width in the cohort's time unit, likewise.

    Notes
    -----
    With s the landmark and p = P(s < T ≤ t | M, T > s) a subject's risk,

        HDS(s, t) = E[p | s < T ≤ t] / E[p | T > t]

    Liang (2015) proposes this ratio. The discrimination slope is the difference of the same
    two means. Under competing causes p is the cumulative incidence, so a marker that only drives
    another cause does not give 1.

    With updated markers or late entry a landmark is needed, and the surface is fitted to those
    followed then, with the markers that they had then.

    ``docs/designs.md#hds-for-other-cases-and-controls`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.IntervalHDS(landmark=365).fit(hw.datasets.pbc()).values([730, 1825]).round(1)
    array([5. , 3.4])
    """

    name = "hds"
    label = measure = "HDS for interval cases"
    meaning = "HDS is here the mean risk of the cases over that of the controls"
    cases = "cumulative"
    menu_order = 90
    methods = "as the cases' mean risk over the controls', both from a penalised surface of the log hazard"

    def __init__(
        self,
        landmark: float | None = None,
        controls: str = "non_cases",
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
    ) -> None:
        self.landmark, self.controls = landmark, controls
        self.marker_bandwidth, self.time_bandwidth = marker_bandwidth, time_bandwidth

    def refusal(self, cohort: Cohort) -> str:
        if not cohort.rows.is_baseline and self.landmark is None:
            return NEEDS_LANDMARK
        return cohort.statuses.question

    def _fit(self, cohort: Cohort) -> None:
        require_controls(self.controls)
        self._since = -np.inf if self.landmark is None else float(self.landmark)
        self._judged = cohort if self.landmark is None else cohort.derive().landmark(self._since)
        super()._fit(cohort if cohort.rows.is_baseline else self._judged)

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        surface, since = self._surface, self._since
        risk = incidence(surface, times, since)
        cases = survivors(surface, since) * risk
        controls = control_shares(surface, times, self.controls == "event_free", since)
        # Each case is set against the controls of its own stratum.
        ratios = cases * divide(risk, np.vecdot(controls, risk)[..., None], 1)
        ratio = divide(ratios.sum(axis=(1, 2)), cases.sum(axis=(1, 2)))
        return Estimate(self._less_optimism(ratio))

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        sets = risk_sets(self._judged)
        return {
            "no cases yet": times < sets.times[0],
            "no controls": times >= sets.period[1],
            **self._too_few_events(times),
        }

    def too_few_for_interval(self, times: Floats) -> Bools:
        return too_few_by(risk_sets(self._judged), times, self.controls)

    def _remarks(self, times: Floats) -> dict[str, Bools]:
        return self._strata_ended(times)

    def _counted(self) -> RiskSets:
        return risk_sets(self._judged)

    def _default_times(self) -> Floats:
        return default_times(self._judged)

    def _definition(self) -> str:
        return cumulative_definition(self.cohort_, self.controls, self.landmark)
