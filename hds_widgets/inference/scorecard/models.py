"""Whatever the user calls a model, as a cohort whose score or markers are that model's."""

from collections.abc import Container, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ...data import markers
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...measures.concordance import concordance
from ...survival.predictions import SuppliedPredictions
from ...survival.predictions.forecasts import ScoreOnly, hazard_of
from ...survival.predictions.given import ROUNDING, read_unnamed
from ...survival.predictions.inputs import available_columns, named_inputs
from ...survival.score import score_kind, with_score
from ..external_validation import external_score, require_validation

MAX_MODELS = 20
OF_MODELS = ("fit", "predict", "predict_survival_function")
RUNS_BACKWARDS = (
    "Higher values go with a lower risk, so these seem to be chances of survival. Give one less each. "
    "If they are risks, give external_score(cohort, risks=values, horizon=time) as the model."
)
ARE_HAZARDS = (
    "These values keep the same ratios at all times, as the cumulative hazards of a Cox model do "
    "and its risks do not. Give 1 - exp(-values), or the model itself. If they are risks, give "
    "external_score(cohort, risks=values) as the model."
)


def require_models(models: Any) -> None:
    if not isinstance(models, Mapping) or not models:
        raise DataError(
            'models is a dict from names to models, such as {"Clinical": ["age", "edema"], '
            '"Forest": fitted}.'
        )
    if len(models) > MAX_MODELS:
        raise DataError(
            f"{len(models):,} models is beyond the limit of {MAX_MODELS}. Choose fewer; screen() "
            "ranks many single markers."
        )
    if len(set(map(str, models))) < len(models):
        raise DataError("Two models have the same name. Rename one.")


def as_validation(models: Container[Any] | None, value: Any) -> str | dict[str, str] | None:
    """One word for all the models, or a dict with a word for some of them."""
    if not isinstance(value, Mapping):
        require_validation(value)
        return None if value is None else str(value)
    for name, word in value.items():
        if name not in (models or ()):
            raise ValueError(f"validation is given for {name!r}, which is none of the models.")
        require_validation(word)
    return dict(value)


def model_cohort(
    cohort: Cohort, model: Any, data: pd.DataFrame | None, horizon: float | None
) -> Cohort:
    """``horizon`` is the time that one probability a subject is for, if there is only one."""
    if isinstance(model, Cohort):
        return model
    if names_columns(model, available_columns(cohort, data)):
        return _of_columns(cohort, model, data)
    is_values = isinstance(model, pd.Series | pd.DataFrame)  # whose labels are also attributes
    if not is_values and any(hasattr(model, name) for name in OF_MODELS):
        return external_score(cohort, model, data=data)
    if model is None or np.isscalar(model):
        raise TypeError(
            f"It is {model!r}. Give column names, a formula, a fitted model or its predictions."
        )
    return _of_values(cohort, model, data, horizon)


def gives_risks(cohort: Cohort) -> bool:
    """A single marker, or a model that has only a score, ranks subjects and no more."""
    if cohort.predictions is not None:
        return not cohort.predictions.forecast.refusal
    return score_kind(cohort) not in ("marker", "shuffled")


def names_columns(model: Any, columns: Container[Any] = ()) -> bool:
    """Whole numbers can be labels too, but a score of them would repeat or be far longer."""
    if not isinstance(model, list | tuple | pd.Index):
        return isinstance(model, str)
    are_labels = all(isinstance(name, Integral) and name in columns for name in model)
    return all(isinstance(name, str) for name in model) or (
        are_labels and len(set(model)) == len(model)
    )


def _of_columns(cohort: Cohort, spec: Any, data: pd.DataFrame | None) -> Cohort:
    terms = [term.strip() for term in spec.split("+")] if isinstance(spec, str) else list(spec)
    if terms and set(terms) <= set(cohort.marker_names):
        return cohort if tuple(terms) == cohort.marker_names else cohort.select(terms)
    available = pd.DataFrame(columns=available_columns(cohort, data))
    spec = markers.normalise(available, spec)
    try:
        names = markers.marker_columns(available, spec)
        markers.read_covariates(available, [name for name in names if name not in available])
    except DataError as error:
        remedy = " For columns that the cohort does not keep, pass its table as data="
        raise DataError(f"{error}{remedy}." if data is None else str(error)) from error
    if outcome := [name for name in names if name in cohort.roles.outcome_columns(cohort.table)]:
        raise DataError(f"{outcome[0]!r} says who was followed or how that ended. Leave it out.")
    labels = cohort.table.index[cohort.rows.source]
    covariates = markers.read_covariates(named_inputs(cohort, names, data).set_axis(labels), names)
    for name, missing in covariates.isna().sum().items():
        if missing:
            raise DataError(
                f"{name!r} is missing in {missing:,} of the cohort's rows, and all models must be "
                "judged on the same subjects. Fill it in, or list it among the cohort's markers, "
                "which leaves those rows out."
            )
    matrix, marker_names = markers.design(covariates, spec)
    return cohort.with_markers(matrix, marker_names)


def _are_hazards(values: Floats) -> bool:
    """Whether the lines, one a time, are proportional as they are and far from it as risks."""
    some = values[:, :: 1 + values.shape[1] // 2000]
    if not (some.min() >= 0 and some.max() < 1):  # those are refused as no probabilities
        return False
    own, as_risks = (np.linalg.svdvals(table) for table in (some, hazard_of(some)))
    misfit, other = (np.linalg.norm(sizes[1:]) for sizes in (own, as_risks))
    return bool(other > max(100 * misfit, 1e-9 * as_risks[0]))


def _of_values(
    cohort: Cohort, given: Any, data: pd.DataFrame | None, horizon: float | None
) -> Cohort:
    times, values = read_unnamed(cohort, given, data)
    if abs(rise := values[-1].mean() - values[0].mean()) > ROUNDING:
        if rise > 0 and _are_hazards(values):
            raise DataError(ARE_HAZARDS)
        return external_score(cohort, data=data, **{"survival" if rise < 0 else "risks": given})
    are_chances = (np.abs(values - 0.5) <= 0.5 + ROUNDING).all() and (values % 1).any()
    if times is None and not (are_chances and horizon is not None):
        if not np.isfinite(values).all() or np.ptp(values) == 0:
            raise DataError("A score needs a finite number for every subject, and not all equal.")
        forecast = ScoreOnly(values[0], "These values are only a score.")
        only = SuppliedPredictions(forecast, cohort.rows, np.arange(len(cohort.rows)), cohort)
        return with_score(cohort, values[0], "Score (supplied)", only.kind, only)
    # Nothing but their order tells these from chances of survival.
    time = horizon if times is None else float(times[0])
    ranked = external_score(cohort, risks=given, data=data, horizon=time)
    if concordance(ranked, controls="event_free").estimate < 0.5:
        raise DataError(RUNS_BACKWARDS)
    return ranked
