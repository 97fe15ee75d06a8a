"""Descriptions as the JSON that ``js/page`` draws, on axes that hold still."""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...core.formatting import number
from ...data.arrays import Floats
from ...drawing.description import Axis, Chart, Mark
from ...drawing.style import DASHES, Range, log_ticks, round_ticks

Json = dict[str, Any]
LEFT_OUT = ("subject", "long_label")
FAR = 1e300  # JSON has no infinity


def numbers(values: Floats, digits: int = 4) -> list[Any]:
    """Rounded to what a screen can show, with None for NaN."""
    if values.ndim > 1:
        return [numbers(line, digits) for line in values]
    flat = np.clip(values.astype(float), -FAR, FAR).tolist()
    return [float(f"{value:.{digits}g}") if value == value else None for value in flat]


@lru_cache(256)
def _axis(axis: Axis, count: int) -> Json:
    low, high = axis.limits or (0, 1)
    ticks = (log_ticks if axis.log else round_ticks)(low, high, count)
    return {
        "label": axis.label,
        "limits": numbers(np.array([low, high]), 12),
        "log": axis.log,
        "ticks": [(tick, number(tick, 9)) for tick in numbers(ticks, 12)],
    }


def mark_json(mark: Mark, times: Floats, digits: int = 4) -> Json:
    """One that runs over the page's times has no ``x``."""
    found: Json = {"kind": type(mark).__name__}
    for name in (field.name for field in fields(mark) if field.name not in LEFT_OUT):
        value = getattr(mark, name)
        if not isinstance(value, np.ndarray):
            found[name] = DASHES.get(value, ()) if name == "dashes" else value
        elif name != "x" or not np.array_equal(value, times):
            found[name] = numbers(value, digits)
    return found


def chart_json(chart: Chart, times: Floats, digits: int = 4) -> Json:
    return {
        "x": _axis(chart.x, 7),
        "y": _axis(chart.y, 7 if chart.y.log else 5),
        "marks": [mark_json(mark, times, digits) for mark in chart.marks],
        "note": chart.note,
        "message": chart.message,
        "reference": chart.reference,
        "referenceLabel": chart.reference_label,
        "atRisk": [(time, f"{round(count):,}") for time, count in chart.at_risk],
        "thin": chart.thin,
    }


def usual_range(charts: Sequence[Chart], *always: Chart) -> Range:
    """A vertical range that holds half of these charts, and all of the others."""
    lows, highs = np.transpose([chart.y.limits or (0, 1) for chart in charts])
    ends = [end for chart in always for end in chart.y.limits or ()]
    return min([np.median(lows), *ends]), max([np.median(highs), *ends])


def widened(chart: Chart, usual: Range) -> Chart:
    """On the usual range, and beyond it only if the chart needs that."""
    ends = [*usual, *(chart.y.limits or ())]
    limits = numbers(np.array([min(ends), max(ends)]))
    return replace(chart, y=replace(chart.y, limits=tuple(limits)))


def packed(content: Json) -> str:
    """Compressed, and in base64, in which no text of the user's can end the element that holds it."""
    text = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
