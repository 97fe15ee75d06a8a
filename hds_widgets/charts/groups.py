"""Each group's HDS(t), and the ratio between two groups."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

import numpy as np

from ..analysis import sentences
from ..analysis.groups import Group, Groups
from ..analysis.scene import Check, Scene
from ..core.cache import known
from ..core.formatting import capitalised
from ..data.errors import DataError, counted, listing
from ..drawing.description import NOTHING, AtRisk, Band, Chart, Line, no_line
from ..drawing.style import DASHES, GREY, INK, SERIES
from ..inference.cross_validation import is_overfitted
from ..measures.curve import Curve, band_of
from .axes import everyone_at_risk, over_time, ratio_axis, thin_stretches, time_domain
from .hds import way_out, why_no_line

FAINT = 0.4
MOST_NAMED = len(SERIES)
"""With more groups than colours, only the two that are compared get a colour and an interval."""


def groups(scene: Scene) -> Chart:
    found = Groups(scene)
    named, pair = _named(found), _pair(found)
    lines, bands, shading = [], [], "95% CI shaded"
    owners: dict[str, Group] = {}
    for group, colour, dashes in zip(named, SERIES, cycle(["solid", *DASHES]), strict=False):
        curve, count = _curve(found, group), counted(group.cohort.n_events, "event")
        if curve is None or np.isnan(curve.estimate).all():
            label = f"{group.label} ({count}: no {'fit' if curve is None else 'estimate'})"
            lines.append(no_line(scene.view.times, label, colour))
            continue
        owners[colour] = group
        is_compared, shading = group in pair, shading if curve.interval else "resampling"
        line = Line(curve.times, curve.estimate, label=f"{group.label} ({count})", colour=colour)
        dashes = "solid" if scene.interactive else dashes  # paper may be grey
        lines.append(replace(line, dashes=dashes, width=3 if is_compared else 1.6))
        bands.append(replace(band_of(curve), colour=colour, opacity=0.2 if is_compared else 0.07))
    rest = [group for group in found.usable if group not in named]
    if rest:
        lines.append(_grey_lines(found, rest))
    # Only the compared groups' intervals stretch the axis, since a small group's can be vast.
    limits = [end for band in bands if band.opacity > 0.1 for end in (band.lower, band.upper)]
    y = ratio_axis("HDS(t)", [line.y for line in lines], *limits)
    shading = f"; {shading}" * scene.interactive  # on paper the bands say it
    remarks = [f"{capitalised(found.scoring)}{shading}.", *_left_out(found)]
    is_apparent = scene.view.settings.score == "apparent"
    if scene.interactive and is_apparent and any(is_overfitted(one.cohort) for one in named):
        remarks.append("A group has under 20 events a marker: try Cross-validate.")
    if doubted := [one.label for one in named if (own := _curve(found, one)) and own.cautions]:
        advice = way_out(scene)
        remarks.append(f"The model is in doubt for {listing(doubted)}{advice}.")
    note = "" if scene.interactive else _what(scene, found)
    marks: list[Line | Band] = [*lines, *bands]
    if scene.interactive:
        marks = [part for mark in marks for part in _faded(scene, mark, owners.get(mark.colour))]
    chart = over_time(scene.view.original, "HDS(t) by group", y, *marks, reference=1)
    caption = " ".join(remarks)
    return replace(chart, at_risk=(), thin=(), note=note, caption=caption, risk_table=_table(named))


def _table(groups: Sequence[Group]) -> tuple[AtRisk, ...]:
    return tuple(replace(everyone_at_risk(one.cohort), label=one.label) for one in groups)


def _faded(scene: Scene, mark: Line | Band, group: Group | None) -> tuple[Line | Band, ...]:
    """Faint throughout, and drawn over again where enough of its own group are at risk."""
    if group is None:
        return (mark,)
    blank = np.zeros(len(mark.x))
    for start, end in thin_stretches(group.cohort, time_domain(scene.view.original)):
        blank[(start < mark.x) & (mark.x < end)] = np.nan
    faint = replace(mark, label="", long_label="", opacity=FAINT * mark.opacity)
    if isinstance(mark, Line):
        return replace(mark, y=mark.y + blank), faint
    rest = mark.opacity - faint.opacity
    return replace(mark, lower=mark.lower + blank, upper=mark.upper + blank, opacity=rest), faint


def compute_groups(scene: Scene, check: Check) -> Iterator[None]:
    found = Groups(scene)
    for group in (named := _named(found)):
        with suppress(DataError):  # the key says which group has no fit
            if not found.results(group).curve().interval:
                found.results(group).band(progress=check)
                yield
    if rest := [group for group in found.usable if group not in named]:
        for done, group in enumerate(rest):
            check(done, len(rest))
            with suppress(DataError):
                found.results(group).estimates(None)
        yield


def _pair(found: Groups) -> tuple[Group, ...]:
    try:
        return found.pair()
    except DataError:  # the ratio's picture says why
        return tuple(found.usable[:2])


def _named(found: Groups) -> list[Group]:
    pair = _pair(found)
    return [group for group in found.usable if len(found.usable) <= MOST_NAMED or group in pair]


def _curve(found: Groups, group: Group) -> Curve | None:
    """With its interval, if that is known; None if the estimator cannot be fitted."""
    results = found.results(group)
    try:
        return (
            results.curve() if results.curve().interval else known(results.band) or results.curve()
        )
    except DataError:
        return None


def _grey_lines(found: Groups, rest: list[Group]) -> Line:
    """Those that have been computed, so that a slider does not wait for them all."""
    curves = [one for group in rest if (one := known(found.results(group).estimates, None))]
    x = np.concatenate([NOTHING, *(np.append(one.times, one.times[-1]) for one in curves)])
    y = np.concatenate([NOTHING, *(np.append(one.estimate, np.nan) for one in curves)])
    return Line(x, y, label=counted(len(rest), "other group"), colour=GREY, width=1, opacity=0.6)


def _left_out(found: Groups) -> list[str]:
    """The reasons, or for many groups only their names."""
    if len(found.left_out) <= 2:
        return found.left_out
    return [
        text.replace(" is left out. ", " is left out.\n").split("\n")[0] for text in found.left_out
    ]


def _what(scene: Scene, found: Groups) -> str:
    titles = dict.fromkeys(own.title for one in _named(found) if (own := _curve(found, one)))
    return "; ".join([*titles, *sentences.design_remarks(scene.view)])


def group_ratio(scene: Scene) -> Chart:
    found, view = Groups(scene), scene.view
    (new, old), ratio = found.pair(), found.ratio()
    line = Line(ratio.times, ratio.estimate, long_label=ratio.title, colour=INK, width=3)
    band = Band(NOTHING, NOTHING, NOTHING, label="Resampling…", colour=GREY)
    if ratio.interval:
        band = replace(band_of(ratio), label="95% CI", colour=GREY, opacity=0.3)
    y = ratio_axis("HDS ratio", [line.y], band.lower, band.upper)
    chart = over_time(
        view.original, "Ratio", y, line, band, reference=1, risk_table=_table((new, old))
    )
    thin = [thin_stretches(group.cohort, time_domain(view.original)) for group in (new, old)]
    chart = replace(chart, at_risk=(), thin=_merged(sum(thin, ())), message=why_no_line(ratio))
    if scene.interactive:
        words = sentences.group_sentence(scene, new.label, old.label, found.ratio_at_cursor())
        return replace(chart, caption=words)
    return replace(chart, note="; ".join([found.scoring, *sentences.design_remarks(view)]))


def _merged(stretches: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    """Overlapping veils would fade a stretch twice."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return tuple(merged)


def compute_group_ratio(scene: Scene, check: Check) -> Iterator[None]:
    Groups(scene).resample(progress=check)
    yield
