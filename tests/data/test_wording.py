"""No message that the set-up form can show speaks Python. Every string of the source is read."""

import ast
import re
from pathlib import Path

import pytest

import hds_widgets as hw
from hds_widgets.data.wording import FIELDS, field, for_the_form

PACKAGE = Path(hw.__file__).parent
PYTHON = re.compile(
    r"[\w§]=(?![\"'])|\w\(|[a-z)\]]\.[a-z]|[a-z]_[a-z]|[a-z][A-Z]{3}|\b(Cohort|DataFrame|pandas|True|False)\b"
)
# What only a program can reach: arrays, bundled data, cohorts made from cohorts, formulas and copied code.
FOR_PROGRAMS = {
    "simulation", "datasets.py", "frames.py", "matching.py", "pairing.py", "subcohorts.py",
    "formulas.py", "literals.py", "wording.py", "require_cohort", "__repr__", "warning", "question", "_keywords",
}  # fmt: skip
# Code that is copied, and a column's name.
NOT_MESSAGES = {"hw.read_table(§§)", "hw.§(§§)", "Cohort", "Cohort.from_visits", "closing="}


def texts(node, source):
    """The strings that may be shown in the form, with § for what is filled in."""
    if getattr(node, "name", None) in FOR_PROGRAMS:
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
        return
    children = ast.iter_child_nodes(node)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say":
        children = node.args[1:]
    elif isinstance(node, ast.JoinedStr):
        children = [part for part in node.values if not isinstance(part, ast.Constant)]
        text = "".join(
            part.value if isinstance(part, ast.Constant) else "§" for part in node.values
        )
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        text = node.value
    elif not isinstance(node, ast.JoinedStr):
        text = ""
    if " " in text or "=" in text:
        opening = source[node.lineno - 1][node.col_offset :]
        if not opening.startswith((b'r"', b"r'", b'rf"')):  # a regular expression
            yield text
    for child in children:
        yield from texts(child, source)


def python_in(source):
    found = texts(ast.parse(source), source.encode().splitlines())
    found = (re.sub("<.*?>", "", text) for text in found)
    return [text for text in found if PYTHON.search(text) and text not in NOT_MESSAGES]


def reachable():
    paths = [*(PACKAGE / "data").rglob("*.py"), PACKAGE / "cox" / "fit.py"]
    return [path for path in paths if FOR_PROGRAMS.isdisjoint(path.relative_to(PACKAGE).parts)]


def test_no_message_speaks_python_in_the_form():
    assert [text for path in reachable() for text in python_in(path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "source",
    [
        'raise DataError("Name the dates as origin=.")',
        'remedy = f"Give {role}= a column."',
        'say("", "Use from_visits for that.")',
        'text = "Convert it with " + f"{name}.astype(float) first"',
    ],
)
def test_the_search_finds_python(source):
    assert python_in(source)


def test_every_field_that_is_named_is_in_the_form():
    source = "".join(path.read_text("utf-8") for path in reachable())
    named = set(re.findall(r"""\bfield\(["'](\w+)["']\)""", source))
    assert "origin" in named and named <= FIELDS.keys()


def test_programs_get_python_again_after_an_error_in_the_form():
    with pytest.raises(hw.DataError, match="“Follow-up time”"), for_the_form():
        hw.Cohort(hw.datasets.table("veteran"), event="status", markers=["age"])
    assert field("time") == "time="
