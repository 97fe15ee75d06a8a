"""lifelines' fitters. Their step functions are read here, since lifelines interpolates them."""

import re
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Ints, chunks
from ...data.cohort import Cohort
from ...data.errors import DataError, counted, listing
from .forecasts import VALUES_A_CALL, Forecast, OnDemand, Proportional, ScoreOnly, hazard_of, step
from .inputs import as_levels, available_columns, explaining, named_inputs
from .matching import mentioned
from .provenance import provenance


def lifelines_forecast(cohort: Cohort, model: Any, data: pd.DataFrame | None) -> Forecast:
    from lifelines import AalenAdditiveFitter, AalenJohansenFitter, CoxTimeVaryingFitter
    from lifelines.fitters import UnivariateFitter

    if not hasattr(model, "event_observed"):
        raise DataError(f"This {type(model).__name__} is not fitted. Call its fit() first.")
    is_incidence = isinstance(model, AalenJohansenFitter)
    if is_incidence and len(cohort.causes) == 1:
        raise DataError(
            "An AalenJohansenFitter gives the risk beside competing events, and this cohort has "
            "none. Name them with competing_value=, or give a KaplanMeierFitter."
        )
    inputs = None if isinstance(model, UnivariateFitter) else _inputs(cohort, model, data)
    seen = None
    if inputs is None:
        forecast = _univariate(model, len(cohort.rows), is_incidence)
    elif isinstance(model, CoxTimeVaryingFitter):
        return _time_varying(model, inputs)
    elif isinstance(model, AalenAdditiveFitter):
        forecast, seen = _additive(model, inputs)
    elif getattr(model, "baseline_estimation_method", "") == "breslow":
        forecast, seen = _cox(model, inputs)
    else:
        forecast, seen = _parametric(model, inputs)
    # A model of interval-censored times keeps no durations.
    has_durations = hasattr(model, "durations")
    followed = np.asarray(model.durations if has_durations else model.timeline, dtype=float)
    forecast.end = np.minimum(forecast.end, followed[np.isfinite(followed)].max())
    if has_durations:
        forecast.kind = provenance(cohort, followed, np.asarray(model.event_observed), seen)
        forecast.fitted_size = len(followed)
    return forecast


def _strata(model: Any) -> list[Hashable]:
    strata = getattr(model, "strata", None)
    return [] if strata is None else list(strata) if isinstance(strata, list | tuple) else [strata]


def _inputs(cohort: Cohort, model: Any, data: pd.DataFrame | None) -> pd.DataFrame:
    wanted, levels = _strata(model), {}
    for terms in model.regressors.mappings.values():
        if isinstance(terms, list):
            wanted += [name for name in terms if name != "Intercept"]
            continue
        wanted += mentioned(available_columns(cohort, data), str(terms.formula))
        for factor, (_, state) in terms.encoder_state.items():
            plain = re.fullmatch(r"C\(\s*`?([^,`()]+?)`?\s*(,.*)?\)", factor)
            if "categories" in state:
                levels[plain[1] if plain else factor] = list(state["categories"])
    worded = [name for name, known in levels.items() if isinstance(known[0], str)]
    numbers = set(wanted).difference(_strata(model), worded)
    inputs = named_inputs(cohort, list(dict.fromkeys(wanted)), data, numbers)
    for name, values in inputs.items():
        if values.isna().any():
            raise DataError(
                f"The model needs {name!r}, which is missing in {counted(int(values.isna().sum()), 'row')} "
                f"({listing(cohort.table.index[cohort.rows.source[values.isna()]])}). Fill it in, "
                "or build the cohort without those rows."
            )
    # A formula gives all zeros to a category of another type, such as 1.0 for True.
    for name in inputs.columns.intersection(list(levels)):
        inputs[name] = as_levels(inputs[name], levels[name])
    return inputs


Read = tuple[Forecast, tuple[Floats, Floats] | None]
"""A forecast, and the model's predictions for its own subjects and for ours, if it keeps them."""


def _cox(model: Any, inputs: pd.DataFrame) -> Read:
    with explaining(inputs):
        log_risk = np.asarray(model.predict_log_partial_hazard(inputs), dtype=float)
    baselines, names = model.baseline_cumulative_hazard_, _strata(model)
    stratum = np.zeros(len(inputs), dtype=int)
    if names:
        stratum = _places(pd.MultiIndex.from_frame(inputs[names]), baselines.columns, names)
    forecast = Proportional(
        baselines.index.to_numpy(dtype=float), baselines.to_numpy(dtype=float), stratum, log_risk
    )
    if not names:
        forecast.score = log_risk
    fitted = getattr(model, "_predicted_partial_hazards_", None)
    if fitted is None:
        return forecast, None
    if names:
        forecast.end = _stratum_ends(fitted, _places(fitted.index, baselines.columns, names))[
            stratum
        ]
    return forecast, (fitted["P"].to_numpy(), np.exp(np.minimum(log_risk, 700)))


def _places(strata: pd.Index, known: pd.Index, names: list[Hashable]) -> Ints:
    """Each stratum's position among the model's, whether or not a lone name is put in a tuple."""

    def key(stratum: Any) -> tuple[Any, ...]:
        return stratum if isinstance(stratum, tuple) else (stratum,)

    place = {key(stratum): number for number, stratum in enumerate(known)}
    codes, seen = strata.factorize()
    unknown = [key(stratum) for stratum in seen if key(stratum) not in place]
    if unknown:
        raise DataError(
            f"The model has no baseline for the strata {listing(unknown)} of {names}. Recode "
            "them as they were when it was fitted, or leave those subjects out."
        )
    return np.array([place[key(stratum)] for stratum in seen])[codes]


def _stratum_ends(fitted: pd.DataFrame, stratum: Ints) -> Floats:
    """A stratum's curve is unknown after its last time, unless everyone left then had the event."""
    times, last = fitted["T"].to_numpy(dtype=float), np.full(stratum.max() + 1, -np.inf)
    np.maximum.at(last, stratum, times)
    lost_last = (times == last[stratum]) & ~fitted["E"].to_numpy(dtype=bool)
    return np.where(np.bincount(stratum, lost_last) > 0, last, np.inf)


def _additive(model: Any, inputs: pd.DataFrame) -> Read:
    effects = model.cumulative_hazards_
    with explaining(inputs):
        design = model.regressors.transform_df(inputs)["beta_"][effects.columns].to_numpy(float)
    steps = effects.index.to_numpy(dtype=float)
    forecast = OnDemand(partial(_sums, design, steps, effects.to_numpy(float)), len(design))
    forecast.is_additive = True
    # The fit stops early when too few are left at risk.
    if steps[-1] < model.durations[model.event_observed].max():
        forecast.end = steps[-1]
    return forecast, None


def _sums(design: Floats, steps: Floats, effects: Floats, times: Floats) -> Floats:
    # Not a matrix product, whose rounding could part subjects with the same inputs.
    return np.array([(design * step(steps, effects, time)).sum(axis=1) for time in times])


def _parametric(model: Any, inputs: pd.DataFrame) -> Read:
    from lifelines import LogLogisticAFTFitter, LogNormalAFTFitter, WeibullAFTFitter

    forecast = OnDemand(partial(_cumulative_hazards, model, inputs), len(inputs))
    forecast.hazard(float(np.median(model.timeline)))  # so that bad inputs fail in ``fit``
    # Only these have a median in closed form; the others search every time for every subject.
    if not isinstance(model, WeibullAFTFitter | LogNormalAFTFitter | LogLogisticAFTFitter):
        return forecast, None
    with explaining(inputs):
        median = np.asarray(model.predict_median(inputs), dtype=float)
    if not model.model_ancillary:
        forecast.score = -np.log(median)
    fitted = getattr(model, "_predicted_median", None)
    return forecast, None if fitted is None else (np.asarray(fitted), median)


def _cumulative_hazards(model: Any, inputs: pd.DataFrame, times: Floats) -> Floats:
    hazards = np.zeros((len(times), len(inputs)))
    later = np.flatnonzero(times > 0)
    for part in chunks(len(later), VALUES_A_CALL // len(inputs)):
        with explaining(inputs):
            table = model.predict_cumulative_hazard(inputs, times=times[later[part]])
            # A stratified model returns its columns grouped by stratum.
            hazards[later[part]] = table.loc[:, inputs.index]
    return hazards


def _univariate(model: Any, size: int, is_incidence: bool) -> Forecast:
    """The same curve for everyone."""
    from lifelines.fitters import ParametricUnivariateFitter

    if isinstance(model, ParametricUnivariateFitter):
        return OnDemand(partial(_common_hazards, model, size), size)
    if is_incidence or hasattr(model, "survival_function_"):
        curve = 1 - model.cumulative_density_ if is_incidence else model.survival_function_
        hazard = hazard_of(1 - curve.to_numpy(dtype=float)[:, :1])
    else:
        curve = model.cumulative_hazard_
        hazard = curve.to_numpy(dtype=float)
    steps = curve.index.to_numpy(dtype=float)
    forecast = Proportional(steps, hazard, np.zeros(size, dtype=int), np.zeros(size))
    forecast.end, forecast.is_incidence = steps[-1], is_incidence
    return forecast


def _common_hazards(model: Any, size: int, times: Floats) -> Floats:
    hazards = np.zeros(len(times))
    if (times > 0).any():
        hazards[times > 0] = model.cumulative_hazard_at_times(times[times > 0])
    return np.broadcast_to(hazards[:, None], (len(times), size))


def _time_varying(model: Any, inputs: pd.DataFrame) -> Forecast:
    if _strata(model):
        raise DataError(
            "A stratified CoxTimeVaryingFitter keeps no baseline for each stratum, so it cannot "
            "compare subjects across strata. Fit it without strata, or use CoxPHFitter."
        )
    with explaining(inputs):
        score = np.asarray(model.predict_log_partial_hazard(inputs), dtype=float)
    return ScoreOnly(
        score,
        "A CoxTimeVaryingFitter gives no risks, since they would depend on future markers.",
    )
