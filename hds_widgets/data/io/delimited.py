"""A table from delimited text. pandas parses it; what pandas cannot be sure of is read as text."""

import re
import warnings
from itertools import product
from typing import IO, Any

import numpy as np
import pandas as pd

from ..columns import MISSING_WORDS
from ..errors import DataError, listing
from ..file_notes import note_rows
from ..wording import field, say
from .body import Body, lines_from_the_top
from .footers import find_footers
from .layout import Layout, find_layout
from .numerals import LONG_IDENTIFIER, numbers_from_text, points_are_decimal, tidy_floats
from .request import Request
from .separators import ALIGNED, SPACE, find_separator, split

# The layout is judged from this many lines, or from fewer if they are very long.
_HEAD_LINES, _FEWEST_LINES, _HEAD_CHARACTERS = 300, 12, 2**17
# pandas prepares the missing words anew for each column, so beyond this it gets only a few.
_WIDE = 90
_MISSING = {"NaN", "NaT"} | {
    "".join(spelling)
    for word in MISSING_WORDS
    for spelling in product(
        *({part, part.upper(), part.title()} for part in re.split(r"(\W)", word))
    )
}


def _head(text: IO[str], request: Request) -> list[str]:
    lines: list[str] = []
    count, size = -request.header if isinstance(request.header, int) else 0, 0
    for line in lines_from_the_top(text):
        # The last two are byte-order marks under the wrong encoding.
        if "\0" in line or line.startswith(("ï»¿", "ÿþ")):
            raise request.undecodable()
        lines.append(line)
        count, size = count + (not line.startswith(("# ", "##"))), size + len(line)
        if count >= (_FEWEST_LINES if size > _HEAD_CHARACTERS else _HEAD_LINES):
            break
    if request.encoding and len(lines) == 1 and not lines[0].isascii():
        raise request.undecodable()  # read two bytes at a time, a file has no line ends
    return lines


def _parsed(body: Body, missing: set[str], **options: Any) -> pd.DataFrame:
    with body, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are read again
        return pd.read_csv(
            body,
            sep=body.separator,
            header=None,
            na_values=missing,
            keep_default_na=False,
            skip_blank_lines=False,
            **options,
        )


def _is_doubtful(column: pd.Series, has_zeros: bool, trusts_floats: bool) -> bool:
    """Whether pandas may have lost something in making numbers of a column, or of part of it."""
    kind = column.dtype.kind
    if kind not in "iuf":
        return pd.api.types.infer_dtype(column) not in ("string", "boolean")
    if has_zeros or (kind == "f" and not trusts_floats):
        return True
    values = column.to_numpy()
    return bool(LONG_IDENTIFIER <= np.fmax.reduce(values) < np.inf)


def _read_cells(
    text: IO[str], separator: str, layout: Layout, decimal: str | None, exact: bool
) -> tuple[pd.DataFrame, Body]:
    body = Body(text, separator, layout)
    if body.is_empty:
        raise DataError("The table has column names but no rows. Check that it is the right file.")
    mark = decimal or ("," if layout.marks == {","} and separator != "," else ".")
    is_known = bool(decimal) or mark == "," or points_are_decimal(layout.marks, separator)
    trusts_floats = is_known and not exact  # pandas can be off in a float's last digit
    frame = _parsed(
        body,
        _MISSING if len(layout.names) <= _WIDE else {"", "NA", "NaN", "."},
        dtype=dict.fromkeys(body.leading_zeros, str) or None,
        decimal=mark,
    )
    again = [
        at
        for at, column in frame.items()
        if _is_doubtful(column, at in body.leading_zeros, trusts_floats)
    ]
    if again:
        verbatim = _parsed(Body(text, separator, layout), _MISSING, usecols=again, dtype=str)
        frame = pd.concat([frame.drop(columns=again), verbatim], axis=1).sort_index(axis=1)
    return frame, body


def _refuse_ragged(ragged: list[int], layout: Layout, separator: str) -> None:
    remedy = (
        "Spaces separate this file's cells, so a cell that is empty or holds a space needs "
        "quotation marks. Add them, or save the file as CSV."
        if separator in (SPACE, ALIGNED)
        else "Look there for a missing cell, or an unquoted separator or decimal comma."
    )
    raise DataError(
        f"Line {listing(ragged)} has a different number of cells than the table's "
        f"{len(layout.names)}. {remedy} If {separator!r} is not the separator, "
        + say("give separator=.", f"choose it under {field('separator')}.")
    )


def _without_footers(
    frame: pd.DataFrame, body: Body, first: int, request: Request, unit: str
) -> tuple[pd.DataFrame, list[int]]:
    """The rows of subjects, and the file's numbers for the others."""
    skipped = np.array(body.skipped, dtype=int)
    short = np.array(body.ragged, dtype=int)
    footers = find_footers(frame, set((short - first - np.searchsorted(skipped, short)).tolist()))
    if not footers:
        return frame, []
    numbers = (
        np.delete(np.arange(len(frame) + len(skipped)), skipped - first)[list(footers)] + first
    )
    # Only the word that marks a summary is quoted, since a note could name a subject.
    named = [
        f"{number} ({word!r})" if word else str(number)
        for number, word in zip(numbers, footers.values(), strict=True)
    ]
    request.cautions.append(
        f"{unit} {named[0]} is a footer, and is left out."
        if len(named) == 1
        else f"{unit}s {listing(named)} are footers or summary rows, and are left out."
    )
    return frame.drop(index=list(footers)).reset_index(drop=True), numbers.tolist()


def _typed(frame: pd.DataFrame, layout: Layout, separator: str, request: Request) -> pd.DataFrame:
    """The table under its names, with numbers wherever they are meant."""
    is_wide = len(layout.names) > _WIDE
    names, changed, words = {}, {}, {}
    for (at, column), name in zip(frame.items(), layout.names, strict=True):
        if name == "" and column.isna().all():
            continue
        names[at] = f"column {at + 1}" if name == "" else name
        if column.dtype.kind == "f":
            values = column.to_numpy()
            if (tidy := tidy_floats(values)) is not values:
                changed[at] = tidy
        elif column.dtype.kind == "O":
            if is_wide and (missing := column.isin(_MISSING)).any():
                changed[at] = column = column.mask(missing)
            words[at] = names[at], column
    changed |= numbers_from_text(words, request.decimal, layout.marks, separator)
    if changed or len(names) < len(layout.names):
        # pandas warns about a frame in over 100 pieces, and a copy joins them.
        frame = pd.DataFrame({at: changed.get(at, frame[at]) for at in names}, copy=is_wide)
    frame.columns = pd.Index(list(names.values()))
    return frame


def read_delimited(text: IO[str], request: Request, is_sheet: bool = False) -> pd.DataFrame:
    """Rows are labelled from 0. Empty rows, comments, repeated headers and totals are dropped."""
    unit = "Row" if is_sheet else "Line"
    lines = _head(text, request)
    separator = find_separator(lines, request.separator)
    layout = find_layout(list(split(lines, separator)), separator, request, unit)
    frame, body = _read_cells(text, separator, layout, request.decimal, exact=is_sheet)
    frame, footers = _without_footers(frame, body, layout.start + 1, request, unit)
    if ragged := sorted(set(body.ragged) - set(footers)):
        _refuse_ragged(ragged, layout, separator)
    frame = _typed(frame, layout, separator, request)
    note_rows(frame, layout.start + 1, sorted(body.skipped + footers))
    return frame
