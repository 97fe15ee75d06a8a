"""The form. Nothing is chosen until a person chooses it."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from html import escape
from typing import Any

import ipywidgets
import pandas as pd
from traitlets import TraitError

from ...core.risk_sets import risk_sets
from ...data.cohort import Cohort
from ...data.columns import column
from ...data.errors import DataError, DataWarning, Doubt, counted
from ...data.file_notes import shown_rows, value_labels
from ...data.io import OPTIONS
from ...data.recipe import Source
from ...data.status import is_self_evident
from ...data.suggestions import suggest
from ...data.wording import FIELDS, for_the_form
from ...drawing.table import Table
from ...drawing.typeset.html import as_html
from ..parts import problem, set_class, styled
from ..private import PrivateHTML, button
from .check import Check
from .choices import ROLES, Arguments, columns_of, still_to_choose, unusual
from .columns import ColumnFields
from .file import FileFields
from .layout import CHECK, MARKERS, names_field, step

Go = Callable[[Cohort, Source, Arguments], None]
WELCOME = (
    "Choose a CSV, Excel, Parquet, R, Stata, SPSS or SAS file with one row a subject or a visit."
)
QUESTION = (
    f"<b>Follow-up also ends in other ways.</b> Answer “{FIELDS['competing_value']}”. Until then "
    "they count as censoring, and no absolute risk is shown."
)
NO_CENSORING = (
    f"<b>Nobody is censored.</b> That is rare, so check the ticks under “{FIELDS['event_value']}”."
)


class SetUp(ipywidgets.VBox):
    """Calls ``go(cohort, source, arguments)`` when its button is pressed.

    ``arguments`` is the whole state of the form; the fields only show it and change it.
    """

    def __init__(
        self, source: Any, arguments: Arguments, go: Go, reading: dict[str, Any] | None = None
    ) -> None:
        super().__init__(**styled("setup", "form"))
        self.source: Source | None = None
        self.cohort: Cohort | None = None
        self.arguments = dict(arguments)
        self._earlier: Source | None = None
        self._reading_notes, self._needs_origin = "", False
        # Each maps the label of a button to the change that it makes.
        self._suggested: dict[str, Arguments] = {}
        self._answers: dict[str, Arguments] = {}
        self._undoing: dict[str, Arguments] = {}
        is_read = isinstance(source, Source)
        self.file = FileFields(
            source.reading if is_read else reading or {}, self._load, self._unreadable
        )
        self.columns = ColumnFields(self._edited)
        self.path = self.file.path
        self.markers, self.event_values = self.columns.markers, self.columns.statuses.events
        self.competing = self.columns.statuses.competing
        self.preview = PrivateHTML(value=WELCOME, **styled("preview"))
        self.hint = PrivateHTML(self.accept, **styled("hint"))
        self.settled = PrivateHTML(self.take_back, **styled("settled"))
        self.check = Check(self.answer)
        self.audit, self.go = self.check.audit, self.check.go
        self._lay_out()
        self.go.on_click(lambda _: self._go(go))
        if is_read:
            self.file.show(source)
            self._load(source, [])
        elif source is not None:
            self.file.open(str(source))

    def _lay_out(self) -> None:
        file, columns = self.file, self.columns
        self.options = ipywidgets.ToggleButton(
            description="Options", tooltip="How to read the file"
        )
        file.line.children += (self.options,)
        questions = [
            step(2, "When and how did follow-up end?", self.hint, *columns.outcome),
            step(3, MARKERS, self.markers),
        ]
        self.form = ipywidgets.VBox(
            [
                ipywidgets.Box(questions, **styled("questions")),
                columns.topics,
                self.settled,
                step(4, CHECK, self.check),
            ],
            **styled("folded"),
        )
        first = step(1, "Where are the data?", file.line, file.more, file.notice, self.preview)
        self.children = [first, self.form, file.busy]
        self._reveal()
        for toggle in (self.options, *columns.topics.buttons.values()):
            toggle.observe(lambda _: self._reveal(), "value")

    def choose(self, **changes: Any) -> None:
        """Change some arguments, by the names that ``Cohort`` gives them; None removes one."""
        assert self.source is not None
        frame, event = self.source.frame, changes.get("event")
        is_open = changes.get("event_value", self.arguments.get("event_value")) is None
        if is_open and event is not None:
            with suppress(DataError):  # the check says what is wrong with the column
                if is_self_evident(column(frame, event, "status"), value_labels(frame, event)):
                    changes["event_value"] = [1]  # as Cohort would take it
        self._change(changes)

    def accept(self, label: str) -> None:
        if label in self._suggested:
            self._edited(**self._suggested[label])

    def answer(self, label: str) -> None:
        """Settle the doubt that is shown. A second click on an old button finds nothing."""
        if label in self._answers:
            self._change(self._answers[label])

    def take_back(self, label: str) -> None:
        if label in self._undoing:
            self._change(self._undoing[label])

    def _edited(self, **changes: Any) -> None:
        """What was said about one column is not carried over to the next."""
        now = self.arguments
        replaced = {
            role for role in ROLES if role in now and changes.get(role, now[role]) != now[role]
        }
        times = columns_of(now, "time")[:1], columns_of({**now, **changes}, "time")[:1]
        stale = {
            "allow": bool(replaced),
            "time_unit": "time" in replaced and times[0] != times[1],
            "event_value": "event" in replaced,
            # A value that is no longer the event may well compete with it, so that is asked again.
            "competing_value": "event" in replaced or "event_value" in now.keys() & changes,
        }
        self._change({**{name: None for name in stale if stale[name]}, **changes})

    def _change(self, changes: Arguments) -> None:
        assert self.source is not None
        frame, merged = self.source.frame, {**self.arguments, **changes}
        self.arguments = {name: value for name, value in merged.items() if value is not None}
        try:
            with for_the_form(), self.file.busy.doing("Checking the table"):
                self.arguments = self.columns.show(frame, self.arguments)
                self._check(self.source)
        except DataError as error:
            self._refuse(error)
        except KeyboardInterrupt:  # or Explore would open the cohort of the earlier choices
            self._say("The check was interrupted. Change a field to start it again.")
            raise
        self._undoing = {
            f"{words} ✕": undo for words, undo in unusual(frame, self.arguments).items()
        }
        self.settled.value = "".join(button(label, "Take this back") for label in self._undoing)
        is_wanted = self._suggested and not {"time", "event"} <= self.arguments.keys()
        self.hint.value = "Suggested: " + "".join(map(button, self._suggested)) if is_wanted else ""

    def _check(self, source: Source) -> None:
        if left := ", ".join(still_to_choose(source.frame, self.arguments)):
            self._say(escape(f"Still to choose: {left}."), left)
            return
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # the audit is shown instead
            cohort = source.cohort(**self._usable())
        remarks = [QUESTION] * (not cohort.statuses.is_settled)
        remarks += [NO_CENSORING] * (not risk_sets(cohort).is_censored.any())
        self._say("".join(f'<div class="hds-ask">{one}</div>' for one in remarks), cohort=cohort)

    def _usable(self) -> Arguments:
        """Only visits can be interpolated."""
        return {
            name: value
            for name, value in self.arguments.items()
            if name != "interpolate" or "visit" in self.arguments
        }

    def _say(self, html: str, remedy: str = "", cohort: Cohort | None = None) -> None:
        self.cohort, self._answers = cohort, {}
        self.check.show(html + self._reading_notes, cohort)
        self._reveal(remedy)

    def _refuse(self, error: DataError | TraitError) -> None:
        answers = error.answers if isinstance(error, Doubt) else {}
        self._say(problem(error) + "".join(map(button, answers)), str(error))
        self._answers = answers

    def _reveal(self, remedy: str | None = None) -> None:
        """Show the fields that were asked for, and those that a message names."""
        topics = self.columns.topics
        if remedy is not None:
            self._needs_origin = "origin" in self.arguments or names_field(remedy, "origin")
            topics.reveal(remedy)
            self.options.value |= names_field(remedy, *set(OPTIONS) - {"sheet"})
        set_class(self.file.more, "hidden", not self.options.value)
        set_class(
            self.columns.boxes["origin"],
            "hidden",
            not (self._needs_origin or topics.is_open("closing")),
        )

    def _go(self, go: Go) -> None:
        if self.cohort is not None and self.source is not None:
            try:
                with for_the_form(), self.file.busy.doing("Opening"):
                    go(self.cohort, self.source, self._usable())
            except (DataError, TraitError) as error:  # a setting given beforehand may not suit it
                self._refuse(error)

    def _unreadable(self, error: DataError) -> None:
        """The choices wait for a file that can be read."""
        self.source, self._reading_notes, self.preview.value = None, "", problem(error)
        set_class(self.form, "folded", True)
        self._say("", str(error))

    def _load(self, source: Source, notes: list[str]) -> None:
        earlier, self.source, self._earlier = self._earlier, source, source
        self._reading_notes = "".join(
            f'<div class="hds-ask">{escape(note)}</div>' for note in notes
        )
        self._suggested = {_in_words(pair): pair for pair in suggest(source.frame)}
        self.preview.value = _preview(source.frame, is_new=earlier is None)
        set_class(self.form, "folded", False)
        if earlier is None:
            self.choose(**self.arguments)
        else:  # the doubts that were overruled were about that file
            self._change({} if earlier.path == source.path else {"allow": None})


def _in_words(pair: Arguments) -> str:
    event = "; 1 is the event" * ("event_value" in pair)
    return f"Use “{pair['time']}” and “{pair['event']}”{event}"


def _preview(frame: pd.DataFrame, is_new: bool) -> str:
    size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    cells = frame.iloc[:4, :20].astype(object)
    cells = cells.where(cells.notna(), "").map(
        lambda cell: f"{cell:.10g}" if isinstance(cell, float) else str(cell)[:24]
    )
    rows = cells.set_axis(shown_rows(frame)[:4])
    lines = [(rows.index.name or "", *rows.columns), *rows.itertuples(name=None)]
    table = as_html(Table("", tuple(tuple(map(str, line)) for line in lines)), styled=False)
    read = "" if is_new else f", read at {datetime.now():%H:%M:%S}"
    return (
        f"<details><summary>{size}{read}. See the first rows</summary><div>{table}</div></details>"
    )
