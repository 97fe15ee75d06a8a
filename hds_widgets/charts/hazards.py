"""The numbers of the hazard strips' panels: a strip's own hazard, and the surface's over it."""

import numpy as np

from ..analysis.view import View
from ..core.cache import cached
from ..core.kernels import Series
from ..core.time_grid import time_range
from ..data.arrays import Floats, divide, nonzero_ends
from ..data.cohort import Cohort
from ..hazard.marker_time_table import marker_time_table
from ..hazard.strips.kernel_hazard import drawn_strip, everyone, hazard_map
from ..survival.score import marker_axis
from .geometry import marker_domain, time_domain

HEAT_STRIPS = 64
HEAT_LIMIT = 8.0


@cached
def hazard_times(cohort: Cohort) -> Floats:
    """The default grid, begun at the origin where the axis shows it."""
    return np.linspace(
        min(time_domain(cohort)[0], time_range(cohort)[0]), time_range(cohort)[1], 100
    )


def _fitted_steps(view: View, marker_value: float) -> Series:
    """The Nelson-Aalen steps that the surface expects of the strip."""
    columns, weight = (
        marker_time_table(view.cohort).columns,
        marker_axis(view.cohort).cumulative_weight,
    )
    low, high = weight[list(view.strips().bounds(marker_value))] / weight[-1]
    steps = np.diff(everyone(view.cohort).steps.until(columns.highest), prepend=0)
    return Series(columns.values, steps * view.surface().strip_ratio(low, high, columns.values))


def strip_curves(view: View, marker_value: float) -> tuple[Floats, Floats]:
    """Hazards and cumulative hazards: everyone's, the strip's own, and the surface's if in use.

    The fitted steps go through the same kernel as the observed ones, so a gap is a lack of fit.
    """
    strips, times = view.strips(), hazard_times(view.original)
    shown = [everyone(view.cohort), drawn_strip(strips, marker_value)]
    if not view.settings.uses_strips:
        shown.append(shown[1].with_steps(_fitted_steps(view, marker_value)))
    return np.array([one.hazard(strips, times) for one in shown]), np.array(
        [one.cumulative(times) for one in shown]
    )


def hazard_ratio_map(view: View) -> Floats:
    """Each marker value's hazard over everyone's, as a logarithm scaled to -1..1: lowest first."""
    strips, times = view.strips(), hazard_times(view.original)
    edges = np.linspace(*marker_domain(view.cohort), HEAT_STRIPS + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    if view.settings.uses_strips:
        ratio = divide(
            hazard_map(strips, centres, times), everyone(view.cohort).hazard(strips, times)
        )
    else:
        table, sections = view.surface().table, view.surface().at(times)
        values, present = table.levels.values, sections.blend @ table.at_risk > 0
        ratio = np.exp([np.interp(centres, values, line) for line in np.log(sections.ratio)]).T
        # Beyond the markers of those at risk, the surface has met no data.
        lowest, highest = nonzero_ends(present)
        level = np.searchsorted((values[1:] + values[:-1]) / 2, centres)[:, None]
        ratio[(level < lowest) | (level > highest)] = np.nan
    return np.log(np.clip(ratio, 1 / HEAT_LIMIT, HEAT_LIMIT)) / np.log(HEAT_LIMIT)


def strip_size(view: View, marker_value: float) -> tuple[int, int]:
    """The rows and the events in a strip."""
    strip = drawn_strip(view.strips(), marker_value)
    return round(strip.size), round(strip.events)
