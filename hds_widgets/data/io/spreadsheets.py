"""Excel and OpenDocument workbooks. A sheet's table is found just as a text file's is."""

import csv
import re
import zipfile
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from io import StringIO
from typing import IO, Any

import pandas as pd

from ..columns import NO_NUMBER_WORDS
from ..errors import DataError, listing
from ..file_notes import note_rows, shown_rows
from ..wording import field, say
from .delimited import read_delimited
from .request import Request

MAX_SHEET_CELLS = 50_000_000

Moment = date | time | timedelta


def _is_open_document(stream: IO[bytes]) -> bool:
    return zipfile.is_zipfile(stream) and "content.xml" in zipfile.ZipFile(stream).namelist()


def _chosen_sheet(stream: IO[bytes], request: Request, merges: bool) -> Any:
    """The sheet named, or the one visible table, or else the one hidden table."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    wanted = request.sheet
    request.sheets.extend(book.sheet_names)
    if wanted in book.sheet_names:
        return book.get_sheet_by_name(wanted, load_merged_cells=merges)
    for visible in (True, False) if wanted is None else ():
        sheets = [
            book.get_sheet_by_name(about.name, load_merged_cells=merges)
            for about in book.sheets_metadata
            if (about.visible == SheetVisibleEnum.Visible) == visible
        ]
        tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
        if len(tables) == 1 or len(book.sheet_names) == len(sheets) == 1:
            return (tables or sheets)[0]
        if tables:
            break
    raise DataError(
        f"Choose the sheet with the data, {say('as', 'under')} {field('sheet')}, from: "
        f"{listing(map(repr, book.sheet_names), 30)}."
    )


def _cell_text(cell: Any, moments: dict[str, Moment]) -> str:
    """Dates and durations are remembered in ``moments`` by their text."""
    if isinstance(cell, float):
        written = str(int(cell)) if cell.is_integer() else repr(cell)
        # A fourth decimal keeps 1.234 from being taken for a grouped thousand.
        return written + "0" if written[-4:-3] == "." and "e" not in written else written
    if isinstance(cell, Moment):
        moments[str(cell)] = cell
    return str(cell)


def _duration(cell: Moment) -> timedelta | None:
    if isinstance(cell, timedelta):
        return cell
    if isinstance(cell, time):
        return datetime.combine(date.min, cell) - datetime.min
    if cell.year > 1900:
        return None
    # Under the format h:mm, 26 hours is 2:00 on 1 January 1900, a year that Excel takes for leap.
    return pd.Timestamp(cell) - pd.Timestamp(1899, 12, 31 if cell.month < 3 else 30)


def _restored(column: pd.Series, moments: dict[str, Moment]) -> pd.Series:
    """A column of nothing but dates, or nothing but durations, with its proper type."""
    words = [
        word for word in column.dropna().unique() if str(word).casefold() not in NO_NUMBER_WORDS
    ]
    if not words or not all(word in moments for word in words):
        return column
    lengths = {word: _duration(moments[word]) for word in words}
    if None not in lengths.values():
        return column.map(pd.Series(lengths, dtype="timedelta64[us]"))
    if all(isinstance(moments[word], date) for word in words):
        return column.map(pd.Series(words, words, dtype="datetime64[us]"))
    return column


def read_spreadsheet(stream: IO[bytes], request: Request) -> pd.DataFrame:
    knows_merges = not _is_open_document(stream)
    sheet = _chosen_sheet(stream, request, knows_merges)
    bottom, right = sheet.end or (0, 0)
    if (bottom + 1) * (right + 1) > MAX_SHEET_CELLS:
        raise DataError(
            f"The sheet spans over {MAX_SHEET_CELLS:,} cells, which is the limit. Save it as CSV."
        )
    rows = sheet.to_python(skip_empty_area=False)
    across = set()
    for (top, left), (last, end) in sheet.merged_cell_ranges if knows_merges else ():
        if end > left:
            across.add(top + 1)
        elif left <= right:
            for row in rows[top + 1 : last + 1]:
                row[left] = rows[top][left]

    moments: dict[str, Moment] = {}
    text = StringIO(newline=None)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [_cell_text(cell, moments) for cell in row] for row in rows
    )
    frame = read_delimited(text, replace(request, separator="\t", encoding=None), is_sheet=True)
    numbers = shown_rows(frame)
    for at, dtype in enumerate(frame.dtypes if moments else ()):
        if dtype.kind == "O":
            frame.isetitem(at, _restored(frame.iloc[:, at], moments))
    note_rows(frame, numbers[0], sorted(set(range(numbers[0], numbers[-1])) - set(numbers)))

    if merged := sorted(across.intersection(numbers)):
        request.cautions.append(
            f"Row {listing(merged)} has cells merged across columns. The value goes to the first "
            "of them, and the others are missing."
        )
    if not knows_merges and re.search(
        rb'rows-spanned="(?!1")', zipfile.ZipFile(stream).read("content.xml")
    ):
        request.cautions.append(
            "The workbook has cells merged across rows, and only the first row of each gets the "
            "value. Unmerge and fill them, or save the file as .xlsx."
        )
    return frame
