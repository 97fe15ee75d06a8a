"""A fitted surface: the hazard and the survivors of each level at any time, and their errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.bandwidths import Bandwidth, Width, resolve
from ...core.cache import cached_last
from ...data.arrays import Floats, Ints, divide, running_sum
from ...data.cohort import Cohort
from .basis import basis
from .life_table import life_table
from .likelihood import maximise, precision
from .smoothing import automatic_bandwidths, automatic_fit, prior_spread

# With visits, the risk set at t is mixed with this many rows of its mean over the period. A smaller
# one changes more by chance than by anything real, and a larger one shows a common visit's jump.
_STEADYING_ROWS = 1000


@dataclass(frozen=True)
class Sections:
    """The surface cut at some times. Arrays have one line a time."""

    blend: Floats
    """The weight of each period in the log hazard."""
    elapsed: Floats
    """How much of each period has passed."""
    ratio: Floats
    """Each level's hazard over the survivors' mean."""
    shares: Floats
    """Each level's share of the survivors."""


class Surface:
    """The log hazard of a cohort by period (lines) and level, against everyone's cumulative hazard."""

    def __init__(self, cohort: Cohort, marker_width: Width, time_width: Width) -> None:
        self.marker_width, self.time_width = marker_width, time_width
        self.table, self._columns = life_table(cohort), basis(cohort).columns
        self._spread = prior_spread(cohort, marker_width, time_width)
        self._mode = maximise(self.table, self._columns, self._spread, automatic_fit(cohort)[1])
        self.hazard = np.exp(self._mode.log_hazard)
        self.is_baseline = cohort.rows.is_baseline
        # Each further Cox coefficient adds a χ² of one degree, over the events, to a log HDS.
        fitted = len(cohort.marker_names) - 1
        self.optimism = fitted / self.table.total_events
        self.optimism_spread = float(np.sqrt(2 * fitted)) / self.table.total_events

    def at(self, times: Floats) -> Sections:
        table = self.table
        exact = None if self.is_baseline else table.by_level.size(times).T
        return self._sections(table.cumulative_hazard(times), table.blend(times), exact)

    def _sections(self, reached: Floats, blend: Floats, at_risk: Floats | None = None) -> Sections:
        """Where everyone's cumulative hazard has ``reached`` these values."""
        table = self.table
        elapsed = np.clip(reached[:, None] - table.edges[:-1], 0, table.lengths)
        if self.is_baseline:
            lost = elapsed @ self.hazard
            survivors = table.levels.weight * np.exp(lost.min(axis=1, keepdims=True) - lost)
        else:
            survivors = blend @ divide(table.at_risk, table.at_risk.sum(axis=1, keepdims=True), 0)
            if at_risk is not None:
                survivors = at_risk + _STEADYING_ROWS * survivors
        shares = divide(survivors, survivors.sum(axis=1, keepdims=True), 0)
        hazard = np.exp(blend @ self._mode.log_hazard)
        ratio = divide(hazard, np.vecdot(shares, hazard)[:, None], 1)
        return Sections(blend, elapsed, ratio, shares)

    def errors(self, sections: Sections, by_hazard: Floats, by_survivors: Floats) -> Floats:
        """The delta method, for a measure with these derivatives by each level's logarithms.

        It gives one line a time, and one column for each independent source of error: the
        coefficients, the periods' levels, and the sampling of the markers.
        """
        table, mode = self.table, self._mode
        by_cell = sections.blend[:, :, None] * by_hazard[:, None]
        if self.is_baseline:
            by_cell -= sections.elapsed[:, :, None] * by_survivors[:, None] * self.hazard
            sampled = table.levels.weight
        else:
            sampled = np.maximum(sections.blend @ table.at_risk, 1)
        by_period = by_cell.sum(axis=2)
        by_coefficient = np.tensordot(by_cell, self._columns) - by_period @ mode.centres
        unexplained = by_survivors - self._expected_sampling(sections, by_survivors)
        return np.hstack(
            [
                by_coefficient @ self._root,
                by_period / np.sqrt(mode.baseline_information),
                divide(unexplained, np.sqrt(sampled), 0),
            ]
        )

    def unresolved(self, sections: Sections) -> Floats:
        """The posterior variance of the log hazard ratio, averaged over the cases.

        HDS and the information square that ratio, so this much of them can be noise that the fit
        took for signal, or signal that it smoothed away.
        """
        return sections.blend @ self._unresolved

    def event_ratios(self, events: Ints | slice = slice(None)) -> Floats:
        """Each event's hazard over the survivors' mean; events are numbered in order of time."""
        return self.by_period.ratio.take(self.table.cell_of_event[events])

    def strip_ratio(self, low: float, high: float, times: Floats) -> Floats:
        """The fitted hazard of those at risk between two quantiles of the marker, over everyone's."""
        table = self.table
        below = running_sum(table.levels.weight) / table.levels.weight.sum()
        inside = table.at_risk * np.diff(below.clip(low, high)) / np.diff(below)
        strip, everyone = (
            divide(np.vecdot(at_risk, self.chances), at_risk.sum(axis=1), 0)
            for at_risk in (inside, table.at_risk)
        )
        blend = table.blend(times) * inside.any(axis=1)
        return divide(blend @ divide(strip, everyone, 0), blend.sum(axis=1), 0)

    @cached_property
    def chances(self) -> Floats:
        """Each level's chance of the event, at a typical event time of each period."""
        return -np.expm1(-self.hazard * self.table.mean_steps[:, None])

    @cached_property
    def by_period(self) -> Sections:
        """Each period's own hazard, and the survivors before its middle event time."""
        table = self.table
        reached = table.edges[:-1] + (table.lengths - table.mean_steps) / 2
        return self._sections(reached, np.eye(len(reached)))

    def _expected_sampling(self, sections: Sections, by_survivors: Floats) -> Floats:
        """The cohort's size is given, so the levels' counts cannot all err in one direction."""
        weight = self.table.levels.weight
        shares = weight / weight.sum() if self.is_baseline else sections.shares
        return by_survivors.sum(axis=1, keepdims=True) * shares

    @cached_property
    def _root(self) -> Floats:
        """Times its transpose, the coefficients' posterior covariance."""
        cholesky = np.linalg.cholesky(precision(self._mode.information, self._spread))
        return self._spread[:, None] * np.linalg.inv(cholesky).T

    @cached_property
    def _unresolved(self) -> Floats:
        columns, shares = self._columns, self.by_period.shares * self.by_period.ratio
        deviations = (columns.reshape(shares.size, -1) @ self._root).reshape(columns.shape)
        means = (shares[:, None] @ deviations)[:, 0]
        variance = np.vecdot(shares, np.vecdot(deviations, deviations)) - np.vecdot(means, means)
        return np.maximum(variance, 0)


@cached_last(2)
def _surface(cohort: Cohort, marker_width: Width, time_width: Width) -> Surface:
    return Surface(cohort, marker_width, time_width)


def surface_for(cohort: Cohort, marker_bandwidth: Bandwidth, time_bandwidth: Bandwidth) -> Surface:
    """The surface under these bandwidths. It is kept, since three plots ask for it."""
    automatic = automatic_bandwidths(cohort)
    widths = (
        resolve(marker_bandwidth, "marker_bandwidth", ["auto"], lambda _: automatic[0]),
        resolve(time_bandwidth, "time_bandwidth", ["auto"], lambda _: automatic[1]),
    )
    return _surface(cohort, *widths)
