"""Deciding which values of the status column are the event, and which compete. Nothing is guessed."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .audit import Auditor
from .causes import Key, Statuses
from .columns import NO_NUMBER_WORDS, as_values, cell_key, examples
from .errors import DataError, counted, listing
from .roles import Roles
from .rows import CENSORED, EVENT
from .wording import field, say

Labels = Mapping[Any, str]

MAX_COMPETING = 20

# These can mean "no event". Beside two other values, a dash means that nobody knows.
_NOTHING = {"none", "-", "–", "—"}
_NO_STATUS = NO_NUMBER_WORDS - _NOTHING
# Under these names or labels, 1 often means that the event did not happen.
_NO_EVENT = re.compile(
    r"cnsr|(?<!li)cens(?!us)|^cen$|zensi|alive|living|surviv(ed|or|ing|es?$)|^surv(ival)?$|free"
    r"|^(no|not|non|none|without|never|false)([^a-z]|$|event)|ongoing|lebt|lebend|vivant|\bvivo",
    re.IGNORECASE,
)
_EVENT = re.compile(
    r"^(yes|true)|dead|death|died|deceased|event|relaps|recur|progress|fail", re.IGNORECASE
)
_UNKNOWN_CODE = re.compile(r"-.*|9*[789]|8+|7+")
_UNKNOWN_WORDS = re.compile(
    r"^(u|nk|dk|ni|nask|asku|unk\W*|\?+|\.[a-z])$|unknown|missing|refused|no (data|info)|unbekannt"
    r"|(not|n.t) (known?|recorded|stated|assessed|asked)|inconnu|desconocid",
    re.IGNORECASE,
)


def status_key(value: object) -> Key | None:
    """What a status is compared by; None if it is missing."""
    key = cell_key(value)
    if isinstance(key, str):
        return None if key in _NO_STATUS else key
    return (int(key) if key.is_integer() else key) if np.isfinite(key) else None


def status_counts(values: pd.Series) -> dict[Key, int]:
    """How often each status occurs, missing ones aside; whole numbers are ints."""
    counts: dict[Key, int] = {}
    for value, count in values.value_counts().items():
        if (key := status_key(value)) is not None and count:
            counts[key] = counts.get(key, 0) + int(count)
    if len(counts.keys() - _NOTHING) > 1:
        counts = {key: count for key, count in counts.items() if key not in _NOTHING - {"none"}}
    return dict(sorted(counts.items(), key=lambda item: str(item[0])))


def status_spellings(values: Iterable[object]) -> dict[Key, str]:
    """How each status that is text is spelt: of several ways, the one that sorts first."""
    spellings = sorted((str(value).strip() for value in values), reverse=True)
    return {key: word for word in spellings if isinstance(key := status_key(word), str)}


def _says_event(label: str) -> bool:
    return bool(_EVENT.search(label)) and not _NO_EVENT.search(label)


def contradicts(labels: Labels) -> bool:
    """Whether the labels of a 0/1 column say that 0 is the event."""
    return bool(_NO_EVENT.search(labels.get(1, ""))) or _says_event(labels.get(0, ""))


def is_self_evident(values: pd.Series, labels: Labels | None = None) -> bool:
    """Whether the column is 0/1 or boolean, with no name or labels that leave 1 in doubt."""
    if labels and (0 in labels or 1 in labels):
        confirmed = _says_event(labels.get(1, "")) or _NO_EVENT.search(labels.get(0, ""))
        if contradicts(labels) or not confirmed:
            return False
    return set(status_counts(values)) <= {0, 1} and not _NO_EVENT.search(str(values.name))


def read_status(
    values: pd.Series, labels: Labels, roles: Roles, auditor: Auditor
) -> tuple[Floats, Statuses]:
    """Each row's ``Rows.cause``, or NaN for no status. A code and its label are the same."""
    counts = status_counts(values)
    # The column may hold either codes or labels, so each maps to the other.
    other = {status_key(code): label for code, label in labels.items()}
    other |= {status_key(label): code for code, label in labels.items()}

    def tally(keys: list[Key], most: int = 12) -> str:
        named = (f"{key!r} = {other[key]!r}" if key in other else repr(key) for key in keys)
        pairs = zip(named, keys, strict=True)
        return listing((f"{name} ({counted(counts[key], 'row')})" for name, key in pairs), most)

    def meant(value: object) -> list[Key]:
        key = status_key(value)
        if key is None or key in counts:
            return [] if key is None else [key]
        translated = status_key(other.get(key))
        return [one for one in counts if one == translated or status_key(other.get(one)) == key]

    if roles.event_value is None and not is_self_evident(values, labels):
        raise DataError(
            f"Column {values.name!r} holds {tally(list(counts))}, and which is the event "
            "cannot be told from that. "
            + say(
                "Say so with event_value=, as one value or a list.",
                f"Tick it under {field('event_value')}.",
            )
        )
    wanted = as_values(1 if roles.event_value is None else roles.event_value)
    events = {key for value in wanted for key in meant(value)}
    if not events:
        raise DataError(
            f"There are no events: column {values.name!r} holds "
            f"{tally(list(counts)) or 'nothing'}, and never {listing(map(repr, wanted))}. "
            f"Check the column and {field('event_value')}."
        )
    if absent := [value for value in wanted if not meant(value)]:
        auditor.warn(f"event value {listing(map(repr, absent))} never occurs in {values.name!r}")

    named = [] if roles.competing_value is None else as_values(roles.competing_value)
    competing = list(dict.fromkeys(key for value in named for key in meant(value)))
    if shared := [key for key in competing if key in events]:
        raise DataError(
            f"{tally(shared)} is both the event and a competing event. Give it as "
            f"{field('event_value')} or as {field('competing_value')}, not both."
        )
    if len(competing) > MAX_COMPETING:
        raise DataError(
            f"{len(competing):,} competing causes is beyond the limit of {MAX_COMPETING}. Give the "
            "rarer ones one status value."
        )
    if absent := [value for value in named if not meant(value)]:
        auditor.warn(
            f"competing value {listing(map(repr, absent))} never occurs in {values.name!r}"
        )

    rows, distinct = pd.factorize(values)
    keys = [*map(status_key, distinct), None]  # factorize codes a missing value as -1
    censored = [key for key in counts if key not in events and key not in competing]
    unknown = [key for key in censored if _may_be_unknown(key, other.get(key), counts)]
    if unknown and len(censored) > 1 and not roles.allows("status"):
        cells = examples(values, np.array([key in unknown for key in keys])[rows])
        raise roles.doubt(
            f"Column {values.name!r} has {cells}. That is often a code for an unknown status, and "
            "an unknown status is not censoring.",
            codes=(values.name, unknown),
            allow=("status", "Count them as censored"),
        )
    gists = set(map(_gist, events)) - {""}
    alike = [key for key in censored if _reads_like(_gist(key), gists, len(censored) > 1)]
    if alike and not roles.allows("status"):
        both = [*wanted, *alike]
        raise roles.doubt(
            f"Column {values.name!r} has {tally(alike)}, which reads like the event but would "
            "count as censored." + say(f" If it is the event, give event_value={both!r}.", ""),
            allow=("status", "Count them as censored"),
            others={"They are the event too": {"event_value": both}},
        )
    if len(censored) > 1:
        note = f"counted as censored: {tally(censored, 8)}"
        if any(isinstance(key, str) for key in censored):
            auditor.quote(note, f"{len(censored):,} different statuses are counted as censored")
        else:
            auditor.notes.append(note)
    causes = (tuple(key for key in counts if key in events), *((key,) for key in competing))
    words = status_spellings(distinct)
    codes = {key: cell_key(other[key]) for key in words if key in other}
    words |= {key: str(other[key]) for key in counts if key in other and key not in words}
    # A misspelt competing value settles nothing.
    is_settled = len(censored) < 2 or (
        roles.competing_value is not None and bool(competing or not named)
    )
    code: dict[Key | None, int] = dict.fromkeys(censored, CENSORED)
    code |= {key: number for number, cause in enumerate(causes, EVENT) for key in cause}
    return (
        np.array([code.get(key, np.nan) for key in keys], dtype=float)[rows],
        Statuses(values.name, causes, tuple(censored), words, is_settled, codes=codes),
    )


def _gist(key: Key) -> str:
    """The same for "Dead", "died.", "<b>dead</b>" and "1:DECEASED"; empty for a number."""
    bare = re.sub(r"</?\w+>|&nbsp;|\*", "", key) if isinstance(key, str) else ""
    word = re.sub(r"^\d+\s*[:=]\s*|\.$", "", bare.strip())
    return re.sub(r"^(died|death|deceased)\b", "dead", word)


def _reads_like(gist: str, events: set[str], is_one_of_several: bool) -> bool:
    """A remark may follow the event, as in "dead (at home)", if another status can be the censoring."""
    remark = r"([\s,;:(]+(?!\W|free\b).*)?" if is_one_of_several else ""
    return any(re.fullmatch(re.escape(one) + remark, gist, re.DOTALL) for one in events)


def _may_be_unknown(key: Key, label: object, counts: dict[Key, int]) -> bool:
    words = key if isinstance(key, str) else label
    if isinstance(words, str):
        # "Died of unknown cause" is a known status.
        return bool(_UNKNOWN_WORDS.search(words)) and not (
            _EVENT.search(words) or re.search("alive|cause", words, re.IGNORECASE)
        )
    # Among causes numbered 1, 2, 3, …, a 7 or an 8 is one more.
    return bool(_UNKNOWN_CODE.fullmatch(str(key))) and not (key in (7, 8) and 6 in counts)
