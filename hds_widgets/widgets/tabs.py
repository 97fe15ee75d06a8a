"""Which panels make up each tab. A tab is built when first opened, and drawn only while open."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from .panel import Panel
from .panels.bandwidths import FanPanel, InformationGridPanel, PatilPanel, ScorePanel, VerdictPanel
from .panels.cases import DefinitionPanel, MeasurePanel, ROCPanel, RolesPanel
from .panels.compare import MarkersPanel, RatioPanel
from .panels.hds import HDSPanel
from .panels.information import InformationPanel
from .panels.model import CoefficientPanel, HazardRatioPanel, MartingalePanel
from .panels.sentence import SentencePanel
from .panels.strips import StripsPanel
from .panels.subjects import SubjectsPanel
from .parts import grid
from .state import State

Builder = Callable[[State], list[Panel]]


def _each(*kinds: Callable[[State], Panel]) -> Builder:
    return lambda state: [kind(state) for kind in kinds]


def _model(state: State) -> list[Panel]:
    table, coefficients = HazardRatioPanel(state), CoefficientPanel(state)
    return [table, coefficients, MartingalePanel(state), CoefficientPanel(state, coefficients)]


TABS: dict[str, Builder] = {
    "Explore": _each(HDSPanel, SubjectsPanel, InformationPanel, StripsPanel, SentencePanel),
    "Cases and controls": _each(DefinitionPanel, RolesPanel, ROCPanel, MeasurePanel, HDSPanel),
    "Bandwidths": _each(ScorePanel, FanPanel, InformationGridPanel, PatilPanel, VerdictPanel),
    "Compare": _each(MarkersPanel, RatioPanel),
    "Model": _model,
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
                for panel in page.children:
                    panel.visible = is_open
                    if is_open:
                        redraws.request("results", panel)
