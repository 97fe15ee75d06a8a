"""How each of ``charts.catalog``'s pictures behaves as a panel, and which traits it watches."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from ...charts.catalog import PICTURES
from ...measures.estimator import BANDWIDTHS
from ..panel import Panel, linked_plot, time_plot
from ..redraws import CAUSES, CONTRASTS, CURSORS, GROUPS, MODELS, OVERLAYS, SETTINGS, Changed
from ..state import TRAITS, State
from .bandwidths import GridPanel, RobustnessPanel, answer_panel, verdict_panel
from .cases import DefinitionPanel, MeasurePanel, ROCPanel
from .compare import RatioPanel, markers_panel
from .export import ExportPanel
from .groups import GroupRatioPanel, groups_panel
from .readings import Reading, hds_panel
from .scorecards import ModelsPanel, RisksPanel, ScorecardPanel
from .steps import StepsPanel
from .strips import StripsPanel
from .subjects import SubjectsPanel

Build = Callable[[State, str, Changed], Panel]

STRIP = SETTINGS | {"marker_value"}
MODEL = CAUSES | {"score", "shuffle", "seed"}
CASES = MODEL | {"definition", "second_time", "controls"}
ROLES = CASES | {"time", "time_bandwidth"}
GRID = SETTINGS | {"results"}
MARKERS = SETTINGS - {"marker_bandwidth"}  # each marker's is automatic, for its own scale
LOCAL_MODEL = MODEL | {"time_bandwidth", "estimator", "kernel", "results", "coefficient"}
SCORECARD = MODEL | MODELS
THRESHOLD = {"value": "marker_value"}


def _timed(label: str, **ties: Any) -> Build:
    """One plot with the time cursor. The label is for screen readers."""
    return lambda state, name, traits: Panel(state, name, traits, time_plot(state, label, **ties))


def _plain(label: str, **ties: Any) -> Build:
    return lambda state, name, traits: Panel(state, name, traits, linked_plot(state, label, **ties))


def _coefficient(state: State, name: str, watches: Changed) -> Panel:
    options = [(marker, number) for number, marker in enumerate(state.cohort.marker_names)]
    choice = state.bind("coefficient", ipywidgets.Dropdown(options=options, description="Marker"))
    return Panel(state, name, watches, time_plot(state, "Coefficient"), controls=[choice])


def _sentence(state: State, name: str, watches: Changed) -> Panel:
    return Panel(state, name, watches).as_sentence()


PANELS: dict[str, tuple[Build, Changed]] = {
    "hds": (hds_panel, SETTINGS | OVERLAYS),
    "subjects": (SubjectsPanel, SETTINGS | CURSORS),
    "information": (_timed("Mutual information"), SETTINGS | {"band"}),
    "strips": (StripsPanel, STRIP),
    "hazard": (StripsPanel, STRIP),
    "cumulative_hazard": (StripsPanel, STRIP),
    "hazard_map": (_timed("Hazard of every strip", **THRESHOLD), SETTINGS),
    "kaplan_meier": (_timed("Kaplan-Meier curves"), MODEL),
    "sentence": (_sentence, SETTINGS | {"time", "show_baseline", "band", "results"}),
    "definition": (DefinitionPanel, CASES),
    "roles": (_timed("Roles. Up and down arrows move the threshold", **THRESHOLD), ROLES),
    "distributions": (_plain("Marker distributions", **THRESHOLD), CASES | {"time"}),
    "roc": (ROCPanel, CASES | CURSORS),
    "measure": (MeasurePanel, CASES | {"measure", "estimator", "nearest", *BANDWIDTHS}),
    "robustness": (RobustnessPanel, GRID | {"time"}),
    "answer": (answer_panel, GRID | {"time"}),
    "cross_validation": (GridPanel, SETTINGS | {"rule"}),
    "fan": (_timed("HDS for every pair of bandwidths"), GRID),
    "information_grid": (GridPanel, GRID),
    "patil": (_plain("Patil's criterion by time bandwidth"), SETTINGS),
    "verdict": (verdict_panel, GRID | {"time"}),
    "scorecard": (ScorecardPanel, SCORECARD | {"time", "against"}),
    "models": (ModelsPanel, MARKERS | MODELS | CONTRASTS),
    "calibration": (RisksPanel, SCORECARD | {"time"}),
    "net_benefit": (RisksPanel, SCORECARD | {"time"}),
    "markers": (markers_panel, MARKERS),
    "ratio": (RatioPanel, MARKERS | {"time", "compared"}),
    "groups": (groups_panel, SETTINGS | GROUPS),
    "group_ratio": (GroupRatioPanel, SETTINGS | GROUPS | {"time"}),
    "hazard_ratios": (Panel, MODEL),
    "coefficient": (_coefficient, LOCAL_MODEL),
    "schoenfeld": (_timed("Schoenfeld residuals"), LOCAL_MODEL),
    "martingale": (_plain("Martingale residuals against the score"), MODEL),
    "hds_steps": (StepsPanel, SETTINGS),
    "information_steps": (StepsPanel, SETTINGS),
    "export": (ExportPanel, TRAITS),
}


def panels_named(state: State, *names: str) -> list[Panel]:
    if unknown := set(names) - {*PANELS, *PICTURES}:
        raise ValueError(f"There is no panel {min(unknown)!r}. Choose from {', '.join(PICTURES)}.")
    panels = []
    for name in names:
        if name == "overview":
            panels += panels_named(state, "hds", "subjects", "information", "hazard")
        else:
            build, watches = PANELS[name]
            panels.append(panel := build(state, name, watches))
            if panel.picture and panel.picture.read:
                Reading(panel)
    return panels
