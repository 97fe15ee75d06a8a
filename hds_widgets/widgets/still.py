"""A matplotlib copy of whatever some live plots show, to be saved with a notebook."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..drawing.matplotlib_renderer import literal, log_axis
from ..drawing.style import GREY
from .plot import Plot


def _colour(colour: str) -> str:
    return colour if colour.startswith("#") else "black"


def _copy(plot: Plot, ax: Axes) -> None:
    for mark in plot.figure.marks:
        ys = np.atleast_2d(mark.y)
        for number, (x, y) in enumerate(zip(np.broadcast_to(mark.x, ys.shape), ys, strict=True)):
            colour = _colour(mark.colors[number % len(mark.colors)])
            if mark.fill == "inside":
                ax.fill(x, y, color=colour, alpha=mark.fill_opacities[0], linewidth=0)
            else:
                alpha = mark.opacities[0] if len(mark.opacities) else 1
                ax.plot(
                    x,
                    y,
                    color=colour,
                    linewidth=0.7 * mark.stroke_width,
                    linestyle=mark.line_style,
                    alpha=alpha,
                )
    segments = np.frombuffer(plot.layer.segments, "<f4").reshape(-1, 5)[:, :4].reshape(-1, 2, 2)
    ax.add_collection(
        LineCollection(list(segments), colors=GREY, linewidths=0.6, transform=ax.transAxes)
    )
    x, y, kind, _ = np.frombuffer(plot.layer.points, "<f4").reshape(-1, 4).T
    for number, style in enumerate(plot.layer.styles):
        colour = _colour(style["colour"])
        face = "none" if style["hollow"] else colour
        ax.scatter(
            x[kind == number],
            y[kind == number],
            2 * style["radius"] ** 2,
            facecolors=face,
            edgecolors=colour,
            transform=ax.transAxes,
        )
    if plot.ratios:
        log_axis(ax, *plot.ranges["y"])
    ax.set(
        xlim=plot.ranges["x"],
        ylim=plot.ranges["y"],
        xlabel=literal(plot.axes["x"].label),
        ylabel=literal(plot.axes["y"].label),
    )
    ax.spines[["top", "right"]].set_visible(False)


def still_of(plots: list[Plot]) -> Figure:
    columns = min(len(plots), 2)
    lines = -(-len(plots) // columns)
    figure = Figure(figsize=(5.5 * columns, 3 * lines), layout="constrained")
    for number, plot in enumerate(plots, 1):
        _copy(plot, figure.add_subplot(lines, columns, number))
    return figure
