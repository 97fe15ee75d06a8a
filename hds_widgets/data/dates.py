"""Durations from two columns of dates."""

import pandas as pd
from pandas.api import types

from .arrays import Floats
from .columns import NO_NUMBER_WORDS, examples, numbers, text
from .errors import DataError

_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})\b"
_WHOLE_DATE = (
    r"\d{4}\D+\d{1,2}\D+\d{1,2}|^\d{8}$"
    r"|\d{1,2}\W*[A-Za-z]{3,}\W*\d{2}|[A-Za-z]{3}\D*\d{1,2}\D+\d{4}"
)
_COMPACT = r"(?:19|20)\d\d[01]\d[0-3]\d(?:\.0)?"


def _words(values: pd.Series) -> pd.Series:
    words = text(values)
    return words.where(~words.str.casefold().isin(NO_NUMBER_WORDS))


def _day_first(columns: list[pd.Series]) -> bool:
    """Settled by any day above 12, in either column."""
    words = [_words(values) for values in columns if not types.is_datetime64_any_dtype(values)]
    parts = (
        pd.concat(words).dropna().str.extract(_DAY_AND_MONTH).dropna().astype(int)
        if words
        else pd.DataFrame()
    )
    if parts.empty:
        return False
    first, second = (parts > 12).any()
    if first == second:
        problem = (
            "mix day-first and month-first dates" if first else "could be day-first or month-first"
        )
        raise DataError(
            f"The dates in {columns[0].name!r} and {columns[1].name!r} {problem}. Save them as "
            "2020-03-21, or convert them with pandas.to_datetime(..., dayfirst=True or False)."
        )
    return bool(first)


def _dates(values: pd.Series, day_first: bool) -> pd.Series:
    if types.is_datetime64_any_dtype(values):
        return pd.to_datetime(values, utc=True)
    words = _words(values).str.removesuffix(".0")
    ordered = words.str.match(_DAY_AND_MONTH, na=False)
    # A month alone, or a bare number, would be given a day that nobody recorded.
    whole = ordered | words.str.contains(
        _WHOLE_DATE,
        na=False,
    )
    parsed = [
        pd.to_datetime(words.where(part), format="mixed", dayfirst=first, errors="coerce", utc=True)
        for part, first in ((ordered, day_first), (whole & ~ordered, False))
    ]
    dates = parsed[0].where(ordered, parsed[1])
    unreadable = (dates.isna() & words.notna()).to_numpy()
    if unreadable.any():
        raise DataError(
            f"Column {values.name!r} should hold whole dates, but has {examples(values, unreadable)}. "
            "Correct or blank those cells."
        )
    return dates


def days_between(origin: pd.Series, end: pd.Series) -> Floats:
    """NaN where either is missing. Two columns of plain day numbers are subtracted."""
    columns = [origin, end]
    if all(
        types.is_numeric_dtype(values) and not _words(values).dropna().str.fullmatch(_COMPACT).all()
        for values in columns
    ):
        return numbers(end) - numbers(origin)
    day_first = _day_first(columns)
    days: Floats = (
        (_dates(end, day_first) - _dates(origin, day_first)).dt.total_seconds() / 86400
    ).to_numpy(dtype=float)
    return days
