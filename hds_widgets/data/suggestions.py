"""Pairs of a follow-up time and its status, for a person to confirm.

Both the name and the values of a column must suit its part, and the two names must be about the same
endpoint. A column that could pair in two ways is in no suggestion.
"""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .columns import holds_lists, parse_numbers
from .file_notes import value_labels
from .status import is_self_evident, status_counts, status_key

MOST_STATUSES, FEWEST_TIMES, MOST_PAIRS = 4, 5, 3
SAMPLE = 5000
ANY, DEATH = "", "death"

_UNIT = r"(?:day|week|month|year)s|yrs"
_TIME = rf"time|duration|follow ?up|{_UNIT}|lenfol|aval|tte"
_STATUS = r"status|stat|events?|outcome|censor(?:ed|ing)?|cens|cnsr|observed|indicator|delta"
_FILLER = r"to|of|in|at|is|until|the|last|total|overall|obs|observation|fu|f|length"
_DEATH = r"death|dead|died|dth|deceased|mortality|vital|os|survival|surv|d"
# A status may be named by its endpoint alone.
_ENDPOINTS = {
    DEATH,
    "relapse",
    "recurrence",
    "recur",
    "progression",
    "failure",
    "rfs",
    "pfs",
    "dfs",
    "efs",
}
# An age, or a wait before follow-up, is a time too.
_NOT_FOLLOW_UP = r"\bage|birth|diag|onset|wait|visit|start|entry"
# With one of these, a time and a status alone would misread the table.
_STARTS = {"start", "tstart", "entry", "start time", "entry time"}


def _words(name: Hashable) -> str:
    """In lower case, with OS.time, futime and TimeToDeath taken apart."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", str(name)).lower()
    spaced = re.sub(r"(time|status|stat|days|months|years)\b|\b(?=time)", r" \1", spaced)
    return " ".join(re.sub(r"\btime(?!s\b)", "time ", spaced).split())


def _endpoint(words: str, part: str) -> str:
    """What a name is about, once the words for its part are gone."""
    rest = re.sub(rf"\b(?:{part}|{_FILLER})\b", " ", words)
    return " ".join(dict.fromkeys(re.sub(rf"\b(?:{_DEATH})\b", DEATH, rest).split()))


def _stem(words: str) -> list[str]:
    return re.sub(rf"\b(?:{_TIME}|{_STATUS})\b", " ", words).split()


def _covers(times: pd.Series, statuses: pd.Series) -> bool:
    """A time such as days_to_death, which one status lacks, is only half of the follow-up."""
    is_known = pd.Series(~np.isnan(parse_numbers(times)[0]))
    keys = [status_key(value) for value in statuses]
    return bool(is_known.groupby(pd.Series(keys, dtype=object), sort=False).any().all())


def _could_be_time(values: pd.Series) -> bool:
    if holds_lists(values):
        return False
    numbers = parse_numbers(values)[0]
    return bool(
        (numbers > 0).mean() >= 0.8 and len(np.unique(numbers[numbers > 0])) >= FEWEST_TIMES
    )


def _could_be_status(values: pd.Series) -> bool:
    counts = {} if holds_lists(values) else status_counts(values)
    return 2 <= len(counts) <= MOST_STATUSES and sum(counts.values()) >= 0.7 * len(values)


def suggest(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The arguments of each likely pair. They name an event value only where it is self-evident."""
    names = {name: _words(name) for name in frame.columns}
    if frame.empty or not frame.columns.is_unique or _STARTS & set(names.values()):
        return []
    sample = frame.iloc[:: 1 + len(frame) // SAMPLE]
    times = {
        name: _endpoint(words, f"{_TIME}|event|^t$")
        for name, words in names.items()
        if (re.search(rf"\b(?:{_TIME})\b", words) or words == "t")
        and not re.search(_NOT_FOLLOW_UP, words)
        and _could_be_time(sample[name])
    }
    known = {ANY, *_ENDPOINTS, *times.values()}
    statuses = {
        name: endpoint
        for name, words in names.items()
        if name not in times
        and (endpoint := _endpoint(words, f"{_STATUS}|^e$")) in known
        and (re.search(rf"\b(?:{_STATUS})\b|^e$", words) or (endpoint and len(words) > 1))
        and _could_be_status(sample[name])
    }
    candidates = [(one, other) for one in times for other in statuses]
    alike = [(one, other) for one, other in candidates if times[one] == statuses[other]]
    # Beside OS.time, OS is a closer match than vital_status.
    twins = [(one, other) for one, other in alike if _stem(names[one]) == _stem(names[other])]
    paired = {name for pair in twins for name in pair}
    # Failing those, follow-up that names no endpoint goes with the only status, or the reverse.
    pairs = twins + [pair for pair in alike if paired.isdisjoint(pair)] or [
        (one, other)
        for one, other in candidates
        if ANY in (both := {times[one], statuses[other]}) and both <= {ANY, *_ENDPOINTS}
    ]
    uses = Counter(name for pair in pairs for name in pair)
    sure = [pair for pair in pairs if uses[pair[0]] == uses[pair[1]] == 1]
    sure = [(time, event) for time, event in sure if _covers(sample[time], sample[event])]
    return [_arguments(frame, *pair) for pair in sure[:MOST_PAIRS]]


def _arguments(frame: pd.DataFrame, time: Hashable, event: Hashable) -> dict[str, Any]:
    arguments: dict[str, Any] = {"time": time, "event": event}
    if is_self_evident(frame[event], value_labels(frame, event)):
        arguments["event_value"] = [1]
    if unit := re.search(r"\b(day|week|month|year)s?\b", _words(time)):
        arguments["time_unit"] = f"{unit[1]}s"
    return arguments
