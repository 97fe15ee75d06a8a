"""Rows that are not subjects: totals, means and closing notes."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from .numerals import is_value

_TAIL = (
    r"\.?(?::|: .*|\s*(?:[=(±]|/\s*[^\W\d]+$).*| of .*| (?:patients|subjects|cases|values?|all))?"
)
_CLEAR = (
    r"(?:grand |sub-?)?totals?|totale|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|overall|count"
    r"|mean|average|avg|median|mittelwert|moyenne|minimum|maximum|variance"
    r"|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)"
)
# These are also names and categories.
_SHORT = r"min|max|n|s\.?d|std|se|sem|var|cv|iqr|range|mode"
_CLEAR_LABEL = re.compile(rf"({_CLEAR}){_TAIL}", re.IGNORECASE)
_LABEL = re.compile(rf"({_CLEAR}|{_SHORT}){_TAIL}", re.IGNORECASE)
_QUANTILE = re.compile(r"q[13]|\d\d? ?%.*|(?:1st|3rd|25th|75th) .*", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_CLOSING_ROWS = 30
_SEARCHED_ROWS = 20_000  # totals that are hard to see are typed by hand, so in small tables


def _cells(row: np.ndarray) -> dict[int, object]:
    return {at: row[at] for at in np.flatnonzero(pd.notna(row)).tolist()}


def _is_numbered(column: pd.Series, is_first: bool) -> bool:
    """Whether a column holds identifiers such as P001, or if it is the first, perhaps numbers."""
    cells = [cell for cell in map(str, column.iloc[:200].dropna()) if not _LABEL.fullmatch(cell)]
    if not is_first and (len(set(cells)) < len(cells) or any(map(is_value, cells))):
        return False
    return sum(bool(_DIGIT.search(cell)) for cell in cells) >= max(0.8 * len(cells), 2)


def _among_identifiers(column: pd.Series) -> dict[int, str]:
    """Summaries anywhere in a column of identifiers. A short word needs company, or to come last."""
    cells = zip(column.index, map(str, column.tolist()), strict=True)
    found = {at: match[1] for at, cell in cells if (match := _LABEL.fullmatch(cell))}
    return {
        at: word
        for at, word in found.items()
        if _CLEAR_LABEL.fullmatch(word)
        or at - 1 in found
        or at + 1 in found
        or at == column.index[-1]
    }


def _closing(frame: pd.DataFrame, short: set[int], numbered: bool) -> dict[int, str]:
    """The summaries and notes that end the table."""
    run: list[tuple[int, dict[int, object], str | None]] = []
    for at in range(len(frame) - 1, max(len(frame) - _CLOSING_ROWS, 0), -1):
        cells = _cells(frame.iloc[at].to_numpy(dtype=object))
        label = next(iter(cells.values()), None)
        if not isinstance(label, str):
            break
        is_words = not _DIGIT.search(label)
        if match := _LABEL.fullmatch(label):
            run.append((at, cells, match[1]))
        elif len(cells) == 1 and not is_value(label) and (at in short or is_words or " " in label):
            run.append((at, cells, ""))
        elif _QUANTILE.fullmatch(label) or (numbered and is_words):
            run.append((at, cells, None))  # a summary only if it follows one
        else:
            break
    found: dict[int, str] = {}
    labels = [word for _, _, word in run if word]
    for at, cells, word in reversed(run):
        # "Total" can be a kind of surgery, and "Max" a patient whose status is "Dead".
        subjects = frame.iloc[: min(found, default=at)]
        if any(
            isinstance(cell, str) and not is_value(cell) and (subjects.iloc[:, where] == cell).any()
            for where, cell in cells.items()
        ):
            continue
        is_clear = word == "" or (word and (len(labels) > 1 or _CLEAR_LABEL.fullmatch(word)))
        if is_clear or found:
            found[at] = word or ""
    return found


def _is_total(columns: list[pd.Series], at: int) -> bool:
    """Whether a row holds the sums of those above, whatever it is called."""
    sums = 0
    for column in columns:
        if column.dtype.kind in "ifO":
            values = pd.to_numeric(column.iloc[: at + 1], errors="coerce").astype(float)
            above, last = values.iloc[:at], values.iloc[at]
            sums += bool(last > above.max() and np.isclose(above.sum(), last, rtol=1e-9))
    return sums > 1


def find_footers(frame: pd.DataFrame, short: set[int]) -> dict[int, str]:
    """The position of each such row, and the word that gives it away if there is one.

    ``short`` holds the positions of the rows that lack cells.
    """
    columns = [column for _, column in islice(frame.tail(_SEARCHED_ROWS).items(), 50)]
    texts = (at for at, column in enumerate(columns) if column.dtype.kind == "O")
    numbered = next((at for at in texts if _is_numbered(columns[at], at == 0)), None)
    found = _closing(frame, short, numbered == 0)
    if numbered is not None:
        found |= _among_identifiers(columns[numbered])
    last = len(frame) - 1
    while last in found:
        last -= 1
    if last >= 5 and len(frame) <= _SEARCHED_ROWS and _is_total(columns, last):
        found[last] = ""
    return dict(sorted(found.items()))
