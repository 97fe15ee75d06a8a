"""The hazard in one strip against everyone's, and the hazards of all strips as a heat map."""

from dataclasses import replace

import numpy as np

from ..analysis.scene import Scene
from ..analysis.sentences import moment
from ..analysis.view import View
from ..core.cache import cached, cached_last
from ..core.formatting import number, ratio_text
from ..core.kernels import Series
from ..core.time_grid import time_range
from ..data.arrays import Floats, divide, nonzero_ends
from ..data.cohort import Cohort
from ..data.errors import counted
from ..drawing.description import AtRisk, Axis, Chart, Image, Line, Sheet, Strip
from ..drawing.style import GREY, ORANGE, padded, rate_unit, round_up, typical_top
from ..hazard.marker_time_table import table_columns
from ..hazard.strips.kernel_hazard import everyone, hazard_map, strip_at
from ..survival.score import marker_axis, marker_quantile, score_name
from .axes import (
    everyone_at_risk,
    follow_up_axis,
    marker_domain,
    over_time,
    score_axis,
    time_domain,
)

HEAT_STRIPS = 64
HEAT_LIMIT = 8


def strips(scene: Scene, roomy: bool = False, times: Floats | None = None) -> Sheet:
    """With ``roomy``, the axes also suit a low and a high strip, to which a drag may lead."""
    view = scene.view
    times = _times(view.original) if times is None else times
    curves = _curves(view, scene.marker_value, times)
    if roomy:
        others = [_curves(view, marker_quantile(view.cohort, share), times) for share in (0.2, 0.8)]
        tops = [max(map(typical_top, lines)) for lines in np.hstack([curves, *others])]
    else:
        tops = np.nan_to_num(curves).max(axis=(1, 2))
    strip = strip_at(view.strips(), scene.marker_value)
    size, events = round(strip.size), counted(round(strip.events), "event")
    low, high = view.strips().edges(scene.marker_value)
    whom = f"the strip has {score_name(view.cohort)} from {number(low)} to {number(high)}"
    table = AtRisk.of(strip.sets, "Strip"), everyone_at_risk(view.original)
    rate = f" ({rate_unit(view.original.time_unit)})" * (not scene.interactive)
    count = f" ({events})" * (size < 1000)

    def chart(title: str, top: float, marginal: Floats, own: Floats, *fitted: Floats) -> Chart:
        marks = [Line(times, own, label=f"Strip{count}", long_label="Strip")]
        if fitted:
            observed = Line(times, own, colour=ORANGE, width=1.5)
            observed = replace(observed, label=f"Observed{count}", long_label="Strip, observed")
            if not scene.interactive:  # paper may be grey
                observed = replace(observed, dashes="dotted", width=2.2)
            own_fit = Line(times, fitted[0], label="Strip, fitted", long_label="Strip, fitted")
            marks = [own_fit, observed]
        marks.append(Line(times, marginal, label="Everyone", colour=GREY, width=2, dashes="dashed"))
        message = (
            "" if size else "Nobody is in this strip." + " Move or widen it." * scene.interactive
        )
        y = Axis(title + rate * (title == "Hazard"), (0, round_up(1.1 * top or 1)))
        return over_time(
            view.original, title, y, *marks, message=message, risk_table=table, footnote=whom
        )

    charts = chart("Hazard", tops[0], *curves[0]), chart("Cumulative hazard", tops[1], *curves[1])
    note = counted(size, "row" if view.cohort.has_updates else "subject")
    note += ", pooled over strata" * (view.cohort.rows.stratum is not None)
    return Sheet("Hazard strips", charts, note)


def hazard(scene: Scene) -> Chart:
    return strips(scene).charts[0]


def cumulative_hazard(scene: Scene) -> Chart:
    return strips(scene).charts[1]


def read_hazard(scene: Scene) -> str:
    return _read(scene, _at_cursor(scene)[0], f"Hazard {rate_unit(scene.view.original.time_unit)}")


def read_cumulative(scene: Scene) -> str:
    return _read(scene, _at_cursor(scene)[1], "Cumulative hazard")


def read_both(scene: Scene) -> str:
    return f"{read_hazard(scene)} Cumulative: {_compared(*_at_cursor(scene)[1])}."


def _at_cursor(scene: Scene) -> Floats:
    return _curves(scene.view, scene.marker_value, np.array([scene.time]))[..., 0]


def _read(scene: Scene, values: Floats, name: str) -> str:
    name = name.removesuffix(f" {rate_unit('')}")
    return f"{name} at {moment(scene.view, scene.time)}: {_compared(*values)}."


def _compared(marginal: float, own: float, fitted: float | None = None) -> str:
    if np.isnan(own):
        return f"nobody in the strip is at risk; everyone {number(marginal)}"
    lead, observed = (own, "") if fitted is None else (fitted, f" (observed {number(own)})")
    ratio = f", ratio {ratio_text(lead / marginal)}" if marginal > 0 else ""
    return f"strip {number(lead)}{observed}, everyone {number(marginal)}{ratio}"


def heat_map(scene: Scene) -> Chart:
    view, chosen = scene.view, Strip(scene.marker_value, scene.marker_value)
    marks = (_heat(view), chosen) if scene.interactive else (_heat(view),)
    return Chart("Hazard strips", follow_up_axis(view.original), score_axis(view.cohort), marks)


@cached
def _times(cohort: Cohort) -> Floats:
    """The default grid, begun at the origin where the axis shows it."""
    first, last = time_range(cohort)
    return np.linspace(min(time_domain(cohort)[0], first), last, 100)


@cached_last(1)
def _fitted_steps(view: View, marker_value: float) -> Series:
    """The Nelson-Aalen steps that the surface expects of the strip."""
    columns = table_columns(view.cohort)
    weight = marker_axis(view.cohort).cumulative_weight
    low, high = weight[list(view.strips().bounds(marker_value))] / weight[-1]
    steps = np.diff(everyone(view.cohort).steps.until(columns.highest), prepend=0)
    return Series(columns.values, steps * view.surface().strip_ratio(low, high, columns.values))


def _curves(view: View, marker_value: float, times: Floats) -> Floats:
    """Hazards, then cumulative hazards: everyone's, the strip's own, and the surface's if in use.

    The fitted steps go through the same kernel as the observed ones, so a gap is a lack of fit.
    """
    strips = view.strips()
    shown = [everyone(view.cohort), strip_at(strips, marker_value)]
    if not view.settings.uses_strips:
        shown.append(shown[1].with_steps(_fitted_steps(view, marker_value)))
    hazards = [one.hazard(strips, times) for one in shown]
    return np.array([hazards, [one.cumulative(times) for one in shown]])


@cached
def _heat(view: View) -> Image:
    """Each marker value's hazard over everyone's, as a logarithm scaled to -1..1."""
    strips, times, up = view.strips(), _times(view.original), marker_domain(view.cohort)
    edges = np.linspace(*up, HEAT_STRIPS + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    if view.settings.uses_strips:
        marginal = everyone(view.cohort).hazard(strips, times)
        ratio = divide(hazard_map(strips, centres, times), marginal)
    else:
        table, sections = view.surface().table, view.surface().at(times)
        values, present = table.levels.values, sections.blend @ table.at_risk.sum(axis=1) > 0
        # Each stratum's hazards are over its own mean.
        logs = np.einsum("ts,tsl->tl", sections.strata, np.log(sections.ratio))
        ratio = np.exp([np.interp(centres, values, line) for line in logs]).T
        # Beyond the markers of those at risk, the surface has met no data.
        lowest, highest = nonzero_ends(present)
        level = np.searchsorted((values[1:] + values[:-1]) / 2, centres)[:, None]
        ratio[(level < lowest) | (level > highest)] = np.nan
    is_pooled = view.settings.uses_strips or view.cohort.rows.stratum is None
    whom = "everyone" if is_pooled else "the stratum"
    return Image(
        np.log(np.clip(ratio, 1 / HEAT_LIMIT, HEAT_LIMIT)) / np.log(HEAT_LIMIT),
        padded(times[0], times[-1], 0.005),
        up,
        scale=((-1, f"1/{HEAT_LIMIT}"), (0, "1"), (1, f"{HEAT_LIMIT}")),
        low_label=f"1/{HEAT_LIMIT}",
        label=f"{HEAT_LIMIT} × {whom}'s",
        long_label=f"Hazard relative to {whom}",
        colour=ORANGE,
    )
