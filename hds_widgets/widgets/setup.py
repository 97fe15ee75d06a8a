"""From a file or a table to a cohort, by pointing: nothing is chosen until a person chooses it."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets

from ..data.cohort import Cohort
from ..data.columns import column
from ..data.errors import DataError, DataWarning
from ..data.reading import SUFFIXES, read_bytes
from ..data.recipe import REQUIRED, Source, suggest
from ..data.status import as_values, status_counts, status_key
from ..figures.tables import html_text
from .parts import problem, row, set_class, styled, title

ROLES = {
    "time": "Time",
    "event": "Event column",
    "subject": "Subject (optional)",
    "visit": "Visit time (optional)",
    "start": "Row start (optional)",
    "origin": "Start date (optional)",
}
MOST_STATUSES = 30
SEVERAL = "Hold Ctrl or ⌘ to choose several"
NOTHING = object()


def list_box(description: str) -> ipywidgets.SelectMultiple:
    return ipywidgets.SelectMultiple(
        description=description, rows=6, tooltip=SEVERAL, **styled("grow")
    )


def offer(control: Any, options: list[tuple[str, Any]], chosen: Any) -> None:
    """Replace a list's options, selecting those of ``chosen`` that are among them."""
    if list(control.options) != options:
        control.options = options
    control.value = [value for _, value in options if value in chosen]


@contextmanager
def _collected_warnings() -> Iterator[list[warnings.WarningMessage]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        yield caught


class SetUp(ipywidgets.VBox):
    """Calls ``go(cohort, source, arguments)`` when its button is pressed."""

    def __init__(
        self,
        source: Any,
        arguments: dict[str, Any],
        go: Callable[[Cohort, Source, dict[str, Any]], None],
    ) -> None:
        super().__init__(**styled("setup"))
        self.source: Source | None = None
        self.cohort: Cohort | None = None
        self._file: Path | tuple[str, bytes] | None = None
        self._filling, self._reading_notes, self._formula = False, "", ""
        self._suggested: dict[str, Any] = {}
        self._event: Any = NOTHING
        self._extra = {
            name: value
            for name, value in arguments.items()
            if name in ("name", "time_unit", "interpolate")
        }
        nearby = sorted(str(path) for path in Path().iterdir() if path.suffix.lower() in SUFFIXES)
        self.path = ipywidgets.Combobox(
            options=nearby[:500],
            description="File",
            placeholder="Pick or type a path",
            continuous_update=False,
            **styled("grow"),
        )
        self.upload = ipywidgets.FileUpload(
            accept=",".join(SUFFIXES),
            description="Upload",
            tooltip="For files up to 10 MB; open larger ones by path",
        )
        self.sheet = ipywidgets.Text(
            description="Sheet",
            placeholder="if several",
            continuous_update=False,
            layout={"width": "150px"},
        )
        self.decimal = ipywidgets.Dropdown(
            options=[("from the file", None), ("point", "."), ("comma", ",")],
            description="Decimal mark",
        )
        self.preview, self.hint, self.audit = (
            ipywidgets.HTML(**styled("scroll")),
            ipywidgets.HTML(),
            ipywidgets.HTML(**styled("grow")),
        )
        self.accept = ipywidgets.Button(description="Use these")
        self.roles = {
            role: ipywidgets.Dropdown(description=label, **styled("grow"))
            for role, label in ROLES.items()
        }
        self.event_values, self.markers, self.logged = map(
            list_box, ("Values that are the event", "Markers", "Take the logarithm of")
        )
        self.go = ipywidgets.Button(description="Explore", button_style="primary", disabled=True)
        self.form = ipywidgets.VBox([
            self.preview, row(self.hint, self.accept), row(*self.roles.values(), kind="controls"),
            row(self.event_values, self.markers, self.logged, kind="controls"),
        ], **styled("hidden"))  # fmt: skip
        self.children = [
            row(self.path, self.upload, self.sheet, self.decimal),
            self.form,
            row(self.go, self.audit),
        ]
        self.audit.value = "Choose a CSV, Excel, Parquet, Stata, SPSS or SAS file with one row a subject or a visit."
        self.accept.on_click(lambda _: self.choose(**self._suggested))
        self.go.on_click(lambda _: self._go(go))
        self.path.observe(self._typed, "value")
        self.upload.observe(self._uploaded, "value")
        for option in (self.sheet, self.decimal):
            option.observe(self._read_again, "value")
        for control in (*self.roles.values(), self.event_values, self.markers, self.logged):
            control.observe(self._edited, "value")
        if isinstance(source, Source):
            self._load(source)
        elif source is not None:
            self.path.value = str(source)
        if self.source is not None:
            self.choose(
                **{name: value for name, value in arguments.items() if name not in self._extra}
            )

    @property
    def arguments(self) -> dict[str, Any]:
        chosen = {
            role: control.value
            for role, control in self.roles.items()
            if control.value is not NOTHING
        }
        lists = {"event_value": self.event_values, "markers": self.markers, "log": self.logged}
        chosen |= {name: list(control.value) for name, control in lists.items() if control.value}
        if "markers" not in chosen and self._formula:
            chosen["markers"] = self._formula
        return chosen

    def choose(self, **arguments: Any) -> None:
        """Set some of the form's fields, by the names that ``Cohort`` gives them, and check it."""
        assert self.source is not None
        frame, self._filling = self.source.frame, True
        try:
            for role, control in self.roles.items():
                if arguments.get(role) is not None:
                    column(frame, arguments[role], role)
                    control.value = arguments[role]
            if isinstance(markers := arguments.get("markers", self.markers.value), str):
                markers, self._formula = (
                    ([markers], "") if markers in frame.columns else ([], markers)
                )
            chosen = {
                role: control.value
                for role, control in self.roles.items()
                if control.value is not NOTHING
            }
            self._offer_statuses(chosen.get("event", NOTHING), arguments.get("event_value"))
            offer(
                self.markers,
                [(str(name), name) for name in frame.columns if name not in chosen.values()],
                markers,
            )
            offer(
                self.logged,
                [(str(name), name) for name in self.markers.value],
                arguments.get("log") or self.logged.value,
            )
            self._check()
        except DataError as error:
            self._refuse(problem(error))
        finally:
            self._filling = False

    def _offer_statuses(self, event: Any, given: Any) -> None:
        assert self.source is not None
        kept = self.event_values.value if event == self._event else ()
        counts = (
            {} if event is NOTHING else status_counts(column(self.source.frame, event, "event"))
        )
        self._event, wanted = (
            event,
            kept if given is None else list(map(status_key, as_values(given))),
        )
        offer(
            self.event_values,
            [
                (f"{value}  ({count:,} rows)", value)
                for value, count in list(counts.items())[:MOST_STATUSES]
            ],
            wanted,
        )

    def _check(self) -> None:
        assert self.source is not None
        arguments = self.arguments
        labels = {**ROLES, "event_value": "Values that are the event", "markers": "Markers"}
        needed = [*REQUIRED[:2], "event_value", "markers", *["subject"] * ("visit" in arguments)]
        if missing := [
            labels[name].split(" (")[0].lower() for name in needed if name not in arguments
        ]:
            self._refuse(f"Still to choose: {', '.join(missing)}.")
            return
        if "visit" in arguments and "start" in arguments:
            raise DataError("Choose either a visit time or a row start, not both.")
        with _collected_warnings():
            self.cohort = self.source.cohort(**self._extra, **arguments)
        self.audit.value = self._reading_notes + self.cohort._repr_html_()
        self.go.disabled = False

    def _refuse(self, html: str) -> None:
        self.cohort, self.go.disabled, self.audit.value = None, True, self._reading_notes + html

    def _go(self, go: Callable[[Cohort, Source, dict[str, Any]], None]) -> None:
        if self.cohort is not None and self.source is not None:
            try:
                go(self.cohort, self.source, {**self._extra, **self.arguments})
            except DataError as error:
                self._refuse(problem(error))

    def _edited(self, _: Any) -> None:
        if not self._filling:
            self.choose()

    def _typed(self, change: Any) -> None:
        if change["new"]:
            self._read(Path(change["new"]))

    def _read_again(self, _: Any) -> None:
        if self._file is not None:
            self._read(self._file)

    def _uploaded(self, change: Any) -> None:
        if change["new"]:
            (file,) = change["new"]
            self.path.value = ""
            self._read((file["name"], bytes(file["content"])))

    def _read(self, file: Path | tuple[str, bytes]) -> None:
        self._file, self.source, self._reading_notes = file, None, ""
        options = {"sheet": self.sheet.value or None, "decimal": self.decimal.value}
        try:
            with _collected_warnings() as caught:
                if isinstance(file, Path):
                    source = Source.of(file, **options)
                else:
                    source = Source.of_file(
                        read_bytes(file[1], file[0], **options), Path(file[0]), **options
                    )
        except DataError as error:
            set_class(self.form, "hidden", True)
            self._refuse(problem(error))
            return
        self._reading_notes = "".join(
            f"{escape(str(note.message))} " for note in caught if note.category is DataWarning
        )
        self._load(source)
        self.choose()

    def _load(self, source: Source) -> None:
        frame, self._filling = source.frame, True
        self.source, self._event, self._formula = source, NOTHING, ""
        self._suggested = suggest(frame)
        size = title(
            source.name or "Table", note=f"{len(frame):,} rows, {frame.shape[1]:,} columns"
        )
        self.preview.value = size + html_text(
            frame.iloc[:4, :20].astype(str).fillna("").map(lambda cell: cell[:24])
        )
        hints = ", ".join(
            f"{role.replace('_', ' ')}: {value[0] if isinstance(value, list) else value}"
            for role, value in self._suggested.items()
        )
        self.hint.value = escape(f"Suggested, by the names alone: {hints}") if hints else ""
        set_class(self.accept, "hidden", not hints)
        for control in self.roles.values():
            control.options = [("", NOTHING), *((str(name), name) for name in frame.columns)]
            control.index = 0
        self.markers.value = ()
        set_class(self.form, "hidden", False)
        self._filling = False
