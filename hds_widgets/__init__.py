"""See how well a marker predicts survival as time goes on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .charts.tables import save_table, table
from .core.bandwidths import Nearest, Normalised
from .data import datasets
from .data import simulation as scenarios
from .data.cohort import Cohort
from .data.errors import DataError, DataWarning, FitError
from .data.io import read_table
from .inference.bandwidth_scores import patil_scores
from .inference.bootstrap import bootstrap, summarize
from .inference.comparison import compare
from .inference.cross_validation import cross_validated
from .inference.diagnostics import diagnostics
from .inference.external_validation import external_score
from .inference.permutation import permutation_test
from .inference.scorecard.card import scorecard
from .inference.scoring import scorer
from .inference.screening.ranking import screen
from .inference.sensitivity import sensitivity
from .measures import catalog as _catalog
from .measures.concordance import concordance
from .measures.conditional_hazard import ConditionalHazard
from .measures.curve import Curve
from .measures.estimator import Estimate, Estimator
from .measures.hds.cox import CoxHDS, hazard_ratios
from .measures.hds.graphical import GraphicalHDS
from .measures.hds.interval import IntervalHDS
from .measures.hds.local_cox import LocalCoxHDS
from .measures.hds.nonparametric import NonparametricHDS
from .measures.hds.partial_likelihood import PartialLikelihoodHDS
from .measures.hds.risk_set import RiskSetHDS
from .measures.hds.smooth import SmoothHDS
from .measures.hds.static import StaticHDS
from .measures.hds_estimator import HDSEstimator
from .measures.horizon.brier_score import BrierScore
from .measures.horizon.calibration import calibration
from .measures.horizon.classification import classification
from .measures.horizon.cumulative_auc import CumulativeAUC
from .measures.horizon.discrimination_slope import DiscriminationSlope
from .measures.horizon.explained_variation import ExplainedVariation
from .measures.horizon.roc import roc
from .measures.incident_auc import IncidentAUC
from .measures.information.mutual_information import MutualInformation
from .survival.score import fixed_score, shuffled

if TYPE_CHECKING:
    from .charts.export import figure, save_figure
    from .charts.report import report
    from .charts.sharing.page import share
    from .widgets.board import panels
    from .widgets.explorer import Explorer, explore
    from .widgets.marker_screen import MarkerScreen
    from .widgets.teaching.censoring_lab import CensoringLab
    from .widgets.teaching.sampling_lab import SamplingLab
    from .widgets.teaching.toy_cohort import ToyCohort
    from .widgets.teaching.worked_example import WorkedExample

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
    "Estimate",
    "Estimator",
    "ExplainedVariation",
    "Explorer",
    "FitError",
    "GraphicalHDS",
    "HDSEstimator",
    "IncidentAUC",
    "IntervalHDS",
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
    "StaticHDS",
    "ToyCohort",
    "WorkedExample",
    "bootstrap",
    "calibration",
    "classification",
    "compare",
    "concordance",
    "cross_validated",
    "datasets",
    "diagnostics",
    "explore",
    "external_score",
    "figure",
    "fixed_score",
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
    "scorecard",
    "scorer",
    "screen",
    "sensitivity",
    "share",
    "shuffled",
    "summarize",
    "table",
]

# Loaded on first use, so that the statistics import without the widget and plotting libraries.
_LAZY = {
    "panels": "widgets.board",
    "SamplingLab": "widgets.teaching.sampling_lab",
    "ToyCohort": "widgets.teaching.toy_cohort",
    "WorkedExample": "widgets.teaching.worked_example",
    "figure": "charts.export",
    "save_figure": "charts.export",
    "report": "charts.report",
    "share": "charts.sharing.page",
    "MarkerScreen": "widgets.marker_screen",
    "CensoringLab": "widgets.teaching.censoring_lab",
    "Explorer": "widgets.explorer",
    "explore": "widgets.explorer",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)
    for kind in _catalog.offered():  # so that a new estimator needs no line here
        if kind.__name__ == name:
            return kind
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """``%load_ext hds_widgets`` adds the ``%hds`` magic."""
    from .magic import register

    register(shell)
