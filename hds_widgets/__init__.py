"""See how well a marker predicts survival as time goes on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data import datasets, scenarios
from .data.cohort import Cohort
from .data.errors import DataError, DataWarning, FitError
from .data.reading import read_table
from .figures.tables import save_table
from .inference.bootstrap import bootstrap, compare, summarize
from .inference.diagnostics import diagnostics
from .inference.honest_scores import cross_validated, external_score
from .inference.permutation import permutation_test
from .inference.screening import screen
from .inference.sensitivity import patil_scores, sensitivity
from .measures.brier_score import BrierScore
from .measures.calibration import calibration
from .measures.classification import classification
from .measures.conditional_hazard import ConditionalHazard
from .measures.cox_hds import CoxHDS, hazard_ratios
from .measures.cumulative_auc import CumulativeAUC
from .measures.curve import Curve
from .measures.discrimination_slope import DiscriminationSlope
from .measures.explained_variation import ExplainedVariation
from .measures.graphical_hds import GraphicalHDS
from .measures.incident_auc import IncidentAUC
from .measures.local_cox_hds import LocalCoxHDS
from .measures.mutual_information import MutualInformation
from .measures.nonparametric_hds import NonparametricHDS
from .measures.partial_likelihood_hds import PartialLikelihoodHDS
from .measures.risk_set_hds import RiskSetHDS
from .measures.roc import roc
from .measures.smooth_hds import SmoothHDS
from .survival.bandwidths import Nearest, Normalised
from .survival.score import shuffled

if TYPE_CHECKING:
    from .figures.export import figure, save_figure
    from .figures.report import report
    from .widgets.board import panels
    from .widgets.explorer import Explorer, explore
    from .widgets.marker_screen import MarkerScreen
    from .widgets.teaching.censoring_lab import CensoringLab
    from .widgets.teaching.sampling_lab import SamplingLab
    from .widgets.teaching.toy_cohort import ToyCohort

__version__ = "0.1.0"
__all__ = [
    "BrierScore",
    "CensoringLab",
    "Cohort",
    "ConditionalHazard",
    "CoxHDS",
    "CumulativeAUC",
    "Curve",
    "DataError",
    "DataWarning",
    "DiscriminationSlope",
    "ExplainedVariation",
    "Explorer",
    "FitError",
    "GraphicalHDS",
    "IncidentAUC",
    "LocalCoxHDS",
    "MarkerScreen",
    "MutualInformation",
    "Nearest",
    "NonparametricHDS",
    "Normalised",
    "PartialLikelihoodHDS",
    "RiskSetHDS",
    "SamplingLab",
    "SmoothHDS",
    "ToyCohort",
    "bootstrap",
    "calibration",
    "classification",
    "compare",
    "cross_validated",
    "datasets",
    "diagnostics",
    "explore",
    "external_score",
    "figure",
    "hazard_ratios",
    "panels",
    "patil_scores",
    "permutation_test",
    "read_table",
    "report",
    "roc",
    "save_figure",
    "save_table",
    "scenarios",
    "screen",
    "sensitivity",
    "shuffled",
    "summarize",
]

# Loaded on first use, so that the statistics import without the widget and plotting libraries.
_LAZY = {
    "panels": "widgets.board",
    "SamplingLab": "widgets.teaching.sampling_lab",
    "ToyCohort": "widgets.teaching.toy_cohort",
    "figure": "figures.export",
    "save_figure": "figures.export",
    "report": "figures.report",
    "MarkerScreen": "widgets.marker_screen",
    "CensoringLab": "widgets.teaching.censoring_lab",
    "Explorer": "widgets.explorer",
    "explore": "widgets.explorer",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """``%load_ext hds_widgets`` adds the ``%hds`` magic."""
    from .magic import register

    register(shell)
