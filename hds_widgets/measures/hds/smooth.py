"""HDS(t) from a smooth surface of the log hazard over marker and time."""

import numpy as np
import pandas as pd

from ...core.bandwidths import Bandwidth
from ...core.cache import cached
from ...core.risk_sets import risk_sets
from ...core.time_grid import time_scale
from ...data.arrays import Bools, Floats, Ints, divide
from ...data.cohort import Cohort
from ...hazard.surface.delta_method import DeltaMethod
from ...hazard.surface.dependence import dependence_p_value
from ...hazard.surface.fit import Sections, Surface
from ...hazard.surface.intervals import SquaredMeasure
from ...hazard.surface.smoothing import automatic_bandwidths
from ..estimator import Estimate
from ..event_points import event_table
from ..hds_estimator import HDSEstimator
from ..scales import bounded_exp
from .from_surface import SurfaceRatio


class SmoothHDS(SurfaceRatio, HDSEstimator):
    """HDS(t) from a smooth surface of the hazard over marker and time: the default estimator.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    The data choose between no effect, Cox's model, a bend, a threshold and a drift over time.
    ``curve()`` has a pointwise interval and a simultaneous band, which need no resampling.

    Parameters
    ----------
    marker_bandwidth : float, Nearest or "auto", default "auto"
        A half-width in the marker's units. A narrow one follows the data, and one that spans the
        markers gives an effect that only rises or only falls. "auto" lets the data choose.
    time_bandwidth : float, Nearest or "auto", default "auto"
        A half-width in the cohort's time unit. One that spans the follow-up gives a constant
        effect.

    Attributes
    ----------
    marker_bandwidth_, time_bandwidth_ : float or Nearest
        The bandwidths in use, after any rule has chosen.
    p_value_ : float
        The test of any dependence between marker and hazard. It ignores the bandwidths.

    Notes
    -----
    With λ(t|M) the hazard of a subject whose marker is M,

        HDS(t) = E[λ(t|M)² | T > t] / E[λ(t|M) | T > t]²

    The log hazard starts as Cox's straight line, and may bend along the marker and drift over time as
    far as the data give evidence for that. Only the marker's ranks matter. Several markers are first
    combined into their Cox score, and the amount by which that fit flatters itself is taken off.

    With competing causes, λ is the hazard of the event alone, and T > t means free of every cause.
    With strata, each case is compared with the survivors of its own stratum.

    Censoring must be independent of the event time given the markers. With updated markers or late
    entry the survivors are those at risk, so censoring must then be unrelated to the markers.

    ``docs/surface.md`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> curve = hw.SmoothHDS().fit(pbc).curve([365, 1100])
    >>> curve.to_frame()[["estimate", "lower", "upper"]].round(1)
          estimate  lower  upper
    time
    365        5.6    3.3    9.5
    1100       3.6    2.3    5.6
    """

    name = "smooth"
    label = "Smooth"
    menu_order = 0
    methods = (
        "from a penalised surface of the log hazard over the normal scores of the score and of time"
    )

    def __init__(
        self, marker_bandwidth: Bandwidth = "auto", time_bandwidth: Bandwidth = "auto"
    ) -> None:
        self.marker_bandwidth, self.time_bandwidth = marker_bandwidth, time_bandwidth

    @property
    def p_value_(self) -> float:
        return dependence_p_value(self.cohort_)

    @property
    def interval_methods(self) -> str:
        return "by the delta method on the root of log HDS, with an allowance for smoothing"

    def automatic_bandwidths(self, cohort: Cohort) -> dict[str, float]:
        return dict(zip(self.bandwidths, automatic_bandwidths(cohort), strict=True))

    def event_values(self, events: Ints | slice = slice(None)) -> Floats:
        """The fitted hazard ratios of these events, numbered in order of time."""
        return self._surface.event_ratios(events)

    def points(self) -> pd.DataFrame:
        """The events, whose expected hazard ratio at each time is the curve.

        Returns
        -------
        DataFrame
            One line an event: ``time``, ``marker``, and as ``ratio`` its fitted hazard ratio.
        """
        return event_table(self.cohort_, ratio=self.event_values())

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        table = self._surface.table
        return super()._out_of_reach(times) | {
            **self._too_few_events(times),
            "no events near this time": _gap(table.sets.times, times) > _farthest(self.cohort_),
        }

    @property
    def has_subject_errors(self) -> bool:
        return True

    def subject_errors(self, times: Floats) -> Floats:
        """Each subject's part (columns) in the error of log HDS, for a paired contrast."""
        sections = self._surface.at(times)
        return _errors(self._surface, sections, *_hds(sections)).by_subject(np.eye(len(times)))

    def _log_hds(self, times: Floats) -> SquaredMeasure:
        surface, sections = self._surface, self._surface.at(times)
        own, hds = _hds(sections)
        of_shares = np.sqrt(divide(sections.strata, sections.cases[:, None], 0))
        of_surface = _errors(surface, sections, own, hds).by_source()
        errors = np.hstack([*of_surface, of_shares * (own / hds[:, None] - 1)])
        allowance = surface.unresolved(sections) + surface.optimism_spread
        return SquaredMeasure(np.log(hds), errors, surface.optimism, allowance)

    @cached
    def _on_default_times(self) -> tuple[SquaredMeasure, float]:
        """The band holds over the default times, whichever times are asked for."""
        measure = self._log_hds(self._default_times())
        return measure, measure.simultaneous_critical()

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if not with_se:
            return Estimate(self._less_optimism(_hds(self._surface.at(times))[1]))
        measure, critical = self._on_default_times()
        if not np.array_equal(times, self._default_times()):
            measure = self._log_hds(times)
        hds, limits = np.exp(measure.estimate), measure.limits(critical, self.p_value_)
        return Estimate(hds, hds * measure.se, limits=bounded_exp(limits))


def _gap(events: Floats, times: Floats) -> Floats:
    """From each time to the nearest of the sorted events."""
    later = np.searchsorted(events, times)
    return np.abs(events.take([later - 1, later], mode="clip") - times).min(axis=0)


@cached
def _farthest(cohort: Cohort) -> float:
    """The surface carries across a quarter of the follow-up, or the usual gap between grouped times."""
    gaps = np.diff(risk_sets(cohort).times, prepend=cohort.rows.origin)
    gaps = gaps[np.isfinite(gaps)]
    return max(time_scale(cohort) / 4, float(np.median(gaps)) if len(gaps) else 0)


def _hds(sections: Sections) -> tuple[Floats, Floats]:
    """That of each stratum (columns), and their mean over the cases."""
    own = np.maximum(np.vecdot(sections.shares, sections.ratio**2), 1)
    return own, np.maximum(np.vecdot(sections.strata, own), 1)


def _errors(surface: Surface, sections: Sections, own: Floats, hds: Floats) -> DeltaMethod:
    """Those of log HDS."""
    survivors = sections.shares * (sections.strata / hds[:, None])[..., None]
    cases, within = survivors * sections.ratio, own[..., None]
    excess = cases * (sections.ratio - within)
    by_hazard, by_survivors = 2 * excess, excess + within * (survivors - cases)
    return DeltaMethod(surface, sections, by_hazard, by_survivors)
