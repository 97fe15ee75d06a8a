"""The JavaScript and CSS of the widgets."""

import re
from functools import cache
from urllib.parse import quote

from ..data.resources import shipped

_FOLDER = shipped("js/canvas")


@cache
def module(name: str) -> str:
    """A module with its relative imports inlined as data URLs, which anywidget cannot resolve."""
    source = re.sub(r"/\*\*.*?\*/", "", (_FOLDER / name).read_text("utf-8"), flags=re.DOTALL)
    return re.sub(
        r'from "\./([\w.]+)"',
        lambda found: (
            f'from "data:text/javascript,{quote(module(found[1]), safe=" =(){}[],.;:+*/<>|&!")}"'
        ),
        source,
    )


@cache
def stylesheet() -> str:
    # A widget cannot be given an inline CSS variable, so each position of a mark is a class.
    marks = "".join(f".hds-mark-{percent}{{--hds-mark:{percent}%}}" for percent in range(101))
    sheets = ((_FOLDER / name).read_text("utf-8") for name in ("style.css", "forms.css"))
    return "".join(sheets) + marks
