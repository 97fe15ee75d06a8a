"""A table together with the choices that make a cohort of it, and the code that repeats them."""

import dataclasses
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cohort import Cohort
from .errors import DataError
from .frames import as_frame
from .io import Request, expanded, read_file
from .literals import keywords, literal
from .wording import field


def is_complete(arguments: dict[str, Any]) -> bool:
    """Whether they name all that a cohort needs."""
    given = {name for name, value in arguments.items() if value is not None}
    return {"time", "markers"} <= given and bool({"event", "closing"} & given)


def _plain(value: Any) -> Any:
    """The value in built-in types, as the code that repeats it would give it."""
    if isinstance(value, list | tuple | set | range | np.ndarray | pd.Index | pd.Series):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, date | np.datetime64):
        return str(value).removesuffix(" 00:00:00")
    return value.item() if isinstance(value, np.generic) else value


def _keywords(arguments: dict[str, Any]) -> str:
    """Those that are not the defaults, each after a comma."""
    given = {
        name: value
        for name, value in arguments.items()
        if value != ("infer" if name == "header" else None)
    }
    return "".join(f", {keyword}" for keyword in keywords(given))


@dataclass(frozen=True)
class Source:
    """``code`` is the Python expression that gives ``frame``.

    A table from a file has its ``path`` as it was given, the ``reading`` options that are not the
    defaults, and the names of the file's ``sheets``.
    """

    frame: pd.DataFrame
    code: str = "frame"
    name: str = ""
    path: Path | None = None
    reading: dict[str, Any] = dataclasses.field(default_factory=dict)
    sheets: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Any, **reading: Any) -> "Source":
        if not isinstance(table, str | PathLike):
            return cls(as_frame(table).copy(deep=False))
        source = cls.of_file(table, request := Request(**reading))
        request.warn()
        return source

    @classmethod
    def of_file(cls, path: str | PathLike[str], request: Request) -> "Source":
        frame, whole = read_file(path, request), expanded(path).absolute()
        code = f"hw.read_table({literal(str(whole))}{_keywords(request.options)})"
        return cls(frame, code, whole.name, Path(path), request.options, tuple(request.sheets))

    def cohort(self, **arguments: Any) -> Cohort:
        """``Cohort.from_visits`` if a visit column is named, and otherwise ``Cohort``."""
        arguments = {name: _plain(value) for name, value in arguments.items() if value is not None}
        if "visit" in arguments and ("subject" not in arguments or "start" in arguments):
            raise DataError(
                f"With {field('visit')}, name the {field('subject')} column, and no "
                f"{field('start')} column."
            )
        build, call = (
            (Cohort.from_visits, "Cohort.from_visits")
            if "visit" in arguments
            else (Cohort, "Cohort")
        )
        cohort = build(self.frame, **{"name": self.name, **arguments})
        return cohort.derive(source=f"hw.{call}({self.code}{_keywords(arguments)})")
