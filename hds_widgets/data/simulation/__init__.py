"""Data generators whose true HDS(t), AUC and mutual information are known."""

from .baseline import (
    BinaryMarker,
    BivariateNormal,
    Noise,
    ProportionalHazards,
    TimeVaryingEffect,
    UShaped,
)
from .competing import CompetingRisks, EventSeverity
from .scenario import Scenario
from .updated import UpdatedMarker

__all__ = [
    "BinaryMarker",
    "BivariateNormal",
    "CompetingRisks",
    "EventSeverity",
    "Noise",
    "ProportionalHazards",
    "Scenario",
    "TimeVaryingEffect",
    "UShaped",
    "UpdatedMarker",
]
