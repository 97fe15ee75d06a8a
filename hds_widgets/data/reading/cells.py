"""Finding the table among a file's cells: its header, its rows, and what is neither."""

import re
import warnings

import pandas as pd

from ..errors import DataError, DataWarning, listing
from .numerals import convert_columns, is_number

_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|summe|gesamt|mean|average|median|mittelwert):?", re.IGNORECASE
)
_SEARCHED_LINES = 200


def _filled(line: list[str]) -> list[str]:
    return [cell.strip() for cell in line if cell.strip()]


def _find_header(lines: list[list[str]]) -> int:
    """The fullest line above the first line of data; a comment only if there is no other."""
    top = [
        (at, cells) for at, line in enumerate(lines[:_SEARCHED_LINES]) if (cells := _filled(line))
    ]
    plain = [cells for _, cells in top if not cells[0].startswith("#")] or [
        cells for _, cells in top
    ]
    width = sorted(map(len, plain))[len(plain) // 2] if plain else 0
    if width < 2:
        raise DataError(
            "The file holds no table of two or more columns. Check that it is the right one."
        )
    above: list[tuple[bool, int, int]] = []
    for at, cells in top:
        numbers, is_comment = sum(map(is_number, cells)), cells[0].startswith("#")
        if len(cells) <= max(width / 2, 1) or (is_comment and numbers):
            continue
        # Names can be numbers, such as gene identifiers, if the header also names time and status.
        if numbers and (above or len(cells) - numbers < 2):
            break
        over_row_names = not lines[at][0].strip() and len(lines[at]) == len(cells) + 1
        above.append((not is_comment, len(cells) + over_row_names, -at))
    if not above:
        raise DataError("The table has no line of column names above its numbers. Add one.")
    return -max(above)[2]


def _names(header: list[str]) -> list[str]:
    """Repeated names stay repeated, so that using one is refused rather than guessed."""
    names = [cell.strip() for cell in header]
    if len(names[0]) > 1:
        names[0] = names[0].removeprefix("#").strip()
    return names


def table_from_cells(lines: list[list[str]], decimal: str | None, separator: str) -> pd.DataFrame:
    """Rows are labelled from 0. Empty rows, comments, repeated headers and totals are dropped."""
    at = _find_header(lines)
    header, names = lines[at], _names(lines[at])
    body = [
        (number, line) for number, line in enumerate(lines[at + 1 :], at + 2)
        if line != header and "".join(line).strip()
        and not (line[0].startswith("#") and not any(map(is_number, _filled(line)[1:])))
    ]  # fmt: skip
    while body and (len(cells := _filled(body[-1][1])) == 1 or _is_summary(cells[0], body)):
        warnings.warn(
            f"Line {body.pop()[0]} ({cells[0][:40]!r}) is a footer, and is left out.",
            DataWarning,
            stacklevel=4,
        )
    if not body:
        raise DataError("The table has column names but no rows. Check that it is the right file.")
    if all(len(line) == len(names) + 1 and line[-1].strip() for _, line in body):
        if len({line[0] for _, line in body}) < len(body) or separator == ",":
            raise DataError(
                "Every row has one cell more than the header. Add the missing name, or quote decimal commas."
            )
        names = ["", *names]  # R writes no name above its row names
    width = max(index for index, name in enumerate(names) if name) + 1
    # Cells may be missing at the end of a line only if they are the unnamed or mostly empty ones.
    ragged = [
        number
        for number, line in body
        if _filled(line[len(names) :]) or (len(line) < width and not _is_sparse(body, len(line)))
    ]
    if ragged:
        raise DataError(
            f"Line {listing(ragged)} has a different number of cells than the header's {width}. "
            "Look there for a missing cell, or an unquoted separator or decimal comma."
        )
    columns = [
        [line[index].strip() if index < len(line) else "" for _, line in body]
        for index in range(len(names))
    ]
    used = [
        (name or f"column {index + 1}", cells)
        for index, (name, cells) in enumerate(zip(names, columns, strict=True))
        if name or any(cells)
    ]
    frame = pd.DataFrame(dict(enumerate(convert_columns(used, decimal, separator))))
    return frame.set_axis([name for name, _ in used], axis=1)


def _is_summary(word: str, body: list[tuple[int, list[str]]]) -> bool:
    """A word such as "Total", unless it is a value that other rows have too."""
    return bool(_SUMMARY.fullmatch(word)) and not any(word in line for _, line in body[:-1])


def _is_sparse(body: list[tuple[int, list[str]]], start: int) -> bool:
    """Whether the cells from ``start`` on hold only remarks in the first lines."""
    return not any(is_number(cell.strip()) for _, line in body[:50] for cell in line[start:])
