"""Small pieces that every widget is built from."""

from collections.abc import Iterable
from html import escape
from typing import Any

import ipywidgets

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


def key(symbol: str, colour: str, text: str) -> str:
    """One entry of a legend."""
    return f'<span class="hds-key"><i style="color:{colour}">{symbol}</i>{escape(text)}</span>'


def title(text: str, *keys: str, note: str = "") -> str:
    remark = f'<span class="hds-key">{escape(note)}</span>' if note else ""
    return f"<b>{escape(text)}</b>{remark}{''.join(keys)}"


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
