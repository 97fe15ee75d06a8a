"""The curve at the cursor, in words."""

from collections.abc import Iterator
from html import escape

import numpy as np

from ...analysis import comparisons, sentences
from ...analysis.scene import Scene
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

    def resamples_at_cursor(self, scene: Scene) -> bool:
        return self.error is None and (scene.show_baseline or scene.resamples_at_cursor)

    def prepare(self, scene: Scene) -> None:
        scene.view.hds.at(scene.time)

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        if scene.resamples_at_cursor:
            scene.view.hds.band_at(scene.time, progress=check)
            yield
        if scene.show_baseline:
            scene.view.hds.ratio(
                comparisons.baseline(scene.view).cohort, np.array([scene.time]), progress=check
            )
            yield

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        text = sentences.sentence(scene.view, scene.time)
        if scene.show_baseline:
            text += " " + sentences.baseline_sentence(scene.view, scene.time)
        # A widget's state can be saved with the notebook, so it names no subject.
        cautions = " ".join(scene.view.hds.fitted().cautions(name_subjects=False))
        self.heading.value = f'<div role="status">{escape(text)}</div>' + problem(cautions) * bool(
            cautions
        )

    def fail(self, message: str) -> None:
        self.heading.value = problem(message)
