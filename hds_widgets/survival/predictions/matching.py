"""Checks that a table of covariates is the cohort's own, row for row."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.errors import DataError
from ...data.frames import as_frame
from ...data.matching import is_fresh, subject_ids
from .risks import survived_to


def mentioned(columns: pd.Index, text: str) -> list[Hashable]:
    """The columns whose names stand as whole words in a formula or a list of markers."""
    return [name for name in columns if re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", text)]


def checked_data(cohort: Cohort, data: Any) -> pd.DataFrame:
    """``data=`` as a pandas frame, once it is seen to be the cohort's table row for row."""
    table = cohort.table
    is_matrix = isinstance(data, np.ndarray) and data.ndim == 2
    frame = pd.DataFrame(data) if is_matrix else as_frame(data)
    remedy = "data= must be the table that the cohort was built from, with the same rows"
    if len(frame) != len(table):
        raise DataError(f"{remedy}: it has {len(frame):,}, not {len(table):,}.")
    if isinstance(data, pd.DataFrame) and not frame.index.equals(table.index):
        raise DataError(f"{remedy} and index. Reorder it with .loc[table.index].")
    if not frame.columns.is_unique:
        raise DataError("Column names repeat in data=. Keep one column of each name.")
    source = np.unique(cohort.rows.source)
    shared = [] if is_matrix else list(table.columns.intersection(frame.columns))
    is_labelled = frame.index.is_unique and (frame.index.name or not is_fresh(frame.index))
    if not (is_matrix or shared or is_labelled):
        raise DataError(
            "Nothing shows that the rows of data= are in the cohort's order: it has none of the "
            "cohort's columns, and no index that identifies them. Merge it into the table that the "
            f"cohort was built from, and pass that, with its column {cohort.roles.times[0]!r}."
        )
    for name in shared:
        if not _same_rows(table[name].iloc[source], frame[name].iloc[source]):
            raise DataError(
                f"{remedy} in the same order, but its column {name!r} differs. Was one of them "
                "sorted and its index reset? Build the cohort from the table that you give as data=."
            )
    return frame


def _same_rows(own: pd.Series, other: pd.Series) -> bool:
    """Whether two columns agree, but for filled gaps and a recoding or rescaling of the values."""
    if own.array.equals(other.array):
        return True
    pairs = pd.DataFrame({"own": own.array, "other": other.array}).dropna().drop_duplicates()
    if all(map(pd.api.types.is_numeric_dtype, pairs.dtypes)):
        return pairs["own"].is_unique and pairs.sort_values("own")["other"].is_monotonic_increasing
    before, after = pairs["own"].astype(str), pairs["other"].astype(str)
    return bool((before == after).all() or (before.is_unique and set(before) != set(after)))


def refuse_merged_visits(cohort: Cohort, values: pd.DataFrame, what: str) -> None:
    """A cohort joins visits whose markers are the same, so it cannot follow what else changed.

    ``values`` has a line for each row of the cohort's table.
    """
    roles, ids, source = cohort.roles, subject_ids(cohort), cohort.rows.source
    from_first_visit = cohort.rows.is_baseline and survived_to(cohort) is None
    if from_first_visit or ids is None or (roles.start is None and roles.visit is None):
        return
    markers = cohort.table.columns.difference(roles.outcome_columns(cohort.table), sort=False)
    # ``select`` joins visits again, by the markers that are left.
    markers = mentioned(markers, "\n".join(cohort.marker_names)) or list(markers)
    if values.columns.isin(markers).all():
        return
    table = cohort.table.reset_index(drop=True)
    alike = table.groupby([ids.name, *markers], dropna=False, observed=True).ngroup()
    distinct = values.reset_index(drop=True).groupby(alike).nunique()
    if (distinct.loc[alike.iloc[source]] > 1).any(axis=None):
        raise DataError(
            f"{what} change between visits at which a subject's markers do not, and the cohort has "
            "joined those visits. Build it with every column that changes among its markers."
        )
