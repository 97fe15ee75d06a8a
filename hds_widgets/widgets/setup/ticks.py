"""Lists of tick boxes. Each is one widget, however long it is."""

from collections.abc import Callable, Hashable
from html import escape
from typing import Any

import pandas as pd
from traitlets import Any as AnyTrait
from traitlets import Unicode

from ...data.errors import counted
from ...data.glance import Glance, glance
from ..private import PrivateHTML

MOST_SHOWN = 200


def _box(name: str, value: object, is_on: bool, rest: str = "") -> str:
    checked = " checked" * is_on
    return f'<input type="checkbox" name="{name}" value="{escape(repr(value))}"{checked}{rest}>'


class Ticks(PrivateHTML):
    """``options`` are (label, value) pairs, and ``value`` lists those ticked, the latest last."""

    value = AnyTrait(())
    options: Any = AnyTrait(())
    SHOWN: tuple[str, ...] = "value", "options"
    CLASSES = ("hds-ticks",)

    def __init__(self, description: str, hint: str = "") -> None:
        self._description, self._hint = escape(description), escape(hint)
        super().__init__()

    def answer(self, question: int) -> str:
        if not self.options:
            return ""
        boxes = (
            f"<label>{_box('value', value, value in self.value)}{escape(label)}</label>"
            for label, value in self.options
        )
        return (
            f'<div>{self._description} <span class="hds-soft">{self._hint}</span></div>'
            f'<div role="group" aria-label="{self._description}">{"".join(boxes)}</div>'
        )

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        """One box at a time, so that a click on a list that is out of date undoes no other."""
        trait, key, is_on = values
        if trait in ("value", "logged"):
            others = [one for one in getattr(self, trait) if repr(one) != key]
            found = [value for _, value in self.options if repr(value) == key]
            setattr(self, trait, others + found[:1] * bool(is_on))
        self.channel.answer_again()  # a tick that changed nothing is taken back


def glances(frame: pd.DataFrame) -> Callable[[Hashable], Glance]:
    """A column at a glance, by its name. Only those that are shown are ever looked at."""
    places = {name: place for place, name in enumerate(frame.columns)}
    known: dict[Hashable, Glance] = {}

    def look(name: Hashable) -> Glance:
        if name not in known:
            known[name] = glance(frame.iloc[:, places[name]]) if name in places else Glance()
        return known[name]

    return look


class ColumnTicks(Ticks):
    """Columns under a search box, each with its values. ``logged`` are those ticked for a logarithm."""

    logged: Any = AnyTrait(())
    search = Unicode()
    SHOWN = *Ticks.SHOWN, "logged", "search"
    CLASSES = ("hds-columns",)

    def __init__(self, description: str, hint: str = "", offers_log: bool = False) -> None:
        self._offers_log = offers_log
        self._glance: Callable[[Hashable], Glance] = lambda _: Glance()
        super().__init__(description, hint)

    def offer(self, names: list[Any], look: Callable[[Hashable], Glance]) -> None:
        self._glance, self.options = look, [(str(name), name) for name in names]
        self.channel.answer_again()  # the names may be the same, and the values new

    def answer(self, question: int) -> str:
        words = self.search.casefold().split()
        found = [
            name for label, name in self.options if all(word in label.casefold() for word in words)
        ]
        shown = [*found[:MOST_SHOWN], *(name for name in found[MOST_SHOWN:] if name in self.value)]
        lines = "".join(self._line(name, place == 0) for place, name in enumerate(shown))
        if rest := len(found) - len(shown):
            lines += f'<p class="hds-soft">Search to find the other {counted(rest, "column")}.</p>'
        chosen = ", ".join(
            f"log({name})" if name in self.logged else str(name) for name in self.value
        )
        return (
            f'<div class="hds-search"><span>{self._description}</span>'
            f'<input type="search" name="search" value="{escape(self.search)}" '
            f'aria-label="Search {self._description}" autocomplete="off" '
            f'placeholder="Search {counted(len(self.options), "column")}"></div>'
            f'<div role="group" aria-label="{self._description}">'
            f"{lines or '<p>No column has such a name.</p>'}</div>"
            f'<div class="hds-soft">{f"Ticked: {escape(chosen)}" if chosen else self._hint}</div>'
        )

    def _line(self, name: Hashable, is_first: bool) -> str:
        is_on, label = name in self.value, escape(str(name))
        # Tab passes over the other boxes, and the arrow keys reach them.
        rest = f' aria-label="{label}"' + ' tabindex="-1"' * (not is_on and not is_first)
        log = _box("logged", name, name in self.logged, f' aria-label="log of {label}"')
        return (
            f"<div><label>{_box('value', name, is_on, rest)}<span>{label}</span>"
            f"<small>{escape(str(self._glance(name)))}</small></label>"
            + f'<label title="Use its logarithm">{log}log</label>' * (is_on and self._offers_log)
            + "</div>"
        )

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        if values[0] == "search":
            self.search = values[1]
        else:
            super().receive(values, buffers)
