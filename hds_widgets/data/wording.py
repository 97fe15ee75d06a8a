"""A remedy is worded for whoever reads it: as Python, or in the words of the set-up form.

A message names an argument through ``field``, and puts any other Python in ``say``.
``tests/data/test_wording.py`` finds those that do not.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The form's label for each argument.
FIELDS = {
    "time": "Follow-up time",
    "time_unit": "Time unit",
    "origin": "Start date",
    "event": "Status",
    "event_value": "The event",
    "competing_value": "Competing events",
    "markers": "Markers",
    "subject": "Subject",
    "visit": "Visit time",
    "start": "Row start",
    "other_time": "Where time is blank",
    "closing": "Closing date",
    "missing": "Codes for missing",
    "weight": "Sampling weight",
    "strata": "Strata",
    "group": "Groups to compare",
    "sheet": "Sheet",
    "separator": "Separator",
    "header": "Header",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
}

_is_for_form = ContextVar("is_for_form", default=False)


@contextmanager
def for_the_form() -> Iterator[None]:
    token = _is_for_form.set(True)
    try:
        yield
    finally:
        _is_for_form.reset(token)


def say(python: str, form: str) -> str:
    return form if _is_for_form.get() else python


def field(name: str) -> str:
    """Such as origin=, or “Start date”."""
    return say(f"{name}=", f"“{FIELDS[name]}”")
