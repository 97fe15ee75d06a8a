"""Many markers at once, each cut into quantile groups whose hazards differ by period.

The Cox model of a marker's groups needs only the numbers at risk in them. Its log likelihood ratio
per event estimates the mutual information, and twice the ratio is χ² under the null, also when
censoring depends on the marker.
"""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints, divide, remaining_sum
from ..data.cohort import Cohort
from .binning import time_axis
from .risk_sets import RiskSets, risk_sets

COLUMNS = 128
ITERATIONS = 12


def quantile_groups(values: Floats, count: int) -> Ints:
    """One line a marker. Tied values share a group; missing ones get the group ``count``."""
    ordered, known = np.sort(values, axis=1), np.isfinite(values)
    positions = known.sum(axis=1, keepdims=True) * np.arange(1, count) // count
    cuts = np.take_along_axis(ordered, positions, axis=1)
    # Counting cuts both ways puts a value that spans several of them in their middle.
    passed = np.ones(values.shape, dtype=np.int8)
    for cut in cuts.T:
        passed += values > cut[:, None]
        passed += values >= cut[:, None]
    return np.where(known, passed // 2, count)


@dataclass(frozen=True)
class GroupFits:
    """One line a marker, one column a period."""

    log_ratio: Floats
    freedom: Floats
    events: Floats
    hds: Floats


class GroupedModel:
    def __init__(self, cohort: Cohort) -> None:
        rows, sets, columns = cohort.rows, risk_sets(cohort), time_axis(cohort, COLUMNS)
        scale = cohort.n_events ** (1 / 3)
        self.groups = int(np.clip(round(scale), 3, 12))
        periods = int(np.clip(round(scale / 2.5), 1, 6))
        period = np.floor(
            (np.cumsum(columns.weight) - columns.weight / 2) / cohort.n_events * periods
        )
        self._edges = np.append(np.unique(period, return_index=True)[1], len(columns))
        after = sets.survival(columns.highest[self._edges[1:] - 1])
        self.shares: Floats = -np.diff(after, prepend=1)
        """The share of the event-time distribution in each period."""
        self._event_rows, self._event_column, self._width = (
            sets.event_rows,
            columns.bin_of,
            len(columns) + 1,
        )
        self._columns_at_risk = np.searchsorted(columns.values, rows.stop, side="right")
        self._columns_at_risk[sets.event_rows] = columns.bin_of + 1

    def fit(self, values: Floats) -> GroupFits:
        """``values`` has one line a marker and one column for each of the cohort's rows."""
        group = quantile_groups(values, self.groups)
        shape = (len(values), self.groups + 1, self._width)
        base = (np.arange(len(values))[:, None] * shape[1] + group) * self._width
        exits, events = (
            np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)[:, :-1]
            for cells in (
                base + self._columns_at_risk,
                base[:, self._event_rows] + self._event_column,
            )
        )
        at_risk = remaining_sum(exits)[..., 1:]
        periods = [
            _fit_period(np.ascontiguousarray(at_risk[..., start:end]), events[..., start:end])
            for start, end in zip(self._edges[:-1], self._edges[1:], strict=True)
        ]
        return GroupFits(*np.stack(periods, axis=-1))


def _fit_period(at_risk: Floats, events: Ints) -> Floats:
    """Hazard ratios are the fixed point of observed over expected; each step raises the likelihood."""
    observed, cases, everyone = events.sum(axis=2), events.sum(axis=1), at_risk.sum(axis=1)
    ratio = np.ones(observed.shape)
    for _ in range(ITERATIONS):
        hazard = cases / np.maximum((ratio[:, None] @ at_risk)[:, 0], 1e-300)
        expected = (at_risk @ hazard[..., None])[..., 0]
        ratio = observed / np.maximum(expected, 1e-300)
    mean, square = (
        divide((power[:, None] @ at_risk)[:, 0], everyone * (cases > 0), 1)
        for power in (ratio, ratio**2)
    )
    log_ratio = (observed * np.log(np.maximum(ratio, 1e-300))).sum(axis=1) - (
        cases * np.log(mean)
    ).sum(axis=1)
    total = cases.sum(axis=1)
    hds = divide((cases * square / mean**2).sum(axis=1), total, 1)
    return np.array(
        [np.maximum(log_ratio, 0), np.maximum((expected > 0).sum(axis=1) - 1, 0), total, hds]
    )


def _cox_terms(
    sets: RiskSets, x: Floats, known: Floats, beta: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """Breslow's log likelihood, score and variance for each line of ``x``, at beta or at zero."""
    risk = known if beta is None else known * np.exp(np.clip(beta[:, None] * x, -30, 30))
    cases, at_risk = sets.over_ties(known[:, sets.event_rows]), sets.total(risk)
    total, observed = np.maximum(at_risk, 1e-300), x[:, sets.event_rows].sum(axis=1)
    mean, square = sets.total(risk * x) / total, sets.total(risk * x * x) / total
    score, variance = observed - (cases * mean).sum(axis=1), cases * (square - mean**2)
    if beta is None:
        variance *= (at_risk - cases) / np.maximum(at_risk - 1, 1)
    likelihood = (0 if beta is None else beta * observed) - (cases * np.log(total)).sum(axis=1)
    return likelihood, score, np.maximum(variance.sum(axis=1), 0)


def cox_score(sets: RiskSets, values: Floats) -> Floats:
    """The signed Cox score statistic of each line of values, over its own complete rows.

    When a few subjects carry a marker, such as a rare mutation, the statistic is far from normal
    and makes false discoveries. There it is capped by the root of the likelihood ratio statistic.
    """
    known = np.isfinite(values) * 1.0
    x, count = np.nan_to_num(values), np.maximum(known.sum(axis=1, keepdims=True), 1)
    x = (x - x.sum(axis=1, keepdims=True) / count) * known
    x = divide(x, np.sqrt((x * x).sum(axis=1, keepdims=True) / count), 0)
    null, score, variance = _cox_terms(sets, x, known, None)
    z = divide(score, np.sqrt(variance))
    kurtosis = np.square(x * x).sum(axis=1) / count[:, 0]
    rare = np.flatnonzero(
        (np.abs(z) > 2) & (known[:, sets.event_rows].sum(axis=1) < 15 * kurtosis) & (kurtosis > 5)
    )
    x, known, beta, best = x[rare], known[rare], np.zeros(len(rare)), null[rare]
    for _ in range(ITERATIONS if len(rare) else 0):
        likelihood, score, variance = _cox_terms(sets, x, known, beta)
        best, limit = np.maximum(best, likelihood), 1.5 / np.abs(x).max(axis=1)
        beta += np.clip(divide(score, variance, 0), -limit, limit)
    z[rare] = np.sign(z[rare]) * np.minimum(np.abs(z[rare]), np.sqrt(2 * (best - null[rare])))
    return z
