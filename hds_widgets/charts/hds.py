"""HDS(t) with its band, and its value at the cursor in words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

import numpy as np

from ..analysis import comparisons, sentences
from ..analysis.causes import has_causes
from ..analysis.scene import Check, Scene
from ..analysis.view import View
from ..core.cache import known
from ..cox.checks import score_cautions
from ..data.errors import DataError
from ..drawing.description import NOTHING, Band, Chart, Line, Mark, Points, Text, bundle, no_line
from ..drawing.style import BLUE, DASHES, GREEN, GREY
from ..measures.curve import Curve, band_of, line_of
from .axes import over_time, ratio_axis
from .outcomes import cause_colour, event_look
from .subjects import events_left_out, shown_events

PURPOSE = "the hazard discrimination summary: higher is better"
BAND_NAMES = {"pointwise": "95% CI", "simultaneous": "95% band", "noise": "95% of noise"}
# The other estimators are fitted unasked up to so many marker values, which takes a few seconds.
MOST_VALUES_UNASKED = 1_000_000


def hds(scene: Scene) -> Chart:
    view, curve = scene.view, scene.banded_curve()
    line, look = replace(line_of(curve), width=3), event_look(view.original)
    marks: list[Mark] = [line, _band(scene, curve)]
    estimates, others = [curve.estimate], [curve.lower, curve.upper]
    if _shows_causes(scene):
        cause, rest = view.original.cause, list(_other_causes(scene))
        long_label = f"{cause}: {line.long_label or line.label}"
        marks[0] = replace(line, label=cause, long_label=long_label, colour=look["colour"])
        marks += rest
        estimates += [one.y for one in rest]
    if scene.show_baseline:
        estimates.append(comparisons.baseline(view).estimates(view.times).estimate)
        line = Line(view.times, estimates[-1], colour=look["colour"], width=2, dashes="dashed")
        marks.append(replace(line, label="Baseline only", long_label="Baseline values only"))
    footnote = [curve.doubts()]
    if scene.show_events and hasattr(fitted := view.hds.fitted(), "event_values"):
        footnote.append(events_left_out(view.cohort))
        events, times, subjects = shown_events(view.cohort)
        others.append(fitted.event_values(events))
        points = Points(times, others[-1], subjects, radius=2.4, **look)
        marks.append(replace(points, long_label="Events"))
    if _shows_alternatives(scene):
        marks += _alternatives(view)
    return over_time(
        view.original,
        "HDS(t)",
        ratio_axis("HDS(t)", estimates, *others),
        *marks,
        reference=1,
        reference_label="1 = no use",
        note=PURPOSE if scene.interactive else "; ".join(sentences.design_remarks(view)),
        warning=f"Model in doubt{way_out(scene)}" if curve.cautions and scene.interactive else "",
        message=why_no_line(curve, " Try wider bandwidths." * scene.interactive),
        footnote="; ".join(footnote),
    )


def compute_hds(scene: Scene, check: Check) -> Iterator[None]:
    view = scene.view
    if _shows_alternatives(scene):
        comparisons.other_estimators(view.cohort, view.settings.estimator, progress=check)
        if comparisons.has_other_score(view):
            comparisons.other_score(view).estimates(view.times)
        yield
    scene.compute_band(check)
    yield


def why_no_line(curve: Curve, advice: str = "") -> str:
    present = np.isfinite(curve.estimate)
    if not present.any():
        reason = max(curve.note, key=list(curve.note).count)
        return f"No estimate: {reason}.{advice}"
    return (
        "" if (present[1:] & present[:-1]).any() else "There are estimates at isolated times only."
    )


def _band(scene: Scene, curve: Curve) -> Band:
    label = "" if scene.band == "none" else "Resampling…"
    if curve.interval:
        label = BAND_NAMES[scene.band] + f" ({curve.failed} fits failed)" * bool(curve.failed)
    own = event_look(scene.view.original)["colour"] if _shows_causes(scene) else BLUE
    colour = GREY if scene.band == "noise" else own
    if scene.band == "noise" and not scene.interactive:
        label = "A useless marker"
    return replace(band_of(curve), label=label, colour=colour)


def _shows_causes(scene: Scene) -> bool:
    return scene.show_causes and has_causes(scene.view.original)


def _shows_alternatives(scene: Scene) -> bool:
    is_small = scene.view.original.rows.markers.size <= MOST_VALUES_UNASKED
    return scene.interactive and is_small and not _shows_causes(scene)


def _other_causes(scene: Scene) -> Iterator[Line]:
    """Each as far as its own events go."""
    view = scene.view
    for (place, cause), dashes in zip(enumerate(view.original.causes), cycle(DASHES)):
        if cause == view.original.cause:
            continue
        line = no_line(view.times, f"{cause} (no estimate)")
        with suppress(DataError):  # one that cannot be fitted says why when it is chosen
            curve = comparisons.of_cause(view, cause).estimates(None)
            if np.isfinite(curve.estimate).any():
                line = Line(curve.times, curve.estimate, label=cause)
        dashes = "solid" if scene.interactive else dashes  # paper may be grey
        yield replace(line, colour=cause_colour(place), width=2, dashes=dashes)


def _alternatives(view: View) -> Iterator[Line]:
    """The other score and the other estimators. Each is empty, and unnamed, until it has been computed."""
    if comparisons.has_other_score(view):
        begun = known(comparisons.other_score, view)
        other = begun and known(begun.estimates, view.times)
        label = "Apparent" if view.settings.score == "cross-validated" else "Cross-validated"
        values = other.estimate if other else NOTHING
        label *= bool(other)
        yield Line(view.times, values, label=label, colour=GREEN, width=1.4, dashes="dotted")
    curves = known(comparisons.other_estimators, view.cohort, view.settings.estimator) or []
    lines = [curve.estimate for curve in curves]
    yield bundle(
        view.times,
        lines,
        label="Other estimators" * bool(lines),
        colour=GREY,
        width=1,
        opacity=0.45,
    )


def way_out(scene: Scene) -> str:
    """What to do on the screen about a curve that is in doubt."""
    return ": choose Smooth" * (scene.interactive and not score_cautions(scene.view.cohort))


def sentence(scene: Scene) -> Text:
    text = sentences.sentence(scene.view, scene.time)
    if scene.show_baseline:
        text += " " + sentences.baseline_sentence(scene.view, scene.time)
    return Text(text, sentences.doubts(scene.view, scene.interactive))


def compute_sentence(scene: Scene, check: Check) -> Iterator[None]:
    view = scene.view
    if scene.resamples_at_cursor:
        view.hds.band_at(scene.time, progress=check)
        yield
    if scene.show_baseline:
        view.hds.ratio(comparisons.baseline(view).cohort, np.array([scene.time]), progress=check)
        yield
