"""HDS(t) from a smooth surface of the log hazard over marker and time."""

import numpy as np
import pandas as pd

from ...core.bandwidths import Bandwidth
from ...core.cache import cached
from ...core.risk_sets import risk_sets
from ...core.time_grid import time_scale
from ...data.arrays import Bools, Floats, Ints
from ...data.cohort import Cohort
from ...hazard.surface.dependence import dependence_p_value
from ...hazard.surface.fit import Sections, surface_for
from ...hazard.surface.intervals import SquaredMeasure
from ...hazard.surface.smoothing import automatic_bandwidths
from ..estimator import Estimate, HDSEstimator
from ..event_points import event_table
from ..scales import bounded_exp
from ..strip_estimator import FEWEST_EVENTS


class SmoothHDS(HDSEstimator):
    """HDS(t) from a penalised surface of the log hazard over the marker's ranks and time.

    The data choose between no effect, Cox's model, a bend, a threshold and a drift over time.
    ``curve()`` has a pointwise interval and a simultaneous band, which need no resampling. With
    several markers, the optimism of their fitted Cox score is taken off.

    Parameters
    ----------
    marker_bandwidth, time_bandwidth
        Half-widths in the data's units, ``Nearest(k)``, or "auto" for the data's own choice. Narrow
        ones follow the data. One that spans the markers gives a monotone effect, and one that
        spans the follow-up a constant effect.

    Attributes
    ----------
    marker_bandwidth_, time_bandwidth_
        The bandwidths in use.
    p_value_
        The test of any dependence between marker and hazard. It ignores the bandwidths.
    """

    name = "smooth"
    label = "Smooth"
    menu_order = 0
    methods = (
        "from a penalised surface of the log hazard over the normal scores of the score and of time"
    )
    follows_the_marker = True

    def __init__(
        self, marker_bandwidth: Bandwidth = "auto", time_bandwidth: Bandwidth = "auto"
    ) -> None:
        self.marker_bandwidth, self.time_bandwidth = marker_bandwidth, time_bandwidth

    def _fit(self, cohort: Cohort) -> None:
        self._surface = surface = surface_for(cohort, self.marker_bandwidth, self.time_bandwidth)
        self.marker_bandwidth_, self.time_bandwidth_ = surface.marker_width, surface.time_width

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
        """The events whose mean is HDS(t): ``time``, ``marker`` and the fitted ``ratio``."""
        return event_table(self.cohort_, ratio=self.event_values())

    def caution_note(self) -> str:
        """The optimism that is taken off is a large-sample figure."""
        markers = len(self.cohort_.marker_names)
        is_crowded = markers > 1 and self.cohort_.n_events < FEWEST_EVENTS * markers
        return "too few events for so many markers: use cross_validated()" * is_crowded

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        table = self._surface.table
        return super()._out_of_reach(times) | {
            "too few events": np.full(len(times), table.total_events < FEWEST_EVENTS),
            "no events near this time": _gap(table.sets.times, times) > _farthest(self.cohort_),
        }

    def _log_hds(self, times: Floats) -> SquaredMeasure:
        surface, sections = self._surface, self._surface.at(times)
        hds = _hds(sections)
        cases = sections.shares * sections.ratio
        squared = cases * sections.ratio / hds[:, None]
        errors = surface.errors(
            sections, 2 * (squared - cases), squared - 2 * cases + sections.shares
        )
        allowance = surface.unresolved(sections) + surface.optimism_spread
        return SquaredMeasure(np.log(hds), errors, surface.optimism, allowance)

    @cached
    def _on_default_times(self) -> tuple[SquaredMeasure, float]:
        """The band holds over the default times, whichever times are asked for."""
        measure = self._log_hds(self._default_times())
        return measure, measure.simultaneous_critical()

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if not with_se:
            hds = _hds(self._surface.at(times))
            return Estimate(np.exp(np.maximum(np.log(hds) - self._surface.optimism, 0)))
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


def _hds(sections: Sections) -> Floats:
    return np.maximum(np.vecdot(sections.shares, sections.ratio**2), 1)
