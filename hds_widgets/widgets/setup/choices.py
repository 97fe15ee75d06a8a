"""What can be said of the form's arguments before a cohort is built from them."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ...data.columns import as_values, column
from ...data.errors import DataError, Doubt, listing
from ...data.roles import DESIGN, Roles
from ...data.status import status_counts
from ...data.time_scale import holds_dates
from ...data.wording import FIELDS, field

Arguments = dict[str, Any]
ROLES = ("time", "event", "origin", "subject", "visit", "start")


def formula(frame: pd.DataFrame, arguments: Arguments) -> str:
    """That of the markers, if Python gave one."""
    markers = arguments.get("markers")
    return markers if isinstance(markers, str) and markers not in frame.columns else ""


def columns_of(arguments: Arguments, role: str) -> list[Any]:
    names = arguments.get(role, [])
    if names is False:
        return []
    # For the other roles a tuple is one label, as in pandas.
    takes_several = role in ("markers", "missing", "strata", "group")
    return as_values(names) if takes_several or isinstance(names, list | pd.Index) else [names]


def has_dates(frame: pd.DataFrame, arguments: Arguments) -> bool:
    times = [name for name in columns_of(arguments, "time") if name in frame.columns]
    return any(holds_dates(column(frame, name, "time")) for name in times)


def _refuse_absent(frame: pd.DataFrame, arguments: Arguments) -> None:
    """They are forgotten only on request, since the next reading may well have them again."""
    roles = [*ROLES, *DESIGN, "missing", *["markers"] * (not formula(frame, arguments))]
    absent: list[Hashable] = []
    changes: Arguments = {}
    for role in roles:
        names = columns_of(arguments, role)
        if lacking := [name for name in names if name not in frame.columns]:
            absent += lacking
            rest = [name for name in names if name not in lacking]
            kept = {name: arguments[role][name] for name in rest} if role == "missing" else rest
            changes[role] = kept or None
    if absent:
        raise Doubt(
            f"This table has no column {listing(map(repr, dict.fromkeys(absent)))}, which you chose. "
            "Correct the file and read it again, or choose other columns.",
            {"Forget the columns that are not there": changes},
        )


def still_to_choose(frame: pd.DataFrame, arguments: Arguments) -> list[str]:
    """The labels of the fields. What is wrong already is refused without waiting for them."""
    _refuse_absent(frame, arguments)
    chosen = {name for name, value in arguments.items() if value is not False}
    has_status = "closing" not in chosen
    if {"time", "event"} <= chosen:
        given: Arguments = {
            name: arguments.get(name) for name in ("time", "event", "closing", *DESIGN)
        }
        has_status = Roles(markers=(), **given).status is not None
    if has_status and "event" in chosen and "event_value" not in chosen:
        _refuse_one_status(column(frame, arguments["event"], "status"))
    if {"visit", "start"} <= chosen:
        raise DataError(f"Choose either {field('visit')} or {field('start')}, not both.")
    needed = {
        "time": True,
        "origin": has_dates(frame, arguments),
        "event": has_status,
        "event_value": has_status and "event" in chosen,
        "markers": True,
        "subject": "visit" in chosen,
    }
    return [field(name) for name, is_needed in needed.items() if is_needed and name not in chosen]


def _refuse_one_status(cells: pd.Series) -> None:
    counts = status_counts(cells)
    if not counts:
        raise DataError(f"Column {cells.name!r} is empty. Choose another as {field('event')}.")
    if len(counts) == 1:
        raise DataError(
            f"Column {cells.name!r} holds nothing but {next(iter(counts))}, so it does not tell who "
            f"had the event. Choose another as {field('event')}, or correct the file. Tick that "
            "value only if it means the event."
        )


def with_codes(arguments: Arguments, name: Hashable, codes: list[Any]) -> Arguments:
    """The change that gives one column these codes for missing, and no others."""
    missing = {**arguments.get("missing", {}), name: codes}
    return {"missing": {name: codes for name, codes in missing.items() if as_values(codes)} or None}


def unusual(frame: pd.DataFrame, arguments: Arguments) -> dict[str, Arguments]:
    """The choices that the main fields do not show, in words, each with the change that undoes it."""
    found: dict[str, Arguments] = {}
    if text := formula(frame, arguments):
        found[f"{FIELDS['markers']}: {text}"] = {"markers": None}
    for role in ("subject", "visit", "start", "closing", *DESIGN):
        if names := columns_of(arguments, role):
            found[f"{FIELDS[role]}: {listing(names)}"] = {role: None}
    if len(times := columns_of(arguments, "time")) > 1:
        found[f"Where {times[0]} is blank: {listing(times[1:])}"] = {"time": times[0]}
    if arguments.get("subject") is False:
        found["Rows are independent"] = {"subject": None}
    for name, codes in arguments.get("missing", {}).items():
        found[f"Missing in {name}: {listing(as_values(codes))}"] = with_codes(arguments, name, [])
    allowed = as_values(arguments.get("allow", []))
    for doubt in allowed:
        words = f"Allowed: {str(doubt).replace('_', ' ')}"
        found[words] = {"allow": [one for one in allowed if one != doubt] or None}
    return found
