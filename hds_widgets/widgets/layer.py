"""The canvas that lies over every plot: points, cursor, strip, images and the names of lines."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from traitlets import Bool, Bytes, Float, Int, List, Unicode

from ..data.arrays import Floats, divide
from ..drawing.description import Axis, Band, Chart, Image, Line, Mark, Points, Segments
from ..drawing.style import BLUE, INK
from .assets import bundled
from .key import named_in_place, swatch
from .scripts import Channel, Script

MOST_TRACED = 1500


class Canvas(Script):
    """It paints a ``Layer``."""

    _esm = bundled("layer.js")


class Layer(Channel):
    """``js/canvas/frame.js`` documents the traits. Names stay here: a hover asks for one."""

    margin: List[Any] = List([0, 0, 0, 0]).tag(sync=True)
    domain: List[Any] = List([0, 1, 0, 1]).tag(sync=True)
    label = Unicode().tag(sync=True)
    message = Unicode().tag(sync=True)
    points = Bytes().tag(sync=True)
    styles: List[Any] = List().tag(sync=True)
    texts: List[Any] = List().tag(sync=True)
    segments = Bytes().tag(sync=True)
    traces = Bytes().tag(sync=True)
    strokes: List[Any] = List().tag(sync=True)
    reading: List[Any] = List().tag(sync=True)
    has_names = Bool().tag(sync=True)
    image = Bytes().tag(sync=True)
    image_box: List[Any] = List().tag(sync=True)
    footnotes: List[Any] = List().tag(sync=True)
    fades: List[Any] = List().tag(sync=True)
    time_limits: List[Any] = List().tag(sync=True)
    warp: List[Any] = List().tag(sync=True)
    decimals = Int(2).tag(sync=True)
    value_limits: List[Any] = List().tag(sync=True)
    reach_limits: List[Any] = List().tag(sync=True)
    fixed_reach: List[Any] = List().tag(sync=True)
    gesture = Unicode().tag(sync=True)
    time = Float().tag(sync=True)
    time_reach = Float().tag(sync=True)
    value = Float().tag(sync=True)
    value_reach = Float().tag(sync=True)
    pointer: List[Any] = List().tag(sync=True)
    hovered = Int(-1).tag(sync=True)
    shown = Bool().tag(sync=True)

    def name_with(self, name_of: Callable[[int], str]) -> None:
        """Give the subjects captions, by their numbers."""
        self._answer, self.has_names = name_of, True
        self.answer_again()

    def announce_updates(self) -> None:
        """Have the browser hurry along the messages that follow; ``layer.js`` says how."""
        self.send({})

    def draw(self, chart: Chart, before: Chart | None) -> None:
        """All of a chart but its lines and areas, and its cursor and strip, which sliders place."""
        self.message, self.fades = chart.message, [list(stretch) for stretch in chart.thin]
        self.footnotes = [[time, f"{count:,.0f}"] for time, count in chart.at_risk]
        if (running := chart.running) is None:
            self.warp = []
        else:
            totals, self.decimals = running.totals.round(running.decimals + 2), running.decimals
            positions = running.positions.round(5)
            self.warp = [line.tolist() for line in (running.times, positions, *totals)]
        marks = _own_marks(chart)
        if before and (before.x, before.y, _own_marks(before)) == (chart.x, chart.y, marks):
            return
        self.domain, shares = _box(chart, chart.x.limits, chart.y.limits), partial(_shares, chart)
        points = [mark for mark in marks if isinstance(mark, Points)]
        self.styles = [_style(one) for one in points]
        self.points = b"".join(
            _pack(*shares(one.x, one.y), style, one.subject) for style, one in enumerate(points)
        )
        self.texts = [
            [float(across), float(up), one.radius, text]
            for one in points
            if one.texts
            for across, up, text in zip(*shares(one.x, one.y), one.texts, strict=True)
        ]
        self.segments = b"".join(
            _pack(*shares(one.x0, one.y0), *shares(one.x1, one.y1), one.subject)
            for one in marks
            if isinstance(one, Segments)
        )
        images = [mark for mark in marks if isinstance(mark, Image)]
        self.image = _pixels(images) if images else b""
        for image in images:
            self.image_box = [image.shade.shape[1], *_box(chart, image.x, image.y)]

    def name_lines(self, chart: Chart, guides: list[Line]) -> None:
        """Send the names, and the course of every line, by which the browser finds them a clear spot."""
        named = [*named_in_place(chart), *(guide for guide in guides if guide.label)]
        lines = [mark for mark in (*guides, *chart.marks) if isinstance(mark, Line | Band)]
        strokes, traces = [], []
        for mark in lines if named else ():
            x, y = _course(mark)
            kept = np.isnan(y)  # or separate lines would be joined
            kept[:: len(y) // MOST_TRACED + 1] = True
            traces.append(np.column_stack(_shares(chart, x[: len(y)][kept], y[kept])))
            weight = mark.opacity * (mark.width / 2 if isinstance(mark, Line) else 1)
            name = [mark.label, *swatch(mark)] if mark in named else []
            strokes.append(
                {"count": len(traces[-1]), "weight": weight, "name": name, "beside": mark in guides}
            )
        self.strokes = strokes
        self.traces = b"".join(trace.clip(-9, 9).astype("<f4").tobytes() for trace in traces)


def _course(mark: Line | Band) -> tuple[Floats, Floats]:
    """A band's is its two edges."""
    if isinstance(mark, Line):
        return mark.x, mark.y
    x = mark.x[: len(mark.upper)]
    return np.hstack([x, np.nan, x]), np.hstack([mark.upper, np.nan, mark.lower])


def _shares(chart: Chart, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """How far across the plot, and how far up."""
    left, right, bottom, top = _box(chart, chart.x.limits, chart.y.limits)
    across, up = _positions(chart.x, x), _positions(chart.y, y)
    return (across - left) / (right - left), (up - bottom) / (top - bottom)


def _own_marks(chart: Chart) -> list[Mark]:
    """In the order of painting."""
    return [mark for mark in chart.marks[::-1] if isinstance(mark, Points | Segments | Image)]


def _positions(axis: Axis, values: Any) -> Floats:
    """The canvas is linear, so on a logarithmic axis it takes base-10 logarithms."""
    return np.log10(np.maximum(values, 1e-30)) if axis.log else np.asarray(values, dtype=float)


def _box(chart: Chart, x: Any, y: Any) -> list[float]:
    return [*_positions(chart.x, x).tolist(), *_positions(chart.y, y).tolist()]


def _style(points: Points) -> dict[str, Any]:
    colour = "" if points.colour == INK else points.colour
    return {"colour": colour, "radius": points.radius, "shape": points.shape}


def _pack(*fields: ArrayLike) -> bytes:
    records: NDArray[Any] = np.column_stack(np.broadcast_arrays(*fields))
    return records[np.isfinite(records).all(axis=1)].astype("<f4").tobytes()


def _pixels(images: list[Image]) -> bytes:
    """Images of one extent, blended. A shade is an opacity, so that it suits either theme."""
    opacity = np.nan_to_num([0.04 + 0.9 * np.abs(image.shade) for image in images])[..., None]
    colours = [np.where(one.shade[..., None] < 0, _rgb(BLUE), _rgb(one.colour)) for one in images]
    blend = divide((opacity * colours).sum(axis=0), opacity.sum(axis=0), 0)
    return np.dstack([blend, 255 * opacity.max(axis=0)])[::-1].round().astype(np.uint8).tobytes()


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
