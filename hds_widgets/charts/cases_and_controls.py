"""Cases and controls at the cursor: roles, distributions, the ROC curve, and a measure over time."""

from dataclasses import replace

import numpy as np

from ..analysis.cases_and_controls import (
    Definition,
    is_reranked,
    measure_at_cursor,
    measure_curves,
    measure_of,
)
from ..analysis.causes import has_causes
from ..analysis.scene import Scene
from ..analysis.sentences import moment
from ..core.cache import cached
from ..core.formatting import capitalised, decimals_between, decimals_for, fixed, number
from ..core.kernels import KERNELS
from ..core.risk_sets import risk_sets
from ..data.arrays import Bools, Floats, Ints, divide
from ..data.cohort import Cohort
from ..drawing.description import Area, Axis, Chart, Cursor, Line, Mark, Points, Strip, Text
from ..drawing.style import BLUE, GREY, ORANGE, Range, linear_range
from ..measures.curve import band_of, line_of
from ..measures.horizon.roc import ROC
from ..survival.score import score, score_kind, score_name
from .axes import follow_up_axis, marker_domain, over_time, ratio_axis, score_axis
from .hds import why_no_line
from .outcomes import cause_look, ending_of, event_look
from .subjects import evenly

CASE, CONTROL, CENSORED, NEITHER, COMPETING = range(5)
MOST_CORNERS = 600
FRACTIONS = {"tpf": "sensitivity (TPF)", "fpf": "FPF", "ppv": "PPV", "npv": "NPV"}
MODELLED = (
    "Few events, if any, fall at exactly this time. So the ROC curve's cases come from a Cox model: "
    "everyone at risk, each weighted by their hazard."
)


def definition(scene: Scene) -> Text:
    chosen = Definition.of(scene)
    words = (
        chosen.of_score().curve([]).definition + "; first values only" * chosen.uses_first_values
    )
    return Text(capitalised(words))


def roles(scene: Scene) -> Chart:
    cohort, is_incident = scene.view.cohort, Definition.of(scene).is_incident
    subject, time, marker, role, ending = _roles(scene)

    def points(own: Bools) -> Points:
        return Points(time[own], marker[own], subject[own], colour=GREY)

    cases, controls, censored, neither = (
        points(role == kind) for kind in (CASE, CONTROL, CENSORED, NEITHER)
    )
    case = f"Event within ±{number(_near(scene), 2)}" if is_incident else "Case"
    case += f" ({cohort.cause})" * has_causes(cohort)
    # A competing event keeps its cause's shape, and loses its colour if it is left out.
    counts, competing = Definition.of(scene).counts_competing, []
    for place, name in enumerate(cohort.causes):
        if name != cohort.cause:
            label = f"{'Control' if counts else 'Left out'} ({name})"
            own = points((role == COMPETING) & (ending == place))
            own = replace(own, label=label, **cause_look(place))
            competing.append(own if counts else replace(own, colour=GREY))
    marks: list[Mark] = [
        replace(cases, label=case, radius=3.2, **event_look(cohort)),
        replace(controls, label="Control", colour=BLUE, shape="ring"),
        *competing,
        replace(censored, label="" if is_incident else "Censored: unknown", shape="cross"),
        replace(neither, label="Neither" * is_incident, long_label="Neither", radius=1.4),
        Cursor(
            scene.time, long_label=f"t = {moment(scene.view, scene.time).removeprefix('time ')}"
        ),
    ]
    if scene.interactive:
        marks.append(Strip(scene.marker_value, scene.marker_value, label="Threshold"))
    whole = f" of {cohort.n_subjects:,}" * (not scene.interactive)
    note = f"{len(subject):,}{whole} subjects shown" * (len(subject) < cohort.n_subjects)
    x, y, caption = follow_up_axis(cohort), score_axis(cohort), MODELLED * is_incident
    return Chart("Roles", x, y, tuple(marks), note=note, caption=caption)


def _near(scene: Scene) -> float:
    """How close to the cursor an event must be, to be drawn as an example of an incident case."""
    return float(f"{scene.view.settings.time_bandwidth / 4:.2g}")


@cached
def _sample(cohort: Cohort) -> tuple[Ints, Ints, Ints]:
    """The rows of the subjects that are drawn, and each one's first and last row."""
    rows, drawn = cohort.rows, evenly(cohort.n_subjects)
    members = np.flatnonzero(np.isin(rows.subject, drawn))
    return members, rows.first_of_subject()[drawn], rows.last_of_subject()[drawn]


def _roles(scene: Scene) -> tuple[Ints, Floats, Floats, Ints, Ints]:
    """Some subjects, their last times, the markers that they are judged by, their roles and endings."""
    chosen, time = Definition.of(scene), scene.time
    rows, (members, first, last) = chosen.cohort.rows, _sample(chosen.cohort)
    moment = time if chosen.is_incident else chosen.landmark
    judged = first.copy()
    if moment is not None:
        starts = rows.start[members]
        begun = members[starts < moment if chosen.is_incident else starts <= moment]
        judged[np.searchsorted(rows.subject[first], rows.subject[begun])] = begun
    stop, event = rows.stop[last], risk_sets(chosen.cohort).is_event[last]
    competing = risk_sets(chosen.cohort).is_competing[last]
    if chosen.is_incident:
        role = np.where(stop > (chosen.second_time or time), CONTROL, NEITHER)
        # Where markers are updated, static controls are drawn from those still followed at t.
        drawn_from = (stop > time) | rows.is_baseline | (not chosen.counts_competing)
        role[competing & drawn_from & (role == NEITHER)] = COMPETING
        role[event & (np.abs(stop - time) <= _near(scene))] = CASE
    else:
        role = np.where(stop > time, CONTROL, np.where(event, CASE, CENSORED))
        role[competing & (role == CENSORED)] = COMPETING
        role[stop <= (-np.inf if moment is None else moment)] = NEITHER
    if moment is not None:
        role[rows.start[first] > moment] = NEITHER
    return (
        rows.subject[last],
        stop,
        score(chosen.cohort)[judged],
        role,
        ending_of(chosen.cohort)[last],
    )


def distributions(scene: Scene) -> Chart:
    """On the screen the marker runs upwards, as it does in the roles, to share their threshold."""
    chosen, cohort = Definition.of(scene), scene.view.cohort
    curve = chosen.roc(scene.time)
    grid, (cases, controls) = _densities(curve, marker_domain(cohort))
    lines = (
        Line(
            grid,
            cases,
            label="Modelled cases" if chosen.is_incident else "Cases",
            colour=event_look(cohort)["colour"],
            width=2,
        ),
        Line(grid, controls, label="Controls", width=2, dashes="dashed"),
    )
    edge = np.pad(grid, 1, "edge")
    areas = [Area(edge, np.pad(line.y, 1), colour=line.colour, opacity=0.3) for line in lines]
    shapes: list[Line | Area] = [*lines, *areas]
    title, marker = "Marker distributions", score_axis(cohort)
    density = Axis("Relative density", (0, 1.03))
    if not scene.interactive:
        return Chart(title, marker, density, tuple(shapes), note=curve.definition)
    turned = (replace(mark, x=mark.y, y=mark.x) for mark in shapes)
    return Chart(title, density, marker, (*turned, Strip(scene.marker_value, scene.marker_value)))


@cached
def _densities(curve: ROC, domain: Range) -> tuple[Floats, Floats]:
    """A grid of marker values, and smoothed densities of the cases and the controls, peaking at 1."""
    grid, groups = np.linspace(*domain, 121), curve.groups
    place = (groups.values - domain[0]) / (grid[1] - grid[0])
    nearest = np.clip(place.round(), 0, len(grid) - 1).astype(int)
    masses = [np.bincount(nearest, mass, len(grid)) for mass in (groups.cases, groups.controls)]
    smoother = KERNELS["biweight"].weights(grid, grid, np.full(len(grid), 0.1 * np.ptp(grid)))
    shapes = np.array([smoother @ mass / mass.sum() for mass in masses])
    return grid, divide(shapes, shapes.max(), 0)


def roc(scene: Scene) -> Chart:
    """On the screen it has the threshold's point, and no more corners than can be seen."""
    chosen = Definition.of(scene)
    curve = chosen.roc(scene.time)
    chart = curve.chart()
    if not scene.interactive:
        if chosen.is_reranked:
            return replace(chart, note=f"{curve.definition}; subjects are ranked by the Cox score")
        return chart
    # Nobody is above the highest value, such as the 1 of a binary marker, so it counts as positive.
    is_highest = scene.marker_value == curve.threshold[-1]
    point, kept = (
        curve.at(curve.threshold[-2] if is_highest else scene.marker_value),
        _corners(curve),
    )
    known = [name for name in FRACTIONS if np.isfinite(point[name])]
    fractions = ", ".join(f"{FRACTIONS[name]} {point[name]:.2f}" for name in known)
    marks = (
        Points(np.array([point["fpf"]]), np.array([point["tpf"]]), colour=ORANGE, radius=5.5),
        Line(curve.fpf[kept], curve.tpf[kept]),
    )
    x, y = Axis("1 − specificity (FPF)", (0, 1)), Axis("Sensitivity (TPF)", (0, 1.02))
    caption = (
        f"Positive {'at' if is_highest else 'above'} {number(scene.marker_value, 10)}: {fractions}."
    )
    caption += " The cases are modelled from those at risk." * chosen.is_incident
    # A fitted score already points the way of its own data, so below 0.5 it is merely poor.
    if curve.auc < 0.5 and score_kind(chosen.cohort) == "marker":
        caption += (
            f" If the lower values were the positive ones, the area would be {1 - curve.auc:.2f}, the "
            f"sensitivity {1 - point['tpf']:.2f} and the FPF {1 - point['fpf']:.2f}."
        )
    title = f"ROC{' of the Cox score' * chosen.is_reranked}, area {curve.auc:.2f}"
    return Chart(title, x, y, marks, caption=caption, diagonal=True)


@cached
def _corners(curve: ROC) -> Ints:
    length = 2 - curve.tpf - curve.fpf
    if len(length) <= MOST_CORNERS:
        return np.arange(len(length))
    marks = np.searchsorted(length, np.linspace(0, 2, MOST_CORNERS))
    return np.unique(marks.clip(0, len(length) - 1))


def measure(scene: Scene) -> Chart:
    """Any measure, from what its estimator declares: its usual range, reference and null curve."""
    (curve, *nulls), kind = measure_curves(scene), measure_of(scene)
    cohort, colour = scene.view.original, event_look(scene.view.original)["colour"]
    line = replace(line_of(curve), colour=colour, width=3)
    band = replace(band_of(curve), label="95% CI" * bool(curve.interval), colour=colour)
    ranked = "Predicted incidence" if is_reranked(scene) else score_name(scene.view.cohort)
    name = replace(curve, label=ranked.removesuffix(f" ({curve.score})")).title
    marks: list[Mark] = [replace(line, label="", long_label=line.long_label or name), band]
    heights, limits = [line.y], [band.lower, band.upper]
    for null in nulls:
        marks += [_no_marker(line_of(null), null.title), replace(band_of(null), colour=GREY)]
        heights.append(null.estimate)
    if not nulls and curve.reference is not None:
        heights.append(np.full(len(curve), curve.reference))
        marks.append(_no_marker(Line(line.x, heights[-1])))
    # The screen has room only for a short label.
    label = kind.label if len(curve.measure) > 20 else curve.measure
    label = label if scene.interactive else curve.axis_label
    short = label.split(" for ")[0] if scene.interactive else label
    y = Axis(short, _holding(kind.usual_range, heights, limits))
    if curve.reference == 1 and kind.usual_range is None:
        y = ratio_axis(short, heights, *limits)
    note = "no CI" * (scene.interactive and not curve.interval)
    if is_reranked(scene):
        note = "of predicted incidence, not of the score"
    return over_time(
        cohort,
        label if scene.interactive else kind.label,
        y,
        *marks,
        note=note,
        footnote=f"{curve.definition}; estimator: {curve.label}; {curve.doubts()}",
        risk_table=curve.risk_table,
        message=why_no_line(curve),
    )


def read_measure(scene: Scene) -> str:
    (here, *nulls), name = measure_at_cursor(scene), measure_of(scene).label
    when, estimate = moment(scene.view, scene.time), here.estimate[0]
    if np.isnan(estimate):
        return f"No {name} at {when}: {here.note[0]}."
    usual = decimals_for(estimate) if abs(estimate) < 0.5 else 2
    decimals = decimals_between(usual, here.lower[0], here.upper[0])
    value, low, high = (fixed(one[0], decimals) for one in (here.estimate, here.lower, here.upper))
    interval = f" (95% CI {low} to {high})" * bool(np.isfinite(here.upper[0]))
    useless = "".join(f"; with no marker, {fixed(null.estimate[0], decimals)}" for null in nulls)
    return f"{name} {value} at {when}{interval}{useless}."


def _no_marker(line: Line, name: str = "") -> Line:
    return replace(
        line, label="No marker", long_label=name, colour=GREY, width=1.5, dashes="dashed"
    )


def _holding(usual: Range | None, heights: list[Floats], limits: list[Floats]) -> Range:
    """The usual range, lengthened at an end where it would cut something off."""
    low, high = linear_range(heights, limits)
    if usual is None:
        return low, high
    drawn = np.concatenate([*heights, *limits])
    return (
        low if (drawn < usual[0]).any() else usual[0],
        high if (drawn > usual[1]).any() else usual[1],
    )
