"""HDS(t) with its band, beside the other estimators."""

from collections.abc import Iterator

import numpy as np

from ...analysis import comparisons
from ...analysis.scene import Scene
from ...charts import geometry
from ...core.cache import known
from ...data.arrays import Floats
from ...drawing.style import BLUE, GREEN, GREY, ORANGE
from ..layer import dot
from ..panel import RESCALING, Panel
from ..parts import key, title
from ..plot import why_empty
from ..redraws import OVERLAYS
from ..state import State
from ..worker import Check

BAND_NAMES = {"pointwise": "95% CI", "simultaneous": "95% band", "noise": "95% of noise"}


class HDSPanel(Panel):
    watches = Panel.watches | OVERLAYS

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = plot = self.time_plot("HDS against time", "HDS(t)", at_risk=True, ratios=True)
        plot.layer.styles = [dot(ORANGE, 2.4)]
        self.band, self.others = plot.area(BLUE), plot.line(GREY, width=1, opacities=[0.55] * 6)
        plot.rule(1)
        self.other_score = plot.line(GREEN, width=1.4, line_style="dotted")
        self.baseline = plot.line(ORANGE, width=2, line_style="dashed")
        self.curve = plot.line(BLUE, width=3)
        self.assemble(plot)

    def fail(self, message: str) -> None:
        self.heading.value = title("HDS(t)")
        super().fail(message)

    def prepare(self, scene: Scene) -> None:
        scene.view.hds.curve()
        if scene.show_baseline:
            comparisons.baseline(scene.view).estimates(scene.view.times)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plot = scene.view, self.main
        curve = scene.banded_curve()
        baseline = [comparisons.baseline(view).estimates(view.times)] if scene.show_baseline else []
        if changed & (RESCALING | OVERLAYS | {"estimator", "shuffle", "results"}):
            needed = geometry.hds_domain([curve, *baseline], self._event_ratios(scene))
            anew = changed & (RESCALING | {"estimator"})
            plot.set_range(y=needed if anew else geometry.steadied(plot.ranges["y"], needed))
        plot.draw(self.curve, curve.times, curve.estimate)
        plot.draw_band(self.band, curve.times, curve.lower, curve.upper)
        self.band.fill_colors = [GREY if scene.band == "noise" else BLUE]
        plot.draw(self.baseline, view.times, baseline[0].estimate if baseline else ())
        others = known(comparisons.other_estimators, view.cohort, view.settings.estimator) or []
        plot.draw(self.others, view.times, [other.estimate for other in others])
        begun = known(comparisons.other_score, view)
        other_score = begun and known(begun.estimates, view.times)
        plot.draw(self.other_score, view.times, other_score.estimate if other_score else ())
        self._show_events(scene)
        plot.layer.message = why_empty(curve, plot.ranges["y"])

        keys = [key("━", BLUE, curve.title)]
        if curve.cautions:
            keys.insert(0, key("⚠", ORANGE, "model in doubt: choose Smooth"))
        if scene.band != "none":
            failed = f" ({curve.failed} fits failed)" if curve.failed else ""
            name = BAND_NAMES[scene.band] + failed if curve.interval else "resampling…"
            keys.append(key("▇", (GREY if scene.band == "noise" else BLUE) + "55", name))
        if baseline:
            keys.append(key("╍", ORANGE, "baseline only"))
        if comparisons.has_other_score(view):
            keys.append(
                key(
                    "┅",
                    GREEN,
                    "apparent" if curve.score == "cross-validated" else "cross-validated",
                )
            )
        self.heading.value = title("HDS(t)", *keys, key("─", GREY, "others"))

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        view = scene.view
        comparisons.other_estimators(view.cohort, view.settings.estimator, progress=check)
        if comparisons.has_other_score(view):
            comparisons.other_score(view).estimates(view.times)
        yield
        scene.compute_band(check)
        yield

    def _show_events(self, scene: Scene) -> None:
        if len(ratios := self._event_ratios(scene)):
            _, times, subjects = geometry.shown_events(scene.view.cohort)
            self.main.layer.show_points(times, self.main.heights(ratios), 0, subjects)
        else:
            self.main.layer.points = b""

    def _event_ratios(self, scene: Scene) -> Floats:
        return geometry.shown_ratios(scene.view.hds.fitted()) if scene.show_events else np.empty(0)
