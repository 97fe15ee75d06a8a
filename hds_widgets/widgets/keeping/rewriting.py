"""Changing the arguments of one call, and nothing else in its cell."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate

from ...data.caller import PACKAGE
from ...data.literals import laid_out
from .call_site import Call, Key, calls_in, span


class Unsure(Exception):
    """The cell is left as it is. The message says why, in a sentence for the user."""


def as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    return str(TransformerManager().transform_cell(cell))


def find(cell: str, keys: Collection[Key]) -> Call:
    try:
        found = [call for call in calls_in(as_python(cell)) if call.key in keys]
    except (SyntaxError, ValueError, RuntimeError):
        raise Unsure("The cell has been edited, and is not valid Python at present.") from None
    if len(found) > 1:
        raise Unsure("The cell has this call more than once.")
    if not found:
        raise Unsure("The call that opened this explorer has been edited, or is in another cell.")
    return found[0]


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Each with its place, as ``laid_out`` takes them."""
    starts = [0, *accumulate(map(len, io.StringIO(text)))]
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            line, column = token.start
            ends_code = bool(token.line[:column].strip())
            yield starts[line - 1] + column, " " * ends_code + token.string


def _is_literal(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr="Normalised"), [ast.Constant()]):
            return True
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def with_arguments(
    call: str,
    given: Collection[str],
    wanted: Mapping[str, object],
    same: Collection[str],
    spell: Callable[[object], str],
    before: str,
) -> str:
    """The call, which passes the arguments ``given``, with those ``wanted``. The first is "data".

    Those that are the ``same`` stay as they were written, and an expression that goes stays as a
    comment. ``before`` is what precedes the call on its line.
    """
    text = f"({call})"  # its name may be broken over lines
    node = ast.parse(text, mode="eval").body
    assert isinstance(node, ast.Call)
    if any(isinstance(one, ast.Starred) for one in node.args):
        raise Unsure("The call takes its data from a starred argument.")
    named = {one.arg for one in node.keywords} | ({"data"} if node.args else set())
    items: list[tuple[ast.AST, ast.expr, list[str]]] = [(one, one, ["data"]) for one in node.args]
    for one in node.keywords:
        names = [one.arg] if one.arg else [name for name in given if name not in named]
        items.append((one, one.value, names))
    pieces, comments, placed = [], dict(_comments(text)), set()
    for item, value, names in items:
        start, end = span(text, item)
        is_spread = isinstance(item, ast.keyword) and not item.arg
        if all(name in same for name in names):
            pieces.append((start, text[start:end]))
            comments = {at: words for at, words in comments.items() if not start <= at < end}
            placed |= set(names)
            continue
        if any(isinstance(part, ast.NamedExpr) for part in ast.walk(value)):
            raise Unsure("An argument that would change also sets a variable.")
        if not is_spread and names[0] in wanted:
            label = f"{names[0]}=" * isinstance(item, ast.keyword)
            pieces.append((start, label + spell(wanted[names[0]])))
            placed |= set(names)
        if not _is_literal(value):
            own_line = is_spread or names[0] not in wanted
            pieces.append((start, f"{' ' * (not own_line)}# was: {ast.unparse(item)}"))
    ordered = [piece for _, piece in sorted([*pieces, *comments.items()], key=lambda one: one[0])]
    added = [f"{name}={spell(wanted[name])}" for name in wanted if name not in {"data", *placed}]
    first = [spell(wanted["data"])] if "data" in wanted.keys() - placed else []
    indent = before[: len(before) - len(before.lstrip())]
    return laid_out(ast.unparse(node.func), [*first, *ordered, *added], indent, len(before))


def replaced(cell: str, call: Call, text: str) -> tuple[str, Key]:
    """The cell with that text for the call, and the new call's key.

    The cell's translation proves that the right place was taken, and not one in a string.
    """
    start, end = span(call.python, call.node)
    python = call.python[:start] + text + call.python[end:]
    expected, place = ast.dump(ast.parse(python)), (start, start + len(text))
    key = next(one.key for one in calls_in(python) if span(python, one.node) == place)
    line = call.magic_line
    pattern = re.escape(call.text) if line is None else rf"%hds[ \t]*{re.escape(line)}"
    for found in re.finditer(pattern, cell):
        candidate = cell[: found.start()] + text + cell[found.end() :]
        with suppress(SyntaxError, ValueError, RuntimeError):
            if ast.dump(ast.parse(as_python(candidate))) == expected:
                return candidate, key
    raise Unsure("The call cannot be found for sure in the cell.")


def with_import(cell: str, package: str) -> str:
    line = f"import {PACKAGE}" + f" as {package}" * (package != PACKAGE)
    if line in cell.split("\n"):
        return cell
    if "__future__" in cell:
        raise Unsure(f"The call needs the line {line}.")
    return f"{line}\n{cell}"


def set_afterwards(call: Call, names: Collection[str]) -> list[str]:
    """Those attributes that later statements assign on whatever the call was assigned to."""
    variables = {
        node.id
        for node in ast.walk(call.statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    return sorted(
        {
            node.attr
            for node in ast.walk(ast.parse(call.python))
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if ast.unparse(node.value) in variables and node.attr in names
        }
    )
