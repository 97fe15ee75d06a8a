"""Ends of follow-up that disagree with the status, where several columns give them."""

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..audit import Auditor
from ..columns import distinct_text, examples, plain
from ..errors import counted, listing
from ..roles import Roles
from ..wording import field, say

_UNKNOWN = r"unk|missing|\?|not (?:reported|available|evaluated)|discrepancy"


def doubt_undated_events(cells: pd.Series, undated: Bools, roles: Roles) -> None:
    """Where a blank date means no event, "unknown" may well mean an event."""
    if cells.dtype.kind in "biufMm":
        return
    rows, words = distinct_text(cells)
    unknown = words.str.contains(_UNKNOWN, case=False).to_numpy()
    if (which := unknown[rows] & undated).any():
        raise roles.doubt(
            f"Column {cells.name!r} has {examples(cells, which)}.",
            codes=(cells.name, [plain(word) for word in words[unknown]]),
        )


def doubt_order(
    times: list[Floats], stop: Floats, status: Floats, roles: Roles, auditor: Auditor
) -> None:
    """A column that only those with the event have is the one that should give their times."""
    events, censored = status == 1, status == 0
    for name, values in zip(roles.times, times, strict=True):
        known = ~np.isnan(values)
        if not (censored.any() and known[events].mean() >= 0.5 and known[censored].mean() <= 0.1):
            continue
        earlier = events & (stop < values)
        if earlier.any() and not roles.allows("times"):
            order = [name, *(other for other in roles.times if other != name)]
            raise roles.doubt(
                f"{name!r} seems to hold the times of the events, but in rows "
                f"{listing(auditor.shown[earlier])} an earlier time comes first."
                + say(f" Give time={order!r}.", ""),
                allow=("times", "Use them as they are"),
                others={f"Take {name} first": {"time": order}},
            )
        if borrowed := int((events & ~known & ~np.isnan(stop)).sum()):
            auditor.warn(
                f"in {counted(borrowed, 'row')} with an event, {name!r} is missing, so the event "
                "is put at the time in another column"
            )


def doubt_late_events(late: Bools, roles: Roles, auditor: Auditor) -> None:
    if not late.any():
        return
    if not roles.allows("late_events"):
        raise roles.doubt(
            f"The event in rows {listing(auditor.shown[late])} is after the closing date, "
            f"when those without one were no longer followed. Check {field('closing')}.",
            allow=("late_events", "Censor them at the closing date"),
        )
    auditor.notes.append(
        f"{counted(int(late.sum()), 'row')} with a later event censored at closing"
    )
