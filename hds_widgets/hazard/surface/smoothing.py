"""How much the data ask of each part of the surface, and how bandwidths change that."""

from dataclasses import dataclass

import numpy as np

from ...core.bandwidths import Nearest, Width
from ...core.cache import cached
from ...core.time_grid import time_range, time_scale
from ...data.arrays import Floats, Ints
from ...data.cohort import Cohort
from .basis import Part, basis
from .life_table import LifeTable, life_table
from .likelihood import Expansion, expand, maximise, precision

# Amplitudes are uniform on the log scale, which favours no size. They run from a twentieth of the
# standard error of a slope, which is as good as none, and thin out beyond a log hazard ratio of 1.
_LEAST_AMPLITUDE, _GREATEST_AMPLITUDE = 0.05, 6.0
# The search starts from a surface on which each refinement is a third of the last.
_FIRST_AMPLITUDES = np.array([1, 1 / 3, 1 / 9, 1 / 3, 1 / 9])
_ROUNDS = 2  # each part is chosen once more, when it has seen what the others took
# A degree of freedom is a bend, and it takes two strips to show a rise and a fall.
STRIPS_PER_BEND = 2
_STRETCHES = 10.0 ** (np.arange(-40, 61) / 10)


def _evidence(at: Expansion, spread: Floats, own: Ints) -> tuple[Floats, Floats]:
    """The information in some columns beyond the others, by independent direction; and its pull."""
    others = spread.copy()
    others[own] = 0
    shared = others[:, None] * at.information[:, own]
    explained = np.linalg.solve(precision(at.information, others), shared)
    information, directions = np.linalg.eigh(
        at.information[np.ix_(own, own)] - shared.T @ explained
    )
    return np.maximum(information, 0), (at.pull[own] - others * at.pull @ explained) @ directions


def _amplitude(information: Floats, pull: Floats, events: float) -> float:
    """The root of the posterior mean of a part's variance."""
    grid = np.geomspace(_LEAST_AMPLITUDE / np.sqrt(events), _GREATEST_AMPLITUDE, 60)
    variance = grid[:, None] ** 2
    gain = pull**2 * variance / (1 + variance * information) - np.log1p(variance * information)
    log_weight = gain.sum(axis=1) / 2 - grid
    return float(np.sqrt(np.average(grid**2, weights=np.exp(log_weight - log_weight.max()))))


@cached
def automatic_fit(table: LifeTable) -> tuple[Floats, Expansion]:
    """The prior standard deviation of each coefficient, by marginal likelihood; and the fit."""
    design = basis(table)
    spread = _FIRST_AMPLITUDES[design.part]
    at = maximise(table, design, spread, expand(table, design))
    for _ in range(_ROUNDS):
        for part in np.unique(design.part):
            own = design.of(part)
            spread[own] = _amplitude(*_evidence(at, spread, own), table.total_events)
        at = maximise(table, design, spread, at)
    return spread, at


@dataclass(frozen=True)
class BandwidthScale:
    """From a bandwidth to the factor on the automatic amplitudes of the parts that it governs.

    A strip that holds a share s of the data has room for 1/s like it, and those beyond the first
    set the parts' degrees of freedom. One that spans the data leaves none.
    """

    widths: Floats
    stretches: Floats
    gaps: Floats
    shares: Floats
    total: float

    @classmethod
    def of(cls, values: Floats, weight: Floats, information: Floats) -> "BandwidthScale":
        gaps, shares = _pairs_within(values, weight)
        if not information.any():  # nothing to govern: a strip that parts two values
            return cls(gaps[-1:] / 2, np.ones(1), gaps, shares, weight.sum())
        ratio = np.outer(_STRETCHES**2, information)
        used, unused = (ratio / (1 + ratio)).sum(axis=1), (1 / (1 + ratio)).mean(axis=1)
        # Dividing by the unused share lets the narrowest strips approach all the columns.
        widths = np.interp(1 / (1 + STRIPS_PER_BEND * used / unused), shares, gaps)
        return cls(
            np.append(gaps[-1], widths)[::-1], np.append(0, _STRETCHES)[::-1], gaps, shares,
            weight.sum(),
        )  # fmt: skip

    @property
    def automatic(self) -> float:
        return float(self.widths[self.stretches == 1][0])

    def stretch(self, width: Width) -> float:
        if isinstance(width, Nearest):
            width = np.interp(width.count / self.total, self.shares, self.gaps)
        return float(np.interp(width, self.widths, self.stretches))


def _pairs_within(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Distances from 0 up, and the share of the pairs from different bins that lie within each."""
    span = float(np.ptp(values)) or 1.0
    low, high = np.triu_indices(len(values), 1)
    # Rounded, so that equal distances stay equal in any unit.
    gaps, which = np.unique(np.round((values[high] - values[low]) / span, 12), return_inverse=True)
    pairs = np.bincount(which, weight[low] * weight[high]) * (gaps > 0)
    if not pairs.any():
        return np.array([0, span]), np.array([0.0, 1.0])
    shares = np.cumsum(pairs) / pairs.sum()
    # The nearest tenth of the pairs would show the bins' own spacing, so a line stands for them.
    kept = shares >= 0.1
    return span * np.append(0, gaps[kept]), np.append(0, shares[kept])


@cached
def _scales(cohort: Cohort) -> tuple[BandwidthScale, BandwidthScale]:
    """Those of the marker and of time."""
    table = life_table(cohort)
    design, (spread, at) = basis(table), automatic_fit(table)

    def information(own: Ints) -> Floats:
        scaled = spread[own, None] * at.information[np.ix_(own, own)] * spread[own]
        return np.maximum(np.linalg.eigvalsh(scaled), 0)

    # Stragglers beyond the drawn curve must not put the widest window out of a slider's reach.
    first = time_range(cohort)[0]
    times = table.periods.values.clip(first, first + time_scale(cohort))
    return (
        BandwidthScale.of(
            table.levels.values, table.levels.weight, information(design.of(Part.CURVE, Part.ROUGH))
        ),
        BandwidthScale.of(times, table.periods.weight, information(design.of(Part.SLOPE_DRIFT))),
    )


def automatic_bandwidths(cohort: Cohort) -> tuple[float, float]:
    """The marker and time bandwidths that leave the surface as the data chose it."""
    marker, time = _scales(cohort)
    return marker.automatic, time.automatic


def log_evidence(cohort: Cohort, marker_width: Width, time_width: Width) -> float:
    """The marginal likelihood of two bandwidths over that of no effect, by Laplace's method."""
    at, spread = (
        automatic_fit(life_table(cohort))[1],
        prior_spread(cohort, marker_width, time_width),
    )
    matrix, pull = precision(at.information, spread), spread * at.pull
    return float(pull @ np.linalg.solve(matrix, pull) - np.linalg.slogdet(matrix)[1]) / 2


def prior_spread(cohort: Cohort, marker_width: Width, time_width: Width) -> Floats:
    """The prior standard deviation of each coefficient under these bandwidths."""
    table = life_table(cohort)
    (marker, time), design, spread = _scales(cohort), basis(table), automatic_fit(table)[0]
    across, along = marker.stretch(marker_width), time.stretch(time_width)
    stretched = spread * np.array([1, across, across, along, across * along])[design.part]
    # However narrow the bandwidths, no one column may typically move the log hazard by more than 1.
    # Without that, a level with no events would sink without end.
    return np.minimum(stretched, np.maximum(spread, 1 / design.sizes))
