"""HDS against controls who outlive a fixed time."""

import numpy as np

from ...core.bandwidths import Bandwidth
from ...core.formatting import number
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, divide
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...hazard.surface.incidence import control_shares
from ..cases_and_controls import controls_in_words, require_controls
from ..estimator import Estimate
from ..hds_estimator import HDSEstimator
from .from_surface import SurfaceRatio
from .smooth import SmoothHDS


class StaticHDS(SurfaceRatio):
    """HDS with static controls: the cases' mean hazard at t over that of the long-term survivors.

    The controls are the same at every t: those who have not had the event by the static horizon.
    A useless marker gives 1. It is read off the surface that ``SmoothHDS`` fits, and
    ``bootstrap`` gives its interval.

    Parameters
    ----------
    static_horizon : float, optional
        The time that the controls outlive. Without it they are those at risk at t, and the result is
        that of ``SmoothHDS``.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Whether those with a competing event by then are controls too, or only those free of every cause.
    marker_bandwidth : float, Nearest or "auto", default "auto"
        A half-width in the marker's units, as for ``SmoothHDS``.
    time_bandwidth : float, Nearest or "auto", default "auto"
        A half-width in the cohort's time unit, likewise.

    Notes
    -----
    With τ the static horizon and t < τ,

        HDS(t; τ) = E[λ(t|M) | T = t] / E[λ(t|M) | T > τ]

    With a single cause it comes down to HDS(t) as t nears τ, and is higher before that unless the
    marker's effect reverses. Markers must be measured once, with everyone followed from the start.

    ``docs/designs.md#hds-for-other-cases-and-controls`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.StaticHDS(static_horizon=3000).fit(hw.datasets.pbc()).values([365, 1100]).round(1)
    array([22. ,  7.2])
    """

    name = "hds"
    label = measure = "HDS for incident cases"
    meaning = HDSEstimator.meaning
    cases = "incident"
    menu_order = 90
    methods = "as the cases' mean hazard over the controls', both from a penalised surface of the log hazard"

    def __init__(
        self,
        static_horizon: float | None = None,
        controls: str = "non_cases",
        marker_bandwidth: Bandwidth = "auto",
        time_bandwidth: Bandwidth = "auto",
    ) -> None:
        self.static_horizon, self.controls = static_horizon, controls
        self.marker_bandwidth, self.time_bandwidth = marker_bandwidth, time_bandwidth

    def refusal(self, cohort: Cohort) -> str:
        if self.static_horizon is None:
            return ""
        if not cohort.rows.is_baseline:
            return (
                "Static controls need everyone's markers from the start, and this cohort has updated "
                "markers or late entry. Use cohort.baseline() or cohort.landmark(time)."
            )
        return cohort.statuses.question

    def _fit(self, cohort: Cohort) -> None:
        require_controls(self.controls)
        horizon, end = self.static_horizon, risk_sets(cohort).period[1]
        if horizon is not None and not horizon < end:
            raise DataError(
                f"Nobody is followed beyond {horizon:g}, so there are no controls. Choose a static "
                f"horizon before {end:g}."
            )
        super()._fit(cohort)
        self._dynamic = SmoothHDS(self.marker_bandwidth_, self.time_bandwidth_).fit(cohort)

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if self.static_horizon is None:
            return self._dynamic._estimate(times, with_se)
        now, horizon = self._surface.at(times), np.array([self.static_horizon])
        controls = control_shares(self._surface, horizon, self.controls == "event_free")
        ratios = divide(np.vecdot(now.shares, now.ratio**2), np.vecdot(controls, now.ratio), 1)
        return Estimate(self._less_optimism(np.vecdot(now.strata, ratios)))

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        horizon = np.inf if self.static_horizon is None else self.static_horizon
        return {
            "at or after the controls' horizon": times >= horizon,
            **self._dynamic._out_of_reach(times),
        }

    def _remarks(self, times: Floats) -> dict[str, Bools]:
        horizon = self.static_horizon
        return {} if horizon is None else self._strata_ended(np.full(len(times), horizon))

    def _definition(self) -> str:
        if self.static_horizon is None:
            return self.definition
        controls = controls_in_words(self.cohort_, self.controls, number(self.static_horizon, 4))
        return f"cases have the event at t; {controls}"
