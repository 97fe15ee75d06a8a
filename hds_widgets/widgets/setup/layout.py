"""The pieces that the form is laid out with."""

from html import escape
from typing import Any

import ipywidgets

from ...data.wording import FIELDS
from ..parts import row, set_class, styled

MARKERS, CHECK = "What might predict the event?", "Does this look like your study?"


def fields(*children: ipywidgets.Widget) -> ipywidgets.Box:
    """Side by side as far as they fit, each under its label."""
    return ipywidgets.Box(children, **styled("fields"))


def step(number: int, question: str, *children: ipywidgets.Widget) -> ipywidgets.VBox:
    heading = ipywidgets.HTML(
        f'<div role="heading" aria-level="3"><i>{number}</i>{escape(question)}</div>'
    )
    return ipywidgets.VBox([heading, *children], **styled("step"))


def names_field(message: str, *names: str) -> bool:
    return any(f"“{FIELDS[name]}”" in message for name in names)


class Topics(ipywidgets.VBox):
    """Fields that most tables do not need. Each topic has a button, its fields' names, and its box."""

    def __init__(self, topics: dict[str, tuple[tuple[str, ...], ipywidgets.Box]]) -> None:
        self._topics = topics
        self.buttons = {topic: ipywidgets.ToggleButton(description=topic) for topic in topics}
        boxes = [box for _, box in topics.values()]
        super().__init__([row(*self.buttons.values()), *boxes], **styled("topics"))
        for button in self.buttons.values():
            button.observe(self._show, "value")
        self._show()

    def _show(self, _: Any = None) -> None:
        for topic, (_, box) in self._topics.items():
            set_class(box, "hidden", not self.buttons[topic].value)

    def is_open(self, name: str) -> bool:
        """Whether this field is on show."""
        return any(
            self.buttons[one].value for one, (names, _) in self._topics.items() if name in names
        )

    def reveal(self, message: str) -> None:
        """Open those whose fields the message names."""
        for topic, (names, _) in self._topics.items():
            if names_field(message, *names):
                self.buttons[topic].value = True
