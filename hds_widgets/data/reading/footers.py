"""Rows that are not subjects: totals, means and closing notes."""

import re

import numpy as np
import pandas as pd

from .numerals import is_value

_TAIL = r"\.?(?:\s*[:=(±/].*| of .*| (?:patients|subjects|cases|values?|all))?"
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
_SEARCHED_ROWS = 20_000  # summaries between the rows are typed by hand, so in small tables


def _cells(row: np.ndarray) -> dict[int, object]:
    return {at: row[at] for at in np.flatnonzero(pd.notna(row)).tolist()}


def _among_identifiers(labels: pd.Series) -> tuple[bool, dict[int, str]]:
    """Whether the first column holds numbers or numbered identifiers, and the summaries among them."""
    words = {at: cell for at, cell in labels.dropna().items() if isinstance(cell, str)}
    found = {at: match[1] for at, cell in words.items() if (match := _LABEL.fullmatch(cell))}
    numbered = sum(bool(_DIGIT.search(cell)) for at, cell in words.items() if at not in found)
    if numbered < max(0.8 * (len(words) - len(found)), 2):
        return False, {}
    return True, found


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


def _is_total(frame: pd.DataFrame, at: int) -> bool:
    """Whether a row holds the sums of those above, whatever it is called."""
    sums = 0
    for _, column in frame.iloc[: at + 1, :50].select_dtypes("number").items():
        above, last = column.to_numpy()[:-1], column.iloc[-1]
        if last > np.fmax.reduce(above[:1000]) and last > np.fmax.reduce(above):
            sums += bool(np.isclose(np.nansum(above), last, rtol=1e-9))
    return sums > 1


def find_footers(frame: pd.DataFrame, short: set[int]) -> dict[int, str]:
    """The position of each such row, and the word that gives it away if there is one.

    ``short`` holds the positions of the rows that lack cells.
    """
    labels = frame.iloc[-_SEARCHED_ROWS:, 0]
    numbered, found = _among_identifiers(labels) if labels.dtype.kind == "O" else (False, {})
    found = _closing(frame, short, numbered) | found
    last = len(frame) - 1
    while last in found:
        last -= 1
    if last >= 5 and _is_total(frame, last):
        found[last] = ""
    return dict(sorted(found.items()))
