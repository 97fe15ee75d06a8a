"""Telling what the user gave, and handing it to the reader of that kind."""

from typing import Any

import numpy as np

from ...data.cohort import Cohort, require_cohort
from ...data.errors import DataError
from .cox_risks import cox_predictions
from .forecasts import Forecast
from .given import given_forecast
from .lifelines_models import lifelines_forecast
from .matching import checked_data
from .other_models import other_forecast
from .risks import Predictions, SuppliedPredictions
from .wrappers import is_from, unwrapped


def predictions(
    cohort: Cohort, model: Any = None, *, risks: Any = None, survival: Any = None, data: Any = None
) -> Predictions:
    """Risks for the cohort's rows, given survival to its landmark if it has one.

    They come from the one of ``model``, ``risks`` and ``survival`` that is given; or else from the
    model behind ``external_score``; or else from Cox models of the cohort's markers.
    """
    require_cohort(cohort)
    if model is None and risks is None and survival is None:
        if data is not None:
            raise ValueError("data= serves model=, risks= or survival=. Give one of those too.")
        if cohort.predictions is None:
            return cox_predictions(cohort)
        model = cohort.predictions
    if isinstance(model, SuppliedPredictions):
        found = model.on(cohort)
    else:
        found = supplied(cohort, model, risks=risks, survival=survival, data=data)
    if found.refusal:
        raise DataError(found.refusal)
    return found


def supplied(
    cohort: Cohort, model: Any, *, risks: Any, survival: Any, data: Any, time: float | None = None
) -> SuppliedPredictions:
    """What was given, even if it is only a score. One probability a row is for ``time``."""
    if sum(source is not None for source in (model, risks, survival)) != 1:
        raise ValueError("Give one, and only one, of model=, risks= and survival=.")
    table = None if data is None else checked_data(cohort, data)
    if model is not None:
        forecast = _model_forecast(cohort, model, table)
    elif risks is not None:
        forecast = given_forecast(cohort, risks, "risks", table, time)
    else:
        forecast = given_forecast(cohort, survival, "survival", table, time)
    return SuppliedPredictions(forecast, cohort.rows, np.arange(len(cohort.rows)), cohort)


def _model_forecast(cohort: Cohort, model: Any, table: Any) -> Forecast:
    if isinstance(model, type):
        raise TypeError(f"model= is the class {model.__name__}. Fit one, and give that.")
    if is_from(model, "lifelines"):
        return lifelines_forecast(cohort, model, table)
    model = unwrapped(model)
    if hasattr(model, "predict_survival_function") or hasattr(model, "predict"):
        return other_forecast(cohort, model, table)
    raise TypeError(
        f"{type(model).__name__} cannot predict. model= takes a fitted lifelines or scikit-survival "
        "model. Give probabilities, or the name of their column, as risks= or survival=."
    )
