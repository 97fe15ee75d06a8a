"""Rows that are not subjects, and subjects whose loss would bias everything."""

import re

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..audit import Auditor
from ..columns import column, examples, text
from ..errors import listing
from ..roles import Roles

SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|overall|mean|average|avg|median|mittelwert|moyenne"
    r"|min(imum)?|max(imum)?|s\.?d\.?|std\.?( ?dev\.?)?|stdev|standard deviation|sem?|iqr|count|n)"
    r"\s*(\(.*\))?:?",
    re.IGNORECASE,
)
_SEARCHED_ROWS = 2000


def doubt_summary_rows(frame: pd.DataFrame, roles: Roles, shown: pd.Index) -> None:
    """Rows that have a time, and a word such as "Total" where the others have an identifier."""
    if roles.allows("summary_rows"):
        return
    tail = frame.iloc[-_SEARCHED_ROWS:, :3]
    timed = column(frame, roles.times[0], "time").iloc[-_SEARCHED_ROWS:].notna().to_numpy()
    for cells in (tail.index.to_series(), *(tail.iloc[:, at] for at in range(tail.shape[1]))):
        if cells.dtype.kind in "biufMm":
            continue
        words = text(cells).set_axis(shown[-_SEARCHED_ROWS:])
        found = np.array([bool(SUMMARY.fullmatch(word)) for word in words])
        if not (found & timed).any():
            continue
        # Elsewhere "Max" is a name, "SD" stable disease and "Average" a grade.
        others = words[~found]
        in_identifiers = others.nunique() > 0.9 * len(others)
        closing = found[np.argmax(found) :].all() and words[found].is_unique
        certain = words[found].str.contains("total|sum|gesamt|mean|median", case=False).any()
        several = found.sum() > 1
        if (closing and (certain or several)) or (in_identifiers and len(others) > 5 and certain):
            raise roles.doubt(
                f"The table seems to have summary rows: {examples(words, found)}. They would count "
                "as subjects, so remove them.",
                allow=("summary_rows", "Count them as subjects"),
            )


def doubt_lost_rows(
    subject: Ints, stop: Floats, status: Floats, roles: Roles, auditor: Auditor
) -> None:
    """Nearly all who had the event, or nearly all who had not, are left out, but not the others."""
    if roles.allows("lost_rows") or auditor.kept.all():
        return

    def subjects(rows: Bools) -> Bools:
        return np.bincount(subject[rows & (subject >= 0)], minlength=subject.max() + 1) > 0

    kept, cases = subjects(auditor.kept), subjects(status == 1)
    others = subjects(~np.isnan(status) | ~np.isnan(stop)) & ~cases
    for lost, rest, who in (
        (others, cases, "without the event, so there would be next to no censoring"),
        (cases, others, "with the event"),
    ):
        if lost.sum() > 1 and rest.any() and kept[lost].mean() <= 0.1 and kept[rest].mean() >= 0.5:
            rows = (lost & ~kept)[subject] & (subject >= 0)
            reasons = "; ".join(auditor.audit().lines(name_rows=False)[1:2])
            remedy = (
                "If a blank status means no event, fill it in."
                if np.isnan(status[rows]).all()
                else "If their times are in another column, name both, as "
                f"time=[{roles.times[0]!r}, 'the other']; if their follow-up ended on a closing "
                "date, give closing=."
                if np.isnan(stop[rows]).all()
                else "Fill in what they lack, or choose other markers."
            )
            raise roles.doubt(
                f"Leaving out incomplete rows would lose {(lost & ~kept).sum():,} of the "
                f"{lost.sum():,} subjects {who} (rows {listing(auditor.shown[rows])}; {reasons}). "
                f"{remedy}",
                allow=("lost_rows", "Leave them out all the same"),
            )
