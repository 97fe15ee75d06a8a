"""A chart on the screen: lines and areas in bqplot, and all else on the canvas layer above it."""

from dataclasses import replace
from enum import Enum, auto
from itertools import zip_longest
from typing import Any

import bqplot
import ipywidgets
import numpy as np

from ..core.formatting import number
from ..data.arrays import Floats
from ..drawing.description import NOTHING, Area, Axis, Band, Chart, Line
from ..drawing.style import GREY, Range, log_ticks, round_ticks, within_reach
from .key import css_colour
from .layer import Canvas, Layer

HEIGHT = 196
CHARACTER_WIDTH = 6.5
LINE_STYLES = {"dash_dot_dotted": "dash_dotted", "long_dashed": "dashed"}


class Axes(Enum):
    """What a new chart does to the axes that are there.

    Those that ``GROW`` hold the chart, and shrink only if half of them would be empty, so that
    curves under nearby bandwidths can be compared by eye.
    """

    REFIT, HOLD, GROW = auto(), auto(), auto()


class Plot(ipywidgets.Box):
    """It keeps its marks from one chart to the next, and sends only what has changed.

    ``chart`` is the one shown, with the limits in force. A ``narrow`` plot has fewer ticks, and no
    numbers at risk. Without a ``height``, the style sheet gives it one of about ``HEIGHT`` or more.
    ``ticks`` is the most on the upright axis.
    """

    def __init__(self, label: str, height: int = 0, narrow: bool = False, ticks: int = 0) -> None:
        self.chart: Chart | None = None
        self._height, self._narrow = height or HEIGHT, narrow
        self._y_ticks = ticks or max(self._height // 32, 4)
        self.figure = _new_figure()
        self.spares: list[bqplot.Figure] = []
        self.layer = Layer(label=label)
        self._canvas = Canvas(self.layer, ["hds-layer"])
        layout = {"height": f"{height}px"} if height else {}
        super().__init__([self.figure, self._canvas], layout=layout, _dom_classes=["hds-plot"])

    def draw(self, chart: Chart, axes: Axes = Axes.REFIT) -> None:
        before = self.chart
        if before is not None and before.y.log != chart.y.log:
            self._swap_figures()
            before = None
        if before is not None:
            x, y = _rescaled(before.x, chart.x, axes), _rescaled(before.y, chart.y, axes)
            chart = replace(chart, x=x, y=y)
        chart = self.chart = replace(chart, at_risk=()) if self._narrow else chart
        with self.layer.hold_sync():
            if before is None or (before.x, before.y) != (chart.x, chart.y):
                self._draw_axes(chart)
            guides = _guides(chart)
            self._draw_lines(chart, guides)
            self.layer.draw(chart, before)
            self.layer.name_lines(chart, guides)
            if axes is Axes.HOLD and _is_off_the_scale(chart):
                self.layer.message = "The curve is off the scale."

    def _swap_figures(self) -> None:
        """A bqplot scale cannot turn logarithmic, so a second figure takes turns with the first."""
        other = self.spares[0] if self.spares else _new_figure()
        self.spares, self.figure = [self.figure], other
        self.children = [other, self._canvas]

    def clear(self) -> None:
        """Leave nothing but the axes."""
        if self.chart is not None:
            self.draw(replace(self.chart, marks=(), running=None, reference_label=""))

    def _draw_axes(self, chart: Chart) -> None:
        across, up = self.figure.axes or (
            _new_axis(chart.x, grid_lines="none"),
            _new_axis(chart.y, side="left"),
        )
        x_ticks = _ticks(chart.x, 4 if self._narrow else 7)
        y_ticks = _ticks(chart.y, self._y_ticks)
        numbers = ["000", *(number(tick, 6) for tick in y_ticks)]
        digits = max(map(len, chart.y.names or numbers))
        left = (30 if chart.y.label else 14) + round(CHARACTER_WIDTH * digits)
        bottom = 53 if chart.at_risk else 39
        y_label = _shortened(chart.y, round((self._height - 46) / CHARACTER_WIDTH))
        for drawn, axis, ticks, label, offset in (
            (across, chart.x, x_ticks, chart.x.label, bottom - 6),
            (up, chart.y, y_ticks, y_label, left - 14),
        ):
            _update(drawn.scale, min=_limits(axis)[0], max=_limits(axis)[1])
            _update(drawn, tick_values=ticks, label=label, label_offset=f"{offset}px")
        _update(up, tick_labels=dict(enumerate(chart.y.names)))
        # A number at the very end of the axis overhangs it by half.
        low, high = _limits(chart.x)
        last = [number(tick, 6) for tick in x_ticks if high - tick < (high - low) / 100]
        right = max([14, *(round(0.6 * CHARACTER_WIDTH * len(text)) for text in last)])
        margin = {"top": 6, "right": right, "bottom": bottom, "left": left}
        _update(self.figure, axes=[across, up], fig_margin=margin)
        self.layer.margin = list(margin.values())

    def _draw_lines(self, chart: Chart, guides: list[Line]) -> None:
        shapes = [mark for mark in chart.marks if isinstance(mark, Line | Band | Area)]
        scales = {"x": self.figure.axes[0].scale, "y": self.figure.axes[1].scale}
        wanted = [_traits(mark, chart.y) for mark in (*guides, *reversed(shapes))]
        for mark, traits in zip_longest(self.figure.marks, wanted):
            if mark is None:
                self.figure.marks = [*self.figure.marks, bqplot.Lines(scales=scales, **traits)]
            else:
                _update(mark, **traits or {"x": NOTHING, "y": NOTHING})


def _new_figure() -> bqplot.Figure:
    return bqplot.Figure(padding_y=0, display_toolbar=False)


def _update(widget: ipywidgets.Widget, **traits: Any) -> None:
    """Send, in one message, those of the traits that differ."""
    if changed := [name for name, value in traits.items() if _differ(getattr(widget, name), value)]:
        with widget.hold_sync():
            for name in changed:
                setattr(widget, name, traits[name])


def _differ(present: Any, value: Any) -> bool:
    if isinstance(present, np.ndarray):
        return bool(present.tobytes() != value.tobytes())  # NaN does not equal itself
    return present is None or present != value


def _limits(axis: Axis) -> Range:
    assert axis.limits is not None, "an axis on the screen needs limits"
    return float(axis.limits[0]), float(axis.limits[1])


def _rescaled(present: Axis, needed: Axis, axes: Axes) -> Axis:
    if axes is Axes.REFIT or (present.label, present.names) != (needed.label, needed.names):
        return needed
    if axes is Axes.HOLD:
        return present
    ends = np.array([_limits(needed), _limits(present)])
    positions = np.log(ends) if needed.log else ends
    is_half_empty = 2 * np.ptp(positions[0]) < np.ptp(positions)
    return needed if is_half_empty else replace(needed, limits=(ends.min(), ends.max()))


def _is_off_the_scale(chart: Chart) -> bool:
    low, high = _limits(chart.y)
    heights = chart.marks[0].y if isinstance(chart.marks[0], Line) else NOTHING
    return bool(np.isfinite(heights).any() and not np.any((low <= heights) & (heights <= high)))


def _new_axis(axis: Axis, **options: Any) -> bqplot.Axis:
    kind, (low, high) = bqplot.LogScale if axis.log else bqplot.LinearScale, _limits(axis)
    scale, count = kind(min=low, max=high, allow_padding=False), None if axis.numbered else 0
    return bqplot.Axis(scale=scale, tick_format=",~r", num_ticks=count, **options)


def _ticks(axis: Axis, count: int) -> Floats:
    if axis.names:
        return np.arange(len(axis.names), dtype=float)
    choose = log_ticks if axis.log else round_ticks
    return choose(*_limits(axis), count) if axis.numbered else NOTHING


def _shortened(axis: Axis, most: int) -> str:
    label = axis.brief if axis.brief and len(axis.label) > most else axis.label
    return label if len(label) <= most else f"{label[: most - 11]}…{label[-10:]}"


def _guides(chart: Chart) -> list[Line]:
    x = np.array(_limits(chart.x))
    guide = Line(x, x, colour=GREY, width=1.2, dashes="dashed")
    guides = [guide] * chart.diagonal
    if chart.reference is not None:
        height = np.full(2, float(chart.reference))
        guides.append(replace(guide, y=height, label=chart.reference_label))
    return guides


def _traits(mark: Line | Band | Area, axis: Axis) -> dict[str, Any]:
    colours, limits = [css_colour(mark.colour)], _limits(axis)
    x, y = _outline(mark, limits[0]) if isinstance(mark, Band) else (mark.x, mark.y)
    x, y = x[: len(y)].astype(float), within_reach(y.astype(float), limits, axis.log)
    if len(y) and np.isnan(y[-1]):
        # bqplot logs an error if a line ends in a gap, so it gets a lone point out of sight.
        unseen = within_reach(np.array([np.nan, -np.inf]), limits, axis.log)
        x, y = np.append(x, x[[-1, -1]]), np.append(y, unseen)
    traits = {"x": x, "y": y, "colors": colours, "fill_colors": colours, "opacities": [1]}
    if not isinstance(mark, Line):
        return traits | {"fill": "inside", "fill_opacities": [mark.opacity], "stroke_width": 0}
    traits |= {"fill": "none", "opacities": [mark.opacity], "stroke_width": mark.width}
    return traits | {"line_style": LINE_STYLES.get(mark.dashes, mark.dashes)}


def _outline(band: Band, floor: float) -> tuple[Floats, Floats]:
    """One polygon, pinched shut where there is no interval."""
    known = np.flatnonzero(~np.isnan(band.lower) & ~np.isnan(band.upper))
    x, y = [NOTHING], [NOTHING]
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else ():
        start, anchor = band.x[run[:1]], np.array([floor])
        x += [start, band.x[run], band.x[run[::-1]], start, start]
        y += [anchor, band.lower[run], band.upper[run[::-1]], band.lower[run[:1]], anchor]
    return np.concatenate(x), np.concatenate(y)
