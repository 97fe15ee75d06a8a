"""Drawing one curve with matplotlib."""

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .curve import Curve
from .style import GREY, SERIES, time_label


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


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
    if np.isfinite(curve.lower).any():
        # An interval may be very wide or have no upper end; it must not flatten the curve.
        top = float(np.nanmax(estimate) + 1.5 * max(np.nanmax(np.abs(estimate)), 0.1))
        upper = np.minimum(curve.upper[order], top)
        ax.fill_between(
            times, curve.lower[order], upper, color=line.get_color(), alpha=0.18, linewidth=0
        )
        if (curve.upper > top).any():
            ax.set_ylim(top=top)
    if curve.reference is not None and not drawn:
        ax.axhline(curve.reference, color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    ax.set(xlabel=literal(time_label(curve.time_unit)), ylabel=literal(curve.measure))


def png(figure: Figure, dpi: int = 100) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()
