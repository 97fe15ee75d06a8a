"""Each marker alone and all together, and the ratio of any two."""

from collections.abc import Iterator
from html import escape

import ipywidgets
import numpy as np

from ...analysis import comparisons, sentences
from ...analysis.results import Results
from ...analysis.scene import Scene
from ...charts import geometry
from ...core.cache import known
from ...data.arrays import divide
from ...data.errors import DataError
from ...drawing.style import BLUE, GREY, SERIES, log_range
from ...measures.curve import Curve
from ..panel import RESCALING, Panel
from ..parts import key, row, styled, title
from ..state import State
from ..worker import Check

HEIGHT = 350
# Every marker has a scale of its own, so the marker bandwidth is automatic here.
WATCHES = Panel.watches - {"marker_bandwidth"}


class MarkersPanel(Panel):
    watches = WATCHES

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.names = state.cohort.marker_names[: geometry.MOST_MARKERS]
        self.main = plot = self.time_plot(
            "HDS of each marker", "HDS(t)", at_risk=True, height=HEIGHT, ratios=True
        )
        plot.rule(1)
        self.alone = [
            plot.line(*SERIES, width=1.8),
            plot.line(*SERIES, width=1.8, line_style="dashed"),
        ]
        self.together = plot.line("var(--hds-ink)", width=3)
        self.legend = ipywidgets.HTML()
        self.assemble(ipywidgets.VBox([plot, self.legend]))

    def prepare(self, scene: Scene) -> None:
        for markers in [scene.view.original.marker_names, *zip(self.names)]:
            comparisons.of_markers(scene.view, markers).estimates(scene.view.times)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plot = scene.view, self.main
        together = comparisons.of_markers(view, view.original.marker_names).estimates(view.times)
        lines, keys = [], [key("━", "inherit", "all together")]
        for number, name in enumerate(self.names):
            try:
                lines.append(comparisons.of_markers(view, (name,)).estimates(view.times).estimate)
            except DataError:
                name += " (no fit)"
                lines.append(np.full(len(view.times), np.nan))
            keys.append(
                key("━" if number < len(SERIES) else "╍", SERIES[number % len(SERIES)], name)
            )
        if changed & (RESCALING | {"estimator"}):
            plot.set_range(y=log_range([together.estimate, *lines], []))
        plot.draw(self.together, view.times, together.estimate)
        plot.draw(self.alone[0], view.times, lines[: len(SERIES)])
        plot.draw(self.alone[1], view.times, lines[len(SERIES) :])
        shown = (
            "Each marker"
            if self.names == view.original.marker_names
            else f"The first {len(self.names)} markers"
        )
        self.heading.value = title(
            f"{shown} alone", note=f"{together.title}; marker bandwidths automatic"
        )
        self.legend.value = " ".join(keys)


class RatioPanel(Panel):
    watches = WATCHES | {"time"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        names = state.cohort.marker_names
        options = [("All markers", names), *((f"{name} alone", (name,)) for name in names)]
        if len(names) > 2:
            options += [
                (f"All but {name}", tuple(other for other in names if other != name))
                for name in names
            ]
        new, old = state.compared or comparisons.default_comparison(state.cohort)
        options += [
            (" + ".join(given), given) for given in {new, old} - {markers for _, markers in options}
        ]
        self.new = ipywidgets.Dropdown(options=options, value=new, description="New")
        self.old = ipywidgets.Dropdown(options=options, value=old, description="Old")
        for choice in (self.new, self.old):
            choice.observe(
                lambda _: setattr(state, "compared", (self.new.value, self.old.value)), "value"
            )
            self.redraws_on(choice)
        self.main = plot = self.time_plot(
            "Ratio of two HDS curves",
            "HDS ratio, new / old",
            at_risk=True,
            height=HEIGHT,
            ratios=True,
        )
        self.band = plot.area(BLUE)
        plot.rule(1)
        self.line = plot.line(BLUE, width=3)
        self.sentence = ipywidgets.HTML(**styled("sentence"))
        self.assemble(ipywidgets.VBox([plot, self.sentence]), row(self.new, self.old))

    def prepare(self, scene: Scene) -> None:
        comparisons.of_markers(scene.view, self.new.value).estimates(scene.view.times)
        comparisons.of_markers(scene.view, self.old.value).estimates(scene.view.times)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plot, pair = scene.view, self.main, self._pair(scene)
        banded: Curve | None = known(pair[0].ratio, pair[1].cohort, view.times)
        self.sentence.value = escape(sentences.ratio_sentence(view, *pair, scene.time))
        if changed == {"time"}:
            return
        new, old = (one.estimates(view.times).estimate for one in pair)
        ratio = divide(new, old)
        if changed & (RESCALING | {"estimator", "results"}):
            plot.set_range(y=log_range([ratio], [banded.lower, banded.upper] if banded else []))
        plot.draw(self.line, view.times, ratio)
        if banded is None:
            plot.draw(self.band)
        else:
            plot.draw_band(self.band, view.times, banded.lower[:-1], banded.upper[:-1])
        self.heading.value = title(
            "Ratio", key("▇", BLUE + "55", "95% CI") if banded else key("…", GREY, "resampling")
        )

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        new, old = self._pair(scene)
        new.ratio(old.cohort, scene.view.times, scene.time, progress=check)
        yield

    def _pair(self, scene: Scene) -> tuple[Results, Results]:
        new, old = (comparisons.of_markers(scene.view, one.value) for one in (self.new, self.old))
        return new, old

    def resamples_at_cursor(self, scene: Scene) -> bool:
        return True

    def fail(self, message: str) -> None:
        self.sentence.value = ""
        super().fail(message)
