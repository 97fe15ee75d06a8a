"""Where in the user's code a widget was asked for."""

import ast
import inspect
import linecache
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from ...data.caller import PACKAGE, frames_to_user

_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.SetComp, ast.DictComp)

Key = tuple[str, int]
"""A statement without its layout and comments, and a call's place in it."""


@dataclass(frozen=True)
class Call:
    """A call in ``python``, which is a cell's text once IPython has translated its magics."""

    python: str
    statement: ast.stmt
    node: ast.Call
    key: Key

    @property
    def text(self) -> str:
        return self.python[slice(*span(self.python, self.node))]

    @property
    def magic_line(self) -> str | None:
        """What follows ``%hds``, if that is what this call was."""
        match self.node:
            case ast.Call(
                ast.Attribute(attr="run_line_magic"), [ast.Constant("hds"), ast.Constant(str(line))]
            ):
                return line
        return None

    @property
    def is_repeated(self) -> bool:
        loops = (node for node in ast.walk(self.statement) if isinstance(node, _LOOPS))
        return any(self.node in ast.walk(loop) for loop in loops)


def span(python: str, node: Any) -> tuple[int, int]:
    """A node's place in characters; ``ast`` counts lines and bytes."""
    lines = python.encode().splitlines(keepends=True)

    def offset(line: int, column: int) -> int:
        return len((b"".join(lines[: line - 1]) + lines[line - 1][:column]).decode())

    return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)


def calls_in(python: str) -> Iterator[Call]:
    for statement in ast.parse(python).body:
        nodes = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        dumped = ast.dump(statement) if nodes else ""
        for place, node in enumerate(nodes):
            yield Call(python, statement, node, (dumped, place))


def _value(node: ast.expr, variables: dict[str, Any]) -> Any:
    """That of a dotted name, found without running any of the user's code."""
    first, *rest = ast.unparse(node).split(".")
    return reduce(
        lambda held, name: getattr(held, name, None) if inspect.ismodule(held) else None,
        rest,
        variables.get(first),
    )


@dataclass(frozen=True)
class CallSite:
    """``package`` is this package's name there, and ``is_imported`` says that the call relies on it."""

    call: Call
    package: str
    is_imported: bool
    data: str
    """The first argument as it was written, or "" if it cannot be told."""

    @classmethod
    def of_caller(cls, data: object, *functions: object) -> "CallSite | None":
        """None unless one of the functions, or ``%hds``, is being called outside any function."""
        *_, frame = frames_to_user()
        if frame.f_code.co_name != "<module>":
            return None
        at, variables = inspect.getframeinfo(frame, 0).positions, frame.f_globals
        try:
            calls = list(calls_in("".join(linecache.getlines(frame.f_code.co_filename))))
        except (SyntaxError, ValueError, RecursionError):
            return None
        for call in calls:
            node = call.node
            if not at or (node.end_lineno, node.end_col_offset) != (at[1], at[3]):
                continue
            is_ours = any(_value(node.func, variables) is one for one in functions)
            is_alone = sum(other.key == call.key for other in calls) == 1
            if (is_ours or call.magic_line is not None) and is_alone and not call.is_repeated:
                return cls(call, *_package_name(node, variables), _written(data, call, variables))
        return None


def _written(data: object, call: Call, variables: dict[str, Any]) -> str:
    if (line := call.magic_line) is not None:
        words = (word for word in re.findall(r"\w+", line) if word in variables)
        return next((word for word in words if variables[word] is data), "")
    named = (one.value for one in call.node.keywords if one.arg in ("data", "frame"))
    found = next(iter([*call.node.args, *named]), None)
    if found is None or isinstance(found, ast.Starred):
        return ""
    return call.python[slice(*span(call.python, found))]


def _package_name(node: ast.Call, variables: dict[str, Any]) -> tuple[str, bool]:
    package = sys.modules[PACKAGE]
    if isinstance(node.func, ast.Attribute) and _value(node.func.value, variables) is package:
        return ast.unparse(node.func.value), True
    return "hw" if variables.get("hw", package) is package else PACKAGE, False
