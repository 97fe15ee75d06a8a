"""Write docs/api.md from the docstrings."""

import inspect
import re
from pathlib import Path

from numpydoc.docscrape import NumpyDocString

import hds_widgets as hw
from hds_widgets.data.audit import Audit
from hds_widgets.drawing.table import Table
from hds_widgets.inference.diagnostics import CoxDiagnostics
from hds_widgets.inference.permutation import NullTest
from hds_widgets.inference.scorecard.card import Scorecard
from hds_widgets.inference.sensitivity import Sensitivity
from hds_widgets.measures.concordance import Concordance
from hds_widgets.measures.horizon.calibration import Calibration
from hds_widgets.measures.horizon.classification import Classification
from hds_widgets.measures.horizon.roc import ROC

PAGE = Path(__file__).with_name("api.md")
RESULTS = [
    Audit,
    Calibration,
    Classification,
    Concordance,
    CoxDiagnostics,
    NullTest,
    ROC,
    Scorecard,
    Sensitivity,
    Table,
]
INTRODUCTION = """# API reference

This page lists every public name with its arguments. It is made from the docstrings, which
`help(hw.SmoothHDS)` shows too, so its formulas are in plain text. Each measure links to the page that typesets
and explains its formula, and [the glossary](glossary.md) defines the terms.

The commonest path is to build a [`Cohort`](#cohort), fit an estimator such as [`SmoothHDS`](#smoothhds) to it,
and ask for its [`Curve`](#curve). Every estimator has the methods of [`Estimator`](#estimator). The examples
assume `import hds_widgets as hw`.
"""


def sections():
    """By heading, the public objects by name."""
    public = {name: getattr(hw, name) for name in sorted(hw.__all__, key=str.lower)}
    datasets = {
        name: item
        for name, item in vars(hw.datasets).items()
        if inspect.isfunction(item) and item.__module__ == hw.datasets.__name__ and name[0] != "_"
    }
    return {
        "Public names": {name: item for name, item in public.items() if callable(item)},
        "Results": {item.__name__: item for item in RESULTS},
        "hw.datasets": datasets,
        "hw.scenarios": {name: getattr(hw.scenarios, name) for name in hw.scenarios.__all__},
    }


def parsed(item):
    return NumpyDocString(inspect.cleandoc(item.__doc__ or ""))


def _is_function(member):
    return inspect.isfunction(member) or isinstance(member, classmethod)


def methods(kind):
    """Those for users: the rest have no Parameters or Returns. A public base lists its own."""
    public = [item for group in sections().values() for item in group.values()]
    listed = [base for base in kind.__mro__[1:] if base in public]
    found = {}
    for name, _ in inspect.getmembers_static(kind, _is_function):
        member = getattr(kind, name)
        is_inherited = any(getattr(base, name, None) == member for base in listed)
        is_ours = (getattr(member, "__module__", None) or "").startswith("hds_widgets")
        if is_ours and name[0] != "_" and not is_inherited:
            text = parsed(member)
            if text["Parameters"] or text["Returns"]:
                found[name] = member
    return found


def arguments(item):
    parameters = inspect.signature(item).parameters.values()
    return [one for one in parameters if one.name not in ("self", "cls")]


def _call(name, item):
    return f"`{name}{inspect.Signature([one.replace(annotation=one.empty) for one in arguments(item)])}`"


def _item(entry):
    name, kind = (f"`{entry.name}`", entry.type) if entry.name else (entry.type, "")
    return f"- {name}{f' ({kind})' * bool(kind)}: {' '.join(entry.desc)}"


def _body(text):
    parts = ["\n".join(text[name]) for name in ("Summary", "Extended Summary", "Notes")]
    for name in ("Parameters", "Returns", "Attributes"):
        if text[name]:
            parts += [f"*{name}*", "\n".join(map(_item, text[name]))]
    if text["References"]:
        parts.append("*Source:* " + " ".join(text["References"]))
    prose = "\n\n".join(filter(None, parts)).replace("``", "`")
    prose = re.sub(r"`docs/(([\w-]+\.md)[\w#-]*)`", r"[\2](\1)", prose)
    example = [line for line in text["Examples"] if line != ">>> import hds_widgets as hw"]
    return "\n".join([prose, "", "```pycon", *example, "```"]) if example else prose


def entry(name, item):
    text = parsed(item)
    parts = [f"### {name}"]
    if text["Parameters"] or not inspect.isclass(item):
        parts.append(_call(name, item))
    parts.append(_body(text))
    for method, member in methods(item).items() if inspect.isclass(item) else ():
        parts += [f"#### {name}.{method}", _call(f".{method}", member), _body(parsed(member))]
    return "\n\n".join(parts) + "\n"


def page():
    return "\n".join(
        [INTRODUCTION]
        + [
            f"## {title}\n\n" + "\n".join(entry(name, item) for name, item in group.items())
            for title, group in sections().items()
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
