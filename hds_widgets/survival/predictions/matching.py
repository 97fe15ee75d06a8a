"""Which line of something that the user gave belongs to which row of the cohort's table."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Ints
from ...data.cohort import Cohort
from ...data.errors import DataError, listing
from ...data.frames import as_frame
from .risks import survived_to

SAY_WHICH = (
    "If its lines are in the order of the cohort's table, give them its index with "
    ".set_axis(table.index). If its labels are the table's own, select them with .loc[table.index]."
)


def mentioned(columns: pd.Index, text: str) -> list[Hashable]:
    """The columns whose names stand as whole words in a formula or a list of markers."""
    return [name for name in columns if re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", text)]


def subject_ids(cohort: Cohort) -> pd.Series | None:
    """The column that was named as ``subject=``, if one was."""
    name = cohort.roles.identifier
    return None if name is None else cohort.table[name]


def _is_fresh(index: pd.Index) -> bool:
    """Whether the labels count from zero, as pandas makes them up when it is given none."""
    return pd.api.types.is_integer_dtype(index) and index.equals(pd.RangeIndex(len(index)))


@dataclass(frozen=True)
class Reading:
    """One way to take some labels: ``lines`` has a position in them for each of the cohort's rows."""

    lines: Ints
    is_exact: bool
    """Whether the labels are all of the table's, and no others."""


def readings(cohort: Cohort, labels: pd.Index) -> list[Reading]:
    """The labels taken as the table's index and as subject ids, where they cover every row."""
    index, ids, found = cohort.table.index, subject_ids(cohort), []
    keys = [index] if index.is_unique else []
    if ids is not None:
        # The labels' name, if it is that of one of the two, says which they are.
        if labels.name == ids.name:
            keys = [pd.Index(ids)]
        elif labels.name is None or labels.name != index.name:
            keys.append(pd.Index(ids))
    for key in keys if labels.is_unique else []:
        if key.nlevels != labels.nlevels:
            continue
        lines = labels.get_indexer(key)
        if (lines[cohort.rows.source] >= 0).all():
            is_exact = bool((lines >= 0).all()) and len(np.unique(lines)) == len(labels)
            found.append(Reading(lines, is_exact))
    return [one for one in found if one.is_exact] or found


def matched_lines(cohort: Cohort, labels: pd.Index, name: str) -> Ints:
    """For each row of the table, its position in ``labels``; -1 only for rows that are not in use."""
    index, source, found = cohort.table.index, cohort.rows.source, readings(cohort, labels)
    if not found:
        if not (labels.is_unique and index.is_unique):
            raise DataError(
                f"Labels repeat in the index of {name}= or of the cohort's table, so they identify "
                "nobody. Use reset_index(drop=True) on the table before predicting and building "
                "the cohort, or give an array in the table's order."
            )
        raise DataError(
            f"The index of {name}= must hold the index of the cohort's table, or its subject ids, "
            f"but it lacks {listing(index[np.unique(source)].difference(labels, sort=False))}. Predict for "
            "every row; if the lines are in the table's order, use .set_axis(table.index)."
        )
    lines = found[0].lines
    if any((other.lines != lines)[source].any() for other in found[1:]):
        raise DataError(
            f"The labels of {name}= are ambiguous: they could be the table's index or its subject "
            "ids. If they are ids, name them after that column with .rename_axis(...); if not, "
            "give an array in the table's order."
        )
    ids = subject_ids(cohort)
    names = [index.name, None if ids is None else ids.name]
    if _is_fresh(labels) and (labels.name is None or labels.name not in names):
        # Such labels may be made up, so they must say no more than the order of the lines does.
        is_whole = len(labels) in (len(index), len(np.unique(source)))
        if not is_whole or (lines[source] != source).any():
            raise DataError(
                f"The index of {name}= is ambiguous: it only counts 0 to {len(labels) - 1:,}, while "
                f"the cohort's table was sorted or filtered. {SAY_WHICH}"
            )
    return lines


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
    is_labelled = frame.index.is_unique and (frame.index.name or not _is_fresh(frame.index))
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
