"""Which statuses compete, and which cause is judged."""

from typing import Any

from ..core.cache import cached, cached_last
from ..data.causes import Key
from ..data.cohort import Cohort
from ..data.columns import as_values
from ..data.errors import DataError
from ..data.status import MAX_COMPETING

Competing = tuple[Key, ...] | None
"""The statuses that compete; None leaves them as the cohort has them."""

_with_competing = cached_last(4)(Cohort.with_competing)
_for_cause = cached_last(MAX_COMPETING + 1)(Cohort.for_cause)


def judged(cohort: Cohort, competing: Competing, cause: str = "") -> Cohort:
    """The cohort with these statuses competing, and this cause as its event. It is kept."""
    if competing is not None:
        cohort = _with_competing(cohort, competing)
    return cohort if cause in ("", cohort.cause) else _for_cause(cohort, cause)


def as_competing(cohort: Cohort, values: object) -> Competing:
    """Status values, or their names, as the keys that they are compared by."""
    if values is None:
        return None
    known = other_statuses(cohort)
    keys: list[Any] = list(map(cohort.statuses.key_of, as_values(values)))
    if any(key not in known for key in keys):
        raise DataError(
            f"competing_value is {values!r}. Give a list of the statuses other than the event that "
            "occur in the cohort, or [] if none of them competes."
        )
    return tuple(dict.fromkeys(known[known.index(key)] for key in keys))


def as_cause(cohort: Cohort, cause: object) -> str:
    """The name of the cause with this name or status value."""
    return cohort.causes[cohort.statuses.find(cause)]


def competing_statuses(cohort: Cohort) -> tuple[Key, ...]:
    return sum(cohort.statuses.causes[1:], ())


@cached
def other_statuses(cohort: Cohort) -> list[Key]:
    """All but the event that the cohort was built with, in one order whichever of them compete."""
    return sorted((*competing_statuses(cohort), *cohort.statuses.censored), key=str)


def has_causes(cohort: Cohort) -> bool:
    return len(cohort.causes) > 1
