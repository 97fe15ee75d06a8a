"""Numbers as people write them: with decimal points or commas, and thousands grouped or not."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..columns import NO_NUMBER_WORDS
from ..errors import DataError
from ..wording import field, say

_SPACES = " \u00a0\u202f\u2009'’"


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+)"
    return re.compile(
        rf"[-+−]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII
    )


_READINGS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_CLEANERS = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}
_DATE = r"(?:\d{1,4}([./-])\d\d?\1\d{1,4}|\d\d?\W?[A-Za-z]{3,9}\W?\d{2,4})(?:[ T:]\d.*)?"
_VALUE = re.compile("|".join([_DATE, *(reading.pattern for reading in _READINGS.values())]))
# Numbers would lose the leading zeros, or the last digits, that tell identifiers apart.
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
LONG_IDENTIFIER = 1e15
NOT_A_NUMBER = NO_NUMBER_WORDS | {"inf", "-inf", "+inf", "infinity", "-infinity"}


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date."""
    return _VALUE.fullmatch(cell) is not None


def possible_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks under which every cell is a number or missing."""
    marks = set(_READINGS)
    for cell in map(str.strip, cells):
        if cell.casefold() not in NOT_A_NUMBER:
            marks = {mark for mark in marks if _READINGS[mark].fullmatch(cell)}
            if not marks or _IDENTIFIER.fullmatch(cell):
                return set()
    return marks


def shown_marks(columns: Iterable[Sequence[str]]) -> set[str]:
    """The decimal marks that some column proves."""
    shown: set[str] = set()
    for cells in columns:
        written = "".join(cells)
        if "," in written or ("." in written and "." not in shown):
            marks = possible_marks(cells)
            shown |= marks if len(marks) == 1 else set()
    return shown


def points_are_decimal(shown: set[str], separator: str) -> bool:
    """Whether 1.234 is not a thousand. Semicolons go with decimal commas, so they leave it open."""
    return separator == "," or shown == {"."} or (not shown and separator != ";")


def tidy_floats(values: NDArray[np.float64]) -> NDArray[np.generic]:
    """Whole numbers as integers, and infinite ones as missing."""
    if np.isinf(values).any():
        return np.where(np.isinf(values), np.nan, values)
    if not values[0].is_integer() or (values != values.round()).any():
        return values
    return values.astype(np.int64) if np.abs(values).max() < 2**53 else values


def _settled_mark(
    name: Hashable, cells: list[str], decimal: str | None, shown: set[str], separator: str
) -> str:
    """The mark of a column that can be read with either."""
    doubtful = [cell for cell in cells if ("," in cell or "." in cell) and is_value(cell)]
    if decimal or not doubtful:
        return decimal or "."
    only_points = "," not in "".join(doubtful)
    if only_points and points_are_decimal(shown, separator):
        return "."
    if len(shown) == 1 and (separator == ";" or not only_points):
        return next(iter(shown))
    raise DataError(
        f"In column {name!r}, {doubtful[0]!r} could have a decimal mark or a thousands "
        "separator. " + say("Give decimal='.' or decimal=','.", f"Choose the {field('decimal')}.")
    )


def numbers_from_text(
    columns: dict[int, tuple[Hashable, pd.Series]],
    decimal: str | None,
    shown: set[str],
    separator: str,
) -> dict[int, NDArray[np.generic]]:
    """Those of the named text columns that hold numbers after all, as numbers."""
    found = {}
    for at, (_, column) in columns.items():
        if possible_marks(map(str, column.iloc[:100].dropna())):  # spares most text a full look
            codes, distinct = pd.factorize(column)
            cells = [str(cell).strip() for cell in distinct]
            if any(map(is_value, cells)) and (marks := possible_marks(cells)):
                found[at] = codes, cells, marks
    shown = shown.union(*(marks for _, _, marks in found.values() if len(marks) == 1))
    converted = {}
    for at, (codes, cells, marks) in found.items():
        if len(marks) > 1:
            marks = {_settled_mark(columns[at][0], cells, decimal, shown, separator)}
        cleaner = _CLEANERS[marks.pop()]
        values = [float(cell.translate(cleaner)) if is_value(cell) else np.nan for cell in cells]
        converted[at] = tidy_floats(np.array([*values, np.nan])[codes])  # missing is coded -1
    return converted
