"""Any panel as a matplotlib figure or a file, with no browser."""

from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis.scene import Scene, scene_of
from . import more_panels, panels
from .catalog import FIGURE_FORMATS, FIGURES
from .overview import overview
from .saving import format_of, write_whole


def figure(source: Any, panel: str = "hds", **settings: Any) -> Figure:
    """One of the explorer's panels, drawn from the same numbers.

    Parameters
    ----------
    source
        An explorer, for its present view; or a cohort, with any of the explorer's traits as
        keywords.
    panel
        "hds", "subjects", "information", "hazard", "cumulative_hazard", "hazard_map", "overview";
        "roles", "distributions", "roc", "measure"; "cross_validation", "fan", "information_grid",
        "patil"; "markers", "ratio"; "coefficient", "schoenfeld", "martingale".
    """
    if panel not in FIGURES:
        raise ValueError(f"There is no panel {panel!r}. Choose from {', '.join(FIGURES)}.")
    scene = scene_of(source, **settings)
    if panel in ("hds", "overview"):
        scene.compute_band()
    if panel == "overview":
        return overview(scene)
    drawn = Figure(figsize=(4.4, 4.4) if panel == "roc" else (6.4, 4), layout="constrained")
    ax = drawn.subplots()
    ax.spines[["top", "right"]].set_visible(False)
    draw: Callable[[Axes, Scene], None] = getattr(panels, f"draw_{panel}", None) or getattr(
        more_panels, f"draw_{panel}"
    )
    draw(ax, scene)
    return drawn


def figure_bytes(drawn: Figure, format: str, dpi: int = 300) -> bytes:
    buffer = BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # journals refuse Type 3 fonts
        drawn.savefig(buffer, format=format, dpi=dpi)
    return buffer.getvalue()


def save_figure(
    source: Any, path: str | PathLike[str], panel: str = "hds", **settings: Any
) -> Path:
    """Write ``figure(source, panel)`` as PDF, SVG or PNG, by the file's ending."""
    format = format_of(path, FIGURE_FORMATS)
    return write_whole(path, figure_bytes(figure(source, panel, **settings), format))
