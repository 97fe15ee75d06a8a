"""Reading one column of a user's table as numbers or categories."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Bools, Floats, Ints
from .errors import DataError, counted, listing
from .wording import field, say

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "<na>", "null", ".", "?", "missing"}
    | {"not available", "[not available]", "[not applicable]", "[not evaluated]", "[unknown]"}
    | {"not reported", "[discrepancy]", "--", "'--", "blank(s)", "(blank)", "(missing)"}
)
# Among numbers these mean "no value", but among categories they can be a category.
NO_NUMBER_WORDS = (
    MISSING_WORDS
    | {"none", "unknown", "unk", "nd", "n.d.", "not done", "not applicable", "-", "–", "—"}
    | {"#div/0!", "#value!", "#num!", "#null!", "#ref!"}
)
MAX_CATEGORIES = 50

_BEYOND_LIMIT = r"[<>≤≥]=?\s*[-+]?[.,]?\d"
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1[ /]?)+", re.IGNORECASE)


def column(frame: pd.DataFrame, name: Hashable, role: str) -> pd.Series:
    """The column called ``name``, or an error that suggests the nearest names."""
    found = [at for at, label in enumerate(frame.columns) if label == name]
    if len(found) > 1:
        raise DataError(f"{len(found)} columns are called {name!r}. Rename all but one.")
    if not found:
        names = [str(label) for label in frame.columns]
        close = difflib.get_close_matches(str(name), names, n=1)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        if name in frame.index.names:
            hint = say(
                "It is the table's index, which reset_index() makes a column. ",
                "It is the table's index, and not a column. ",
            )
        raise DataError(
            f"There is no column {name!r} for the {role}. {hint}"
            f"Choose from: {listing(map(repr, names), 30)}."
        )
    if holds_lists(values := frame.iloc[:, found[0]]):
        raise DataError(
            f"Column {name!r} holds lists. Choose one with a single value in each cell."
        )
    return (
        values.astype(float) if values.dtype == "float16" else values
    )  # pandas cannot group these


def holds_lists(values: pd.Series) -> bool:
    """As a Parquet file's column may, judging by its first cells."""
    return values.dtype == object and not all(map(types.is_hashable, values.head(1000)))


def as_values(given: Any) -> list[Any]:
    """One value, or several, as a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def text(values: pd.Series) -> pd.Series:
    """The values as stripped strings, empty where missing."""
    if types.infer_dtype(values) == "bytes":
        values = values.str.decode("utf-8", "backslashreplace")
    return values.astype(object).where(values.notna(), "").astype(str).str.strip()


def distinct_text(values: pd.Series) -> tuple[Ints, pd.Series]:
    """The different values as text, and each row's position among them. The last is empty.

    Text is slow to work on, and most columns of it hold few different values.
    """
    codes, distinct = pd.factorize(values)
    return codes, text(pd.Series(np.append(distinct.to_numpy(object), [np.nan]), dtype=object))


def _as_seen(word: str) -> str:
    """The same for texts that look alike: with other kinds of space, or accents coded otherwise."""
    return " ".join(unicodedata.normalize("NFKC", word).split())


def cell_key(value: object) -> float | str:
    """What a cell is compared by: 2, 2.0 and '2' agree, as do 'DEAD ' and 'dead'."""
    word = _as_seen(str(value)).casefold().removesuffix(" 00:00:00")
    try:
        return float({"true": "1", "false": "0"}.get(word, word))
    except ValueError:
        return word


def plain(value: object) -> object:
    """A cell as a user would type it in an argument."""
    key = cell_key(value)
    if isinstance(key, str) or not str(value).strip().isascii():  # such as full-width digits
        return str(value).strip().removesuffix(" 00:00:00")
    return int(key) if key.is_integer() else key


def without_codes(values: pd.Series, codes: object, labels: Mapping[Any, str]) -> pd.Series:
    """The column with these values made missing. A code and its label are the same."""
    keys = set(map(cell_key, as_values(codes)))
    pairs = [{cell_key(code), cell_key(label)} for code, label in labels.items()]
    keys = keys.union(*(pair for pair in pairs if pair & keys))
    if types.is_numeric_dtype(values):
        numbers = np.array([key for key in keys if isinstance(key, float)])
        # Stata keeps 99.9 in single precision, where it is 99.9000015.
        return values.mask(values.isin(np.append(numbers, numbers.astype(np.float32))))
    rows, words = distinct_text(values)
    return values.mask(np.array([cell_key(word) in keys for word in words])[rows])


def parse_numbers(values: pd.Series) -> tuple[Floats, Bools]:
    """The numbers (NaN if missing or infinite), and which cells hold other text."""
    if values.dtype.kind == "m":
        values = values.dt.total_seconds() / 86400
    if types.is_numeric_dtype(values):
        parsed, unreadable = values.to_numpy(float, na_value=np.nan), np.zeros(len(values), bool)
    else:
        rows, words = distinct_text(values)
        words = words.str.casefold().str.replace("−", "-").replace({"true": "1", "false": "0"})
        parsed = pd.to_numeric(words, errors="coerce").to_numpy(float, na_value=np.nan)
        unreadable = (np.isnan(parsed) & ~words.isin(NO_NUMBER_WORDS).to_numpy())[rows]
        parsed = parsed[rows]
    return np.where(np.isfinite(parsed), parsed, np.nan), unreadable


def examples(values: pd.Series, which: Bools) -> str:
    """A few offending cells, each with its row."""
    cells = values[which].head(6)
    return listing((f"{plain(value)!r} in row {row}" for row, value in cells.items()), 5)


def marker_values(values: pd.Series, quote: bool = True) -> pd.Series:
    """A marker column as floats or as categories, with every kind of missing value as NaN.

    Without ``quote``, an error names no row and quotes no cell.
    """
    if types.is_datetime64_any_dtype(values):
        raise DataError(f"Marker {values.name!r} holds dates. Turn it into a number first.")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _categories(values)
    parsed, unreadable = parse_numbers(values)
    if not unreadable.any():
        return pd.Series(parsed, index=values.index, name=values.name)
    cells = (
        examples(values, unreadable)
        if quote
        else f"text in {counted(int(unreadable.sum()), 'row')}"
    )
    _refuse_spoilt_numbers(values, parsed[np.isfinite(parsed)], unreadable, cells)
    return _categories(values)


def _refuse_spoilt_numbers(
    values: pd.Series, numbers: Floats, unreadable: Bools, cells: str
) -> None:
    """Text is a set of categories, unless it is a measurement with something written in."""
    words = distinct_text(values[unreadable])[1].iloc[:-1]
    if len(numbers) and words.str.match(_BEYOND_LIMIT).any():
        raise DataError(
            f"Marker {values.name!r} mixes numbers with values beyond a detection limit: "
            f"{cells}. Put a number in their place (half the lower limit is usual)"
            + say(
                ", or convert the column with .astype('category').",
                " in the file, and read it again.",
            )
        )
    if len(numbers) >= unreadable.sum() or len(np.unique(numbers)) >= 10:
        raise DataError(
            f"Marker {values.name!r} holds numbers, but also {cells}. "
            + say(
                "Correct those cells, list them in missing=, or convert the column with "
                ".astype('category').",
                "Correct those cells and read the file again, or list them under "
                f"{field('missing')}.",
            )
        )
    units = words.str.extract(r"^([^\w.,+-]*)\s*[-+]?[\d.,]*\d\s*(\D*)$")
    if units.notna().all(axis=None) and len(units.drop_duplicates()) == 1 and words.nunique() > 2:
        raise DataError(
            f"Marker {values.name!r} looks like numbers written with a unit or a decimal "
            f"comma: {cells}. Leave plain numbers"
            + say(", or convert it with .astype('category').", " in the file, and read it again.")
        )


def as_categories(values: pd.Series) -> pd.Categorical:
    """Any column as categories, with every kind of missing value as NaN."""
    if types.is_numeric_dtype(values):
        return pd.Categorical(values.mask(values.isin([np.inf, -np.inf])))
    rows, words = distinct_text(values)
    present = ~words.str.casefold().isin(MISSING_WORDS).to_numpy()
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.where(present[rows]).array.remove_unused_categories()
    spellings = sorted(set(words[present]), reverse=True)
    key = _as_seen if _case_matters(spellings) else lambda word: _as_seen(word).casefold()
    # "Male" and "male" are one category, under the spelling that sorts first.
    spelling = {key(word): word for word in spellings}
    levels = [spelling[name] for name in sorted(spelling)]
    return pd.Categorical(words.map(key).map(spelling), levels)[rows]


def _categories(values: pd.Series) -> pd.Series:
    result = pd.Series(as_categories(values), index=values.index, name=values.name)
    if len(result.cat.categories) > MAX_CATEGORIES:
        raise DataError(
            f"Marker {values.name!r} has {len(result.cat.categories):,} different text values; the "
            f"limit is {MAX_CATEGORIES}. If they are numbers, convert the column; otherwise group them."
        )
    return result


def _case_matters(words: list[str]) -> bool:
    """As in the genotypes AA, Aa and aa, or wherever case is all that tells values apart."""
    return len({word.casefold() for word in words}) == 1 or any(
        _GENOTYPE.fullmatch(word) and not (word.isupper() or word.islower()) for word in words
    )
