"""A table together with the choices that make a cohort of it, and the code that repeats them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cohort import Cohort
from .errors import DataError
from .file_notes import value_labels
from .frames import as_frame
from .status import is_self_evident


def is_complete(arguments: dict[str, Any]) -> bool:
    """Whether they name all that a cohort needs."""
    given = {name for name, value in arguments.items() if value is not None}
    return {"time", "markers"} <= given and bool({"event", "closing"} & given)


def _plain(value: Any) -> Any:
    """The value in built-in types, whose repr is Python."""
    if isinstance(value, list | tuple | set | range | np.ndarray | pd.Index | pd.Series):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, date | np.datetime64):
        return str(value).removesuffix(" 00:00:00")
    return value.item() if isinstance(value, np.generic) else value


def _keywords(arguments: dict[str, Any]) -> str:
    return "".join(
        f", {name}={_plain(value)!r}"
        for name, value in arguments.items()
        if value != ("infer" if name == "header" else None)
    )


@dataclass(frozen=True)
class Source:
    """``code`` is the Python expression that gives ``frame``."""

    frame: pd.DataFrame
    code: str = "frame"
    name: str = ""

    @classmethod
    def of(cls, table: Any, **reading: Any) -> "Source":
        if isinstance(table, str | PathLike):
            from .io import read_table

            return cls.of_file(
                read_table(table, **reading), Path(table).expanduser().absolute(), **reading
            )
        return cls(as_frame(table).copy(deep=False))

    @classmethod
    def of_file(cls, frame: pd.DataFrame, path: Path, **reading: Any) -> "Source":
        return cls(frame, f"hw.read_table({str(path)!r}{_keywords(reading)})", path.name)

    def cohort(self, **arguments: Any) -> Cohort:
        """``Cohort.from_visits`` if a visit column is named, and otherwise ``Cohort``."""
        arguments = {name: _plain(value) for name, value in arguments.items() if value is not None}
        if "visit" in arguments and ("subject" not in arguments or "start" in arguments):
            raise DataError("With visit=, name the subject= column, and no start= column.")
        build, call = (
            (Cohort.from_visits, "Cohort.from_visits")
            if "visit" in arguments
            else (Cohort, "Cohort")
        )
        cohort = build(self.frame, **{"name": self.name, **arguments})
        return cohort.derive(source=f"hw.{call}({self.code}{_keywords(arguments)})")


def suggest(frame: pd.DataFrame) -> dict[str, Any]:
    """Likely columns, for a person to confirm. The event value only where it is self-evident."""

    def named(pattern: str, *taken: Hashable | None) -> Hashable | None:
        found = (
            name
            for name in frame.columns
            if name not in taken and re.search(pattern, str(name), re.IGNORECASE)
        )
        return next(found, None)

    event = named(r"status|event|dead|death|died|cnsr|cens")
    time = named(r"time|days|months|years|duration|follow|surv|aval", event)
    suggestions: dict[str, Any] = {"time": time, "event": event}
    if (
        event is not None
        and frame.columns.is_unique
        and is_self_evident(frame[event], value_labels(frame, event))
    ):
        suggestions["event_value"] = [1]
    return {role: value for role, value in suggestions.items() if value is not None}
