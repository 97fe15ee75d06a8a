"""A card that follows the shared state."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import ipywidgets
from traitlets import Bool

from ..analysis.scene import Check, Scene
from ..charts.catalog import PICTURES
from ..charts.explanations import EXPLANATIONS
from ..data.cohort import Cohort
from ..data.errors import DataError
from ..drawing.description import Description, Strip, charts_in
from .bqplot_renderer import Axes, Plot
from .card import Card
from .parts import set_class, set_mark
from .redraws import CAUSES, CONTRASTS, GROUPS, MODELS, SLIDERS, Changed
from .sliders import limits
from .state import State

Prepared = Description | Exception | None

# After these a panel shows something else, so its present axes have no claim.
NEW_SUBJECT = (
    frozenset(
        {
            "opened",
            "rescale",
            "score",
            "estimator",
            "definition",
            "measure",
            "coefficient",
        }
    )
    | CAUSES
    | GROUPS
    | MODELS
    | CONTRASTS
    | {"show_causes"}
)
UNANSWERED = (
    "Does any other ending rule the event out? The risk of the event depends on that, so answer "
    "above first."
)

log = logging.getLogger("hds_widgets")


class Panel(Card):
    """It shows the picture of this ``name``, anew whenever a trait that it ``watches`` changes.

    A subclass adds what is interactive. ``describe`` and ``compute`` may run on another thread, so
    they change no widget. Build panels inside ``state.redraws.batch()``.

    Attributes
    ----------
    error
        Why the picture, or a slow part of it, is missing.
    """

    visible = Bool(True)
    follows_cursor = False
    """Whether a move of the cursor should interrupt other slow work, for this panel's sake."""
    is_costly = False
    """Whether to expect that a redraw is slow, unless it follows a slider and has been timed."""

    def __init__(
        self, state: State, name: str, watches: Changed, *plots: Plot, **card: Any
    ) -> None:
        super().__init__(*plots, **card)
        self.state, self.picture, self.watches = state, PICTURES.get(name), watches | {"rescale"}
        self.error: Exception | None = None
        self._late_error: tuple[object, Exception] | None = None
        self._is_held = False
        self.own_controls: list[ipywidgets.ValueWidget] = []
        self.add_class(f"hds-is-{name}")
        if name in EXPLANATIONS:
            self.explain(EXPLANATIONS[name])
        state.redraws.add(self)

    def redraws_on(self, control: ipywidgets.ValueWidget) -> None:
        """Make one of the panel's own controls redraw it."""
        self.spares.append(control)
        self.own_controls.append(control)
        control.observe(lambda _: self.state.redraws.request("rescale", self), "value")

    def describe(self, scene: Scene, changed: Changed) -> Description | None:
        return self.picture.describe(scene) if self.picture else None

    def lags(self, scene: Scene) -> bool:
        """Whether this redraw would hold up the other panels, and should follow them."""
        return False

    def compute(self, scene: Scene, check: Check) -> Iterator[None]:
        return self.picture.compute(scene, check) if self.picture else iter(())

    def read(self, scene: Scene) -> str:
        """The values at the cursor, for a ``Reading`` to write."""
        return self.picture.read(scene) if self.picture and self.picture.read else ""

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        """Bring the panel's own controls in line with the scene, whether or not it can be drawn."""

    def axes_after(self, changed: Changed) -> Axes:
        if self.description is None or changed & NEW_SUBJECT:
            return Axes.REFIT
        return Axes.HOLD if changed <= SLIDERS else Axes.GROW

    def prepare(self, scene: Scene, changed: Changed) -> Prepared:
        """The description, or the error that was met in making it."""
        try:
            return self.describe(replace(scene, interactive=True), changed)
        except Exception as error:
            return logged(error)

    def show(self, scene: Scene, changed: Changed, prepared: Prepared) -> None:
        cohort = scene.view.original
        try:
            self.update_controls(scene, changed)
            if isinstance(prepared, Description):
                self.draw(prepared, self.axes_after(changed))
        except Exception as error:
            prepared = logged(error)
        self.error = prepared if isinstance(prepared, Exception) else None
        if self.error is not None:
            self.fail(self.picture.label if self.picture else "", in_words(self.error, cohort))
        elif (late := self._late_error) is not None and late[0] is scene.view:
            self.error = late[1]
            self.say(in_words(self.error, cohort))
        set_class(self, "stale", False)

    def draw(self, description: Description, axes: Axes = Axes.REFIT) -> None:
        super().draw(description, axes)
        self._is_held = axes is Axes.HOLD and bool(self.plots)
        for plot, chart in zip(self.plots, charts_in(description), strict=True):
            if any(isinstance(mark, Strip) for mark in chart.marks):
                plot.layer.value_limits = limits(self.state.sliders.marker_value)

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        """Compute the slow results, and yield whenever there is something new to show."""
        self._late_error = None
        try:
            if self._is_held:
                yield  # now that the slider rests, the axes grow to hold the chart
            if self.description is not None:
                yield from self.compute(replace(scene, interactive=True), check)
        except Exception as error:
            self._late_error = scene.view, logged(error)
            yield

    def fade(self) -> None:
        set_class(self, "stale", True)

    def show_progress(self, share: float | None) -> None:
        """A line under the heading; None removes it."""
        if share is not None:
            set_mark(self, 2 * round(50 * share))
        set_class(self, "busy", share is not None)


def linked_plot(
    state: State, label: str, narrow: bool = False, ticks: int = 0, **ties: Any
) -> Plot:
    """A plot that shares the subject under the pointer. ``ties`` are as for ``State.tie``."""
    plot = Plot(label, narrow=narrow, ticks=ticks)
    state.tie(plot.layer, **ties)
    return plot


def time_plot(state: State, label: str, **options: Any) -> Plot:
    """A linked plot with the time cursor."""
    label = f"{label}. Left and right arrows move the time."
    plot = linked_plot(state, label, time="time", **options)
    plot.layer.time_limits = limits(state.sliders.time)
    return plot


def logged(error: Exception) -> Exception:
    """A ``DataError`` says all that there is to say. Any other is a fault, to be traced."""
    if not isinstance(error, DataError):
        log.error("A panel met an unexpected error.", exc_info=error)
    return error


def in_words(error: Exception, cohort: Cohort | None = None) -> str:
    """The question about a cohort's statuses names Python's arguments, where the screen has a control."""
    if isinstance(error, DataError):
        question = cohort.statuses.question if cohort else ""
        return UNANSWERED if question and question in str(error) else str(error)
    return f"This could not be done ({type(error).__name__}: {error})."
