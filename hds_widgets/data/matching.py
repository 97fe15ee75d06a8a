"""Which of some labels belongs to which row of a cohort's table."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from .arrays import Bools, Ints
from .errors import DataError, listing
from .roles import Roles
from .rows import Rows
from .subjects import Subjects

SAY_WHICH = (
    "If its lines are in the order of the cohort's table, give them its index with "
    ".set_axis(table.index). If its labels are the table's own, select them with .loc[table.index]."
)


class Tabled(Protocol):
    """A cohort, as far as matching needs one."""

    rows: Rows
    table: pd.DataFrame
    roles: Roles


def subject_ids(cohort: Tabled) -> pd.Series | None:
    """The column that was named as ``subject=``, if one was."""
    name = cohort.roles.identifier
    return None if name is None else cohort.table[name]


def is_fresh(index: pd.Index) -> bool:
    """Whether the labels count from zero, as pandas makes them up when it is given none."""
    return pd.api.types.is_integer_dtype(index) and index.equals(pd.RangeIndex(len(index)))


@dataclass(frozen=True)
class Reading:
    """One way to take some labels: ``lines`` has a position in them for each of the cohort's rows."""

    lines: Ints
    is_exact: bool
    """Whether the labels are all of the table's, and no others."""


def readings(cohort: Tabled, labels: pd.Index) -> list[Reading]:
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


def matched_lines(cohort: Tabled, labels: pd.Index, name: str) -> Ints:
    """For each row of the table, its position in ``labels``; -1 only for rows that are not in use."""
    index, source, found = cohort.table.index, cohort.rows.source, readings(cohort, labels)
    if not found:
        if not (labels.is_unique and index.is_unique):
            raise DataError(
                f"Labels repeat in the index of {name}= or of the cohort's table, so they identify "
                "nobody. Use reset_index(drop=True) on the table before making these and building "
                "the cohort, or give an array in the table's order."
            )
        raise DataError(
            f"The index of {name}= must hold the index of the cohort's table, or its subject ids, "
            f"but it lacks {listing(index[np.unique(source)].difference(labels, sort=False))}. Give a line for "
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
    if is_fresh(labels) and (labels.name is None or labels.name not in names):
        # Such labels may be made up, so they must say no more than the order of the lines does.
        is_whole = len(labels) in (len(index), len(np.unique(source)))
        if not is_whole or (lines[source] != source).any():
            raise DataError(
                f"The index of {name}= is ambiguous: it only counts 0 to {len(labels) - 1:,}, while "
                f"the cohort's table was sorted or filtered. {SAY_WHICH}"
            )
    return lines


def chosen_rows(cohort: Tabled, mask: Any) -> Bools:
    """From a mask over the table or its subjects to one over the cohort's rows."""
    if isinstance(mask, pd.DataFrame):
        mask = mask.squeeze(axis="columns")
    if np.ndim(mask) != 1 or pd.api.types.infer_dtype(pd.Series(mask)) != "boolean":
        raise DataError('Give a mask of True and False, such as table["sex"] == "f".')
    chosen, table = pd.Series(mask).to_numpy(float, na_value=np.nan), cohort.table
    remedy = "Keep all of a subject's rows, or none."
    # Equal labels are not enough: sorted subject ids may count 0, 1, 2, … as the table's index does.
    if isinstance(mask, pd.Series) and not mask.index.identical(table.index):
        labels, ids = mask.index, subject_ids(cohort)
        # Labels that repeat, as those of to_frame() do with visits, can only be subject ids.
        repeat = not labels.is_unique and labels.nlevels == 1
        if repeat and ids is not None and (table.index.is_unique or labels.name == ids.name):
            named = Subjects(*pd.factorize(labels))
            first = ~labels.duplicated()
            chosen = named.spread(chosen, "mask", remedy)[first]
            labels = labels[first].rename(ids.name)
        chosen = np.append(chosen, np.nan)[matched_lines(cohort, labels, "mask")]
    elif len(chosen) != len(table):
        raise DataError(
            f"The mask has {len(chosen):,} entries, but the cohort's table has {len(table):,} rows. "
            "Give one for each row, or a Series whose index says whose each is."
        )
    chosen = Subjects.of(table, cohort.roles).spread(chosen, "mask", remedy)
    return np.equal(chosen[cohort.rows.source], 1)
