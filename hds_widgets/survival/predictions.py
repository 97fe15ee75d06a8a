"""Predicted risks of the event by a time: from a Cox model, a frozen model, or the user."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Floats, chunks, running_sum
from ..data.cohort import Cohort
from ..data.errors import DataError
from .cox import cox_fit
from .frozen_models import explaining, model_inputs, provenance
from .score import score_kind


class Predictions:
    """``times`` lists the only times at which there are any, or is None."""

    kind = "external"
    times: Floats | None = None
    for_one_time = False

    def risks(self, time: float) -> Floats:
        """One for each of the cohort's rows."""
        raise NotImplementedError

    def moments(self, times: Floats, weight: Floats) -> Floats:
        """The weighted sums of the risks, and of their squares, at each time."""
        return np.array([(weight @ risk, weight @ risk**2) for risk in map(self.risks, times)]).T


class CoxPredictions(Predictions):
    def __init__(self, cohort: Cohort) -> None:
        fit = cox_fit(cohort)
        self._event_times = fit.likelihood.sets.times
        self._baseline = running_sum(fit.likelihood.hazard_steps(fit.beta)[0])
        self._relative = np.exp(np.minimum(fit.centred_predictor, 300))
        kind = score_kind(cohort, fits_model=True)
        self.kind = kind if kind in ("apparent", "shuffled") else f"{kind}, recalibrated"

    def risks(self, time: float) -> Floats:
        return -np.expm1(
            -self._baseline[np.searchsorted(self._event_times, time, "right")] * self._relative
        )

    def moments(self, times: Floats, weight: Floats) -> Floats:
        baseline = self._baseline[np.searchsorted(self._event_times, times, "right")]
        sums = np.zeros((2, len(times)))
        # A few rows at every time stay in the processor's cache; all rows at one time do not.
        for part in chunks(len(weight), 60_000 // len(times)):
            negative = np.multiply.outer(self._relative[part], -baseline)
            sums[0] -= weight[part] @ np.expm1(negative, out=negative)
            sums[1] += weight[part] @ np.square(negative, out=negative)
        return sums


class ModelPredictions(Predictions):
    """From a lifelines model, given survival to the cohort's origin."""

    def __init__(
        self, cohort: Cohort, model: Any, data: pd.DataFrame | None, landmark: float | None
    ) -> None:
        if not hasattr(model, "predict_survival_function"):
            raise TypeError(
                "model= takes a fitted lifelines model. Give other predictions as risks= or survival=."
            )
        self._model, self._inputs = model, model_inputs(cohort, model, data)
        self._reached = 1.0 if landmark is None else self._survival(landmark)
        self.kind = provenance(cohort, model)

    def risks(self, time: float) -> Floats:
        return 1 - self._survival(time) / self._reached

    def _survival(self, time: float) -> Floats:
        with explaining(self._inputs):
            return np.asarray(
                self._model.predict_survival_function(self._inputs, times=[time]), dtype=float
            ).ravel()


class GivenPredictions(Predictions):
    """One line for each row of the user's table; a DataFrame has a column for each time."""

    def __init__(self, cohort: Cohort, given: Any, name: str) -> None:
        labels = cohort.covariates.index
        if isinstance(given, pd.Series | pd.DataFrame) and not given.index.equals(labels):
            if not (given.index.is_unique and labels[cohort.rows.source].isin(given.index).all()):
                raise DataError(
                    f"The index of {name}= must be that of the cohort's table, one line a row."
                )
            given = given.reindex(labels)
        values = np.asarray(given, dtype=float)
        if isinstance(given, pd.DataFrame):
            self.times = pd.to_numeric(given.columns, errors="coerce").to_numpy(dtype=float)
        else:
            values = np.full(len(labels), values) if values.ndim == 0 else values
            self.for_one_time = True
        if len(values) != len(labels) or (
            values.ndim != 1 if self.times is None else np.isnan(self.times).any()
        ):
            raise DataError(
                f"{name}= needs one value for each of the table's {len(labels):,} rows; for several "
                "times, give a DataFrame whose column labels are the times."
            )
        values = values[cohort.rows.source].reshape(len(cohort.rows), -1)
        if not ((values >= 0) & (values <= 1)).all():
            raise DataError(
                f"{name}= must hold probabilities from 0 to 1, none missing. Divide percentages by 100."
            )
        self._risks = values if name == "risks" else 1 - values
        if (
            self.times is not None
            and (np.diff(self._risks[:, np.argsort(self.times)]).mean(axis=0) < -1e-9).any()
        ):
            other = "survival" if name == "risks" else "risks"
            raise DataError(
                f"The values of {name}= run the wrong way in time. Did you mean {other}=?"
            )

    def risks(self, time: float) -> Floats:
        return self._risks[:, 0 if self.times is None else int(np.argmax(self.times == time))]


def predictions(
    cohort: Cohort,
    model: Any,
    risks: Any,
    survival: Any,
    data: pd.DataFrame | None,
    landmark: float | None,
) -> Predictions:
    if sum(source is not None for source in (model, risks, survival)) > 1:
        raise ValueError("Give only one of model=, risks= and survival=.")
    if model is not None:
        return ModelPredictions(cohort, model, data, landmark)
    if risks is not None:
        return GivenPredictions(cohort, risks, "risks")
    return (
        CoxPredictions(cohort)
        if survival is None
        else GivenPredictions(cohort, survival, "survival")
    )
