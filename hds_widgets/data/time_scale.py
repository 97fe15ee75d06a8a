"""A table's time columns on one scale, whether they hold numbers, durations or dates."""

import re

import numpy as np
import pandas as pd

from .arrays import Floats
from .columns import NO_NUMBER_WORDS, distinct_text, examples, parse_numbers, plain
from .dates import COMPACT, read_dates
from .errors import DataError, listing
from .roles import Roles
from .wording import field, say

DAYS_IN = {
    "seconds": 1 / 86400, "minutes": 1 / 1440, "hours": 1 / 24, "days": 1.0, "weeks": 7.0,
    "months": 365.25 / 12, "years": 365.25,
}  # fmt: skip
_SHORT_UNITS = {
    "s": "seconds", "sec": "seconds", "min": "minutes", "h": "hours", "hr": "hours", "d": "days",
    "wk": "weeks", "mo": "months", "y": "years", "yr": "years",
}  # fmt: skip
_MONTH = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])"
_DATE = (
    r"(?i)^\d{1,4}[./-]\d\d?[./-]\d{1,4}(?!\d)"
    r"|(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d\d?\W*\d"
)
_DURATION = r"(?:-?\d+ days?,? \+?)?\d+:\d\d:\d\d(?:\.\d+)?|\d+ days?"


def _length(unit: str) -> float | None:
    """The days in a unit such as "years" or "days since surgery"."""
    for word in re.findall(r"[a-z]+", unit.lower()):
        word = word.removesuffix("s") or word
        if (name := _SHORT_UNITS.get(word, f"{word}s")) in DAYS_IN:
            return DAYS_IN[name]
    return None


def in_unit(days: Floats, unit: str) -> Floats:
    """By way of whole milliseconds, so that equal durations stay tied."""
    if (length := _length(unit)) is None:
        raise DataError(
            f"Dates and durations are converted to {field('time_unit')}, and {unit!r} names "
            f"no unit. Use one of {listing(DAYS_IN)}."
        )
    return np.round(days * 86_400_000) / round(length * 86_400_000)


def read_scale(columns: list[pd.Series], roles: Roles) -> tuple[list[Floats], bool]:
    """Each column as numbers, and whether these are known to count days.

    With an ``origin``, which is then the first column, they are points on a calendar.
    """
    if roles.origin is not None:
        return _calendar(columns, roles)
    durations = [_durations(values) for values in columns]
    read = [
        _numbers(values, roles) if days is None else days
        for values, days in zip(columns, durations, strict=True)
    ]
    # Zero and blank are the same in every unit.
    kinds = {
        days is None for days, one in zip(durations, read, strict=True) if (np.abs(one) > 0).any()
    }
    if len(kinds) > 1:
        raise DataError(
            f"Of {listing(repr(one.name) for one in columns)}, some hold durations and some plain "
            "numbers, whose unit is unknown. Give them all in one form."
        )
    return read, kinds == {False}


def _durations(values: pd.Series) -> Floats | None:
    """In days, if the column holds timedeltas, or text such as 36:30:00."""
    if values.dtype.kind == "m":
        return parse_numbers(values)[0]
    if values.dtype.kind in "biufM" or not _sample(values).str.fullmatch(_DURATION).any():
        return None
    rows, words = distinct_text(values)
    timed = words.str.fullmatch(_DURATION)
    if not (timed | words.str.casefold().isin(NO_NUMBER_WORDS)).all():
        return None
    return parse_numbers(pd.to_timedelta(words.where(timed).astype(object)))[0][rows]


def _sample(values: pd.Series) -> pd.Series:
    """Some of the different values that are not missing, as text."""
    present = values.dropna()
    words = distinct_text(present.iloc[:: 1 + len(present) // 200])[1].str.removesuffix(".0")
    return words[~words.str.casefold().isin(NO_NUMBER_WORDS)]


def _are_compact_dates(words: pd.Series) -> bool:
    """Numbers such as 20200321. A code or two for a missing date may be among them."""
    compact = words.str.fullmatch(COMPACT)
    return bool(compact.any() and compact.mean() >= 0.5)


def holds_dates(values: pd.Series) -> bool:
    if values.dtype.kind in "Mm":
        return values.dtype.kind == "M"
    if values.dtype.kind in "biuf" and not (values >= 18_000_000).any():
        return False
    words = _sample(values)
    return _are_compact_dates(words) or bool(len(words) and words.str.contains(_DATE).mean() >= 0.5)


def _numbers(values: pd.Series, roles: Roles) -> Floats:
    words = _sample(values)
    if holds_dates(values):
        raise DataError(
            f"Column {values.name!r} holds dates. Name the column of starting dates as "
            f"{field('origin')}."
        )
    if roles.origin is None and len(words) > 5 and words.str.fullmatch(_MONTH).all():
        raise DataError(
            f"Column {values.name!r} seems to hold a year and a month, such as "
            f"{words.iloc[0]}. Give follow-up times, or whole dates with {field('origin')}."
        )
    parsed, unreadable = parse_numbers(values)
    if unreadable.any():
        codes = [plain(word) for word in values[unreadable].unique()[:4]]
        raise roles.doubt(
            f"Column {values.name!r} should hold numbers, but has "
            f"{examples(values, unreadable)}. Correct or blank those cells; if they are "
            f"dates, name the starting dates as {field('origin')}.",
            codes=(values.name, codes) if len(codes) <= 3 else None,
        )
    return parsed


def _calendar(columns: list[pd.Series], roles: Roles) -> tuple[list[Floats], bool]:
    if any(one.dtype.kind == "M" or _are_compact_dates(_sample(one)) for one in columns):
        return read_dates(columns, roles), True
    numbers, unreadable = zip(*map(parse_numbers, columns), strict=True)
    if any(
        bad.sum() > np.isfinite(one).sum() for one, bad in zip(numbers, unreadable, strict=True)
    ):
        return read_dates(columns, roles), True
    read = [_numbers(values, roles) for values in columns]
    known = np.concatenate(read)
    known = known[~np.isnan(known)]
    if not len(known):
        return read, False
    low, middle = np.quantile(known, [0.25, 0.5])
    names = listing(repr(one.name) for one in columns)
    if middle >= 100_000:
        raise DataError(
            f"Columns {names} hold numbers such as {plain(np.sort(known)[len(known) // 2])}, "
            "which may be a year and a month, or seconds. Save them as whole dates, such as "
            f"2020-03-21, or subtract them yourself and leave {field('origin')} out."
        )
    if low >= 1800 and middle <= 2200 and not roles.time_unit:
        raise DataError(
            f"Columns {names} seem to hold years, not whole dates. To take their difference "
            "as it is, " + say("give time_unit='years'.", f"set {field('time_unit')} to years.")
        )
    if (
        low < 10_000
        and np.nanmax(read[1] - read[0], initial=0) * (_length(roles.time_unit) or 0) > 150 * 365
    ):
        raise DataError(
            f"Columns {names} hold plain numbers whose differences are too long for "
            f"{roles.time_unit!r}. If they number days, "
            + say(
                "give time_unit='days', or make them dates.",
                f"set {field('time_unit')} to days, or make them dates.",
            )
        )
    # Excel, SAS, Stata and R all number the days of recent decades in the tens of thousands.
    return read, bool(low >= 10_000)
