"""Reading one column of a user's table as numbers, dates or categories."""

import difflib
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Bools, Floats
from .errors import DataError, listing

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "<na>", "null", ".", "?", "missing"}
    | {"not available", "[not available]", "[not applicable]", "[not evaluated]", "[unknown]"}
    | {"not reported", "[discrepancy]", "--", "'--"}
)
# Among numbers these mean "no value", but among categories they can be a category.
NO_NUMBER_WORDS = MISSING_WORDS | {
    "none",
    "unknown",
    "unk",
    "nd",
    "n.d.",
    "not done",
    "-",
    "–",
    "—",
}
NO_NUMBER_WORDS |= {"#div/0!", "#value!", "#num!", "#null!", "#ref!"}
MAX_CATEGORIES = 50


def column(frame: pd.DataFrame, name: Hashable, role: str) -> pd.Series:
    """The column called ``name``, or an error that suggests the nearest names."""
    found = [at for at, label in enumerate(frame.columns) if label == name]
    if len(found) > 1:
        raise DataError(f"{len(found)} columns are called {name!r}. Rename all but one.")
    if not found:
        names = [str(label) for label in frame.columns]
        close = difflib.get_close_matches(str(name), names, n=1)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        raise DataError(
            f"There is no column {name!r} for the {role}. {hint}"
            f"Choose from: {listing(map(repr, names), 30)}."
        )
    return frame.iloc[:, found[0]]


def text(values: pd.Series) -> pd.Series:
    """The values as stripped strings, empty where missing."""
    return values.astype(object).where(values.notna(), "").astype(str).str.strip()


def _parse_numbers(values: pd.Series) -> tuple[Floats, Bools]:
    """The numbers (NaN if missing or infinite), and which cells hold other text."""
    if values.dtype.kind == "m":
        values = values.dt.total_seconds() / 86400
    unreadable = np.zeros(len(values), dtype=bool)
    if not types.is_numeric_dtype(values):
        words = text(values).str.casefold().str.replace("−", "-")
        words = words.replace({"true": "1", "false": "0"})
        values = pd.to_numeric(words, errors="coerce")
        unreadable = (values.isna() & ~words.isin(NO_NUMBER_WORDS)).to_numpy()
    parsed = values.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(parsed), parsed, np.nan), unreadable


def examples(values: pd.Series, which: Bools) -> str:
    """A few offending cells, each with its row."""
    cells = values[which].head(6)
    return listing((f"{str(value)!r} in row {row}" for row, value in cells.items()), 5)


def numbers(values: pd.Series) -> Floats:
    """A column that must be numeric; NaN where it is missing."""
    if types.is_datetime64_any_dtype(values):
        raise DataError(
            f"Column {values.name!r} holds dates. Name the column of starting dates as origin=."
        )
    parsed, unreadable = _parse_numbers(values)
    if unreadable.any():
        raise DataError(
            f"Column {values.name!r} should hold numbers, but has {examples(values, unreadable)}. "
            "Correct or blank those cells; if they are dates, name the starting dates as origin=."
        )
    return parsed


def marker_values(values: pd.Series) -> pd.Series:
    """A marker column as floats or as categories, with every kind of missing value as NaN."""
    if types.is_datetime64_any_dtype(values):
        raise DataError(f"Marker {values.name!r} holds dates. Turn it into a number first.")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _categories(values)
    parsed, unreadable = _parse_numbers(values)
    if not unreadable.any():
        return pd.Series(parsed, index=values.index, name=values.name)
    if np.isfinite(parsed).sum() >= unreadable.sum():
        raise DataError(
            f"Marker {values.name!r} is mostly numbers, but has {examples(values, unreadable)}. "
            "Correct or blank those cells, or convert the column with .astype('category')."
        )
    words = text(values)[unreadable]
    units = words.str.extract(r"^([^\w.,+-]*)\s*[-+]?[\d.,]*\d\s*(\D*)$")
    if units.notna().all(axis=None) and len(units.drop_duplicates()) == 1 and words.nunique() > 2:
        raise DataError(
            f"Marker {values.name!r} looks like numbers written with a unit or a decimal comma: "
            f"{examples(values, unreadable)}. Leave plain numbers, or convert it with .astype('category')."
        )
    return _categories(values)


def _categories(values: pd.Series) -> pd.Series:
    words = text(values)
    folded = words.str.casefold()
    present = ~folded.isin(MISSING_WORDS)
    if isinstance(values.dtype, pd.CategoricalDtype):
        result = values.where(present).cat.remove_unused_categories()
    else:
        # "Male" and "male" are one category, under the spelling that sorts first.
        spellings = sorted(words[present].unique(), reverse=True)
        spelling: dict[Any, str] = {word.casefold(): word for word in spellings}
        levels = [spelling[key] for key in sorted(spelling)]
        result = folded.map(spelling).astype(pd.CategoricalDtype(levels))
    if len(result.cat.categories) > MAX_CATEGORIES:
        raise DataError(
            f"Marker {values.name!r} has {len(result.cat.categories):,} different text values "
            f"({listing(result.cat.categories, 3)}); the limit is {MAX_CATEGORIES}. "
            "If they are numbers, convert the column; otherwise group them."
        )
    return result
