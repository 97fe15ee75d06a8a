"""Many markers at once, each cut into quantile groups whose hazards differ by period.

The model of a marker's groups needs only the numbers at risk in them. It is logistic at each time,
which is Cox's model unless many events are tied. Its log likelihood ratio per event estimates the
mutual information, and twice the ratio is χ² under the null, also when censoring depends on the
marker. Everything is taken from the rows on which the marker is known. Strata share the groups
and their hazard ratios, but each has columns of its own.
"""

from dataclasses import dataclass

import numpy as np

from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints, divide
from ...data.cohort import Cohort
from .columns import Columns
from .rao_scott import design_moments

MOST_ITERATIONS = 50
_CLOSE_ENOUGH = 0.01  # a χ² of misfit, before a step that removes nearly all of it
_TINY = 1e-12


def quantile_groups(values: Floats, counts: Ints) -> Ints:
    """One line a marker. Tied values share a group; missing ones get the group ``counts.max()``."""
    ordered, known, steps = np.sort(values, axis=1), np.isfinite(values), np.arange(1, counts.max())
    positions = known.sum(axis=1, keepdims=True) * steps // counts[:, None]
    cuts = np.take_along_axis(ordered, np.minimum(positions, values.shape[1] - 1), axis=1)
    cuts[steps >= counts[:, None]] = np.inf
    # Counting cuts both ways puts a value that spans several of them in their middle.
    passed = np.ones(values.shape, dtype=np.int8)
    for cut in cuts.T:
        passed += (values > cut[:, None]).view(np.int8)
        passed += (values >= cut[:, None]).view(np.int8)
    passed >>= 1
    passed[~known] = counts.max()
    return passed


@dataclass(frozen=True)
class GroupFits:
    """One line a marker, one column a period.

    ``statistic`` is twice the log likelihood ratio, scaled to be χ² in small samples too, and
    ``null_mean`` its mean for a useless marker. Its sum over the periods is ``multiple`` times a χ²
    with ``freedom`` degrees, each one number a marker. ``events`` are weighted. ``shares`` divide
    the event-time distribution, and ``hds_noise`` is what chance alone adds to ``hds``.
    """

    statistic: Floats
    null_mean: Floats
    multiple: Floats
    freedom: Floats
    events: Floats
    shares: Floats
    hds: Floats
    hds_noise: Floats


class GroupedModel:
    def __init__(self, cohort: Cohort) -> None:
        self._sets = risk_sets(cohort)
        self._columns = Columns(self._sets)
        self._is_weighted = cohort.rows.sampling_weight is not None

    def fit(self, values: Floats) -> GroupFits:
        """``values`` has one line a marker and one column for each of the cohort's rows."""
        sets, columns = self._sets, self._columns
        total = np.maximum(np.isfinite(values[:, sets.event_rows]) @ sets.event_weight, 1)
        groups = np.clip(np.cbrt(total).round(), 3, 12).astype(int)
        periods = np.clip((np.cbrt(total) / 2.5).round(), 1, 6)[:, None]
        group = quantile_groups(values, groups)
        at_risk, events = columns.count(group, groups.max())
        cases = events.sum(axis=1)
        so_far = np.empty_like(cases)
        so_far[:, columns.by_time] = np.cumsum(cases[:, columns.by_time], axis=1)
        period = np.floor((so_far - cases / 2) * periods / total[:, None])
        in_periods = np.minimum(period, periods - 1)[:, None] == np.arange(periods.max())[:, None]
        member = (in_periods * 1.0).mT  # the columns lie side by side in memory
        tables = _Tables(at_risk, events, cases, member)
        (hazards, log_ratio), in_period = tables.fit(), _by_period(cases, member)
        null_mean, inflation = tables.null_moments()
        freedom = null_mean.sum(axis=1)
        multiple = np.ones_like(freedom)
        if self._is_weighted:
            null_mean, multiple, freedom = design_moments(
                columns, group, tables.share, tables.hazard, tables.variance, member
            )
        expected = tables.at_risk * hazards
        square = np.einsum("mgc,mgc->mc", expected, hazards)
        hds = divide(square * tables.everyone, expected.sum(axis=1) ** 2, 1)
        return GroupFits(
            2 * log_ratio / inflation,
            null_mean,
            multiple,
            freedom,
            in_period,
            columns.shares @ member * (in_period > 0),
            divide(_by_period(cases * hds, member), in_period, 1),
            divide(null_mean * inflation * _by_period(tables.variance, member), in_period**2, 0),
        )


def _by_period(values: Floats, member: Floats) -> Floats:
    return (values[:, None] @ member)[:, 0]


class _Tables:
    """Events against survivors by marker, group and column; ``member`` puts columns in periods."""

    def __init__(self, at_risk: Floats, events: Floats, cases: Floats, member: Floats) -> None:
        everyone = at_risk.sum(axis=1)
        telling = (cases > 0) & (cases < everyone * (1 - _TINY))
        self.at_risk, self.everyone = at_risk * telling[:, None], everyone * telling
        self._cases, self._member = cases * telling, member
        self._observed = events @ (member * telling[..., None])
        self.hazard = divide(self._cases, self.everyone, 0)
        self.share = self.at_risk * divide(1, self.everyone, 0)[:, None]
        self.variance: Floats = self._cases * (1 - self.hazard)

    def fit(self) -> tuple[Floats, Floats]:
        """The hazards, and each period's log likelihood ratio.

        The groups' odds ratios and the columns' odds take turns to match their own events.
        """
        at_risk, member, observed = self.at_risk, self._member, self._observed
        exposed, expected = at_risk @ member, at_risk @ (member * self.hazard[..., None])
        ratios, odds = np.ones(observed.shape), self.hazard / (1 - self.hazard)
        busy: Ints | slice = slice(None)
        for _ in range(MOST_ITERATIONS):
            step = _odds_ratio(observed[busy], expected, exposed[busy])
            ratios[busy] = (ratios[busy] * step).clip(_TINY, 1 / _TINY)
            hazards = _chance(_cell_odds(ratios[busy], odds[busy], member))
            cases = np.einsum("mgc,mgc->mc", at_risk, hazards)
            odds[busy] *= _odds_ratio(self._cases[busy], cases, self.everyone[busy])
            misfit = ((observed[busy] - expected) ** 2 / (expected + _TINY)).sum(axis=(1, 2))
            if not (goes_on := misfit > _CLOSE_ENOUGH).all():
                busy = np.arange(len(odds))[busy][goes_on]
                at_risk, member = at_risk[goes_on], member[goes_on]
            if not goes_on.any():
                break
            expected = (at_risk * _chance(_cell_odds(ratios[busy], odds[busy], member))) @ member
        of_cells = _cell_odds(ratios, odds, self._member)
        # The log odds of a cell are its group's and its column's, so their events' sums will do.
        by_column = self._cases * np.log(divide(odds * (1 - self.hazard), self.hazard, 1))
        by_column -= np.einsum("mgc,mgc->mc", self.at_risk, np.log1p(of_cells))
        by_column -= self.everyone * np.log1p(-self.hazard)
        log_ratio = _by_period(by_column, self._member) + (observed * np.log(ratios)).sum(axis=1)
        return _chance(of_cells), np.maximum(log_ratio, 0)

    def null_moments(self) -> tuple[Floats, Floats]:
        """The degrees of freedom, and Bartlett's factor for few events and small risk sets."""
        weighted = self._member * self.variance[..., None]
        contrasted = self.share * (self.everyone[:, None] - self.at_risk)
        present = contrasted @ self._member > 0
        freedom = np.maximum(present.sum(axis=1) - 1, 0) * 1.0
        variances = self.share @ weighted * present
        excess = _excess(variances).sum(axis=1) - _excess(variances.sum(axis=1))
        weight = contrasted.sum(axis=1) * self.hazard * (1 - self.hazard)
        finite = divide(
            _by_period(weight / np.maximum(self.everyone - 1, 1), self._member),
            _by_period(weight, self._member),
            0,
        )
        return freedom, 1 + finite + divide(excess, freedom, 0)


def _cell_odds(ratios: Floats, odds: Floats, member: Floats) -> Floats:
    return ratios @ (member.mT * odds[:, None])


def _chance(odds: Floats) -> Floats:
    odds /= 1 + odds
    return odds


def _odds_ratio(observed: Floats, expected: Floats, exposed: Floats) -> Floats:
    spared = np.maximum(exposed - expected, 0) + _TINY
    return (observed + _TINY) / (expected + _TINY) * spared / (exposed - observed + _TINY)


def _excess(variance: Floats) -> Floats:
    """By how much the mean deviance of a Poisson count exceeds 1. It never reaches a sixth."""
    return np.minimum(divide(variance + 1, 6 * variance**2, 0), 1 / 6)
