"""Choosing the two bandwidths of the hazard strips by cross-validation."""

from dataclasses import dataclass

import numpy as np

from ...core.bandwidths import Bandwidth, Normalised, Width, resolve
from ...core.binning import Axis, time_axis
from ...core.cache import cached
from ...core.design_effect import design_effect
from ...core.kernels import kernel_named
from ...core.risk_sets import risk_sets
from ...core.thresholds import SELECTION_BINS
from ...core.time_grid import time_range, time_scale
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort
from ...survival.normal_scores import normalised
from ...survival.score import marker_axis
from ..marker_time_table import Table
from .patil import patil_candidates, patil_scores
from .strata import strata_of
from .strips import Strips

RULES = ("auto", "likelihood", "schoenfeld")
# Cross-validation suits the hazard, but smoothing only ever lowers HDS and the information, and
# their averages tolerate a rougher hazard. "auto" therefore narrows the best bandwidths.
UNDERSMOOTHING = 0.65
MARGINAL_SHARE = 0.05
GRID_SIZE = 12


@dataclass(frozen=True)
class BandwidthScores:
    """Both scores, one line a marker bandwidth and one column a time bandwidth; lower is better.

    They are means over the cases, who say as much as so many unweighted ``events``.
    """

    marker_bandwidths: Floats
    time_bandwidths: Floats
    likelihood: Floats
    schoenfeld: Floats
    events: float

    def best(self, rule: str) -> tuple[float, float]:
        """The bandwidths that ``rule`` picks; among equal scores, the widest."""
        if rule == "auto":
            # The surface is flat and bumpy, so its minimum jumps about; its centre of mass does not.
            weight = np.exp(-self.events * (self.likelihood - self.likelihood.min()))
            marker, time = (
                UNDERSMOOTHING
                * float(np.exp(np.average(np.log(grid), weights=weight.sum(axis=axis))))
                for grid, axis in ((self.marker_bandwidths, 1), (self.time_bandwidths, 0))
            )
            return marker, time
        scores = self.schoenfeld if rule == "schoenfeld" else self.likelihood
        tolerance = 1e-9 * (np.abs(scores).max() if rule == "schoenfeld" else 1)
        line, column = np.argwhere(scores <= scores.min() + tolerance)[-1]
        return float(self.marker_bandwidths[line]), float(self.time_bandwidths[column])


def spreads(axis: Axis, keep: slice = slice(None)) -> tuple[float, float]:
    """A spread that ignores long tails, and the standard deviation."""
    values, weight = axis.values[keep], axis.weight[keep]
    deviation = float(
        np.sqrt(np.average((values - np.average(values, weights=weight)) ** 2, weights=weight))
    )
    if len(values) == 1:
        return 0.0, 0.0
    lower, upper = values[np.searchsorted(np.cumsum(weight), weight.sum() * np.array([0.25, 0.75]))]
    return min(float(upper - lower) / 1.349 or deviation, deviation), deviation


@cached
def candidates(cohort: Cohort, size: int = GRID_SIZE) -> tuple[Floats, Floats]:
    """Marker and time bandwidths worth trying, in proportion to the data's own spread."""
    times = time_axis(cohort)
    events = [risk_sets(stratum.cohort).events.sum() for stratum in strata_of(cohort)]
    shrink = min((300 / np.average(events, weights=events)) ** 0.2, 1.5)
    followed = slice(0, int(np.searchsorted(times.lowest, time_range(cohort)[1], side="right")))
    marker_core, marker_spread = spreads(marker_axis(cohort))
    time_core, time_spread = spreads(times, followed)
    if not time_spread:
        time_core = time_spread = time_scale(cohort) / 2
    return (
        np.geomspace(0.15 * shrink * marker_core, 2 * shrink * marker_spread, size),
        np.geomspace(0.25 * shrink * time_core, 1.5 * shrink * time_spread, size),
    )


def score_grid(
    table: Table, marker_bandwidths: Floats, time_bandwidths: Floats, kernel: str
) -> BandwidthScores:
    """Predict who has the event at each time from the other times, nobody from their own record.

    The likelihood score is minus the mean log partial likelihood ratio of the cases. The Schoenfeld
    score is the mean squared gap between a case's marker and the one predicted (Liang 2015, §4.4).
    """
    cells, times = table.cells, table.columns.values
    weight = cells.total(table.sets.event_weight)
    marker = table.levels.values - np.average(table.levels.values, weights=table.levels.weight)
    # What one subject of each level weighs, and so takes away when left out.
    one = np.bincount(table.levels.bin_of, table.sets.squared_weight) / table.levels.weight
    level_at_risk, own_events = np.diff(table.at_risk, axis=0), table.cell_events * one[:, None]
    has_rivals = table.at_risk[-1, cells.column] - one[cells.line] > one.min() / 2
    powers = np.stack([np.ones_like(marker), marker])
    everyone = powers @ level_at_risk
    kernels = [
        kernel_named(kernel).weights(times, times, np.full(len(times), b)) for b in time_bandwidths
    ]
    # Both sides of each kernel, stacked to meet the earlier and the later steps in one product.
    sides = [np.vstack([np.tril(one, -1).T, np.triu(one, 1).T]) for one in kernels]
    marginal = np.tile(table.events[-1] / (table.at_risk[-1] + table.half_step), 2)
    floors = [MARGINAL_SHARE * marginal @ side + 1e-12 for side in sides]
    scores = np.zeros((2, len(marker_bandwidths), len(time_bandwidths)))
    for line, width in enumerate(marker_bandwidths):
        block = table.block(*table.bounds(np.full(len(marker), width)))
        least = np.clip(block.events, 1e-6 * one[:, None], one[:, None]) / 2
        others = np.maximum(block.at_risk - one[:, None], least)
        steps = np.hstack([block.events / others, block.steps])
        # Those still at risk at a later time leave that risk set, and take their event with them.
        leaving = level_at_risk * (steps[:, : len(times)] - block.steps) - own_events / others
        leaving = powers @ leaving
        for column, (side, floor) in enumerate(zip(sides, floors, strict=True)):
            hazard = steps @ side
            sums = (
                powers @ (hazard * level_at_risk) + leaving @ side[len(times) :] + everyone * floor
            )
            total, moment = sums[:, cells.column]
            case = hazard[cells.line, cells.column] + floor[cells.column]
            own, part = marker[cells.line], one[cells.line] * case
            ratio = case * everyone[0, cells.column] / np.maximum(total, part)
            gap = np.nan_to_num(own - divide(moment - own * part, (total - part) * has_rivals))
            scores[:, line, column] = np.stack([-np.log(ratio), gap**2]) @ weight
    likelihood, schoenfeld = scores / weight.sum()
    return BandwidthScores(
        marker_bandwidths, time_bandwidths, likelihood, schoenfeld, float(weight.sum())
    )


@cached
def selection_table(cohort: Cohort) -> Table:
    """With sampling weights the cases have levels of their own, since they may weigh far less."""
    sets, (marker_bins, time_bins) = risk_sets(cohort), SELECTION_BINS
    levels = marker_axis(cohort).coarsened(marker_bins)
    if cohort.rows.sampling_weight is not None:
        used, level = np.unique(2 * levels.bin_of + sets.is_event, return_inverse=True)
        weight = np.bincount(level, sets.weight).astype(float)
        levels = Axis.of_points(levels.values[used // 2], weight, level)
    return Table(sets, levels, time_axis(cohort, time_bins))


def scores_within_strata(
    cohort: Cohort, marker_bandwidths: Floats, time_bandwidths: Floats, kernel: str
) -> BandwidthScores:
    """``score_grid`` over all of a cohort's cases, each predicted within its own stratum."""
    grids, strata = (marker_bandwidths, time_bandwidths), strata_of(cohort)
    parts = [score_grid(selection_table(stratum.cohort), *grids, kernel) for stratum in strata]
    events = [part.events * stratum.scale for part, stratum in zip(parts, strata, strict=True)]
    likelihood, schoenfeld = np.average(
        [(part.likelihood, part.schoenfeld) for part in parts], axis=0, weights=events
    )
    return BandwidthScores(*grids, likelihood, schoenfeld, sum(events) / design_effect(cohort))


@cached
def bandwidth_scores(cohort: Cohort, kernel: str) -> BandwidthScores:
    return scores_within_strata(cohort, *candidates(cohort), kernel)


@cached
def surrounding_scores(cohort: Cohort, kernel: str) -> BandwidthScores:
    """The scores on a grid that reaches lower, so that it surrounds the narrowed automatic choice.

    Its marker bandwidths are on the scale of that choice: give them to strips as ``Normalised``.
    """
    cohort = normalised(cohort)
    marker, time = (np.geomspace(grid[0] / 2, grid[-1], GRID_SIZE) for grid in candidates(cohort))
    return scores_within_strata(cohort, marker, time, kernel)


def automatic(
    cohort: Cohort, kernel: str = "epanechnikov", rule: str = "auto"
) -> tuple[float, float]:
    """The marker and time bandwidths that ``rule`` picks.

    "auto" sees only the marker's ranks. The dissertation's rules take the marker as it is.
    """
    if rule != "auto":
        return bandwidth_scores(cohort, kernel).best(rule)
    marker, time = bandwidth_scores(normalised(cohort), kernel).best(rule)
    return Normalised(marker), time


def blind_bandwidths(cohort: Cohort) -> tuple[float, float]:
    """Middling bandwidths that ignore how marker and outcome are related, as a test requires."""
    marker, time = (float(np.sqrt(grid[0] * grid[-1])) for grid in candidates(normalised(cohort)))
    return Normalised(marker), time


def time_width(cohort: Cohort, bandwidth: Bandwidth, kernel: str) -> Width:
    def choose(rule: str) -> float:
        if rule != "patil":
            return automatic(cohort, kernel, rule)[1]
        grid = patil_candidates(cohort)
        return float(grid[patil_scores(cohort, grid, kernel).argmin()])

    return resolve(bandwidth, "time_bandwidth", (*RULES, "patil"), choose)


def strips_for(
    cohort: Cohort, marker_bandwidth: Bandwidth, time_bandwidth: Bandwidth, kernel: str
) -> Strips:
    """The hazard strips of a cohort, with any rule's name replaced by its choice."""
    shape = kernel_named(kernel)
    marker = resolve(
        marker_bandwidth, "marker_bandwidth", RULES, lambda rule: automatic(cohort, kernel, rule)[0]
    )
    time = time_width(cohort, time_bandwidth, kernel)
    return Strips(cohort, marker, time, shape)
