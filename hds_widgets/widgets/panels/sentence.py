"""The curve at the cursor, in words."""

from html import escape

from ...figures import words
from ...figures.scene import Scene
from ..panel import Panel
from ..parts import problem
from ..state import State


class SentencePanel(Panel):
    watches = Panel.watches | {"time", "results", "show_baseline"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_class("hds-sentence").add_class("hds-wide")
        self.children = [self.heading]
        state.redraws.add(self)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        text = words.sentence(scene.view, scene.time)
        if scene.show_baseline:
            text += " " + words.baseline_sentence(scene.view, scene.time)
        self.heading.value = f'<div role="status">{escape(text)}</div>'

    def fail(self, message: str) -> None:
        self.heading.value = problem(message)
