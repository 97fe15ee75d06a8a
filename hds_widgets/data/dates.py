"""Columns of dates as day numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Bools, Floats, Ints
from .columns import NO_NUMBER_WORDS, distinct_text, examples, plain
from .errors import DataError, listing
from .roles import Roles
from .wording import say

COMPACT = r"(?:18|19|20)\d\d(?:0\d|1[0-2])[0-3]\d"
_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})\b"
_WHOLE_DATE = (
    r"\d{4}\D+\d{1,2}\D+\d{1,2}|^\d{8}$"
    r"|\d{1,2}\W*[A-Za-z]{3,}\W*\d{2}|[A-Za-z]{3}\D*\d{1,2}\D+\d{4}"
)
_OFFSET = r"(?<=:\d\d)(?:\.0+)?\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"


@dataclass(frozen=True)
class Dates:
    """Days since 1970 by the local calendar and, where the column says its time zone, by UTC."""

    local: Floats
    universal: Floats | None
    short_years: Bools


def read_dates(columns: list[pd.Series], roles: Roles) -> list[Floats]:
    """Day numbers that can be subtracted; NaN where a date is missing."""
    texts = {at: _words(one) for at, one in enumerate(columns) if one.dtype.kind != "M"}
    day_first = _day_first([words for _, words in texts.values()], columns)
    dates = [
        _from_text(one, *texts[at], day_first, roles) if at in texts else _from_datetimes(one)
        for at, one in enumerate(columns)
    ]
    _refuse_unknown_century(columns, dates)
    # Midnights are calendar dates, and a change of the clocks between two of them takes no hour.
    timed = any((one.local % 1 > 0).any() for one in dates)
    universal = [one.universal for one in dates if one.universal is not None]
    return universal if timed and len(universal) == len(dates) else [one.local for one in dates]


def _words(values: pd.Series) -> tuple[Ints, pd.Series]:
    rows, words = distinct_text(values)
    words = words.str.removesuffix(".0")
    return rows, words.where(~words.str.casefold().isin(NO_NUMBER_WORDS), "")


def _day_first(texts: list[pd.Series], columns: list[pd.Series]) -> bool:
    """Settled by any day above 12, in any column."""
    if not texts:
        return False
    parts = pd.concat(texts).str.extract(_DAY_AND_MONTH).dropna().astype(int)
    parts = parts[(parts <= 31).all(axis=1)]  # 99/99/9999 settles nothing
    if parts.empty:
        return False
    first, second = (parts > 12).any()
    if first == second:
        problem = (
            "mix day-first and month-first dates" if first else "could be day-first or month-first"
        )
        raise DataError(
            f"The dates in {listing(repr(one.name) for one in columns)} {problem}. Save "
            "them as 2020-03-21"
            + say(
                ", or convert them with pandas.to_datetime(..., dayfirst=True or False).",
                ", and read the file again.",
            )
        )
    return bool(first)


def _days(stamps: pd.Series) -> Floats:
    """Of the clock's face, whatever its zone. Milliseconds reach the year 9999."""
    since = stamps.dt.tz_localize(None).to_numpy().astype("datetime64[ms]") - np.datetime64(0, "ms")
    days: Floats = since / np.timedelta64(1, "D")
    return days


def _from_datetimes(values: pd.Series) -> Dates:
    if not types.is_datetime64_any_dtype(values) or isinstance(values.dtype, pd.ArrowDtype):
        values = pd.Series(pd.DatetimeIndex(values.astype(object)))
    universal = None if values.dt.tz is None else _days(values.dt.tz_convert("UTC"))
    return Dates(_days(values), universal, np.zeros(len(values), dtype=bool))


def _from_text(
    values: pd.Series, rows: Ints, words: pd.Series, day_first: bool, roles: Roles
) -> Dates:
    ordered = words.str.match(_DAY_AND_MONTH)
    # A month alone, or a bare number, would be given a day that nobody recorded.
    whole = words.str.contains(_WHOLE_DATE) & ~ordered

    def parse(cells: pd.Series) -> Floats:
        options = {"format": "mixed", "errors": "coerce", "utc": True}
        return np.fmax(
            _days(pd.to_datetime(cells.where(ordered), dayfirst=day_first, **options)),
            _days(pd.to_datetime(cells.where(whole), **options)),
        )

    face = words.str.replace(_OFFSET, "", regex=True)
    local, blank = parse(face), (words == "").to_numpy()
    unreadable = np.isnan(local) & ~blank
    if unreadable.any():
        codes = [plain(word) for word in words[unreadable]]
        raise roles.doubt(
            f"Column {values.name!r} should hold whole dates, but has "
            f"{examples(values, unreadable[rows])}. Correct or blank those cells.",
            codes=(values.name, codes) if len(codes) <= 3 else None,
        )
    zoned = ((face != words) | blank).all()
    short = ~face.str.contains(r"\d{4}").to_numpy() & ~blank
    return Dates(local[rows], parse(words)[rows] if zoned else None, short[rows])


def _refuse_unknown_century(columns: list[pd.Series], dates: list[Dates]) -> None:
    """The first column is the origin. A year such as 41 is refused if it leads to nonsense."""
    today = (np.datetime64("today") - np.datetime64(0, "D")).astype(float)
    latest = np.fmax.reduce([one.local for one in dates[1:]])
    for values, one in zip(columns, dates, strict=True):
        doubtful = one.short_years & ((one.local > today + 366) | (dates[0].local > latest))
        if doubtful.any():
            raise DataError(
                f"Column {values.name!r} has two-digit years, so the century of "
                f"{examples(values, doubtful)} is unknown, and the nearest puts it in the future or "
                "ends follow-up before it starts. Check them, and save them with four-digit years."
            )
