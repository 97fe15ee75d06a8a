"""Numbers as people write them: with decimal points or commas, and thousands grouped or not."""

import re

import numpy as np
from numpy.typing import NDArray

from ..columns import MISSING_WORDS, NO_NUMBER_WORDS
from ..errors import DataError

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
# Numbers would lose the leading zeros, or the last digits, that tell identifiers apart.
_IDENTIFIER = re.compile(r"^(?:0\d+|\d{16,})$", re.MULTILINE)
_NOT_A_NUMBER = NO_NUMBER_WORDS | {"inf", "-inf", "+inf"}


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _READINGS.values())


def _possible_marks(cells: list[str]) -> set[str]:
    """The decimal marks under which every cell is a number or missing."""
    distinct, marks = set(cells), set()
    for mark, pattern in _READINGS.items():
        if all(pattern.fullmatch(cell) or cell.casefold() in _NOT_A_NUMBER for cell in distinct):
            marks.add(mark)
    return (
        marks
        if marks and any(map(is_number, distinct)) and not _IDENTIFIER.search("\n".join(distinct))
        else set()
    )


def _numbers(cells: list[str], mark: str) -> NDArray[np.generic]:
    cleaned = "\n".join(cells).translate(_CLEANERS[mark]).split("\n")
    values = np.array(
        [
            float(clean) if cell[-1:].isdigit() or is_number(cell) else np.nan
            for cell, clean in zip(cells, cleaned, strict=True)
        ]
    )
    return (
        values.astype(int)
        if (values == values.round()).all() and np.abs(values).max() < 2**53
        else values
    )


def convert_columns(
    columns: list[tuple[str, list[str]]], decimal: str | None, separator: str
) -> list[object]:
    """Each column as numbers if it is, and otherwise as text with None for missing cells."""
    possible = [_possible_marks(cells) for _, cells in columns]
    shown = {mark for marks in possible if len(marks) == 1 for mark in marks}
    converted: list[object] = []
    for (name, cells), marks in zip(columns, possible, strict=True):
        if not marks:
            converted.append([None if cell.casefold() in MISSING_WORDS else cell for cell in cells])
            continue
        if len(marks) > 1:
            doubtful = next(
                (cell for cell in cells if ("," in cell or "." in cell) and is_number(cell)), None
            )
            marks = {"."} if doubtful is None else {decimal} if decimal else shown
            # Points group thousands only in a file with the semicolons that go with decimal commas.
            if not decimal and separator != ";" and "," not in "".join(cells):
                marks = {"."} if separator == "," or "," not in shown or doubtful is None else set()
            if len(marks) != 1:
                raise DataError(
                    f"In column {name!r}, {doubtful!r} could have a decimal mark or a thousands "
                    "separator. Give decimal='.' or decimal=','."
                )
        converted.append(_numbers(cells, next(iter(marks))))
    return converted
