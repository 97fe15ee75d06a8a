"""The fields that hold the arguments of a cohort."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
import pandas as pd

from ...data.columns import as_values
from ...data.status import status_key
from ...data.time_scale import DAYS_IN
from ...data.wording import FIELDS
from ..parts import Menu, styled
from ..private import PrivateHTML, PrivateText
from .choices import ROLES, Arguments, columns_of, formula, with_codes
from .layout import Topics, fields
from .statuses import StatusTicks
from .ticks import ColumnTicks, Ticks, glances

HINTS = {
    "time": "Until the event or the last contact; or that date",
    "event": "How follow-up ended. With an event date alone, give a closing date.",
    "origin": "When follow-up began",
    "subject": "What identifies a subject",
    "visit": "If there is one row a visit",
    "start": "If there is one row an interval, or late entry",
    "other_time": "Such as the last contact",
    "weight": "As from a survey or a case-cohort study",
}
NOTHING = object()
# ``subject=False`` itself would be taken for a column called 0.
INDEPENDENT = object()


def marker_ticks() -> ColumnTicks:
    return ColumnTicks(FIELDS["markers"], "Tick one, or several to combine them.", offers_log=True)


def _code(text: str) -> float | str:
    """A typed code, as a number if it is one."""
    key = status_key(text)
    return key if isinstance(key, int | float) and not text.isalpha() else text


class ColumnFields:
    """Shows arguments, and calls ``edited`` with those that a person changes; None removes one."""

    def __init__(self, edited: Callable[..., None]) -> None:
        self._frame = pd.DataFrame()
        self._glance = glances(self._frame)
        self._shown: Arguments = {}
        self._showing = self._codes_wait = False
        self.menus = {role: ipywidgets.Dropdown(description=FIELDS[role]) for role in HINTS}
        self._under = {role: PrivateHTML(**styled("soft")) for role in HINTS}
        self.boxes = {
            role: ipywidgets.VBox([self.menus[role], self._under[role]]) for role in HINTS
        }
        self.unit = Menu(FIELDS["time_unit"], lambda unit: edited(time_unit=unit or None))
        self.statuses = StatusTicks()
        self.markers = marker_ticks()
        self.design = {
            "strata": ColumnTicks(
                FIELDS["strata"], "Each has its own baseline hazard, as centres do."
            ),
            "group": ColumnTicks(FIELDS["group"], "They are shown side by side."),
        }
        self.closing = ipywidgets.Combobox(
            description=FIELDS["closing"],
            placeholder="Date or column",
            tooltip="Those with a blank event date are censored then",
            continuous_update=False,
        )
        self.coded = ipywidgets.Dropdown(description="Column with codes")
        self.codes = PrivateText(FIELDS["missing"], "such as -99, 999")
        self._lay_out()

        def edit(change: Any) -> None:
            if not self._showing:
                edited(**self._changes(change["owner"]))

        ticks = self.statuses.events, self.statuses.competing, self.markers, *self.design.values()
        for field in (*self.menus.values(), *ticks, self.closing, self.coded, self.codes):
            field.observe(edit, "value")
        self.markers.observe(edit, "logged")

    def _lay_out(self) -> None:
        box = self.boxes
        self.outcome = [
            fields(box["time"], box["origin"], self.unit.add_class("hds-slim")),
            fields(box["event"]),
            self.statuses.events,
            self.statuses.competing,
        ]
        self.topics = Topics(
            {
                "Several rows a subject": (
                    ("subject", "visit", "start"),
                    fields(box["subject"], box["visit"], box["start"]),
                ),
                "Dates, blanks and codes": (
                    ("other_time", "closing", "missing"),
                    fields(box["other_time"], self.closing, self.coded, self.codes),
                ),
                "Groups, strata and weights": (
                    ("group", "strata", "weight"),
                    fields(self.design["group"], self.design["strata"], box["weight"]),
                ),
            }
        )

    def _changes(self, field: Any) -> Arguments:
        value: Any = None if field.value is NOTHING else field.value
        if field in (time_menus := (self.menus["time"], self.menus["other_time"])):
            times = list(dict.fromkeys(one.value for one in time_menus if one.value is not NOTHING))
            return {"time": times if len(times) > 1 else next(iter(times), None)}
        if field is self.closing:
            columns = {str(name): name for name in self._frame.columns}
            return {"closing": columns.get(value, value.strip() or None)}
        if field is self.coded or field is self.codes:
            # Codes that were typed before any column was chosen are meant for this one.
            if self.coded.value is NOTHING or (field is self.coded and not self._codes_wait):
                return {}
            words = filter(None, map(str.strip, self.codes.value.split(",")))
            return with_codes(self._shown, self.coded.value, list(map(_code, words)))
        if field is self.markers:
            return {"markers": list(value) or None, "log": list(field.logged) or None}
        if field in (self.statuses.events, self.statuses.competing):
            return self.statuses.changes(field)
        role = next(role for role, one in (self.menus | self.design).items() if one is field)
        if isinstance(field, Ticks):
            return {role: list(value) if len(value) > 1 else next(iter(value), None)}
        return {role: False if value is INDEPENDENT else value}

    def show(self, frame: pd.DataFrame, arguments: Arguments) -> Arguments:
        """Returns the arguments without the statuses and markers that are no longer on offer."""
        self._showing = True
        try:
            if frame is not self._frame:
                self._offer_columns(frame)
            self._show_columns(arguments)
            shown = {**arguments, **self._show_markers(arguments)}
            event = self.menus["event"].value
            if event is NOTHING or event in columns_of(arguments, "time"):
                self.statuses.clear()
            else:
                shown |= self.statuses.show(frame, event, arguments)
        finally:
            self._showing = False
        self._shown = {name: value for name, value in shown.items() if value is not None}
        return self._shown

    def _offer_columns(self, frame: pd.DataFrame) -> None:
        self._frame, self._glance = frame, glances(frame)
        options = [("", NOTHING), *((str(name), name) for name in frame.columns)]
        for menu in (*self.menus.values(), self.coded):
            offered = (
                *options,
                *[("(independent)", INDEPENDENT)] * (menu is self.menus["subject"]),
            )
            if menu.options != offered:
                menu.options = offered
                menu.index = 0
        self.closing.options = [str(name) for name in frame.columns]
        self.codes.value = ""

    def _show_columns(self, arguments: Arguments) -> None:
        first, second, *_ = *columns_of(arguments, "time"), NOTHING, NOTHING
        columns = list(self._frame.columns)
        for role, menu in self.menus.items():
            name = {"time": first, "other_time": second}.get(role, arguments.get(role, NOTHING))
            menu.value = INDEPENDENT if name is False else name if name in columns else NOTHING
            seen = self._glance(menu.value)
            # The status's values are ticked below.
            words = seen.gaps if role == "event" else str(seen)
            self._under[role].value = escape(HINTS[role] if menu.value is NOTHING else words)
        unit = arguments.get("time_unit", "")
        units = {one: one or "not stated" for one in ("", *reversed(DAYS_IN), unit)}
        self.unit.offer(units, unit)
        self.closing.value = str(arguments.get("closing", ""))
        self._codes_wait = self.coded.value is NOTHING and bool(self.codes.value)
        if not self._codes_wait:
            codes = arguments.get("missing", {}).get(self.coded.value, [])
            self.codes.value = ", ".join(map(str, as_values(codes)))

    def _show_markers(self, arguments: Arguments) -> Arguments:
        """And the strata and groups, which are chosen from the same columns."""
        taken = [name for role in (*ROLES, "closing") for name in columns_of(arguments, role)]
        free = [name for name in self._frame.columns if name not in taken]
        for role, ticks in self.design.items():
            ticks.value = columns_of(arguments, role)
            ticks.offer(free, self._glance)
        is_formula = bool(formula(self._frame, arguments))
        given = [] if is_formula else as_values(arguments.get("markers", []))
        markers = [name for name in given if name not in taken]
        logged = [name for name in as_values(arguments.get("log", [])) if name in markers]
        self.markers.value, self.markers.logged = markers, logged
        self.markers.offer(free, self._glance)
        return {} if is_formula else {"markers": markers or None, "log": logged or None}
