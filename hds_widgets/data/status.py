"""Deciding which values of the status column are the event. Nothing is guessed."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from .arrays import Bools
from .columns import NO_NUMBER_WORDS
from .errors import DataError, listing

# These can mean "no event". Beside two other values, a dash means that nobody knows.
_NOTHING = {"none", "-", "–", "—"}
_NO_STATUS = NO_NUMBER_WORDS - _NOTHING
# Under these names, 1 often means that the event did not happen.
_MAYBE_REVERSED = re.compile(
    r"cnsr|cens(or|ur|$|[^a-z])|zensi|alive|living|survived", re.IGNORECASE
)


def status_key(value: object) -> float | str | None:
    """What a status is compared by: 2, 2.0 and '2' agree, as do 'DEAD ' and 'dead'."""
    word = str(value).strip().casefold()
    if word in _NO_STATUS:
        return None
    try:
        number = float({"true": "1", "false": "0"}.get(word, word))
    except ValueError:
        return word
    return number if np.isfinite(number) else None


def as_values(event_value: object) -> list[object]:
    return (
        list(event_value)
        if isinstance(event_value, Iterable) and not isinstance(event_value, str)
        else [event_value]
    )


def status_counts(values: pd.Series) -> dict[float | str, int]:
    """How often each status occurs, missing ones aside; whole numbers are ints."""
    counts: dict[float | str, int] = {}
    for value, count in values.value_counts().items():
        key = status_key(value)
        if key is not None and count:
            key = int(key) if isinstance(key, float) and key.is_integer() else key
            counts[key] = counts.get(key, 0) + int(count)
    if len(counts.keys() - _NOTHING) > 1:
        counts = {key: count for key, count in counts.items() if key not in _NOTHING - {"none"}}
    return dict(sorted(counts.items(), key=lambda item: str(item[0])))


def contradicts(labels: dict[object, str]) -> bool:
    """Whether the labels of a 0/1 column say that 0 is the event."""
    return bool(_MAYBE_REVERSED.search(labels.get(1, "")))


def is_self_evident(values: pd.Series) -> bool:
    """Whether the column is 0/1 or boolean, under a name that does not reverse its meaning."""
    return set(status_counts(values)) <= {0, 1} and not _MAYBE_REVERSED.search(str(values.name))


def read_status(values: pd.Series, event_value: object, notes: list[str]) -> tuple[Bools, Bools]:
    """Which rows are events, and which have no status."""
    counts = status_counts(values)
    found = listing((f"{key!r} ({count:,} rows)" for key, count in counts.items()), 12)
    if event_value is None:
        if not is_self_evident(values):
            raise DataError(
                f"Column {values.name!r} holds {found}, and which is the event cannot be told "
                "from that. Say so with event_value=, as one value or a list."
            )
        event_value = 1
    wanted = as_values(event_value)
    absent = [value for value in wanted if status_key(value) not in counts]
    if len(absent) == len(wanted):
        raise DataError(
            f"There are no events: column {values.name!r} holds {found or 'nothing'}, and never "
            f"{listing(map(repr, wanted))}. Check the column and event_value=."
        )
    if absent:
        notes.append(f"event value {listing(map(repr, absent))} never occurs in {values.name!r}")
    censored = [key for key in counts if key not in set(map(status_key, wanted))]
    if len(censored) > 1:
        notes.append(
            f"counted as censored: {listing(f'{key!r} ({counts[key]:,} rows)' for key in censored)}"
        )
    codes, distinct = pd.factorize(values)
    keys = [*map(status_key, distinct), None]  # factorize codes a missing value as -1
    events = {status_key(value) for value in wanted} - {None}
    return np.array([key in events for key in keys])[codes], np.array(
        [key not in counts for key in keys]
    )[codes]
