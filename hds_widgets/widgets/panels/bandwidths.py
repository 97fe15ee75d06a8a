"""The panels that show how much depends on the bandwidths."""

from collections.abc import Iterator
from html import escape
from typing import Any

import ipywidgets
import numpy as np

from ...analysis import bandwidth_grid
from ...analysis.scene import Scene
from ...charts import geometry
from ...core.bandwidths import Normalised
from ...core.cache import known
from ...core.formatting import number
from ...core.kernels import KERNELS
from ...data.arrays import Floats
from ...drawing.style import BLUE, GREEN, GREY, ORANGE, log_range, time_label
from ...inference.sensitivity import bandwidth_scores, patil_scores
from ...measures.information.mutual_information import information_decimals
from ..layer import dot, rgb
from ..panel import RESCALING, Panel
from ..parts import key, problem, row, switch, title
from ..state import State
from ..worker import Check

WORKING = "Trying every pair of bandwidths…"


class NeedsGrid(Panel):
    """A panel that shows results for every pair of bandwidths, once they are computed."""

    watches = Panel.watches | {"results"}

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        run = bandwidth_grid.grid(scene.view)
        if not run.has_verdict:
            run.reach_verdict(check)
            yield


class GridPanel(Panel):
    """A heat map over the two bandwidths; pressing on it sets them."""

    def __init__(self, state: State, label: str) -> None:
        super().__init__(state)
        unit = time_label(state.cohort.time_unit).replace("Time", "Time bandwidth")
        self.main = self.plot(label, unit, "Marker bandwidth", logarithmic="xy")
        self.main.layer.gesture = "press"
        self.main.layer.styles = [dot(ORANGE, 4), dot("", 6, hollow=True)]
        self.main.layer.observe(self._pressed, "pointer")
        state.tie(self.main.layer)

    def paint(
        self, scene: Scene, strength: Floats, colour: str, best: list[tuple[float, float]]
    ) -> None:
        settings = scene.view.settings
        scores = bandwidth_scores(scene.view.smoother(), scene.view.cohort)
        across, up = (
            geometry.log_edges(scores.time_bandwidths),
            geometry.log_edges(scores.marker_bandwidths),
        )
        self.main.set_range(x=across, y=up)
        self.main.layer.show_image(
            np.broadcast_to(rgb(colour), (*strength.shape, 3)),
            0.04 + 0.9 * strength,
            (*across, *up),
        )
        marker, time = np.log10([*best, (settings.marker_bandwidth, settings.time_bandwidth)]).T
        self.main.layer.show_points(time, marker, [0] * len(best) + [1])

    def _pressed(self, change: Any) -> None:
        time, marker, _ = change["new"]
        with self.state.redraws.batch():
            marker, self.state.time_bandwidth = (
                float(f"{10**value:.3g}") for value in (marker, time)
            )
            uses_strips = self.state.view.settings.uses_strips
            self.state.marker_bandwidth = Normalised(marker) if uses_strips else marker


class ScorePanel(GridPanel):
    watches = Panel.watches | {"rule"}

    def __init__(self, state: State) -> None:
        super().__init__(state, "Cross-validation score by bandwidths")
        self.rule = state.bind(
            "rule",
            ipywidgets.ToggleButtons(
                options=[("Likelihood", "likelihood"), ("Schoenfeld", "schoenfeld")]
            ),
        )
        self.assemble(self.main, self.rule)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        scores = bandwidth_scores(scene.view.smoother(), scene.view.cohort)
        excess = getattr(scores, scene.rule) - getattr(scores, scene.rule).min()
        self.paint(
            scene, np.exp(-excess / (np.median(excess) or 1)), BLUE, [scores.best(scene.rule)]
        )
        keys = (
            key("▇", BLUE, "better"),
            key("●", ORANGE, "best"),
            key("○", "inherit", "in use; click to move"),
        )
        is_marginal = scene.rule == "likelihood" and not scene.view.settings.uses_strips
        self.heading.value = title(
            "Marginal likelihood" if is_marginal else "Cross-validation", *keys
        )


class InformationGridPanel(NeedsGrid, GridPanel):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Mutual information by bandwidths")
        self.assemble(self.main)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        run = bandwidth_grid.known_grid(scene.view)
        self.main.layer.message = WORKING if run is None else ""
        if run is None:
            self.heading.value = title("Mutual information")
            self.main.clear()
            return
        grid, decimals = run.result, information_decimals(scene.view.cohort)
        low, high = grid.information.min(), grid.information.max()
        self.paint(scene, (grid.information - low) / (high - low or 1), GREEN, [])
        self.heading.value = title(
            "Mutual information",
            key("▇", GREEN + "22", f"{low:z.{decimals}f}"),
            key("▇", GREEN, f"{high:z.{decimals}f} nats"),
        )


class FanPanel(NeedsGrid):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = plot = self.time_plot(
            "HDS for every pair of bandwidths", "HDS(t)", at_risk=True, ratios=True
        )
        self.rest, self.plausible = (
            plot.line(GREY, width=0.6, opacities=[0.2]),
            plot.line(BLUE, width=1, opacities=[0.45]),
        )
        plot.rule(1)
        self.curve = plot.line("var(--hds-ink)", width=2.5)
        self.assemble(plot)

    def prepare(self, scene: Scene) -> None:
        scene.view.results(scene.view.smoother(), scene.view.cohort).estimates(scene.view.times)

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        yield from super().follow_up(scene, check)
        bandwidth_grid.grid(scene.view).sentence(
            scene.time, progress=check
        )  # the verdict must not wait for the rest
        yield
        yield from bandwidth_grid.grid(scene.view).add_curves(check)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plot = scene.view, self.main
        curve, run = (
            view.results(view.smoother(), view.cohort).estimates(view.times),
            bandwidth_grid.known_grid(view),
        )
        if changed & (RESCALING | {"estimator", "results"}):
            plausible = [] if run is None else [run.result.hds[run.result.plausible].ravel()]
            plot.set_range(y=log_range([curve.estimate, *plausible], []))
        plot.draw(self.curve, curve.times, curve.estimate)
        for mark, wanted in ((self.rest, False), (self.plausible, True)):
            lines = (
                np.empty((0, len(view.times)))
                if run is None
                else run.result.hds[run.has_curve & (run.result.plausible == wanted)]
            )
            plot.draw_many(mark, view.times, lines)
        keys = (
            key("━", "inherit", "in use"),
            key("─", BLUE, "plausible: within 2× of auto"),
            key("─", GREY, "the rest" if run and run.has_curve.all() else "the rest, to come"),
        )
        self.heading.value = title(f"{curve.label} HDS(t)", *keys)


class PatilPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        unit = time_label(state.cohort.time_unit).replace("Time", "Time bandwidth")
        self.main = self.plot(
            "Patil's score by time bandwidth",
            unit,
            logarithmic="x",
            left=72,
        )
        self.main.layer.styles = [dot(ORANGE, 4), dot("", 6, hollow=True)]
        self.line = self.main.line(BLUE, width=2)
        self.assemble(self.main)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        if changed & {"opened", "kernel"}:
            self._scores = patil_scores(scene.view.original, kernel=scene.view.settings.kernel)
        x, y = np.log10(self._scores.index.to_numpy()), self._scores.to_numpy() - self._scores.min()
        # Ticks with many zeros would run into the label.
        power = int(np.floor(np.log10(y.max()))) if 0 < y.max() < 0.002 else 0
        y /= 10.0**power
        self.main.axes["y"].label = (
            f"Above the best, in 1e{power}" if power else "Score above the best"
        )
        self.main.set_range(x=(x[0], x[-1]), y=geometry.padded(0, y.max()))
        self.main.draw(self.line, x, y)
        at = np.array([x[y.argmin()], np.log10(scene.view.settings.time_bandwidth)])
        self.main.layer.show_points(at, np.interp(at, x, y), [0, 1])
        keys = key("●", ORANGE, f"best: {number(10 ** at[0])}"), key("○", "inherit", "in use")
        self.heading.value = title("Patil's score for everyone's hazard", *keys)


class VerdictPanel(NeedsGrid):
    watches = Panel.watches | {"time", "results"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_class("hds-wide")
        kernel = state.bind(
            "kernel", ipywidgets.Dropdown(options=list(KERNELS), description="Kernel")
        )
        nearest = state.bind(
            "nearest",
            switch("Nearest neighbours", "Let each window hold the same count, not the same width"),
        )
        self.children = [row(self.heading, kernel, nearest)]
        state.redraws.add(self)

    def follows_cursor(self, scene: Scene) -> bool:
        return True

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        yield from super().follow_up(scene, check)
        bandwidth_grid.grid(scene.view).sentence(scene.time, progress=check)
        yield

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        run, text = bandwidth_grid.known_grid(scene.view), WORKING
        if run is not None and known(run.sentence, scene.time) is not None:
            text = run.sentence(scene.time)
        self.heading.value = f'<div role="status">{escape(text)}</div>'

    def fail(self, message: str) -> None:
        self.heading.value = problem(message)
