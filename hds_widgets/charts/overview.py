"""The four main charts as one picture."""

from ..analysis import sentences
from ..analysis.scene import Scene
from ..data.errors import DataError
from ..drawing.description import Axis, Chart, Sheet
from .hazard_strips import hazard
from .hds import hds
from .information import information
from .subjects import subjects


def overview(scene: Scene) -> Sheet:
    charts = []
    for describe in (hds, subjects, information, hazard):
        try:
            charts.append(describe(scene))
        except DataError as error:
            blank = Axis("", numbered=False)
            charts.append(Chart("", blank, blank, (), message=str(error)))
    return Sheet(sentences.heading(scene.view), tuple(charts))
