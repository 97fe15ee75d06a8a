"""Each marker alone and all together, and the ratio of any two sets of markers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from ..analysis import sentences
from ..analysis.comparisons import of_markers
from ..analysis.results import Results
from ..analysis.scene import Check, Scene
from ..analysis.scorecards import compared
from ..core.cache import known
from ..core.formatting import number
from ..data.arrays import divide
from ..data.errors import DataError
from ..drawing.description import NOTHING, Band, Chart, Line
from ..drawing.style import DASHES, INK, SERIES
from .axes import over_time, ratio_axis

MOST_MARKERS = 2 * len(SERIES)


def markers(scene: Scene) -> Chart:
    view, names = scene.view, scene.view.original.marker_names
    together = of_markers(view, names).estimates(view.times)
    lines = [Line(view.times, together.estimate, label="All together", colour=INK, width=3)]
    # Paper may be grey. The screen has colour, and needs dashes only once the colours run out.
    patterns = ["solid"] * len(SERIES) + ["dashed"] * len(SERIES) if scene.interactive else DASHES
    for name, colour, dashes in zip(names[:MOST_MARKERS], cycle(SERIES), cycle(patterns)):
        try:
            label, values = name, of_markers(view, (name,)).estimates(view.times).estimate
        except DataError:
            label, values = f"{name} (no fit)", np.full(len(view.times), np.nan)
        lines.append(Line(view.times, values, label=label, colour=colour, width=2, dashes=dashes))
    title, note = "Each marker alone", "; ".join([together.title, *_shared(scene)])
    if len(names) > MOST_MARKERS:
        note = f"The first {MOST_MARKERS} of {len(names)}. {note}"
    y = ratio_axis("HDS(t)", [line.y for line in lines])
    return over_time(view.original, title, y, *lines, reference=1, note=note)


def _shared(scene: Scene) -> list[str]:
    """Which bandwidths the sets of markers have in common."""
    used, width = scene.view.hds.estimator.bandwidths, scene.view.settings.time_bandwidth
    words = {
        "marker_bandwidth": "each with its automatic marker bandwidth",
        "time_bandwidth": f"one time bandwidth, {number(width)}, for all",
    }
    return [words[name] for name in used]


def ratio(scene: Scene) -> Chart:
    view, (new, old) = scene.view, _pair(scene)
    first, second = new.estimates(view.times), old.estimates(view.times)
    line = Line(view.times, divide(first.estimate, second.estimate), width=3)
    awaited = "95% CI" if new.estimator.has_subject_errors else "Resampling…"
    band = Band(NOTHING, NOTHING, NOTHING, label=awaited)
    # Any cursor's resampling serves, since the cursor's time comes last.
    if paired := known(new.ratio, old.cohort, view.times):
        line = replace(line, long_label=paired.title)
        limits = paired.lower[: len(view.times)], paired.upper[: len(view.times)]
        band = Band(view.times, *limits, label="95% CI", long_label=paired.interval)
    y = ratio_axis("HDS ratio, new / old", [line.y], band.lower, band.upper)
    chart = over_time(view.original, "Ratio", y, line, band, reference=1)
    if scene.interactive:
        return replace(
            chart,
            note="; ".join(_shared(scene)[-1:]),
            caption=sentences.ratio_sentence(view, new, old, scene.time),
        )
    return replace(chart, note="\nagainst ".join(" + ".join(names) for names in compared(scene)))


def compute_ratio(scene: Scene, check: Check) -> Iterator[None]:
    new, old = _pair(scene)
    new.ratio(old.cohort, scene.view.times, scene.time, progress=check)
    yield


def _pair(scene: Scene) -> tuple[Results, Results]:
    if len(scene.view.original.marker_names) == 1:
        raise DataError("There is only one marker, so there is nothing to compare. Add another.")
    new, old = compared(scene)
    return of_markers(scene.view, new), of_markers(scene.view, old)
