"""The Cox model of a view's markers: its checks, and its coefficients over time."""

from typing import cast

import pandas as pd

from ..core.cache import cached, known
from ..data.cohort import Cohort
from ..inference.diagnostics import CoxDiagnostics, diagnostics
from ..measures.hds.local_cox import LocalCoxHDS
from .view import View

_diagnostics = cached(diagnostics)


def model_cohort(view: View) -> Cohort:
    return view.cohort if view.settings.shuffle else view.original


def model(view: View) -> CoxDiagnostics:
    return _diagnostics(model_cohort(view))


def coefficients(view: View) -> tuple[float, pd.DataFrame]:
    """A time bandwidth and β(t) under it: the slider's if the estimator has a β(t), else automatic."""
    return _coefficients(*_settings(view))


def known_coefficients(view: View) -> tuple[float, pd.DataFrame] | None:
    return known(_coefficients, *_settings(view))


def coefficient_at(view: View, name: str, time: float) -> pd.Series:
    return _local_fit(*_settings(view)).coefficients([time]).loc[name].iloc[0]


def _settings(view: View) -> tuple[Cohort, float | str, str]:
    settings = view.settings
    width = settings.time_bandwidth if hasattr(settings.kind, "coefficients") else "auto"
    return model_cohort(view), width, settings.kernel


@cached
def _local_fit(cohort: Cohort, width: float | str, kernel: str) -> LocalCoxHDS:
    return LocalCoxHDS(width, kernel).fit(cohort)


@cached
def _coefficients(cohort: Cohort, width: float | str, kernel: str) -> tuple[float, pd.DataFrame]:
    fitted = _local_fit(cohort, width, kernel)
    return cast(float, fitted.time_bandwidth_), fitted.coefficients()
