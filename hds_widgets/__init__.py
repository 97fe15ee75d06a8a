"""See how well a marker predicts survival as time goes on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data import datasets, scenarios
from .data.cohort import Cohort
from .data.errors import DataError, DataWarning, FitError
from .inference.bootstrap import bootstrap, compare, summarize
from .inference.diagnostics import diagnostics
from .inference.honest_scores import cross_validated, external_score
from .inference.permutation import permutation_test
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
from .survival.bandwidths import Nearest
from .survival.score import shuffled

if TYPE_CHECKING:
    from .widgets.explorer import Explorer, explore
    from .widgets.teaching.censoring_lab import CensoringLab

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
    "MutualInformation",
    "Nearest",
    "NonparametricHDS",
    "PartialLikelihoodHDS",
    "RiskSetHDS",
    "bootstrap",
    "calibration",
    "classification",
    "compare",
    "cross_validated",
    "datasets",
    "diagnostics",
    "explore",
    "external_score",
    "hazard_ratios",
    "patil_scores",
    "permutation_test",
    "roc",
    "scenarios",
    "sensitivity",
    "shuffled",
    "summarize",
]

# Loaded on first use, so that the statistics import without the widget libraries.
_LAZY = {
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
