"""Rows that are not subjects, and subjects whose loss would bias everything."""

import re

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..audit import Auditor
from ..columns import column
from ..errors import Answers, listing
from ..io.footers import find_footers
from ..roles import Roles
from ..wording import field, say

_SEARCHED_ROWS, _SEARCHED_COLUMNS = 2000, 20


def doubt_summary_rows(frame: pd.DataFrame, roles: Roles, shown: pd.Index) -> None:
    """Rows that ``read_table`` would have left out, in a table that was read some other way."""
    if roles.allows("summary_rows"):
        return
    tail = frame.iloc[-_SEARCHED_ROWS:, :_SEARCHED_COLUMNS]
    parts = [values for _, values in tail.items()]
    if tail.index.dtype.kind == "O":
        parts.insert(0, tail.index.to_series())
    cells = pd.DataFrame({at: values.to_numpy() for at, values in enumerate(parts)})
    timed = column(frame, roles.times[0], "time").iloc[-_SEARCHED_ROWS:].notna().to_numpy()
    found = [
        f"{word or 'the sums'} in row {shown[at - len(tail)]}"
        for at, word in find_footers(cells, set()).items()
        if timed[at]
    ]
    if found:
        raise roles.doubt(
            f"The table seems to have summary rows: {listing(found)}. They would count as "
            "subjects, so remove them.",
            allow=("summary_rows", "Count them as subjects"),
        )


def doubt_lost_rows(
    subject: Ints,
    stop: Floats,
    status: Floats,
    described: Bools,
    roles: Roles,
    auditor: Auditor,
    columns: pd.Index,
) -> None:
    """Nearly all who had the event, or nearly all who had not, are left out, but not the others.

    ``described`` are the rows that have a marker, and so are not just empty.
    """
    if roles.allows("lost_rows"):
        return

    def subjects(rows: Bools) -> Bools:
        return np.bincount(subject[rows & (subject >= 0)], minlength=subject.max() + 1) > 0

    kept, cases = subjects(auditor.kept), subjects(status == 1)
    # Those with no outcome at all may be the censored, if nobody else is.
    others = (
        subjects(~np.isnan(status) | ~np.isnan(stop) | (described & ~(status == 0).any())) & ~cases
    )
    for lost, rest, who in ((others, cases, "without"), (cases, others, "with")):
        if lost.sum() < 2 or not rest.any() or kept[lost].mean() > 0.1 or kept[rest].mean() < 0.5:
            continue
        rows = (lost & ~kept)[subject] & (subject >= 0)
        remedy = "Fill in what they lack, or choose other markers."
        answers: Answers = {}
        if np.isnan(status[rows]).all():
            remedy = "If a blank status means no event, fill it in."
        elif np.isnan(stop[rows]).all():
            remedy, answers = _other_times(roles, columns, lost is others)
        elif lost is others and roles.weight is None:
            remedy += (
                f" If they are outside a case-cohort sample, name its weights as {field('weight')}."
            )
        reasons = "; ".join(one.reason for one in auditor.audit().exclusions)
        raise roles.doubt(
            f"Leaving out incomplete rows would lose {(lost & ~kept).sum():,} of the {lost.sum():,} "
            f"subjects {who} the event (rows {listing(auditor.shown[rows])}; {reasons}), which would "
            f"bias every result. {remedy}",
            allow=("lost_rows", "Leave them out all the same"),
            others=answers,
        )


def _other_times(roles: Roles, columns: pd.Index, censored: bool) -> tuple[str, Answers]:
    """Where the lost subjects' times may be, judging by the columns' names."""
    holds = "last|follow|contact|censor" if censored else "death|died|event"
    likely = [
        name
        for name in columns
        if name not in (*roles.times, roles.event)
        and re.search(holds, str(name), re.IGNORECASE)
        and re.search("day|month|year|time|date", str(name), re.IGNORECASE)
    ]
    lists = [[*roles.times, name] if censored else [name, *roles.times] for name in likely[:2]]
    example = lists[0] if lists else [*roles.times, "the other"]
    remedy = "If their times are in another column, " + say(
        f"name both, as time={example!r}; if their follow-up ended on a closing date, "
        "give closing=.",
        f"choose it under {field('other_time')}; if their follow-up ended on one day, "
        f"give a {field('closing')}.",
    )
    return remedy, {
        f"Take their times from {name}": {"time": both}
        for name, both in zip(likely, lists, strict=False)
    }
