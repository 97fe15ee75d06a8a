"""Finding the table in a file's first rows: its names, and where its data begin."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice, zip_longest

from ..errors import DataError, listing
from ..wording import field, say
from .numerals import NOT_A_NUMBER, is_value, shown_marks
from .request import Request
from .separators import ALIGNED, SPACE

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: list[Hashable]  # "" where the file gives none
    headers: list[Row]  # as written, since a long table may repeat them
    start: int  # how many rows come before the data
    needed: int  # how many cells every row must have
    usual: int  # how many cells most rows have
    marks: set[str]  # the decimal marks that the first rows prove


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def _usual_length(rows: list[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def is_comment(row: Row, width: int) -> bool:
    """Whether a row is a ``#`` comment, rather than a subject with an identifier such as #2."""
    if not row[0].startswith("#"):
        return False
    if " " in row[0]:
        return len(row) != width or not any(map(is_value, row[1:]))
    return not any(map(is_value, row[1:])) and (len(row) < width or not any(row[1:]))


def _value_columns(rows: list[Row]) -> list[int]:
    """Those of the first columns that hold mostly numbers or dates, judged well below any header."""
    columns = islice(zip_longest(*rows[len(rows) // 2 :], fillvalue=""), 100)
    known = [[cell for cell in cells if cell.casefold() not in NOT_A_NUMBER] for cells in columns]
    return [at for at, cells in enumerate(known) if 2 * sum(map(is_value, cells)) > len(cells)]


def _words_over_values(row: Row, columns: list[int]) -> Row:
    """The cells that are words where the table has numbers: the sign of a header."""
    cells = (row[at] for at in columns if at < len(row))
    return [
        cell
        for cell in cells
        if re.match(r"[\W_]*[^\W\d_]", cell) and cell.casefold() not in NOT_A_NUMBER
    ]


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether one of a row's words comes again in its column, as categories do and names do not."""
    words = [(at, cell) for at, cell in enumerate(row) if cell and not is_value(cell)]
    return any(
        other[at : at + 1] == [cell] for other in below if other != row for at, cell in words
    )


def _has_numbers_for_names(row: Row, words: Row, table: list[Row]) -> bool:
    """Names can be numbers, such as gene identifiers, if time and status are named too."""
    if not words or _recurs(row, table):
        return False
    # One word could be a subject's stray cell, unless the status is a column of categories.
    return len(words) > 1 or _recurs(table[-1], table)


def _find_header(rows: list[Row], table: list[Row], columns: list[int]) -> int:
    """The row with the most names above the first row of data; a comment only if there is no other."""
    width = sorted(len(_filled(row)) for row in table)[len(table) // 2]
    usual = _usual_length(table)
    found: list[tuple[bool, int, int, int]] = []
    gaps = 0
    for at, row in enumerate(rows):
        cells = _filled(row)
        gaps += not cells
        if len(cells) <= max(width / 2, 1):
            continue
        values, plain = sum(map(is_value, cells)), not cells[0].startswith("#")
        if values and not plain:
            continue
        has_names = any(one[0] for one in found)
        # R leaves out the name above its row names, which shifts the others.
        words = _words_over_values([""] * (len(row) == usual - 1) + row, columns)
        if values:
            if has_names or not _has_numbers_for_names(row, words, table):
                is_detail = cells[0].endswith(":") or not all(map(any, rows[at : at + 4]))
                if not has_names and (is_detail or len(row) < usual):
                    continue
                break
        elif has_names and not words:
            break
        over_row_names = not row[0] and len(row) == len(cells) + 1
        found.append((plain, len(set(cells)) + over_row_names, gaps, -at))
    if not found:
        raise DataError(
            "The table has no line of column names above its data. Add one, or "
            + say(
                "give header=None; if it has one, give its line as header=, counted from 0.",
                f"set {field('header')} to “none”; if it has one, choose its line there.",
            )
        )
    return -max(found)[-1]


def _given_header(rows: list[Row], header: int) -> int:
    """As in pandas, lines that hold nothing, not even separators, are not counted."""
    counted = [at for at, row in enumerate(rows) if len(row) > 1 or any(row)]
    if header >= len(counted) or not any(rows[counted[header]]):
        raise DataError(
            say(
                f"header={header} is empty or past the end of the file. Count lines from 0, "
                "without blank ones.",
                f"The line chosen under {field('header')} is empty or past the end of the file. "
                "Count lines without blank ones.",
            )
        )
    return counted[header]


def _further_headers(rows: list[Row], at: int, columns: list[int]) -> list[int]:
    """Rows of units or descriptions below the names: no value, and words or dashes."""
    further = []
    for below, row in enumerate(rows[at + 1 : at + 8], at + 1):
        if not any(row) or row == rows[at] or is_comment(row, len(rows[at])):
            continue
        words = _words_over_values(row, columns)
        # One word with a digit, such as "ca. 5", is more likely a subject's stray cell.
        is_wordy = len(words) > 1 or (words and not re.search(r"\d", words[0]))
        is_rule = not "".join(row).strip("-=+: ")
        if not is_rule and (any(map(is_value, row)) or not is_wordy):
            break
        further.append(below)
    return further


def _names(header: Row, data: list[Row], separator: str) -> list[Hashable]:
    """Repeated names stay repeated, so that using one is refused rather than guessed."""
    first = header[0].removeprefix("#").strip() if len(header[0]) > 1 else header[0]
    names: list[Hashable] = [first, *header[1:]]
    if not data or any(len(row) != len(names) + 1 for row in data):
        return names
    if not any(row[-1] for row in data):
        return names
    if len({row[0] for row in data}) < len(data) or separator == ",":
        raise DataError(
            "Every row has one cell more than the header. Add the missing name, or quote the cells "
            "that hold the separator, such as decimal commas."
        )
    return ["", *names]  # R writes no name above its row names


def _needed_cells(names: list[Hashable], data: list[Row]) -> int:
    """A row may stop before last columns that are unnamed, or hold occasional remarks."""
    for at in reversed(range(len(names))):
        cells = [row[at] for row in data if at < len(row) and row[at]]
        is_sparse = len(data) - len(cells) >= max(len(data) / 4, 2) or not cells
        if names[at] != "" and (not is_sparse or any(map(is_value, cells))):
            return at + 1
    return 0


def find_layout(rows: list[Row], separator: str, request: Request, unit: str) -> Layout:
    """``unit`` is what the user's program calls a row of this file."""
    table = [row for row in rows if len(_filled(row)) > 1]
    table = [row for row in table if not row[0].startswith("# ")] or table
    if not table:
        raise DataError(
            "The file holds no table of two or more columns. Check that it is the right one, "
            "or " + say("give separator=.", f"choose the {field('separator')}.")
        )
    columns = _value_columns(table) if len(table) > 1 else []
    if request.header is None:
        usual = _usual_length(table)
        above, start = [], rows.index(table[0])
    else:
        at = (
            _find_header(rows, table, columns)
            if request.header == "infer"
            else _given_header(rows, request.header)
        )
        further = _further_headers(rows, at, columns)
        if further:
            request.cautions.append(
                f"{unit} {at + 1} names the columns. Left out as further headers: {unit.lower()} "
                f"{listing(below + 1 for below in further)}. Choose other names with "
                f"{field('header')}."
            )
        above, start = [rows[one] for one in (at, *further)], max([at, *further]) + 1
    data = [
        row
        for row in rows[start:]
        if len(_filled(row)) > 1 and row not in above and not is_comment(row, len(table[-1]))
    ]
    names: list[Hashable] = _names(above[0], data, separator) if above else [*range(usual)]
    marks = shown_marks(zip_longest(*data, fillvalue=""))
    usual = max(_usual_length(data) if data else 0, len(names))
    # Between spaces an empty cell leaves no trace, so it could be any of them.
    whole = [row for row in data if len(row) <= usual]
    needed = len(names) if separator in (SPACE, ALIGNED) else _needed_cells(names, whole)
    return Layout(names, above, start, needed, usual, marks)
