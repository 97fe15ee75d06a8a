"""The small print under a figure: what a reader must know to read it rightly."""

import re
from collections.abc import Mapping

import numpy as np

from ...core.advice import without_advice
from ...core.formatting import capitalised
from ..combining import by_owners, parts_of
from ..description import Band, Chart, Line, Points
from ..style import Range


def remarks(chart: Chart, x: Range, y: Range) -> str:
    """All that goes with a chart on axes with these limits, in parts between semicolons."""
    bands = [one for one in chart.marks if isinstance(one, Band) and not np.isnan(one.lower).all()]
    points = [mark for mark in chart.marks if isinstance(mark, Points)]
    parts = [chart.caption, chart.note, chart.footnote, chart.warning]
    kinds = [band.long_label.replace("95%,", "95% CI,") for band in bands if band.long_label]
    parts += [f"shading: {kind}" for kind in kinds]
    if any(line.is_weighted for line in chart.risk_table):
        parts.append("the numbers at risk are not weighted")
    if any(_is_beyond(np.append(band.lower, band.upper), y) for band in bands):
        parts.append("shading that meets the edge goes beyond the axis")
    if any(_is_beyond(mark.y, y) for mark in chart.marks if isinstance(mark, Line)):
        parts.append("a line that meets the edge goes beyond the axis")
    if any(_is_beyond(mark.x, x) or _is_beyond(mark.y, y) for mark in points):
        parts.append("arrowheads on the edge are points beyond the axis")
    found = map(without_advice, parts_of("; ".join(parts).replace("\n", " ")))
    return "; ".join(dict.fromkeys(filter(None, found)))


def _is_beyond(values: np.ndarray, limits: Range) -> bool:
    return bool(((values < min(limits)) | (values > max(limits))).any())


def footnote(notes: Mapping[str, str]) -> str:
    """Sentences from the remarks of panels, by their letters. What all share is said once."""
    groups = by_owners({letter: parts_of(note) for letter, note in notes.items()})
    return " ".join(
        f"({', '.join(letters)}) " * bool(letters) + as_sentences(parts)
        for letters, parts in sorted(groups.items(), key=lambda group: group[0][:1])
    )


def as_sentences(parts: list[str]) -> str:
    text = re.sub(r"(?<=[.?]); (\w+)", lambda found: " " + _opening(found[1]), "; ".join(parts))
    return _opening(text) + "." * (not text.endswith((".", "?")))


def _opening(text: str) -> str:
    """With a capital, if it begins with a plain word and not with a symbol such as p or log(x)."""
    return capitalised(text) if re.match(r"[a-z-]{2,}( [\w(]|[:;]|$)", text) else text
