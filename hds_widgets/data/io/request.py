"""What the user asked of a reader, and what the reader has to say in return."""

import dataclasses
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

from ..caller import warn
from ..errors import DataError, DataWarning
from ..wording import field, say

Header = int | Literal["infer"] | None
OPTIONS = ("sheet", "separator", "header", "decimal", "encoding")


@dataclass(frozen=True)
class Request:
    """The options of ``read_table``. The reader adds its ``cautions``, and the ``sheets`` on offer."""

    sheet: str | None = None
    separator: str | None = None
    header: Header = "infer"
    decimal: str | None = None
    encoding: str | None = None
    cautions: list[str] = dataclasses.field(default_factory=list)
    sheets: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError(f"decimal is {self.decimal!r}. Give '.' or ','.")
        if self.separator in ("", "\n", "\r", '"'):
            raise DataError(f"separator is {self.separator!r}. Give one such as ',' or '\\t'.")
        is_line = isinstance(self.header, Integral) and not isinstance(self.header, bool)
        if self.header not in (None, "infer") and not (is_line and int(self.header) >= 0):
            raise DataError(
                f"header is {self.header!r}. "
                + say(
                    "Give the line of column names, counted from 0, or None if there is none.",
                    f"Choose another under {field('header')}.",
                )
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise DataError(
                f"There is no encoding {self.encoding!r}. Give {field('encoding')} a name such as "
                "'utf-8' or 'cp1251'."
            ) from None

    @property
    def options(self) -> dict[str, Any]:
        """Those that are not the defaults."""
        given = {name: getattr(self, name) for name in OPTIONS}
        return {name: value for name, value in given.items() if value != getattr(Request, name)}

    def warn(self) -> None:
        for caution in self.cautions:
            warn(DataWarning(caution))

    def undecodable(self) -> DataError:
        tried = f"the encoding {self.encoding!r}" if self.encoding else "a known encoding"
        return DataError(
            f"The file's content is not text in {tried}. Give the one it was saved in as "
            f"{field('encoding')}, such as 'cp1252', or save it as UTF-8 CSV."
        )
