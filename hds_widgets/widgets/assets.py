"""The JavaScript and CSS of the widgets."""

from functools import cache

from ..data.resources import shipped


def bundled(name: str) -> str:
    """A file of ``js/scripts``, bundled with its imports, which anywidget could not resolve."""
    return (shipped("js/bundles") / name).read_text("utf-8")


@cache
def stylesheet() -> str:
    # A widget cannot be given an inline CSS variable, so each position of a mark is a class.
    marks = "".join(f".hds-mark-{percent}{{--hds-mark:{percent}%}}" for percent in range(101))
    sheets = sorted(shipped("js/bundles").glob("*.css"))
    return "".join(bundled(sheet.name) for sheet in sheets) + marks
