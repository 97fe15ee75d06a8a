"""Drawing one curve with matplotlib."""

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import Locator, NullLocator

from ..core.formatting import number
from ..measures.curve import Curve
from .style import GREY, SERIES, log_range, log_ticks, time_label


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


class _RoundRatios(Locator):
    def __call__(self) -> list[float]:
        assert self.axis is not None
        low, high = sorted(self.axis.get_view_interval())
        return list(log_ticks(low, high, 8))


def log_axis(ax: Axes, low: float, high: float) -> None:
    """A logarithmic vertical axis, labelled in plain numbers."""
    ax.set(yscale="log", ylim=(low, high))
    ax.yaxis.set_major_locator(_RoundRatios())
    ax.yaxis.set_major_formatter(lambda value, _: number(value))
    ax.yaxis.set_minor_locator(NullLocator())


def draw_curve(ax: Axes, curve: Curve, **line_style: Any) -> None:
    order = np.argsort(curve.times)
    times, estimate = curve.times[order].astype(float), curve.estimate[order]
    drawn = sum(line.get_gid() == "curve" for line in ax.lines)
    style: dict[str, Any] = {"label": literal(curve.title), "gid": "curve"}
    if "c" not in line_style:
        style["color"] = SERIES[drawn % len(SERIES)]
    if len(curve) <= 12:
        style["marker"] = "o"
    (line,) = ax.plot(times, estimate, **{**style, **line_style})
    banded = bool(np.isfinite(curve.lower).any())
    if curve.reference == 1:
        low, top = log_range([estimate], [curve.lower, curve.upper])
        if drawn and ax.get_yscale() == "log":
            low, top = min(low, ax.get_ylim()[0]), max(top, ax.get_ylim()[1])
        log_axis(ax, low, top)
    elif banded:
        # An interval may be very wide or have no upper end; it must not flatten the curve.
        top = float(np.nanmax(estimate) + 1.5 * max(np.nanmax(np.abs(estimate)), 0.1))
    if banded:
        # It runs on out of sight, so that a later curve can lengthen the axis.
        upper = np.minimum(curve.upper[order], 1e3 * top if curve.reference == 1 else top)
        ax.fill_between(
            times, curve.lower[order], upper, color=line.get_color(), alpha=0.18, linewidth=0
        )
        if curve.reference != 1 and (curve.upper > top).any():
            ax.set_ylim(top=top)
    if curve.reference is not None and not drawn:
        ax.axhline(curve.reference, color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    ax.set(xlabel=literal(time_label(curve.time_unit)), ylabel=literal(curve.measure))


def png(figure: Figure, dpi: int = 100) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()
