"""Which panels make up each tab. A tab is built when first opened, and drawn only while open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets

from .panel import Panel
from .panels.bandwidths import FanPanel, InformationGridPanel, PatilPanel, ScorePanel, VerdictPanel
from .panels.cases import DefinitionPanel, MeasurePanel, ROCPanel, RolesPanel
from .panels.compare import MarkersPanel, RatioPanel
from .panels.export import ExportPanel
from .panels.hds import HDSPanel
from .panels.information import InformationPanel
from .panels.model import CoefficientPanel, HazardRatioPanel, MartingalePanel
from .panels.sentence import SentencePanel
from .panels.steps import StepsPanel
from .panels.strips import StripsPanel
from .panels.subjects import SubjectsPanel
from .parts import grid
from .state import State

Builder = Callable[[State], list[ipywidgets.Widget]]


PANELS: dict[str, Callable[[State], Panel]] = {
    "hds": HDSPanel,
    "subjects": SubjectsPanel,
    "information": InformationPanel,
    "strips": StripsPanel,
    "sentence": SentencePanel,
    "definition": DefinitionPanel,
    "roles": RolesPanel,
    "roc": ROCPanel,
    "measure": MeasurePanel,
    "cross_validation": ScorePanel,
    "fan": FanPanel,
    "information_grid": InformationGridPanel,
    "patil": PatilPanel,
    "verdict": VerdictPanel,
    "markers": MarkersPanel,
    "ratio": RatioPanel,
    "hazard_ratios": HazardRatioPanel,
    "coefficient": CoefficientPanel,
    "martingale": MartingalePanel,
    "schoenfeld": partial(CoefficientPanel, with_residuals=True),
    "export": ExportPanel,
    "hds_steps": partial(StepsPanel, measure="hds"),
    "information_steps": partial(StepsPanel, measure="information"),
}


def panel_named(name: str) -> Callable[[State], Panel]:
    if name not in PANELS:
        raise ValueError(f"There is no panel {name!r}. Choose from {', '.join(PANELS)}.")
    return PANELS[name]


def _each(*names: str) -> Builder:
    return lambda state: [PANELS[name](state) for name in names]


TABS: dict[str, Builder] = {
    "Explore": _each("hds", "subjects", "information", "strips", "sentence"),
    "Cases and controls": _each("definition", "roles", "roc", "measure", "hds"),
    "Bandwidths": _each("cross_validation", "fan", "information_grid", "patil", "verdict"),
    "Compare": _each("markers", "ratio"),
    "Model": _each("hazard_ratios", "coefficient", "martingale", "schoenfeld"),
    "Export": _each("export"),
}


class Tabs(ipywidgets.Tab):
    def __init__(self, state: State, builders: dict[str, Builder]) -> None:
        super().__init__([grid() for _ in builders], titles=list(builders))
        self._state, self._builders = state, builders
        self._open()
        self.observe(self._open, "selected_index")

    def _open(self, _: Any = None) -> None:
        redraws = self._state.redraws
        with redraws.batch():
            for index, (page, build) in enumerate(
                zip(self.children, self._builders.values(), strict=True)
            ):
                is_open = index == self.selected_index
                if is_open and not page.children:
                    page.children = build(self._state)
                for panel in (child for child in page.children if isinstance(child, Panel)):
                    panel.visible = is_open
                    if is_open:
                        redraws.request("results", panel)
