"""Whatever predicts risk, turned into risks for a cohort's rows. ``predictions`` is the way in."""

from .adapter import predictions, supplied
from .risks import CoxPredictions, Predictions, SuppliedPredictions

__all__ = ["CoxPredictions", "Predictions", "SuppliedPredictions", "predictions", "supplied"]
