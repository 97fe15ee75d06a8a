"""The base of every panel."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ipywidgets

from ..analysis.scene import Scene
from ..charts import geometry
from ..core.time_grid import THIN_AT_RISK
from ..data.errors import DataError
from ..drawing.style import round_ticks, time_label
from .parts import row, set_class, set_mark, styled
from .plot import Plot
from .redraws import SETTINGS
from .sliders import limits
from .state import State
from .worker import Check, Superseded

# Changes after which an axis may move. A slider is never one of them.
RESCALING = frozenset({"opened", "rescale", "score"})


class Panel(ipywidgets.VBox):
    """A heading over some plots, redrawn from the shared state.

    A subclass builds its widgets, calls ``assemble``, and writes ``show``. Slow numbers are asked
    for in ``prepare`` (needed before showing) or ``follow_up`` (added once the controls rest);
    both may run on another thread, so neither touches a widget.
    """

    watches: frozenset[str] = SETTINGS | {"rescale"}

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.visible = True
        self.error: Exception | None = None
        self.heading = ipywidgets.HTML(**styled("grow"))
        self.plots: list[Plot] = []
        self._late_error: tuple[object, Exception] | None = None

    def assemble(self, body: ipywidgets.Widget, *controls: ipywidgets.Widget) -> None:
        self.children = [row(self.heading, *controls, kind="head"), body]
        self.state.redraws.add(self)

    def redraws_on(
        self, control: ipywidgets.ValueWidget, reason: str = "rescale"
    ) -> ipywidgets.ValueWidget:
        """Make one of the panel's own controls redraw it."""
        control.observe(lambda _: self.state.redraws.request(reason, self), "value")
        return control

    def plot(self, label: str, x_label: str, y_label: str = "", **options: Any) -> Plot:
        options["height"] = max(options.get("height", 0), self.state.plot_height)
        self.plots.append(Plot(label, x_label, y_label, **options))
        return self.plots[-1]

    def time_plot(
        self,
        label: str,
        y_label: str = "",
        *,
        at_risk: bool = False,
        x_ticks: int = 7,
        left: int = 52,
        height: int = 0,
        ratios: bool = False,
        **ties: str,
    ) -> Plot:
        """A plot against time, with the shared cursor. With ``at_risk``, thin risk sets fade."""
        cohort = self.state.cohort
        plot = self.plot(
            f"{label}. Left and right arrows move the time.",
            time_label(cohort.time_unit),
            y_label,
            footnotes=at_risk,
            x_ticks=x_ticks,
            left=left,
            height=height,
            ratios=ratios,
        )
        domain = geometry.time_domain(cohort)
        plot.set_range(x=domain)
        plot.layer.time_limits = limits(self.state.sliders.time)
        self.state.tie(plot.layer, time="time", **ties)
        if at_risk:
            ticks = round_ticks(*domain, x_ticks)
            counts = cohort.rows.at_risk(ticks)
            plot.layer.footnotes = [
                [float(tick), f"{count:,.0f}"] for tick, count in zip(ticks, counts, strict=True)
            ]
            plot.layer.fades = geometry.thin_ranges(cohort, THIN_AT_RISK)
        return plot

    def prepare(self, scene: Scene) -> None:
        pass

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        """``changed`` names traits, "opened", "rescale", or "results" after a follow-up."""
        raise NotImplementedError

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        """Yield whenever there is something new to show."""
        return iter(())

    def follows_cursor(self, scene: Scene) -> bool:
        """Whether ``follow_up`` depends on the cursors."""
        return False

    def resamples_at_cursor(self, scene: Scene) -> bool:
        """Like ``follows_cursor``, but the work can wait until other resampling has finished."""
        return False

    def fade(self) -> None:
        set_class(self, "stale", True)

    def show_progress(self, share: float | None) -> None:
        """A line under the heading; None removes it."""
        if share is not None:
            set_mark(self, 2 * round(50 * share))
        set_class(self, "busy", share is not None)

    def try_to_prepare(self, scene: Scene) -> None:
        with suppress(Exception):  # ``show`` meets the same error, and reports it
            self.prepare(scene)

    def try_to_show(self, scene: Scene, changed: frozenset[str]) -> None:
        set_class(self, "stale", False)
        if self.error is not None:
            changed |= self.watches
            self.error = None
            self._say("")
        try:
            self.show(scene, changed)
        except Exception as error:
            self.error = error
            self.fail(_in_words(error))
        if (
            self._late_error is not None
            and self._late_error[0] is scene.view
            and "results" in changed
        ):
            self.error = self._late_error[1]
            self._say(_in_words(self.error))

    def try_to_follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        self._late_error = None
        try:
            if self.error is None:
                yield from self.follow_up(scene, check)
        except Superseded:
            raise
        except Exception as error:
            self._late_error = scene.view, error
            yield

    def fail(self, message: str) -> None:
        """Empty the plots, so that nothing stale is left, and say why."""
        for plot in self.plots:
            plot.clear()
        self._say(message)

    def _say(self, message: str) -> None:
        for plot in self.plots:
            plot.layer.message = message


def _in_words(error: Exception) -> str:
    return (
        str(error)
        if isinstance(error, DataError)
        else f"This could not be drawn ({type(error).__name__}: {error})."
    )
