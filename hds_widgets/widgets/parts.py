"""Small pieces that every widget is built from."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from html import escape
from typing import Any

import ipywidgets

from ..data.progress import waiting
from .assets import stylesheet


def styled(*classes: str) -> dict[str, Any]:
    """Keyword arguments that give a widget these CSS classes."""
    return {"_dom_classes": [f"hds-{name}" for name in classes]}


def set_class(widget: ipywidgets.DOMWidget, name: str, present: bool) -> None:
    (widget.add_class if present else widget.remove_class)(f"hds-{name}")


def set_mark(widget: ipywidgets.DOMWidget, percent: int) -> None:
    """Give the style sheet a position on the widget: ``--hds-mark``."""
    kept = [name for name in widget._dom_classes if not name.startswith("hds-mark-")]
    widget._dom_classes = [*kept, f"hds-mark-{percent}"]


def row(*children: ipywidgets.Widget, kind: str = "row") -> ipywidgets.HBox:
    return ipywidgets.HBox(children, **styled(*dict.fromkeys(["row", kind])))


def grid(*children: ipywidgets.Widget) -> ipywidgets.Box:
    return ipywidgets.Box(children, **styled("grid"))


def style_element(extra: str = "") -> ipywidgets.HTML:
    return ipywidgets.HTML(f"<style>{stylesheet()}{extra}</style>", layout={"display": "none"})


def switch(description: str, tooltip: str = "", value: bool = False) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(value, description=description, tooltip=tooltip, indent=False)


class Menu(ipywidgets.Dropdown):
    """A dropdown whose options change. It calls ``choose`` only with the user's own choices."""

    options: Any

    def __init__(self, description: str, choose: Callable[[Any], None]) -> None:
        super().__init__(description=description)
        self._offering = False
        self.observe(lambda change: None if self._offering else choose(change["new"]), "value")

    def offer(self, labels: dict[Any, str], value: Any) -> None:
        options = tuple((label, option) for option, label in labels.items())
        self._offering = True
        with self.hold_sync():
            if options != self.options:
                self.options = options
            self.value, self.disabled = value, len(options) == 1
        self._offering = False


class Busy(ipywidgets.HTML):
    """A line that is empty until some work has taken a second, and then says how it goes."""

    def __init__(self, kind: str = "working") -> None:
        super().__init__(**styled(kind))

    def doing(self, name: str) -> AbstractContextManager[None]:
        return waiting(name, line=self.say)

    def say(self, text: str) -> None:
        self.value = f'<div role="status">{escape(text)}</div>' * bool(text)


def title(text: str, note: str = "") -> str:
    remark = f' <span class="hds-note">{escape(note)}</span>' if note else ""
    return f"<b>{escape(text)}</b>{remark}"


def explained(explanation: str) -> str:
    """A "?" that opens these words."""
    return (
        '<details class="hds-help"><summary aria-label="What is this?" title="What is this?">?'
        f"</summary><p>{escape(explanation)}</p></details>"
    )


def problem(error: object) -> str:
    return f'<div class="hds-error" role="alert">{escape(str(error))}</div>'


def close_all(roots: Iterable[object]) -> None:
    """Close these widgets and all they refer to: closing a box leaves its children alive.

    A widget lists as ``spares`` the ones that it owns but may not be showing.
    """
    found: dict[int, ipywidgets.Widget] = {}
    pending = list(roots)
    while pending:
        item = pending.pop()
        if isinstance(item, ipywidgets.Widget):
            if id(item) not in found:
                found[id(item)] = item
                pending += [getattr(item, name) for name in item.keys]
                pending += getattr(item, "spares", ())
        elif isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list | tuple):
            pending += item
    for widget in found.values():
        ipywidgets.Widget.close(widget)
