"""Whatever predicts risk, turned into risks for a cohort's rows. ``predictions`` is the way in."""

from .adapter import predictions, supplied
from .cox_risks import CauseSpecificPredictions, CoxPredictions
from .risks import Predictions, SuppliedPredictions

__all__ = [
    "CauseSpecificPredictions",
    "CoxPredictions",
    "Predictions",
    "SuppliedPredictions",
    "predictions",
    "supplied",
]
