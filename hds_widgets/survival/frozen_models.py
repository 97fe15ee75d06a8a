"""Feeding a cohort to a model that was fitted elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..data.errors import DataError


def model_inputs(cohort: Cohort, model: Any, data: pd.DataFrame | None) -> pd.DataFrame:
    """One line for each of the cohort's rows, with the columns that the model may ask for."""
    markers = pd.DataFrame(cohort.rows.markers, columns=list(cohort.marker_names))
    if data is not None:
        if len(data) != len(cohort.covariates) or not data.index.equals(cohort.covariates.index):
            raise DataError(
                "data= must be the table that the cohort was built from, with the same rows."
            )
        inputs = data.iloc[cohort.rows.source].reset_index(drop=True)
    elif hasattr(model, "params_") or hasattr(model, "feature_names_in_"):
        inputs = cohort.covariates.iloc[cohort.rows.source].reset_index(drop=True)
        inputs = pd.concat([inputs.drop(columns=markers.columns, errors="ignore"), markers], axis=1)
    else:
        return markers
    wanted = list(getattr(model, "feature_names_in_", inputs.columns))
    absent = [name for name in wanted if name not in inputs.columns]
    if absent:
        raise DataError(
            f"The model needs the columns {absent}. Pass the cohort's own table as data=."
        )
    return inputs[wanted]


def provenance(cohort: Cohort, model: Any) -> str:
    """External, unless it is a lifelines model that remembers these very follow-up times."""
    seen = np.sort(np.asarray(getattr(model, "durations", []), dtype=float))
    return "apparent" if np.array_equal(seen, cohort.rows.stop) else "external"


@contextmanager
def explaining(inputs: pd.DataFrame) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise DataError(
            f"The model could not predict from the columns {list(inputs.columns)}: {error}. "
            "Check that it is fitted, and pass the cohort's own table as data= if it needs others."
        ) from error
