"""Each kind of mark, on matplotlib's axes."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.patheffects import withStroke
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from ...data.arrays import Bools
from ..description import Area, Band, Chart, Cursor, Image, Line, Mark, Points, Segments, Strip
from ..style import DASHES, GREY, INK, within_reach
from .lettering import literal

POINTS_PER_PIXEL, THINNEST = 0.5, 0.5
CROWD, MOST_VECTOR_POINTS = 4000, 10_000
BAR_GAP, BAR_WIDTH = 5, 7
MARKERS = {"cross": "x", "square": "s", "diamond": "D", "triangle": "^"}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "linestyle": (0, (5, 3)), "zorder": 0.5}


def draw_marks(ax: Axes, chart: Chart) -> None:
    if chart.diagonal:
        ax.plot([0, 1], [0, 1], **GUIDE)
        ax.set_aspect("equal", anchor="NW")
    for place, mark in enumerate(chart.marks):
        _mark(ax, mark, zorder=(2 if isinstance(mark, Line) else 1) - place / 1000)
    if chart.reference is not None:
        ax.axhline(chart.reference, **GUIDE)


def label_of(mark: Mark) -> str:
    """Its entry in the legend."""
    label = literal(mark.label if isinstance(mark, Band) else mark.long_label or mark.label)
    return "\u200b" * label.startswith("_") + label  # matplotlib would leave it out


def _alone(known: Bools) -> Bools:
    """A value with no neighbour makes no line and no band."""
    padded = np.pad(known, 1)
    return known & ~padded[:-2] & ~padded[2:]


def _thickness(pixels: float) -> float:
    return pixels and max(POINTS_PER_PIXEL * pixels, THINNEST)


def _mark(ax: Axes, mark: Mark, zorder: float) -> None:
    """One with no data is left out, of the legend too."""
    style: dict[str, Any] = {
        "color": rcParams["text.color"] if mark.colour == INK else mark.colour,
        "alpha": mark.opacity if mark.opacity < 1 else None,
        "label": label_of(mark),
        "zorder": zorder,
    }
    match mark:
        case Line() if len(mark.y):
            _line(ax, mark, style)
        case Band() if not np.isnan(mark.lower).all():
            limits = np.array([mark.lower, mark.upper])
            lower, upper = within_reach(limits, ax.get_ylim(), ax.get_yscale() == "log")
            ax.fill_between(mark.x, lower, upper, linewidth=0, **style)
            if (lone := _alone(~np.isnan(lower + upper))).any():
                bars = {**style, "label": "", "linewidth": 6, "capstyle": "butt"}
                ax.vlines(mark.x[lone], lower[lone], upper[lone], **bars)
        case Area():
            ax.add_collection(PolyCollection([np.c_[mark.x, mark.y]], linewidths=0, **style))
        case Points() if len(mark.y):
            _points(ax, mark, style)
        case Segments():
            ends = np.column_stack([mark.x0, mark.y0, mark.x1, mark.y1]).reshape(-1, 2, 2)
            ax.add_collection(
                LineCollection(list(ends), linewidths=_thickness(mark.width), **style)
            )
        case Image():
            _image(ax, mark, style)
        case Cursor():
            ax.axvline(mark.time, **{**style, "linewidth": 0.8, "color": rcParams["text.color"]})
        case Strip() if mark.low == mark.high:
            ax.axhline(mark.low, **style)
        case Strip():
            ax.axhspan(mark.low, mark.high, linewidth=0, **style)


def _line(ax: Axes, line: Line, style: dict[str, Any]) -> None:
    style["linestyle"] = (0, DASHES[line.dashes]) if line.dashes in DASHES else "-"
    if not line.width:
        style["linestyle"] = "none"
    if line.dots:
        style |= {"marker": MARKERS.get(line.shape, "o"), "markersize": 3.2}
    elif line.opacity == 1 and (lone := _alone(np.isfinite(line.y))).any():
        style |= {"marker": "o", "markersize": 1.5, "markevery": lone}
    ax.plot(line.x, line.y, linewidth=_thickness(line.width), **style)


def _points(ax: Axes, points: Points, style: dict[str, Any]) -> None:
    (left, right), (bottom, top) = sorted(ax.get_xlim()), sorted(ax.get_ylim())
    x, y = np.clip(points.x, left, right), np.clip(points.y, bottom, top)
    beside = ax.transData + ScaledTranslation(
        (2 + points.radius / 2) / 72, 0, ax.figure.dpi_scale_trans
    )
    for across, up, text in zip(x, y, points.texts, strict=False):
        ax.text(across, up, literal(text), transform=beside, va="center", fontsize="small")
    inside = MARKERS.get(points.shape, "o")
    beyond = [points.y > y, points.y < y, points.x > x, points.x < x]
    markers = np.select(beyond, list("^v><"), inside)
    style |= {"s": 0.8 * points.radius**2, "linewidths": 0.6, "clip_on": False}
    style["rasterized"] = len(x) > MOST_VECTOR_POINTS
    if len(x) > CROWD:  # so that it shows where they are thickest
        _points(ax, replace(points, x=x[:0], y=y[:0]), dict(style))  # for the legend
        style |= {"alpha": max(CROWD / len(x), 0.3), "s": style["s"] / 2, "label": ""}
    if points.shape == "ring":
        style |= {"facecolors": "none", "edgecolors": style.pop("color")}
    if points.colour == INK:  # so that it shows on dark cells
        style["path_effects"] = [withStroke(linewidth=2, foreground=ax.get_facecolor())]
    for marker in dict.fromkeys([inside, *"^v><"]):
        if (own := markers == marker).any() or (marker == inside and not len(x)):
            ax.scatter(x[own], y[own], marker=marker, **style)
            style["label"] = ""


def _image(ax: Any, image: Image, style: dict[str, Any]) -> None:
    # Cividis keeps its order in greyscale.
    tints = LinearSegmentedColormap.from_list(
        "", [to_rgba(image.colour, alpha) for alpha in (0, 1)]
    )
    lowest = image.scale[0][0] if image.scale else 0
    look: dict[str, Any] = {"cmap": "cividis" if image.scale else tints, "vmin": lowest, "vmax": 1}
    look["zorder"] = style["zorder"]
    drawn: Any
    if ax.get_xscale() == "log":
        lines, columns = image.shade.shape
        edges = np.geomspace(*image.x, columns + 1), np.geomspace(*image.y, lines + 1)
        drawn = ax.pcolormesh(*edges, image.shade, rasterized=True, **look)
    else:
        extent = (*image.x, *image.y)
        drawn = ax.imshow(image.shade, origin="lower", aspect="auto", extent=extent, **look)
    if not image.scale:
        ax.fill([], [], **style)
        return
    inches = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, ax.transAxes)
    beside = blended_transform_factory(inches, ax.transAxes)
    place = ax.inset_axes((BAR_GAP / 72, 0, BAR_WIDTH / 72, 1), transform=beside, label="shades")
    bar = ax.figure.colorbar(drawn, cax=place, label=style["label"])
    bar.set_ticks([shade for shade, _ in image.scale], labels=[text for _, text in image.scale])
    place.spines["outline"].set_linewidth(THINNEST)
