"""The columns that a model is fed, as it saw them when it was fitted."""

import re
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.errors import DataError, listing
from ...data.matching import subject_ids
from .matching import refuse_merged_visits


def available_columns(cohort: Cohort, data: pd.DataFrame | None) -> pd.Index:
    names = [*([] if data is None else data.columns), *cohort.table.columns, *cohort.marker_names]
    return pd.Index(list(dict.fromkeys(names)), dtype=object)


def named_inputs(
    cohort: Cohort,
    wanted: list[Hashable],
    data: pd.DataFrame | None,
    numbers: Collection[Hashable] = (),
) -> pd.DataFrame:
    """One line for each of the cohort's rows: from ``data``, else the table, else the markers.

    Text stays text, but for the columns that the model is known to take as ``numbers``.
    """
    available = available_columns(cohort, data)
    absent = [name for name in wanted if name not in available]
    if absent:
        raise DataError(
            f"The model needs the columns {listing(map(repr, absent))}. Pass the cohort's own "
            "table, with those columns, as data=."
        )
    columns = {}
    for name in wanted:
        table = data if data is not None and name in data.columns else cohort.table
        if name in table.columns:
            refuse_merged_visits(cohort, table[[name]], f"The model's inputs ({name!r})")
        columns[name] = _column(cohort, table, name, name in numbers)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(cohort.rows)))


def _column(cohort: Cohort, table: pd.DataFrame, name: Hashable, as_number: bool) -> pd.Series:
    rows, marker = cohort.rows, None
    if name in cohort.marker_names:
        marker = pd.Series(rows.markers[:, cohort.marker_names.index(name)])
    if name not in table.columns:
        return marker
    given = _filled(cohort, table[name]).iloc[rows.source].reset_index(drop=True)
    if table is cohort.table and marker is not None:
        # The marker differs where text was read as numbers, or visits were interpolated.
        if given.dtype.kind in "iuf":
            return given if np.array_equal(given.astype(float), marker) else marker
        if as_number and given.dtype.kind != "b":
            return marker
    return given


def _filled(cohort: Cohort, values: pd.Series) -> pd.Series:
    """Gaps filled from a subject's other rows, just as the cohort filled its markers'."""
    roles, ids = cohort.roles, subject_ids(cohort)
    if ids is None or roles.start is not None or not values.isna().any():
        return values
    values, ids = values.reset_index(drop=True), ids.reset_index(drop=True)
    if roles.visit is None:
        return values.groupby(ids, observed=True).transform("first")
    visits = cohort.table[roles.visit]
    if values.name not in cohort.table.columns or visits.dtype.kind not in "iufmM":
        return values
    order = visits.reset_index(drop=True).sort_values(kind="stable").index
    return values[order].groupby(ids, observed=True).ffill().sort_index()


def unnamed_inputs(cohort: Cohort, data: pd.DataFrame | None) -> pd.DataFrame:
    """For a model that takes whatever it is given: the markers, or ``data`` less the outcome."""
    if data is None:
        return pd.DataFrame(cohort.rows.markers, columns=list(cohort.marker_names))
    outcome = cohort.roles.outcome_columns(cohort.table)
    return named_inputs(cohort, [name for name in data.columns if name not in outcome], data)


def require_listed_markers(cohort: Cohort) -> None:
    """Columns without names can be trusted only if they are just what the user wrote, in order."""
    names, written = cohort.marker_names, cohort.roles.markers
    if set(names) <= set(map(str, cohort.table.columns)):
        return
    if isinstance(written, str):
        terms = iter(re.split(r"\+(?![^(]*\))", re.sub(r"[\s`]", "", written)))
        if all(re.sub(r"[\s`]", "", name) in terms for name in names):
            return
    raise DataError(
        f"The model was fitted on unnamed columns, which may not be [{listing(map(repr, names))}] "
        "as the cohort derived and ordered them. Pass its own array for these rows as data=, or "
        "fit it on a DataFrame."
    )


def as_levels(values: pd.Series, levels: list[Any]) -> pd.Series:
    """The values as a model's own categories: 1.0 is True, and an unknown one is refused."""
    codes, seen = pd.factorize(values)
    place = {level: number for number, level in enumerate(levels)}
    unknown = [value for value in seen if value not in place]
    if unknown:
        raise DataError(
            f"The model was not fitted on {values.name!r} = {listing(map(repr, unknown))}; it knows "
            f"{listing(map(repr, levels))}. Recode the column, or leave those subjects out."
        )
    known = np.array([place[value] for value in seen])
    return pd.Series(levels).iloc[known[codes]].set_axis(values.index)


@contextmanager
def explaining(inputs: pd.DataFrame) -> Iterator[None]:
    """Whatever a foreign model raises becomes a ``DataError`` that keeps its words."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(
            f"The model could not predict from the columns [{listing(map(repr, inputs.columns))}]: "
            f"{type(error).__name__}: {error}. If it needs others, pass the cohort's own table as data=."
        ) from error
