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
        for size in range(2, 11)
        for code in ("9" * size, "9" * size + ".9", "9" * size + ".99", "9" * size + "8", "8" * (size + 1))
    ]
)  # fmt: skip
_KEEP = ("times", "Use them as they are")


def doubt_times(
    times: Floats,
    columns: list[pd.Series],
    source: Ints,
    roles: Roles,
    are_cells: bool = True,
    are_starts: bool = False,
) -> None:
    """``source`` numbers the column that each time came from; cells can be codes, durations not."""
    if roles.allows("times") or np.isnan(times).all():
        return
    values, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    negative = _few_negative(values, counts)
    if are_starts:  # a start of -1 is a usual way to keep an event at time zero
        negative &= np.isin(-values, _CODES)
    for odd, reason in (
        (negative, "are negative, unlike the other times"),
        (_codes(values, counts) & are_cells, "look like a code for an unknown time"),
        (_far_out(values, counts), "are over five times as long as any other follow-up"),
    ):
        if odd.any():
            rows = np.isin(times, values[odd])
            first = source[rows][0]
            raise _doubt(columns[first], rows & (source == first), reason, roles)


def doubt_dates(cells: pd.Series, days: Floats, roles: Roles) -> None:
    """A first or last date, such as 1900-01-01, that is decades away from all the others."""
    values = np.unique(days[~np.isnan(days)])
    if roles.allows("times") or len(values) < 2:
        return
    # A few dates say little about their spread, so only a lifetime's distance counts there.
    least = 365 * (20 if len(values) > 10 else 100)
    for date, rest in ((values[-1], values[:-1]), (values[0], values[1:])):
        further = abs(date - 18_000) >= np.abs(rest - 18_000).min() or len(rest) > 1
        if further and np.abs(rest - date).min() > max(np.ptp(rest), least):
            raise _doubt(cells, days == date, "look like a code for an unknown date", roles)


def _doubt(cells: pd.Series, rows: Bools, reason: str, roles: Roles) -> Exception:
    codes = [plain(cell) for cell in cells[rows].dropna().unique()[:9]]
    return roles.doubt(
        f"In {counted(int(rows.sum()), 'row')}, the values of {cells.name!r} {reason}: "
        f"{examples(cells, rows)}. Correct them if you can.",
        codes=(cells.name, codes) if 0 < len(codes) < 9 else None,
        allow=_KEEP,
    )


def _few_negative(values: Floats, counts: Ints) -> Bools:
    """On a scale that has no zero, such as a logarithm, many different times are negative."""
    negative = values < 0
    share = counts[negative].sum() / counts.sum()
    return negative & (share < 0.2 or (negative.sum() <= 2 < (~negative).sum() / 2))


def _codes(values: Floats, counts: Ints) -> Bools:
    """A value such as 999 that lies well beyond the others, or is far more common than they."""
    odd, is_code = np.zeros(len(values), dtype=bool), np.isin(values, _CODES)
    if is_code.all():
        return odd
    longest = values[~is_code][-1]
    for at in np.flatnonzero(is_code):
        near = slice(max(at - 10, 0), at + 11)
        usual = counts[near][~is_code[near]].max(initial=1)
        beyond = values[at] > longest * (3 if values[at] < 1000 and counts[at] <= usual else 1.2)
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
