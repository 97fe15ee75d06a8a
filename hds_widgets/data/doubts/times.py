"""Times and dates that are impossible, or that stand for "unknown"."""

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..columns import examples, plain
from ..errors import counted
from ..roles import Roles

_CODES = np.array(
    [
        float(code)
        for nines in ("9" * size for size in range(2, 11))
        for code in (nines, f"{nines}.9", f"{nines}.99", f"{nines}7", f"{nines}8")
    ]
    + [float(digit * size) for digit in "78" for size in range(3, 9)]
)


def doubt_times(
    times: Floats,
    status: Floats,
    columns: list[pd.Series],
    source: Ints,
    roles: Roles,
    are_cells: bool,
) -> None:
    """``source`` numbers the column that each time came from; cells can be codes, durations not."""
    if roles.allows("times") or np.isnan(times).all():
        return
    values, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    for odd, reason in (
        (_few_negative(values, counts), "are negative, unlike the other times"),
        (_codes(values, counts) & are_cells, "look like a code for an unknown time"),
        (_far_out(values, counts), "are over five times as long as any other follow-up"),
        ((values == 0) & _zero_for_blank(times, status), "give no follow-up to the censored"),
    ):
        if odd.any():
            rows = np.isin(times, values[odd])
            first = source[rows][0]
            raise _doubt(columns[first], rows & (source == first), reason, roles)


def doubt_starts(times: Floats, cells: pd.Series, roles: Roles) -> None:
    """A start or a visit shortly before zero is usual, but not one at -99 alone."""
    negative = np.unique(times[times < 0])
    coded = negative[np.isin(-negative, _CODES)]
    if len(coded) and len(negative) <= 10 and not roles.allows("times"):
        raise _doubt(cells, np.isin(times, coded), "look like a code for an unknown time", roles)


def doubt_dates(cells: pd.Series, days: Floats, roles: Roles) -> None:
    """A few first or last dates, such as 1900-01-01, that are decades away from all the others."""
    values = np.unique(days[~np.isnan(days)])
    if roles.allows("times") or len(values) < 2:
        return
    split = int(np.argmax(np.diff(values))) + 1
    # Of two sides with as few dates, the one further from our own time is the odd one.
    odd, rest = sorted(
        (values[:split], values[split:]), key=lambda side: (len(side), -abs(side[0] - 18_000))
    )
    # A few dates say little about their spread, so only a lifetime's distance counts there.
    least = 365 * (20 if len(values) > 10 else 100)
    if len(odd) <= 3 and values[split] - values[split - 1] > max(np.ptp(rest), least):
        raise _doubt(cells, np.isin(days, odd), "look like a code for an unknown date", roles)


def _doubt(cells: pd.Series, rows: Bools, reason: str, roles: Roles) -> Exception:
    codes = [plain(cell) for cell in cells[rows].dropna().unique()[:9]]
    return roles.doubt(
        f"In {counted(int(rows.sum()), 'row')}, the values of {cells.name!r} {reason}: "
        f"{examples(cells, rows)}. Correct them if you can.",
        codes=(cells.name, codes) if 0 < len(codes) < 9 else None,
        allow=("times", "Use them as they are"),
    )


def _few_negative(values: Floats, counts: Ints) -> Bools:
    """On a scale that has no zero, such as a logarithm, many different times are negative."""
    negative = values < 0
    share = counts[negative].sum() / counts.sum()
    return negative & (share < 0.2 or (negative.sum() <= 2 < (~negative).sum() / 2))


def _zero_for_blank(times: Floats, status: Floats) -> bool:
    zero = times == 0
    censored, events = zero[status == 0], zero[status == 1]
    return bool(censored.sum() >= max(3, 0.9 * len(censored)) and events.sum() < len(events) / 2)


def _codes(values: Floats, counts: Ints) -> Bools:
    """A value such as 999 that lies well beyond the others, or is far more common than they."""
    odd, is_code = np.zeros(len(values), dtype=bool), np.isin(values, _CODES)
    if is_code.all():
        return odd
    longest = values[~is_code][-1]
    for at in np.flatnonzero(is_code):
        near = slice(max(at - 10, 0), at + 11)
        usual = counts[near][~is_code[near]].max(initial=1)
        beyond = values[at] > longest * (3 if values[at] < 1000 and counts[at] < 3 else 1.2)
        odd[at] = beyond or counts[at] >= 5 * usual
    return odd


def _far_out(values: Floats, counts: Ints) -> Bools:
    """Values after a gap that even a long-tailed distribution of the rest would not leave."""
    positive = values > 0
    logs, below = np.log(values[positive]), np.cumsum(counts[positive])
    odd = np.zeros(len(values), dtype=bool)
    for last in np.flatnonzero(np.diff(logs) > np.log(5)):
        if last < 10 or below[last] < 0.8 * below[-1]:
            continue
        middle, high = logs[np.searchsorted(below, [0.5 * below[last], 0.95 * below[last]])]
        beyond = values > values[positive][last]
        # Codes and misplaced dates are whole; simulated times, whose tails are longest, are not.
        spreads = 3 if (values[beyond] % 1).any() else 2
        odd |= beyond & (logs[last + 1] - logs[last] > spreads * (high - middle))
    return odd
