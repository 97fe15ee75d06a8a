"""Dates and durations, which statistical packages store as numbers with a display format."""

import re

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

DAY = 86_400
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_STATA_TIME_OF_DAY = re.compile(r"(?:[Hh][Hh]|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|[\W_])+")
# A format's name, the seconds in its unit, and the origin; durations have none.
_SPSS = (
    (r"[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS", 1, "1582-10-14"),
    (r"[DM]?TIME", 1, None),
)
_SAS = (
    (
        r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|(?:[BE]|IS)8601(?:D[NTXZ]|LX)"
        r"|NLDATM\w*|[A-Z]{3}DFDT",
        1,
        "1960-01-01",
    ),
    (r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(?:[BE]|IS)8601(?:T[MXZ]|LZ)|NLTIM(?:E|AP)", 1, None),
    (
        r"DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]"
        r"|JULIAN|JULDAY|DAY|DOWNAME|WEEKDAY|WEEK[UVW]|YYWEEK[UVW]|MONTH|MONNAME|QTRR?|YEAR|MINGUO"
        r"|NENGO|(?:[BE]|IS)8601DA|NLDATE\w*|[A-Z]{3}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)",
        DAY,
        "1960-01-01",
    ),
)


def from_seconds(seconds: Floats, origin: str | None) -> NDArray[np.generic]:
    """Dates, or durations if there is no origin. Microseconds reach the year 9999; nanoseconds do not."""
    known = np.isfinite(seconds)
    seconds = np.where(known, seconds, 0)
    if (np.abs(seconds) > 10_000 * 366 * DAY).any():
        raise OverflowError("its values are too large for dates")
    fraction, whole = np.modf(seconds)
    lengths = whole.astype("m8[s]") + (fraction * 1e6).round().astype("m8[us]")
    lengths[~known] = np.timedelta64("NaT")
    return lengths if origin is None else np.datetime64(origin, "us") + lengths


def _stata(values: Floats, unit: str, display: str) -> NDArray[np.generic]:
    """A week, month, quarter or half-year becomes its first day."""
    if unit == "b":
        raise OverflowError("its dates are in a business calendar")
    if unit in "cC":
        # A clock's display can also hide a whole date, which is decades from the origin.
        is_length = _STATA_TIME_OF_DAY.fullmatch(display) and not (values > 3e11).any()
        return from_seconds(values / 1000, None if is_length else "1960-01-01")
    if unit != "d":
        periods = np.nan_to_num(values).astype(np.int64)
        months = periods // 52 * 12 if unit == "w" else periods * _STATA_MONTHS[unit]
        days = (np.datetime64("1960-01") + months).astype("M8[D]") - np.datetime64("1960-01-01")
        weeks = periods % 52 if unit == "w" else 0
        values = np.where(np.isnan(values), np.nan, days.astype(float) + 7 * weeks)
    return from_seconds(values * DAY, "1960-01-01")


def format_name(display: str) -> str:
    """An SPSS or SAS format without its width."""
    return display.upper().rstrip("0123456789.")


def by_format(values: Floats, display: str, suffix: str) -> NDArray[np.generic] | None:
    """The dates or durations that a display format makes of numbers, or None if it makes neither."""
    if suffix == ".dta":
        found = re.fullmatch(r"%-?(?:t([cCdwmqhb])|d)(.*)", display)
        return _stata(values, found[1] or "d", found[2]) if found else None
    for pattern, seconds, origin in _SPSS if suffix in (".sav", ".zsav") else _SAS:
        if re.fullmatch(pattern, format_name(display)):
            return from_seconds(values * seconds, origin)
    return None
