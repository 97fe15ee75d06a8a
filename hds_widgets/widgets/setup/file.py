"""The fields that choose a file and say how to read it."""

from collections.abc import Callable
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets

from ...data.errors import DataError
from ...data.io import SUFFIXES, Request, is_file
from ...data.recipe import Source
from ...data.wording import FIELDS, for_the_form
from ..parts import Busy, problem, row, styled
from ..private import PrivateHTML, PrivateMenu, PrivateText, PrivateUpload
from .layout import fields
from .uploads import save_upload

MOST_FILES, MOST_LINES = 500, 20
# The first choice of each option is the default of ``read_table``.
CHOICES: dict[str, dict[Any, str]] = {
    "separator": {
        None: "from the file", ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", r"\s+": "spaces"
    },
    "header": {"infer": "from the file", None: "none"}
    | {line: f"on line {line + 1}" for line in range(MOST_LINES)},
    "decimal": {None: "from the file", ".": "point", ",": "comma"},
}  # fmt: skip


def _nearby() -> list[str]:
    with suppress(OSError):  # the folder may have gone
        names = (path.name for path in Path().iterdir() if path.suffix.lower() in SUFFIXES)
        return sorted(name for name in names if not name.startswith((".", "~$")))[:MOST_FILES]
    return []


class FileFields:
    """Calls ``read(source, cautions)`` or ``failed(error)`` whenever the file is read."""

    def __init__(
        self,
        given: dict[str, Any],
        read: Callable[[Source, list[str]], None],
        failed: Callable[[DataError], None],
    ) -> None:
        self._read, self._failed = read, failed
        self._showing, self.busy = False, Busy()
        # The name of the file that the options were chosen for.
        self._suited: str | None = None
        self._last_read = ""
        self.path = PrivateText(
            "File", "Pick or type a path", self.open, options=_nearby(), **styled("grow")
        )
        self.path.observe(self._path_changed, "value")
        self.upload = PrivateUpload(SUFFIXES, self._uploaded, self._refused)
        self.again = ipywidgets.Button(
            description="Read again",
            tooltip="After you have corrected the file. Your choices are kept.",
            disabled=True,
        )
        self.again.on_click(lambda _: self.open(self.path.value))
        self.notice = PrivateHTML()
        self.sheet = PrivateMenu(FIELDS["sheet"], value=given.get("sheet") or "")
        self.fields: dict[str, Any] = {"sheet": self.sheet}
        # A list holds the words alone, since it takes a value of None for nothing chosen.
        self._meanings: dict[str, dict[str, Any]] = {}
        for name, choices in CHOICES.items():
            value = given.get(name, next(iter(choices)))
            offered = {**choices, value: choices.get(value, repr(value))}
            self._meanings[name] = {words: choice for choice, words in offered.items()}
            self.fields[name] = ipywidgets.Dropdown(
                options=list(offered.values()), value=offered[value], description=FIELDS[name]
            )
        self.fields["encoding"] = ipywidgets.Text(
            given.get("encoding") or "",
            description=FIELDS["encoding"],
            placeholder="such as cp1251",
            continuous_update=False,
        )
        for box in self.fields.values():
            box.observe(self._option_changed, "value")
        self.line = row(self.path, self.sheet, self.upload, self.again, kind="file")
        self.more = fields(*(box for box in self.fields.values() if box is not self.sheet))

    @property
    def options(self) -> dict[str, Any]:
        """Those of ``read_table`` that are not its defaults."""
        return {
            name: self._meanings[name][box.value] if name in CHOICES else box.value
            for name, box in self.fields.items()
            if (box.index if name in CHOICES else box.value)
        }

    def show(self, source: Source) -> None:
        """Of a table that has been read already."""
        if source.path is not None:
            self._show_path(str(source.path), keep_options=True)
            self._suited, self.sheet.options = source.path.name, source.sheets

    def open(self, path: str, name: str = "") -> None:
        """``name`` is the file's own, if it was saved under another."""
        name = name or (self._suited if path == self._last_read else None) or Path(path).name
        # Options that suited another file may be out of sight. A mistyped name is no other file.
        self._show_path(path, keep_options=self._suited in (None, name) or not is_file(path))
        if path:
            self._open(name)

    def _show_path(self, path: str, keep_options: bool) -> None:
        self._showing = True
        self.path.value, self.path.options = path, _nearby()
        self.again.disabled, self.notice.value = not path, ""
        if not keep_options:
            self._suited = None
            for option, box in self.fields.items():
                box.value = box.options[0] if option in CHOICES else ""
        self._showing = False

    def _path_changed(self, change: Any) -> None:
        if not self._showing:
            self.open(change["new"])

    def _option_changed(self, _: Any) -> None:
        if self.path.value and not self._showing:
            self._suited = self._suited or Path(self.path.value).name
            self._open(self._suited)

    def _open(self, name: str) -> None:
        request = Request()
        try:
            with for_the_form(), self.busy.doing("Reading the file"):
                request = Request(**self.options)
                source = Source.of_file(self.path.value, request)
        except DataError as error:
            self._failed(error)
        else:
            self._suited, self._last_read = name, self.path.value
            self._read(source, request.cautions)
        self.sheet.options = request.sheets

    def _uploaded(self, name: str, content: bytearray) -> None:
        try:
            path = save_upload(name, content)
        except DataError as error:
            self._refused(str(error))
        else:
            self.open(str(path), name)
            self.notice.value = escape(f"It is saved beside the notebook as {path}.")

    def _refused(self, reason: str) -> None:
        """The table that is open, and the choices, stay as they are."""
        self.notice.value = problem(reason)
