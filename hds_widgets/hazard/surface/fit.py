"""A fitted surface: the hazard and the survivors of each level at any time, and their errors."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ...core.bandwidths import Bandwidth, Width, resolve
from ...core.cache import cached_last
from ...core.strata import case_shares
from ...data.arrays import Floats, Ints, divide, running_sum
from ...data.cohort import Cohort
from .cause_fit import CauseFit, automatic_cause_fit
from .life_table import competing_table, life_table
from .likelihood import hazard_factor
from .ranking import ranking
from .smoothing import automatic_bandwidths, prior_spread

# With visits, the risk set at t is mixed with this many rows of its mean over the period. A smaller
# one changes more by chance than by anything real, and a larger one shows a common visit's jump.
_STEADYING_ROWS = 1000


@dataclass(frozen=True)
class Sections:
    """The surface cut at some times. Arrays have one line a time."""

    blend: Floats
    """The weight of each period in the log hazard."""
    elapsed: list[Floats]
    """For each of ``Surface.causes``, how much of each of its periods has passed."""
    ratio: Floats
    """By stratum and level, the hazard over the mean of the stratum's survivors."""
    shares: Floats
    """By stratum and level, the share of the stratum's survivors."""
    strata: Floats
    """Each stratum's share of the cases."""
    cases: Floats
    """How many events those shares rest on."""


class Surface:
    """The hazard of a cohort's event by period, stratum and level, and who is left to have it.

    ``causes`` has the event's fit, and then that of any competing causes together. The second only
    thins out the survivors, so it ignores the bandwidths. With visits or late entry the survivors
    are the risk set, and there is no need of it.
    """

    def __init__(self, cohort: Cohort, marker_width: Width, time_width: Width) -> None:
        self.marker_width, self.time_width = marker_width, time_width
        self.table, self.is_baseline = life_table(cohort), cohort.rows.is_baseline
        self.fit = CauseFit(self.table, prior_spread(cohort, marker_width, time_width))
        self.causes = [self.fit]
        if self.is_baseline and cohort.rows.has_competing:
            self.causes.append(automatic_cause_fit(competing_table(cohort)))
        self._case_shares = case_shares(cohort)
        # Each further Cox coefficient adds a χ² of one degree, over the events, to a log HDS.
        fitted = ranking(cohort)[1]
        self.optimism = fitted / self.table.total_events
        self.optimism_spread = float(np.sqrt(2 * fitted)) / self.table.total_events

    def at(self, times: Floats) -> Sections:
        table = self.table
        strata, cases = self._case_shares.at(times)
        elapsed = [fit.table.elapsed(fit.table.cumulative_hazard(times)) for fit in self.causes]
        exact = None if self.is_baseline else table.size(times)
        return self._sections(elapsed, table.blend(times), strata[:, table.strata], cases, exact)

    def cumulative(self, elapsed: list[Floats]) -> Floats:
        """The cumulative hazard of all causes, by time, stratum and level."""
        return reduce(np.add, map(CauseFit.cumulative, self.causes, elapsed))

    def _sections(
        self,
        elapsed: list[Floats],
        blend: Floats,
        strata: Floats,
        cases: Floats,
        at_risk: Floats | None = None,
    ) -> Sections:
        table = self.table
        if self.is_baseline:
            sizes, log = table.sizes, self.cumulative(elapsed)
            np.subtract(
                np.log(sizes, out=np.full(sizes.shape, -np.inf), where=sizes > 0), log, out=log
            )
            log -= log.max(axis=2, keepdims=True)
            survivors = np.exp(log, out=log)
        else:
            usual = divide(table.at_risk, table.at_risk.sum(axis=(1, 2), keepdims=True), 0)
            survivors = np.tensordot(blend, usual, 1)
            if at_risk is not None:
                survivors = at_risk + _STEADYING_ROWS * survivors
        shares = survivors * divide(1, survivors.sum(axis=2, keepdims=True), 0)
        hazard = hazard_factor(blend @ self.fit.effect)[:, None]
        mean = np.vecdot(shares, hazard)
        ratio = hazard * divide(1, mean)[..., None]
        ratio[mean <= 0] = 1
        return Sections(blend, elapsed, ratio, shares, strata, cases)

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
            divide((at_risk * self.chances).sum(axis=(1, 2)), at_risk.sum(axis=(1, 2)), 0)
            for at_risk in (inside, table.at_risk)
        )
        blend = table.blend(times) * inside.any(axis=(1, 2))
        return divide(blend @ divide(strip, everyone, 0), blend.sum(axis=1), 0)

    @cached_property
    def rises(self) -> Floats:
        """Each cell's cumulative hazard over a typical event time of its period."""
        return self.fit.hazard * self.table.mean_steps[:, None, None]

    @cached_property
    def chances(self) -> Floats:
        """Each cell's chance of the event at such a time."""
        return -np.expm1(-self.rises)

    @cached_property
    def by_period(self) -> Sections:
        """Each period's own hazard, and the survivors before its middle event time."""
        table, events = self.table, self.table.events.sum(axis=2)
        reached, cases = (
            table.edges[:-1] + (table.lengths - table.mean_steps) / 2,
            events.sum(axis=1),
        )
        strata = divide(events, cases[:, None], 1 / len(table.strata))
        times = table.time_of(reached)
        elapsed = [table.elapsed(reached), *(fit.elapsed_before(times) for fit in self.causes[1:])]
        return self._sections(elapsed, np.eye(len(reached)), strata, cases)

    @cached_property
    def _unresolved(self) -> Floats:
        design, periods = self.fit.design, self.by_period
        cases, covariance = periods.shares * periods.ratio, self.fit.root @ self.fit.root.T
        means = design.over_levels(cases).reshape(-1, len(design))
        variance = np.vecdot(cases, design.variances(covariance)[:, None])
        variance -= np.vecdot(means @ covariance, means).reshape(variance.shape)
        return np.vecdot(periods.strata, np.maximum(variance, 0))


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
