"""A column that identifies subjects and repeats, in a table read as one row a subject."""

import re
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..columns import NO_NUMBER_WORDS, text
from ..errors import Doubt, listing
from ..wording import field, say

# The names of centres, families and treatments are left to the evidence of their values.
_SUBJECT = (
    r"patient(en)?|paciente|u?subj(ect)?|participant|person|individual|donor|bene|animal|mouse"
)
_NUMBER = r"id|identifier|key|no|nr|num|number|code|barcode|uuid"
_IDENTIFIES = re.compile(
    rf"(bcr|unique)?({_SUBJECT})({_NUMBER})?|(pa?t|customer)({_NUMBER})|(p|rand)?id|id({_SUBJECT})"
    r"|identifier|mrn|(nhs|hospital)(no|number)|seqn|pubcsnum"
)
# These name subjects in some tables, and matched sets, sites or trials in others.
_MAY_IDENTIFY = re.compile(
    rf"(cases?|record|member|study|(cases?)?submitter)({_NUMBER})|case|record|barcode|[ers]id"
)
_SEPARATOR = re.compile(r"[\W_]")
_MOST_COLUMNS = 50
_SAMPLE = 2000


def doubt_identifiers(
    frame: pd.DataFrame,
    used: list[Hashable],
    markers: pd.DataFrame,
    rows: Bools,
    start: Floats,
    stop: Floats,
    event: Bools,
    shown: pd.Index,
) -> None:
    """``rows`` are those that would count as subjects; ``used`` are the columns that have a part."""
    at = np.flatnonzero(rows)
    start, stop, event = start[at], stop[at], event[at]
    for name, named, values in _candidates(frame, used, markers):
        codes = _repeating(values if rows.all() else values.iloc[at])
        if codes is None or not (
            named or _share_outcomes(codes, values, at, stop, event) or _chain(codes, start, stop)
        ):
            continue
        sizes = np.bincount(codes[codes >= 0])
        first = codes[np.argmax((codes >= 0) & (sizes[codes] > 1))]
        called = "The index" if name is None else repr(name)
        name = "index" if name is None else name
        is_column = name in frame.columns
        joins = say(
            " Rows that repeat or complete each other are then joined; for (start, stop] rows add "
            "start=, and for one row a visit use Cohort.from_visits.",
            " If it is the subject, rows that repeat or complete each other are joined. For one row "
            f"a visit, also choose {field('visit')}; for one row an interval, {field('start')}.",
        )
        joins = f"{joins} Of several endpoints, keep the rows of one." * (
            not np.isfinite(start).any()
        )
        remedy = say(
            f" If it does identify them, {'reset_index(), and ' * (not is_column)}give "
            f"subject={name!r}.{joins} If the rows are independent, give subject=False.",
            joins if is_column else " If it does identify them, make it a column of the table.",
        )
        answers = {f"{name} is the subject": {"subject": name}} if is_column else {}
        raise Doubt(
            f"{called} seems to identify subjects, and repeats: {sizes.sum():,} rows hold "
            f"{np.count_nonzero(sizes):,} different values (rows {listing(shown[at[codes == first]], 4)} "
            f"share one). Each row would count as a subject.{remedy}",
            {**answers, "The rows are independent": {"subject": False}},
        )


def identifier_columns(frame: pd.DataFrame, used: list[Hashable]) -> list[Hashable]:
    """The unused columns that are named as subjects' identifiers are, and repeat no value."""
    return [
        name
        for at, name in enumerate(frame.columns)
        if _IDENTIFIES.fullmatch(_word(name))
        and name not in used
        and (values := frame.iloc[:, at]).is_unique
        and _could_identify(values)
    ]


def _word(name: Hashable) -> str:
    return _SEPARATOR.sub("", str(name).lower())


def _candidates(
    frame: pd.DataFrame, used: list[Hashable], markers: pd.DataFrame
) -> Iterator[tuple[Hashable, bool, pd.Series]]:
    """Columns and index levels of many whole numbers or texts, and whether their names suffice."""
    names, levels = [*frame.index.names, *frame.columns], frame.index.nlevels
    words = list(map(_word, names))
    sure, maybe = (
        [bool(one.fullmatch(word)) for word in words] for one in (_IDENTIFIES, _MAY_IDENTIFY)
    )
    is_settled = False  # whether a column that surely identifies subjects has been passed
    for at in sorted(range(len(names)), key=lambda at: (not sure[at], not maybe[at]))[
        :_MOST_COLUMNS
    ]:
        if names[at] in used or (
            names[at] is None and not _index_may_identify(markers, frame.index)
        ):
            continue
        values = (
            frame.index.get_level_values(at).to_series()
            if at < levels
            else frame.iloc[:, at - levels]
        )
        if _could_identify(values):
            yield names[at], sure[at] or (maybe[at] and not is_settled), values
            is_settled |= sure[at]


def _index_may_identify(markers: pd.DataFrame, index: pd.Index) -> bool:
    """Unnamed numbers that repeat with the same markers are a resample, which is meant."""
    if index.is_unique:
        return False
    return index.dtype.kind == "O" or bool(
        (markers.set_axis(index).duplicated() < index.duplicated()).any()
    )


def _could_identify(values: pd.Series) -> bool:
    kind, sample = values.dtype.kind, values.iloc[:: 1 + len(values) // _SAMPLE].dropna()
    if kind in "bMm" or (kind == "f" and (sample.to_numpy(float).round() != sample).any()):
        return False
    if kind not in "iuf":
        sample = text(sample)
        # Those who enter or leave on one date often share an outcome.
        if sample.head(20).str.match(r"\d\d?[-/.]\w+[-/.]\d+$|\d{4}-\d\d-\d\d\b").all():
            return False
    return bool(sample.nunique() >= min(np.sqrt(len(values)) / 2, len(sample) / 4))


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
