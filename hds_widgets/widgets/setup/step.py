"""The form, and its check of the cohort. Nothing is chosen until a person chooses it."""

import warnings
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
from traitlets import TraitError

from ...charts.tables import html_text
from ...data.cohort import Cohort
from ...data.columns import as_values, column
from ...data.errors import DataError, DataWarning, Doubt, counted
from ...data.file_notes import shown_rows
from ...data.recipe import Source, suggest
from ..parts import problem, row, set_class, styled, title
from ..private import PrivateHTML, button
from .columns import COMPETING, DESIGN, EVENT_VALUES, NONE_COMPETE, ROLES, ColumnFields, unusual
from .file import FileFields

Go = Callable[[Cohort, Source, dict[str, Any]], None]
WELCOME = (
    "Choose a CSV, Excel, Parquet, R, Stata, SPSS or SAS file with one row a subject or a visit."
)
QUESTION = (
    f"<b>Follow-up also ends in other ways.</b> Under “{COMPETING}”, choose any after which the event "
    f"cannot happen, such as death from another cause, or choose “{NONE_COMPETE}”. Until then they "
    "count as censoring, and no absolute risk is shown."
)


class SetUp(ipywidgets.VBox):
    """Calls ``go(cohort, source, arguments)`` when its button is pressed.

    ``arguments`` is the whole state of the form; the fields only show it and change it.
    """

    def __init__(
        self, source: Any, arguments: dict[str, Any], go: Go, reading: dict[str, Any] | None = None
    ) -> None:
        super().__init__(**styled("setup"))
        self.source: Source | None = None
        self.cohort: Cohort | None = None
        self.arguments: dict[str, Any] = {}
        self._given, self._reading_notes = arguments, ""
        self._suggested: dict[str, Any] = {}
        self._answers: dict[str, dict[str, Any]] = {}
        self._undoing: dict[str, dict[str, Any]] = {}
        self.file = FileFields(reading or {}, self._load, self._unreadable)
        self.columns = columns = ColumnFields(self._edited)
        self.path, self.event_values = self.file.path, columns.event_values
        self.markers, self.logged = columns.markers, columns.logged
        self.competing = columns.competing
        self.more = ipywidgets.ToggleButton(
            description="More",
            tooltip="Weights, strata and groups; a second time column, a closing date, codes for "
            "missing; how to read the file",
        )
        self.preview, self.hint = PrivateHTML(**styled("scroll", "preview")), PrivateHTML()
        self.accept = ipywidgets.Button(description="Use these")
        self.suggestion = row(self.hint, self.accept)
        self.settled = PrivateHTML(self.take_back, **styled("settled"))
        self.audit = PrivateHTML(self.answer, value=WELCOME, **styled("grow"))
        self.go = ipywidgets.Button(description="Explore", button_style="primary", disabled=True)
        self.form = ipywidgets.VBox(
            [self.preview, self.suggestion, *columns.rows, *columns.more, self.settled],
            **styled("hidden"),
        )
        self.children = [
            row(self.path, self.file.upload, self.more),
            self.file.more,
            self.form,
            row(self.go, self.audit, kind="verdict"),
        ]
        self._show_more()
        self.more.observe(self._show_more, "value")
        self.accept.on_click(lambda _: self._edited(**self._suggested))
        self.go.on_click(lambda _: self._go(go))
        if isinstance(source, Source):
            self._load(source, [])
        elif source is not None:
            self.path.value = str(source)

    def choose(self, **changes: Any) -> None:
        """Change some arguments, by the names that ``Cohort`` gives them; None removes one."""
        assert self.source is not None
        merged = {**self.arguments, **changes}
        self.arguments = {name: value for name, value in merged.items() if value is not None}
        try:
            self.arguments = self.columns.show(self.source.frame, self.arguments)
            self._check(self.source)
        except DataError as error:
            self._refuse(error)
        self._undoing = {f"{words} ✕": undo for words, undo in unusual(self.arguments).items()}
        self.settled.value = "".join(button(label, "Take this back") for label in self._undoing)
        taken = self._suggested.keys() <= self.arguments.keys()
        set_class(self.suggestion, "hidden", taken)

    def answer(self, label: str) -> None:
        """Settle the doubt that is shown. A second click on an old button finds nothing."""
        if label in self._answers:
            self.choose(**self._answers[label])

    def take_back(self, label: str) -> None:
        if label in self._undoing:
            self.choose(**self._undoing[label])

    def _edited(self, **changes: Any) -> None:
        """What was said about one column is not carried over to the next."""
        now = self.arguments
        replaced = {
            role for role in ROLES if role in now and changes.get(role, now[role]) != now[role]
        }
        stale = {"allow": bool(replaced), "event_value": "event" in replaced}
        # A value that is no longer the event may well compete with it, so that is asked again.
        stale["competing_value"] = "event" in replaced or "event_value" in now.keys() & changes
        self.choose(**{**{name: None for name in stale if stale[name]}, **changes})

    def _check(self, source: Source) -> None:
        arguments = self.arguments
        chosen = {name for name, value in arguments.items() if value is not False}
        for role in ROLES.keys() & chosen:
            for name in arguments[role] if isinstance(arguments[role], list) else [arguments[role]]:
                column(source.frame, name, role)
        has_status = "event" in chosen or "closing" not in chosen
        needed = {
            "time": ("time", True),
            "event": ("event column", has_status),
            "event_value": (EVENT_VALUES.lower(), has_status),
            "markers": ("markers", True),
            "subject": ("subject", "visit" in chosen),
        }
        if left := [
            words for name, (words, is_needed) in needed.items() if is_needed and name not in chosen
        ]:
            self._say(f"Still to choose: {', '.join(left)}.")
            return
        if {"visit", "start"} <= chosen:
            raise DataError("Choose either a visit time or a row start, not both.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # the audit is shown instead
            cohort = source.cohort(**self._usable())
        question = f"<div>{QUESTION}</div>" * (not cohort.statuses.is_settled)
        self._say(question + cohort._repr_html_(name_rows=True), cohort)

    def _usable(self) -> dict[str, Any]:
        """Only visits can be interpolated."""
        return {
            name: value
            for name, value in self.arguments.items()
            if name != "interpolate" or "visit" in self.arguments
        }

    def _say(self, html: str, cohort: Cohort | None = None) -> None:
        self.cohort, self.go.disabled, self._answers = cohort, cohort is None, {}
        self.audit.value = self._reading_notes + html

    def _refuse(self, error: DataError | TraitError) -> None:
        answers = error.answers if isinstance(error, Doubt) else {}
        self._say(problem(error) + "".join(map(button, answers)))
        self._answers = answers
        answered = {name for arguments in answers.values() for name in arguments}
        if any(f"{name}=" in str(error) for name in {"closing", "missing", *DESIGN} - answered):
            self.more.value = True  # the remedy is there

    def _go(self, go: Go) -> None:
        if self.cohort is not None and self.source is not None:
            try:
                go(self.cohort, self.source, self._usable())
            except (DataError, TraitError) as error:  # a setting given beforehand may not suit it
                self._refuse(error)

    def _show_more(self, _: Any = None) -> None:
        for line in (self.file.more, *self.columns.more):
            set_class(line, "hidden", not self.more.value)

    def _unreadable(self, error: DataError) -> None:
        self.source, self._reading_notes = None, ""
        set_class(self.form, "hidden", True)
        self.more.value = True  # the remedy is usually there
        self._say(problem(error))

    def _load(self, source: Source, notes: list[str]) -> None:
        frame, self.source = source.frame, source
        self._reading_notes = "".join(f"<div>{escape(note)}</div>" for note in notes)
        self._suggested = suggest(frame)
        size = f"{counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}"
        cells = frame.iloc[:4, :20].astype(object)
        cells = cells.where(cells.notna(), "").map(
            lambda cell: f"{cell:.10g}" if isinstance(cell, float) else str(cell)[:24]
        )
        self.preview.value = title(source.name or "Table", note=size) + html_text(
            cells.set_axis(shown_rows(frame)[:4])
        )
        hints = ", ".join(
            f"{role.replace('_', ' ')}: {' or '.join(map(str, as_values(value)))}"
            for role, value in self._suggested.items()
        )
        self.hint.value = escape(f"Suggested, by the names alone: {hints}")
        set_class(self.form, "hidden", False)
        # What was given in Python waits for the first file that can be read. Its labels then stay.
        given, self.arguments = self._given, {}
        self._given = {
            name: given[name] for name in given.keys() & {"name", "time_unit", "interpolate"}
        }
        self.choose(**given)
