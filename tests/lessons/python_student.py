"""A student without a browser, who works the widgets' own controls and reads their text."""

import ast
import re
from html import unescape

import ipywidgets
import numpy as np

import hds_widgets as hw
from hds_widgets.widgets.bqplot_renderer import Plot
from hds_widgets.widgets.private import PrivateHTML
from hds_widgets.widgets.setup.ticks import Ticks

UNREAD = re.compile(r"<(style|details)\b.*?</\1>|<[^>]*>", re.DOTALL)


def visible(widget):
    if "hds-hidden" not in widget._dom_classes and widget.layout.display != "none":
        yield widget
        children = getattr(widget, "children", ())
        for child in [children[widget.selected_index]] if is_tabs(widget) else children:
            yield from visible(child)


def is_tabs(widget):
    return isinstance(widget, ipywidgets.Tab)


def words_of(widget):
    if isinstance(widget, Plot):
        names = [stroke["name"][0] for stroke in widget.layer.strokes if stroke["name"]]
        layer = widget.layer
        return " ".join([*layer.reading[2:], layer.message, *names, *(t[-1] for t in layer.texts)])
    if isinstance(widget, PrivateHTML):
        return widget.answer(0)
    if isinstance(widget, ipywidgets.Select):
        return " ".join(widget._options_labels)
    if hasattr(widget, "readout_format"):
        return format(widget.value, ",g")
    return widget.value if isinstance(widget, ipywidgets.HTML) else ""


def action(widget, move):
    """What the move does to this widget, or None if it is about another."""
    if getattr(widget, "disabled", False):
        return None
    if move.verb == "open":
        is_here = is_tabs(widget) and move.label in widget.titles
        return is_here and ("selected_index", widget.titles.index(move.label))
    if isinstance(widget, Ticks):
        found = [value for label, value in widget.options if move.suits(label)]
        return found and move.verb == "tick" and ("value", [*widget.value, *found])
    if isinstance(widget, ipywidgets.ToggleButtons) and move.verb == "press":
        return move.label in widget._options_labels and ("label", move.label)
    if not move.suits(str(getattr(widget, "description", ""))):
        return None
    if move.verb == "press":
        return ("value", not widget.value) if hasattr(widget, "value") else "click"
    if move.verb != "set":
        return isinstance(widget, ipywidgets.Checkbox) and ("value", move.verb == "tick")
    if hasattr(widget, "options"):
        return "label", move.value
    if not hasattr(widget, "min"):
        return None
    low, high = (widget.base**end if hasattr(widget, "base") else end for end in ends(widget))
    value = {"minimum": low, "maximum": high}.get(move.value, move.value)
    assert low <= value <= high, f"{move} is off the slider"
    return "value", type(widget.value)(value)


def ends(slider):
    return slider.min, slider.max


class PythonStudent:
    def __init__(self):
        self.names, self.widgets = {"hw": hw, "np": np, "w": None}, []

    def run(self, place, source):
        *before, last = ast.parse(source).body
        is_shown = isinstance(last, ast.Expr)
        exec(compile(ast.Module([*before, *[last] * (not is_shown)], []), "", "exec"), self.names)
        self.names["w"] = shown = eval(ast.unparse(last), self.names) if is_shown else None
        if isinstance(shown, ipywidgets.Widget):
            self.widgets.append(shown)
        self._wait()

    def _wait(self):
        getattr(self.names["w"], "wait", lambda: None)()

    def make(self, move):
        found = [(one, does) for one in visible(self.names["w"]) if (does := action(one, move))]
        assert len(found) == 1, f"{len(found)} controls suit {move}"
        ((control, does),) = found
        if does == "click":
            control.click()
        else:
            setattr(control, *does)
        self._wait()

    def text(self):
        shown = self.names["w"]
        if not isinstance(shown, ipywidgets.Widget):
            html = getattr(shown, "_repr_html_", lambda: None)()
            return unescape(UNREAD.sub(" ", html)) if html else repr(shown)
        return " ".join(unescape(UNREAD.sub(" ", " ".join(map(words_of, visible(shown))))).split())

    def finds(self, check):
        return bool(eval(check, self.names))

    def has_tried(self):
        errors = [one for one in visible(self.names["w"]) if getattr(one, "error", None)]
        assert not errors, errors[0].error

    def close(self):
        for widget in self.widgets:
            widget.close()
