"""The fields that choose a file and say how to read it."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets

from ...data.errors import DataError, DataWarning
from ...data.io import SUFFIXES, read_bytes
from ...data.recipe import Source
from ..parts import row, styled
from ..private import UPLOAD_BYTES, PrivateText, PrivateUpload

MOST_FILES, MOST_LINES = 500, 20
# The first choice of each option is the default of ``read_table``.
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": (
        "Separator",
        {None: "from the file", ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", r"\s+": "spaces"},
    ),
    "header": (
        "Header",
        {"infer": "from the file", None: "none"}
        | {line: f"on line {line + 1}" for line in range(MOST_LINES)},
    ),
    "decimal": ("Decimal mark", {None: "from the file", ".": "point", ",": "comma"}),
}  # fmt: skip
TYPED = {"sheet": ("Sheet or R object", "if several"), "encoding": ("Encoding", "such as cp1251")}


class FileFields:
    """Calls ``read(source, warnings)`` or ``failed(error)`` whenever one of them changes."""

    def __init__(
        self,
        given: dict[str, Any],
        read: Callable[[Source, list[str]], None],
        failed: Callable[[DataError], None],
    ) -> None:
        self._read, self._failed = read, failed
        self._file: Path | tuple[str, bytes] | None = None
        self._options_were_used = False
        nearby = sorted(str(path) for path in Path().iterdir() if path.suffix.lower() in SUFFIXES)
        self.path = PrivateText(
            "File", "Pick or type a path", nearby[:MOST_FILES], **styled("grow")
        )
        self.path.observe(self._typed, "value")
        self.upload = PrivateUpload(SUFFIXES, self._uploaded)
        self.fields: dict[str, Any] = {}
        # A list holds the words alone, since it takes a value of None for nothing chosen.
        self._meanings: dict[str, dict[str, Any]] = {}
        for name, (label, choices) in CHOICES.items():
            value = given.get(name, next(iter(choices)))
            offered = {**choices, value: choices.get(value, repr(value))}
            self._meanings[name] = {words: choice for choice, words in offered.items()}
            self.fields[name] = ipywidgets.Dropdown(
                options=list(offered.values()),
                value=offered[value],
                description=label,
                **styled("grow"),
            )
        for name, (label, example) in TYPED.items():
            self.fields[name] = ipywidgets.Text(
                given.get(name) or "",
                description=label,
                placeholder=example,
                continuous_update=False,
                **styled("grow"),
            )
        for field in self.fields.values():
            field.observe(lambda _: self._open(), "value")
        self.more = row(*self.fields.values(), kind="controls")

    @property
    def options(self) -> dict[str, Any]:
        """Those of ``read_table`` that are not its defaults."""
        return {
            name: field.value if name in TYPED else self._meanings[name][field.value]
            for name, field in self.fields.items()
            if (field.value if name in TYPED else field.index)
        }

    def _typed(self, change: Any) -> None:
        if change["new"]:
            self._choose(Path(change["new"]))

    def _uploaded(self, name: str, content: bytes | None) -> None:
        self.path.value = ""
        self._choose(None if content is None else (name, content))
        if content is None:
            limit = f"{UPLOAD_BYTES // 10**6} MB"
            self._failed(DataError(f"{name} is over {limit}. Type its path instead."))

    def _choose(self, file: Path | tuple[str, bytes] | None) -> None:
        self._file = None
        if self._options_were_used:  # they suited another file, and may be out of sight
            for name, field in self.fields.items():
                field.value = "" if name in TYPED else field.options[0]
        self._file, self._options_were_used = file, False
        self._open()

    def _open(self) -> None:
        if (file := self._file) is None:
            return
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", DataWarning)
                if isinstance(file, Path):
                    source = Source.of(file, **self.options)
                else:
                    frame = read_bytes(file[1], file[0], **self.options)
                    source = Source.of_file(frame, Path(file[0]), **self.options)
        except DataError as error:
            self._failed(error)
        else:
            self._options_were_used = True
            self._read(source, [str(one.message) for one in caught if one.category is DataWarning])
