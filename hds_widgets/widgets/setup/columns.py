"""The fields that hold the arguments of a cohort."""

from collections.abc import Callable, Hashable
from typing import Any

import ipywidgets
import pandas as pd

from ...data.columns import as_values, column
from ...data.errors import counted, listing
from ...data.file_notes import value_labels
from ...data.status import status_counts, status_key, status_spellings
from ..parts import row, styled
from ..private import PrivateList, PrivateText

ROLES = {
    "time": "Time",
    "event": "Event column",
    "subject": "Subject (optional)",
    "visit": "Visit time (optional)",
    "start": "Row start (optional)",
    "origin": "Start date (optional)",
}
# Each with its label, and what it is for.
DESIGN = {
    "weight": ("Sampling weight", "One a subject, as from a survey or a case-cohort study"),
    "strata": ("Strata", "Classes with their own baseline hazards, such as centres"),
    "group": ("Groups to compare", "Subgroups to show side by side"),
}
EVENT_VALUES = "Values that are the event"
COMPETING = "Values that compete with it"
NONE_COMPETE = "None of these"
MOST_STATUSES = 30
SEVERAL = "Hold Ctrl or ⌘ to choose several"
NOTHING = object()
# ``subject=False`` itself would be taken for a column called 0.
INDEPENDENT = object()


def list_box(description: str) -> ipywidgets.SelectMultiple:
    return ipywidgets.SelectMultiple(
        description=description, rows=6, tooltip=SEVERAL, **styled("grow")
    )


def offer(control: Any, options: list[tuple[str, Any]], chosen: Any) -> None:
    """Replace a list's options, selecting those of ``chosen`` that are among them."""
    if list(control.options) != options:
        control.value = ()  # or the browser looks for it at its old place in the new list
        control.options = options
    control.value = [value for _, value in options if value in chosen]


def _column_box(description: str, tooltip: str | None = None) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(description=description, tooltip=tooltip, **styled("grow"))


def _columns(arguments: dict[str, Any], role: str) -> list[Any]:
    names = arguments.get(role, [])
    return list(names) if isinstance(names, list | tuple | pd.Index) else [names]


def _code(text: str) -> float | str:
    """A typed code, as a number if it is one."""
    key = status_key(text)
    return key if isinstance(key, int | float) and not text.isalpha() else text


class ColumnFields:
    """Shows arguments, and calls ``edited`` with those that a person changes; None removes one."""

    def __init__(self, edited: Callable[..., None]) -> None:
        self._frame = pd.DataFrame()
        self._shown: dict[str, Any] = {}
        self._showing = self._codes_wait = False
        self.roles = {role: _column_box(label) for role, label in ROLES.items()}
        self.event_values = PrivateList(EVENT_VALUES, SEVERAL, **styled("grow"))
        self.competing = PrivateList(COMPETING, SEVERAL, **styled("grow"))
        self.competing.layout.display = "none"
        self.markers, self.logged = list_box("Markers"), list_box("Take the logarithm of")
        self.other_time = _column_box("Where time is blank, use")
        self.closing = ipywidgets.Combobox(
            description="Closing date",
            placeholder="2021-12-31, or a column",
            tooltip="Those with a blank event date are censored then",
            continuous_update=False,
            **styled("grow"),
        )
        self.coded = _column_box("Column with codes for missing")
        self.codes = PrivateText("Codes that mean missing", "such as -99, 999", **styled("grow"))
        self.design = {role: _column_box(*words) for role, words in DESIGN.items()}
        self.rows = [
            row(*self.roles.values(), kind="controls"),
            row(self.event_values, self.competing, self.markers, self.logged, kind="controls"),
        ]
        self.more = [
            row(*self.design.values(), kind="controls"),
            row(self.other_time, self.closing, self.coded, self.codes, kind="controls"),
        ]

        def edit(change: Any) -> None:
            if not self._showing:
                edited(**self._changes(change["owner"]))

        for line in (*self.rows, *self.more):
            for field in line.children:
                field.observe(edit, "value")

    def _changes(self, field: Any) -> dict[str, Any]:
        value: Any = None if field.value is NOTHING else field.value
        if field is self.roles["time"] or field is self.other_time:
            times = [box.value for box in (self.roles["time"], self.other_time)]
            times = list(dict.fromkeys(name for name in times if name is not NOTHING))
            return {"time": times if len(times) > 1 else next(iter(times), None)}
        if field is self.closing:
            columns = {str(name): name for name in self._frame.columns}
            return {"closing": columns.get(value, value.strip() or None)}
        if field is self.coded or field is self.codes:
            if self.coded.value is NOTHING:
                return {}
            # Codes that were typed before any column was chosen are meant for this one.
            if field is self.coded and not self._codes_wait:
                return {}
            words = filter(None, map(str.strip, self.codes.value.split(",")))
            return with_codes(self._shown, self.coded.value, list(map(_code, words)))
        if field is self.competing:
            named = [status for status in value if status is not None]
            # "None of these" and a status exclude each other, and the later choice holds.
            is_none = None in value and (not named or self._shown.get("competing_value") != [])
            return {"competing_value": [] if is_none else named or None}
        lists = {self.event_values: "event_value", self.markers: "markers", self.logged: "log"}
        if field in lists:
            return {lists[field]: list(value) or None}
        role = next(role for role, box in (self.roles | self.design).items() if box is field)
        return {role: False if value is INDEPENDENT else value}

    def show(self, frame: pd.DataFrame, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns the arguments with their lists cut down to what the fields could offer."""
        self._showing = True
        try:
            if frame is not self._frame:
                self._offer_columns(frame)
            self._show_columns(arguments)
            lists = {**self._show_statuses(arguments), **self._show_markers(arguments)}
        finally:
            self._showing = False
        shown = {**arguments, **lists}
        self._shown = {name: value for name, value in shown.items() if value is not None}
        return self._shown

    def _offer_columns(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        options = [("", NOTHING), *((str(name), name) for name in frame.columns)]
        for box in (*self.roles.values(), *self.design.values(), self.other_time, self.coded):
            independent = [("(independent)", INDEPENDENT)] * (box is self.roles["subject"])
            box.options = [*options, *independent]
            box.index = 0
        self.closing.options = [str(name) for name in frame.columns]
        self.codes.value = ""

    def _show_columns(self, arguments: dict[str, Any]) -> None:
        first, second, *_ = *_columns(arguments, "time"), NOTHING, NOTHING
        names = {box: arguments.get(role, NOTHING) for role, box in self.roles.items()}
        names |= {
            box: next(iter(_columns(arguments, role)), NOTHING) for role, box in self.design.items()
        }
        for box, name in {**names, self.roles["time"]: first, self.other_time: second}.items():
            known = name in list(self._frame.columns)
            box.value = INDEPENDENT if name is False else name if known else NOTHING
        self.closing.value = str(arguments.get("closing", ""))
        self._codes_wait = self.coded.value is NOTHING and bool(self.codes.value)
        if not self._codes_wait:
            codes = arguments.get("missing", {}).get(self.coded.value, [])
            self.codes.value = ", ".join(map(str, as_values(codes)))

    def _show_statuses(self, arguments: dict[str, Any]) -> dict[str, Any]:
        event, frame = self.roles["event"].value, self._frame
        cells = pd.Series([]) if event is NOTHING else column(frame, event, "event")
        counts = status_counts(cells)
        # Text is compared in lower case, but shown as the file spells it.
        words: dict[Any, str] = status_spellings(cells.unique())
        twin: dict[object, object] = {}
        # A labelled column may hold either the codes or the labels.
        for code, label in value_labels(frame, event).items():
            pair = status_key(code), status_key(label)
            words |= dict.fromkeys(pair, f"{pair[0]} = {label}")
            twin |= {pair[0]: pair[1], pair[1]: pair[0]}

        def wanted(name: str) -> list[object]:
            keys = map(status_key, as_values(arguments.get(name, [])))
            return [one for key in keys for one in (key, twin.get(key)) if one is not None]

        events, competing = wanted("event_value"), wanted("competing_value")
        options = [
            (f"{words.get(value, value)}  ({counted(count, 'row')})", value)
            for place, (value, count) in enumerate(counts.items())
            if place < MOST_STATUSES or value in events + competing
        ]
        offer(self.event_values, options, events)
        others = [(label, value) for label, value in options if value not in events]
        is_none = not as_values(arguments.get("competing_value"))
        offer(self.competing, [(NONE_COMPETE, None), *others], [None] if is_none else competing)
        named = [value for value in self.competing.value if value is not None]
        named.sort(key=competing.index)  # the causes keep the order in which they were given
        is_asked = bool(self.event_values.value) and len(others) > 1
        # Not by a class, since those of a script are fixed.
        self.competing.layout.display = None if is_asked or named else "none"
        return {
            "event_value": list(self.event_values.value) or None,
            "competing_value": [] if is_none else named or None,
        }

    def _show_markers(self, arguments: dict[str, Any]) -> dict[str, Any]:
        markers, columns = arguments.get("markers", []), list(self._frame.columns)
        is_formula = isinstance(markers, str) and markers not in columns
        taken = [
            *_columns(arguments, "time"),
            arguments.get("closing"),
            *(box.value for box in self.roles.values()),
        ]
        free = [(str(name), name) for name in columns if name not in taken]
        offer(self.markers, free, [] if is_formula else as_values(markers))
        chosen = [(str(name), name) for name in self.markers.value]
        offer(self.logged, chosen, as_values(arguments.get("log", [])))
        if is_formula:
            return {}
        return {"markers": list(self.markers.value) or None, "log": list(self.logged.value) or None}


def with_codes(arguments: dict[str, Any], name: Hashable, codes: list[Any]) -> dict[str, Any]:
    """The change that gives one column these codes for missing, and no others."""
    missing = {**arguments.get("missing", {}), name: codes}
    return {"missing": {name: codes for name, codes in missing.items() if as_values(codes)} or None}


def unusual(arguments: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The choices that the main fields do not show, in words, each with the change that undoes it."""
    found: dict[str, dict[str, Any]] = {}
    for role, (label, _) in DESIGN.items():
        if names := _columns(arguments, role):
            found[f"{label}: {listing(names)}"] = {role: None}
    if len(times := _columns(arguments, "time")) > 1:
        found[f"Where {times[0]} is blank: {listing(times[1:])}"] = {"time": times[0]}
    if "closing" in arguments:
        found[f"Closing date: {arguments['closing']}"] = {"closing": None}
    if arguments.get("subject") is False:
        found["Rows are independent"] = {"subject": None}
    for name, codes in arguments.get("missing", {}).items():
        found[f"Missing in {name}: {listing(as_values(codes))}"] = with_codes(arguments, name, [])
    allowed = as_values(arguments.get("allow", []))
    for doubt in allowed:
        found[f"Allowed: {doubt}"] = {"allow": [one for one in allowed if one != doubt] or None}
    return found
