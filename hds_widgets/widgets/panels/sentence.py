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
    watches = Panel.watches | {"time", "results", "show_baseline", "band"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_class("hds-sentence").add_class("hds-wide")
        self.children = [self.heading]
        state.redraws.add(self)

    def follows_cursor(self, scene: Scene) -> bool:
        return scene.view.cursor_is_slow

    def resamples_at_cursor(self, scene: Scene) -> bool:
        return self.error is None and (scene.show_baseline or scene.resamples_at_cursor)

    def prepare(self, scene: Scene) -> None:
        scene.view.live_at(scene.time)

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        yield from scene.view.replace_sketches(scene.time)
        if scene.resamples_at_cursor:
            scene.view.band_at(scene.time, progress=check)
            yield
        if scene.show_baseline:
            scene.view.baseline_ratio_at(scene.time, progress=check)
            yield

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        text = words.sentence(scene.view, scene.time, live=True)
        if scene.show_baseline:
            text += " " + words.baseline_sentence(scene.view, scene.time)
        # A widget's state can be saved with the notebook, so it names no subject.
        cautions = " ".join(scene.view.live_fit().cautions(name_subjects=False))
        self.heading.value = f'<div role="status">{escape(text)}</div>' + problem(cautions) * bool(
            cautions
        )

    def fail(self, message: str) -> None:
        self.heading.value = problem(message)
