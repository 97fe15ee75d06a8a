"""The curve at the cursor, in words."""

from collections.abc import Iterator
from html import escape

from ...figures import words
from ...figures.scene import Scene
from ..panel import Panel
from ..parts import problem
from ..state import State
from ..worker import Check


class SentencePanel(Panel):
    watches = Panel.watches | {"time", "results", "show_baseline"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_class("hds-sentence").add_class("hds-wide")
        self.children = [self.heading]
        state.redraws.add(self)

    def follows_cursor(self, scene: Scene) -> bool:
        return scene.view.cursor_is_slow

    def prepare(self, scene: Scene) -> None:
        scene.view.live_at(scene.time)

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        return scene.view.replace_sketches(scene.time)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        text = words.sentence(scene.view, scene.time, live=True)
        if scene.show_baseline:
            text += " " + words.baseline_sentence(scene.view, scene.time)
        self.heading.value = f'<div role="status">{escape(text)}</div>'

    def fail(self, message: str) -> None:
        self.heading.value = problem(message)
