"""A column that identifies subjects and repeats, in a table read as one row a subject."""

import re
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..columns import NO_NUMBER_WORDS, text
from ..errors import Doubt, listing

# The names of centres, families and treatments are left to the evidence of their values.
_SUBJECT = (
    r"patient(en)?|pat|pt|paciente|u?subj(ect)?|participant|person|individual|case|record|animal"
    r"|mouse|customer|member"
)
_IDENTIFIES = re.compile(
    rf"(bcr|unique)?(({_SUBJECT})(submitter)?(id|identifier|no|nr|num|number|code|barcode|uuid)?"
    rf"|(rand|study|[pse])?id|id({_SUBJECT}|no|nr|num|code)|identifier|mrn|nhs(no|number)|seqn|barcode)"
)
_MOST_COLUMNS = 50
_SAMPLE = 2000


def doubt_identifiers(
    frame: pd.DataFrame,
    used: list[Hashable],
    rows: Bools,
    start: Floats,
    stop: Floats,
    event: Bools,
    shown: pd.Index,
) -> None:
    """``rows`` are those that would count as subjects; ``used`` are the columns that have a part."""
    at = np.flatnonzero(rows)
    start, stop, event = start[at], stop[at], event[at]
    for name, named, values in _candidates(frame, used):
        codes = _repeating(values if rows.all() else values.iloc[at])
        if codes is None or not (
            named or _share_outcomes(codes, values, at, stop, event) or _chain(codes, start, stop)
        ):
            continue
        sizes = np.bincount(codes[codes >= 0])
        first = codes[np.argmax((codes >= 0) & (sizes[codes] > 1))]
        indexed = "" if name in frame.columns else "reset_index(), and "
        joins = "" if np.isfinite(start).any() else (
            " Rows that repeat or complete each other are then joined; for (start, stop] rows add "
            "start=, and for one row a visit use Cohort.from_visits."
        )  # fmt: skip
        answers = {} if indexed else {f"{name} is the subject": {"subject": name}}
        raise Doubt(
            f"{name!r} seems to identify subjects, and repeats: {sizes.sum():,} rows hold "
            f"{np.count_nonzero(sizes):,} different values (rows {listing(shown[at[codes == first]], 4)} "
            f"share one). Each row would count as a subject. If it does identify them, {indexed}give "
            f"subject={name!r}.{joins} If the rows are independent, give subject=False.",
            {**answers, "The rows are independent": {"subject": False}},
        )


def _candidates(
    frame: pd.DataFrame, used: list[Hashable]
) -> Iterator[tuple[Hashable, bool, pd.Series]]:
    """Columns and named index levels of whole numbers or text, those named like identifiers first."""
    names = [*frame.index.names, *frame.columns]
    named = [bool(_IDENTIFIES.fullmatch(re.sub(r"[\W_]", "", str(n).lower()))) for n in names]
    levels = frame.index.nlevels
    for at in sorted(range(len(names)), key=lambda at: not named[at])[:_MOST_COLUMNS]:
        if names[at] is None or names[at] in used:
            continue
        values = (
            frame.index.get_level_values(at).to_series()
            if at < levels
            else frame.iloc[:, at - levels]
        )
        if values.dtype.kind in "bMm":
            continue
        sample = values.iloc[:: 1 + len(values) // _SAMPLE].dropna()
        if (
            values.dtype.kind == "f"
            and not named[at]
            and (sample.to_numpy(float).round() != sample).any()
        ):
            continue
        if values.dtype.kind not in "iuf":
            sample = sample.astype(str)
            if not named[at] and sample.head(20).str.match(r"\d+[-/.]\w+[-/.]\d+").any():
                continue  # those who enter or leave on one date often share an outcome
        if sample.nunique() >= min(np.sqrt(len(values)) / 2, len(sample) / 4):
            yield names[at], named[at], values


def _repeating(values: pd.Series) -> Ints | None:
    """A number for each value, -1 if missing; None unless there are many, and some repeat."""
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # cells that are lists
        return None
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    repeated = np.flatnonzero(sizes > 1)
    if values.dtype.kind not in "iuf" and len(repeated):
        blank = text(pd.Series(distinct[repeated])).str.casefold().isin(NO_NUMBER_WORDS).to_numpy()
        codes, repeated = np.where(np.isin(codes, repeated[blank]), -1, codes), repeated[~blank]
    # Centres and treatments have fewer values than each value has rows.
    return codes if len(repeated) and len(sizes) ** 2 > max(sizes.sum(), 4) else None


def _share_outcomes(codes: Ints, values: pd.Series, at: Ints, stop: Floats, event: Bools) -> bool:
    """Whether rows with one value have one outcome, far more often than by chance."""
    if np.isnan(stop).any():
        return False
    known = codes >= 0
    codes, stop, event = codes[known], stop[known], event[known]
    last = np.zeros(codes.max() + 1, dtype=int)
    last[codes] = np.arange(len(codes))
    differs = (stop != stop[last][codes]) | (event != event[last][codes])
    repeated = np.bincount(codes) > 1
    alike = np.count_nonzero(repeated & (np.bincount(codes, differs) == 0))
    if alike < 0.9 * repeated.sum():
        return False
    chance = np.sum((np.unique(stop, return_counts=True)[1] / len(stop)) ** 2)
    if chance**alike > 1e-6:
        return False
    # The same time in another unit, or another endpoint's, also goes with the outcome.
    ranks = pd.Series(pd.factorize(values.iloc[at[known]], sort=True)[0]).rank()
    return bool(abs(ranks.corr(pd.Series(stop).rank())) < 0.9)


def _chain(codes: Ints, start: Floats, stop: Floats) -> bool:
    """Whether, among rows with one value, each starts where another stops."""
    if not np.isfinite(start).any():
        return False
    order = np.lexsort((start, codes))
    same = (np.diff(codes[order]) == 0) & (codes[order][1:] >= 0)
    joined = stop[order][:-1][same] == start[order][1:][same]
    return bool(joined.sum() >= 3 and joined.mean() >= 0.9)
