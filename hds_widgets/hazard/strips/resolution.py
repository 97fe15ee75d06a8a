"""How finely to bin a large cohort for a pair of bandwidths."""

import numpy as np

from ...core.bandwidths import Nearest, Width
from ...core.binning import Axis, event_axis
from ...core.cache import cached
from ...core.risk_sets import risk_sets
from ...core.time_grid import default_times, time_range, time_scale
from ...data.arrays import Ints
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from ..marker_time_table import Table

QUICK_CELLS, USUAL_CELLS, MOST_CELLS = 2**17, 2**18, 2**22
FEWEST_BINS, MOST_BINS = 128, 4096
# The fewest bins for each bandwidth in the range of the markers, and of the times.
_MARKER_FINENESS, _TIME_FINENESS = 8, 8
_LAST_EVENTS = 200
_TURNOVER, _FEWEST_MOVED = 0.1, 20


def _bins_wanted(cohort: Cohort, marker_width: Width, time_width: Width) -> tuple[float, float]:
    levels, times = marker_axis(cohort), event_axis(cohort)
    low, middle, high = levels.quantiles(np.array([0.002, 0.5, 0.998]))
    across = _MARKER_FINENESS * (high - low) / levels.reach(marker_width, np.array([middle]))[0]
    along = (
        _TIME_FINENESS
        * (_busy_until(cohort) - time_range(cohort)[0])
        / np.median(times.reach(time_width, default_times(cohort)))
    )
    return float(np.clip(across, 1, MOST_BINS)), float(np.clip(along, 1, MOST_BINS))


def cells_needed(cohort: Cohort, marker_width: Width, time_width: Width) -> int:
    cells = np.clip(
        np.prod(_bins_wanted(cohort, marker_width, time_width)), USUAL_CELLS, MOST_CELLS
    )
    return int(2 ** np.round(np.log2(cells)))


def table_shape(
    cohort: Cohort, marker_width: Width, time_width: Width, cells: int
) -> tuple[int, int]:
    """The most marker and time bins. They are powers of two, so that few tables are ever built."""
    levels, (across, along) = marker_axis(cohort), _bins_wanted(cohort, marker_width, time_width)
    height = min(
        2 ** np.round(np.log2(cells * across / along) / 2), 2 ** np.ceil(np.log2(len(levels)))
    )
    height = np.clip(height, FEWEST_BINS, cells / FEWEST_BINS)
    height, width = np.minimum([height, cells / height], MOST_BINS).astype(int).tolist()
    if cells > QUICK_CELLS and _rests_on_ties(cohort, time_width):
        width = 2 ** int(np.ceil(np.log2(len(event_axis(cohort)))))
        return min(height, MOST_CELLS // width), width
    return height, min(width, 4 * 2 ** int(np.ceil(np.log2(max(along, FEWEST_BINS)))))


def _rests_on_ties(cohort: Cohort, time_width: Width) -> bool:
    """A window of the nearest events ends right on a heap of them, which a bin must not shift."""
    sets = risk_sets(cohort)
    return isinstance(time_width, Nearest) and sets.has_ties and len(sets.times) <= MOST_BINS


@cached
def _busy_until(cohort: Cohort) -> float:
    """Where evenly spaced columns end: later times are not drawn, or have too few events to bin."""
    times, span, (first, last) = event_axis(cohort), time_scale(cohort), time_range(cohort)
    share = max(1 - _LAST_EVENTS / times.cumulative_weight[-1], 0.9)
    return float(
        np.clip(times.quantiles(np.array([share]))[0], first + span / 10, last + span / 10)
    )


@cached
def _marker_bins(cohort: Cohort, most: int) -> Axis:
    return marker_axis(cohort).coarsened(most)


@cached
def _time_bins(cohort: Cohort, most: int) -> Axis:
    return event_axis(cohort).coarsened(most, _busy_until(cohort), _turnovers(cohort)[:most])


@cached
def _turnovers(cohort: Cohort) -> Ints:
    """The event times just before which many rows come or go, as at a common visit: most first."""
    sets, weight = risk_sets(cohort), cohort.rows.weight
    (first, end), size = sets.span, len(sets.times) + 1
    moved = (
        np.bincount(first, weight, size) + np.bincount(end, weight * ~cohort.rows.event, size)
    )[1:-1]
    share = moved / np.maximum(sets.at_risk[1:], _FEWEST_MOVED / _TURNOVER)
    many = np.flatnonzero(share > _TURNOVER)
    return many[np.argsort(-share[many], kind="stable")] + 1


@cached
def _tables(cohort: Cohort) -> dict[tuple[int, int], Table]:
    return {}


def table_of_shape(cohort: Cohort, shape: tuple[int, int]) -> Table:
    """The tables last used are kept, up to twice the largest size."""
    kept = _tables(cohort)
    table = kept.pop(shape, None) or Table(
        risk_sets(cohort), _marker_bins(cohort, shape[0]), _time_bins(cohort, shape[1])
    )
    kept[shape] = table
    shapes = list(kept)
    while sum(height * width for height, width in shapes) > 2 * MOST_CELLS:
        kept.pop(shapes.pop(0), None)
    return table
