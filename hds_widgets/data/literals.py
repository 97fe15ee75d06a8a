"""Values and calls as Python text. Whatever comes from a user's table stays a literal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from .caller import PACKAGE

WIDTH, STEP = 79, " " * 4


@dataclass(frozen=True, eq=False)
class Code:
    """An expression that stands for a value, such as the name of a variable.

    One that ``is_literal`` needs no variable.
    """

    text: str
    value: object = None
    is_literal: bool = False


def literal(value: object, package: str = "hw") -> str:
    """What has no literal of its own, such as a date, becomes its text."""
    if isinstance(value, Code):
        return value.text
    if type(value).__module__.startswith(PACKAGE):  # such as a ``Normalised`` bandwidth
        return f"{package}.{value!r}"
    if isinstance(value, Mapping):
        pairs = (f"{literal(key)}: {literal(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list | set | range | np.ndarray | pd.Index | pd.Series):
        return f"[{', '.join(map(literal, value))}]"
    if value is None or isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return str(int(value))
    if isinstance(value, Real) and not isinstance(value, np.timedelta64):
        number = float(value)
        return repr(number).removesuffix(".0") if np.isfinite(number) else f'float("{number}")'
    text = as_text(value)
    quoted = repr(text)
    return quoted if "'" in text or '"' in text else f'"{quoted[1:-1]}"'


def as_text(value: object) -> str:
    if isinstance(value, str):
        return "".join(value)  # not a subclass, whose repr may be anything
    return str(value).removesuffix(" 00:00:00")


def keywords(arguments: Mapping[str, object]) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in arguments.items()]


def laid_out(function: str, pieces: Iterable[str], indent: str = "", column: int = 0) -> str:
    """A call that begins at ``column``, on few lines.

    A piece is an argument, a comment for a line of its own, or a space and a comment that ends one.
    """
    pieces = list(pieces)
    whole = f"{function}({', '.join(pieces)})"
    is_plain = not any("\n" in piece or piece.lstrip().startswith("#") for piece in pieces)
    if is_plain and column + len(whole) <= WIDTH:
        return whole
    lines = [""]
    for piece in pieces:
        if piece.startswith(" #"):
            lines[-1:] = [f"{lines[-1]} {piece}".strip(), ""]
        elif piece.startswith("#"):
            lines += [piece, ""]
        elif lines[-1] and len(f"{indent}{STEP}{lines[-1]} {piece},") <= WIDTH:
            lines[-1] += f" {piece},"
        else:
            lines.append(f"{piece},")
    body = "".join(f"{indent}{STEP}{line}\n" for line in lines if line)
    return f"{function}(\n{body}{indent})"
