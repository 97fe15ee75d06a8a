"""The arguments of ``read_table`` and ``Cohort`` as options of a command."""

import argparse
import re
import shlex
from typing import Any

from .data.columns import as_values
from .data.errors import Doubt
from .data.io import OPTIONS
from .data.roles import DOUBTS

COLUMNS = ("event", "subject", "visit", "start", "origin")
LISTS = ("markers", "event_value", "log", "allow")


def add_cohort_options(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--time", nargs="+", metavar="COLUMN", required=required,
        help="of several, each row takes the first that is not missing",
    )  # fmt: skip
    for name in COLUMNS:
        parser.add_argument(f"--{name}", metavar="COLUMN")
    parser.add_argument("--markers", nargs="+", metavar="COLUMN", required=required)
    parser.add_argument(
        "--log", nargs="+", metavar="COLUMN", help="markers to take the logarithm of"
    )
    parser.add_argument(
        "--event-value", nargs="+", metavar="VALUE", help="the values that count as the event"
    )
    parser.add_argument(
        "--closing", metavar="DATE", help="a date, or a column, at which blank times are censored"
    )
    parser.add_argument(
        "--independent", action="store_true", help="rows are subjects though an identifier repeats"
    )
    parser.add_argument(
        "--missing", nargs="+", action="extend", metavar="COLUMN=CODE", type=_code,
        help="codes that mean missing",
    )  # fmt: skip
    parser.add_argument(
        "--allow", nargs="+", action="extend", choices=DOUBTS, help="doubts to overrule"
    )
    parser.add_argument("--time-unit", metavar="UNIT", help='such as "days"')
    for name in OPTIONS:
        kind = _header if name == "header" else str
        parser.add_argument(
            f"--{name}", type=kind, default=argparse.SUPPRESS, help="as in read_table"
        )


def _code(text: str) -> tuple[str, str]:
    name, equals, code = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as COLUMN=CODE, such as status=9")
    return name, code


def _header(text: str) -> int | None:
    if not (text.isdigit() or text.lower() == "none"):
        raise argparse.ArgumentTypeError("give the line of the names, counted from 0, or none")
    return int(text) if text.isdigit() else None


def _numbered(name: Any) -> Any:
    if isinstance(name, list):
        return list(map(_numbered, name))
    return int(name) if name.isdigit() else name


def reading_arguments(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in OPTIONS}


def cohort_arguments(options: argparse.Namespace) -> dict[str, Any]:
    names = ("time", *COLUMNS, *LISTS, "closing", "time_unit")
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    by_number = getattr(options, "header", 0) is None
    if by_number:
        given |= {
            name: _numbered(given[name])
            for name in given.keys() & {*COLUMNS, "time", "markers", "log", "closing"}
        }
    if len(given.get("time", ())) == 1:
        given["time"] = given["time"][0]
    if options.independent:
        given["subject"] = False
    for name, code in options.missing or ():
        key = _numbered(name) if by_number else name
        given.setdefault("missing", {}).setdefault(key, []).append(code)
    return given


def in_flags(message: object) -> str:
    """A message about keyword arguments, as one about the command's options."""
    answers = message.answers.values() if isinstance(message, Doubt) else ()
    phrases = {f"{name}={v!r}": _flag(name, v) for answer in answers for name, v in answer.items()}
    phrases |= {
        "subject=False": "--independent", "Cohort.from_visits": "--visit", " See cohort.audit.": "",
    }  # fmt: skip
    names = "|".join((*OPTIONS, *COLUMNS, *LISTS, "time", "closing", "missing", "time_unit"))
    text = re.sub(
        rf"{'|'.join(map(re.escape, phrases))}|\b({names})=",
        lambda found: f"--{found[1].replace('_', '-')} " if found[1] else phrases[found[0]],
        str(message),
    )
    return re.sub(r"(--[\w-]+) (?=[\s,.;]|$)", r"\1", text)


def _flag(name: str, value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{column}={code}" for column, codes in value.items() for code in codes]
    return shlex.join([f"--{name}", *map(str, as_values(value))])
