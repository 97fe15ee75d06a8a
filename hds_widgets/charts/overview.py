"""The four main panels as one picture."""

from matplotlib.figure import Figure

from ..analysis import sentences
from ..analysis.scene import Scene
from ..data.errors import DataError
from ..drawing.matplotlib_renderer import literal
from . import panels


def overview(scene: Scene) -> Figure:
    figure = Figure(figsize=(11, 6.2))
    axes = figure.subplots(
        2,
        2,
        gridspec_kw={"left": 0.075, "right": 0.98, "top": 0.93, "bottom": 0.11, "hspace": 0.48},
    )
    drawings = panels.draw_hds, panels.draw_subjects, panels.draw_information, panels.draw_hazard
    for ax, draw in zip(axes.flat, drawings, strict=True):
        ax.spines[["top", "right"]].set_visible(False)
        try:
            draw(ax, scene)
        except DataError as error:
            ax.text(
                0.02, 0.5, literal(str(error)), wrap=True, transform=ax.transAxes, fontsize="small"
            )
    figure.suptitle(literal(sentences.heading(scene.view)), fontsize="medium")
    return figure
