"""A bqplot figure on fixed axes, with the canvas layer on top."""

from typing import Any

import bqplot
import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

from ..charts.geometry import Range
from ..core.formatting import number
from ..data.arrays import Floats
from ..drawing.style import GREY, log_ticks, round_ticks
from ..measures.curve import Curve
from .layer import Layer

HEIGHT = 196


class Plot(ipywidgets.Box):
    """With ``logarithmic``, coordinates are base-10 logarithms and the ticks show their powers.

    With ``ratios``, the vertical axis is logarithmic but marks take the ratios themselves.
    """

    def __init__(
        self,
        label: str,
        x_label: str,
        y_label: str = "",
        *,
        height: int = HEIGHT,
        left: int = 52,
        footnotes: bool = False,
        x_ticks: int = 7,
        logarithmic: str = "",
        ratios: bool = False,
    ) -> None:
        self.ratios = ratios
        margin = {"top": 6, "right": 14, "bottom": 53 if footnotes else 39, "left": left}
        self._logarithmic, self._tick_counts = (
            logarithmic,
            {"x": x_ticks, "y": max(height // 28, 4)},
        )
        self.scales = {
            name: (bqplot.LogScale if is_log else bqplot.LinearScale)(
                min=1, max=2, allow_padding=False
            )
            for name, is_log in (("x", False), ("y", ratios))
        }
        self.axes = {
            "x": bqplot.Axis(
                scale=self.scales["x"],
                label=x_label,
                label_offset=f"{margin['bottom'] - 6}px",
                grid_lines="none",
                tick_format=",~r",
            ),
            "y": bqplot.Axis(
                scale=self.scales["y"],
                label=y_label,
                label_offset=f"{left - 14}px",
                side="left",
                tick_format=",~r",
            ),
        }
        self.figure = bqplot.Figure(
            axes=list(self.axes.values()), fig_margin=margin, padding_y=0, display_toolbar=False
        )
        self.layer = Layer(margin=list(margin.values()), label=label, _dom_classes=["hds-layer"])
        self.ranges: dict[str, Range] = {"x": (1, 2), "y": (1, 2)}
        self._rules: list[bqplot.Lines] = []
        self._ranged: set[str] = set()
        super().__init__(
            [self.figure, self.layer], layout={"height": f"{height}px"}, _dom_classes=["hds-plot"]
        )

    def set_range(self, **ranges: Range) -> None:
        """Fix the axis ``x``, ``y`` or both."""
        for name, (low, high) in ranges.items():
            if name in self._ranged and self.ranges[name] == (low, high):
                continue
            self._ranged.add(name)
            self.ranges[name] = (low, high)
            ticks, labels = self._ticks(name, low, high)
            with self.scales[name].hold_sync(), self.axes[name].hold_sync():
                self.scales[name].min, self.scales[name].max = low, high
                self.axes[name].tick_values = ticks
                self.axes[name].tick_labels = labels
        self.layer.domain = [
            *map(float, self.ranges["x"]),
            *map(float, self.heights(self.ranges["y"])),
        ]

    def heights(self, values: ArrayLike) -> Floats:
        """Values as the layer takes them."""
        values = np.asarray(values, dtype=float)
        return np.log10(np.maximum(values, 1e-30)) if self.ratios else values

    def line(self, *colours: str, width: float = 2.5, **style: Any) -> bqplot.Lines:
        mark = bqplot.Lines(scales=self.scales, colors=list(colours), stroke_width=width, **style)
        self.figure.marks = [*self.figure.marks, mark]
        return mark

    def area(self, *colours: str, opacity: float = 0.2) -> bqplot.Lines:
        """A mark whose lines are closed and filled."""
        return self.line(
            *colours,
            width=0,
            fill="inside",
            fill_colors=list(colours),
            fill_opacities=[opacity] * 32,
        )

    def rule(self, level: float) -> bqplot.Lines:
        """A dashed horizontal line across the present x range."""
        mark = self.line(
            GREY,
            width=1.2,
            line_style="dashed",
            x=np.array(self.ranges["x"], dtype=float),
            y=np.full(2, float(level)),
        )
        self._rules.append(mark)
        return mark

    def clear(self) -> None:
        for mark in self.figure.marks:
            if mark not in self._rules:
                self.draw(mark)
        self.layer.points = self.layer.segments = self.layer.image = b""

    def draw(self, mark: bqplot.Lines, x: ArrayLike = (), y: ArrayLike = ()) -> None:
        """Give a mark new data in one message; with none, empty it."""
        low, high = self.ranges["y"]
        across = np.asarray(x, dtype=float)
        # Far enough out of sight to keep a line's slope; zero or infinity would blank a log scale.
        reach = 5 * (high - low)
        below, above = (low / 100, high * 100) if self.ratios else (low - reach, high + reach)
        up = np.clip(np.asarray(y, dtype=float), below, above)
        if not up.size:
            across = up = np.empty(0)
        elif np.isnan(up[..., -1]).any():
            # bqplot logs an error if a line ends in a gap, so it gets a lone point out of sight.
            across = np.concatenate([across, across[..., [-1, -1]]], axis=-1)
            up = np.concatenate(
                [up, np.broadcast_to([np.nan, below], (*up.shape[:-1], 2))], axis=-1
            )
        with mark.hold_sync():
            for name, values in (("x", across), ("y", up)):
                if not np.array_equal(getattr(mark, name), values, equal_nan=True):
                    setattr(mark, name, values)

    def draw_many(self, mark: bqplot.Lines, x: Floats, lines: Floats) -> None:
        """As one long line with gaps, which draws much faster than a hundred short ones."""
        gapped = np.pad(lines, ((0, 0), (0, 1)), constant_values=np.nan)
        self.draw(mark, np.tile(np.append(x, x[-1]), len(lines)), gapped.ravel())

    def draw_band(self, mark: bqplot.Lines, x: ArrayLike, lower: Floats, upper: Floats) -> None:
        """One polygon, pinched shut where there is no interval."""
        known = np.flatnonzero(~np.isnan(lower + upper))
        if not len(known):
            self.draw(mark)
            return
        times, floor = np.asarray(x, dtype=float), self.ranges["y"][0]
        corners = []
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            anchor = [[times[run[0]]], [floor]]
            corners += [
                anchor,
                [times[run], lower[run]],
                [times[run[::-1]], upper[run[::-1]]],
                [times[run[:1]], lower[run[:1]]],
                anchor,
            ]
        self.draw(mark, *np.hstack([np.array(part, dtype=float) for part in corners]))

    def _ticks(self, name: str, low: float, high: float) -> tuple[Floats, dict[str, str]]:
        """Positions, and labels where they differ, under the keys that JavaScript will look up."""
        if name == "y" and self.ratios:
            return log_ticks(low, high, self._tick_counts[name]), {}
        if name not in self._logarithmic:
            return round_ticks(low, high, self._tick_counts[name]), {}
        values = log_ticks(10**low, 10**high, 8)
        ticks = np.log10(values).round(3) + 0.0
        return ticks, {
            f"{tick:g}": number(value) for tick, value in zip(ticks, values, strict=True)
        }


def why_empty(curve: Curve, y_range: Range) -> str:
    """What to write across a plot in which this curve draws no line."""
    known = np.isfinite(curve.estimate)
    if not known.any():
        return f"No estimate: {max(set(curve.note), key=list(curve.note).count)}. Try wider bandwidths."
    if not (known[1:] & known[:-1]).any():
        return "There are estimates at isolated times only."
    if not ((curve.estimate >= y_range[0]) & (curve.estimate <= y_range[1])).any():
        return "The curve is off the scale. Press Rescale."
    return ""
