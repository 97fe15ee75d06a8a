"""Cases and controls at the cursor: roles, distributions, the ROC curve, and the measure over time."""

from html import escape
from typing import Any

import ipywidgets
import numpy as np

from ...analysis import cases_and_controls
from ...analysis.scene import Scene
from ...charts import case_roles, geometry
from ...core.formatting import number
from ...data.errors import DataError
from ...drawing.style import BLUE, GREY, ORANGE
from ...measures.catalog import other_measures
from ...measures.horizon.roc import DEFINITIONS
from ...survival.score import score_name
from ..layer import dot
from ..panel import Panel
from ..parts import key, problem, row, set_class, styled, title
from ..redraws import CURSORS
from ..sliders import limits
from ..state import State

WATCHES = frozenset({"score", "shuffle", "seed", "definition", "second_time"})


class DefinitionPanel(Panel):
    watches = WATCHES

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_class("hds-wide")
        options = [(name.capitalize(), name) for name in DEFINITIONS]
        choice = state.bind(
            "definition", ipywidgets.Dropdown(options=options, description="Cases/controls")
        )
        self.children = [row(choice, state.sliders.second_time, self.heading, kind="head")]
        state.redraws.add(self)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        slider = self.state.sliders.second_time
        slider.description = "Landmark" if scene.definition == "interval/dynamic" else "Controls at"
        set_class(slider, "hidden", scene.definition in DEFINITIONS[:2])
        definition = cases_and_controls.Definition.of(scene)
        words = (
            definition.fitted.curve([]).definition
            + "; first values only" * definition.uses_first_values
        )
        self.heading.value = escape(words[0].upper() + words[1:])

    def fail(self, message: str) -> None:
        self.heading.value = problem(message)


class RolesPanel(Panel):
    watches = WATCHES | {"time", "time_bandwidth"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = self.time_plot(
            "Roles. Up and down arrows move the threshold", value="marker_value"
        )
        self.main.layer.styles = [
            dot(GREY + "66", 1.6),
            dot(GREY, hollow=True),
            dot(BLUE, 2.6, hollow=True),
            dot(ORANGE, 3.2),
        ]
        self.assemble(self.main)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        plot, shown = self.main, case_roles.roles(scene)
        plot.set_range(y=geometry.marker_domain(scene.view.cohort))
        plot.axes["y"].label = score_name(scene.view.cohort)[:32]
        plot.layer.value_limits = limits(self.state.sliders.marker_value)
        plot.layer.show_points(shown.time, shown.marker, shown.role, shown.subject)
        incident = scene.definition.startswith("incident")
        keys = [
            key("●", ORANGE, "events near t" if incident else "case"),
            key("○", BLUE, "control"),
        ]
        keys.append(key("·", GREY, "neither") if incident else key("○", GREY, "censored: unknown"))
        sampled = len(shown.subject) < scene.view.cohort.n_subjects
        heading = f"Roles of {len(shown.subject):,}" if sampled else "Roles"
        self.heading.value = title(heading, *keys, key("━", BLUE, "threshold"))


class ROCPanel(Panel):
    watches = WATCHES | CURSORS

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.spread = self.plot(
            "Marker distributions of cases and controls", "Relative density", x_ticks=2, left=44
        )
        self.shapes = self.spread.area(BLUE, ORANGE, opacity=0.4)
        state.tie(self.spread.layer, value="marker_value")
        self.main = plot = self.plot(
            "ROC curve. Drag the point to move the threshold",
            "False positive fraction",
            "True positive fraction",
            x_ticks=5,
        )
        for unit in self.plots:
            unit.set_range(x=(0, 1), y=(0, 1.02))
        plot.line(GREY, width=1, line_style="dashed", x=np.array([0.0, 1]), y=np.array([0.0, 1]))
        self.line = plot.line(BLUE)
        plot.layer.gesture, plot.layer.styles = "press", [dot(ORANGE, 5.5)]
        plot.layer.observe(self._dragged, "pointer")
        self.assemble(ipywidgets.HBox(self.plots, **styled("pair")))

    def prepare(self, scene: Scene) -> None:
        cases_and_controls.Definition.of(scene).roc(scene.time)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        curve = cases_and_controls.Definition.of(scene).roc(scene.time)
        if changed != {"marker_value"}:
            domain, drawn = (
                geometry.marker_domain(scene.view.cohort),
                case_roles.corners(curve),
            )
            self.spread.set_range(y=domain)
            self.spread.layer.value_limits = limits(self.state.sliders.marker_value)
            grid, shapes = case_roles.densities(curve, domain)
            self.spread.draw(
                self.shapes, np.pad(0.97 * shapes, ((0, 0), (1, 1))), [np.pad(grid, 1, "edge")] * 2
            )
            self.main.draw(self.line, curve.fpf[drawn], curve.tpf[drawn])
        point = curve.at(scene.marker_value)
        self.main.layer.show_points([point["fpf"]], [point["tpf"]])
        fractions = ", ".join(
            f"{name.upper()} {point[name]:.2f}"
            for name in ("tpf", "fpf", "ppv", "npv")
            if np.isfinite(point[name])
        )
        self.heading.value = title(
            f"ROC, area {curve.auc:.2f}", note=f"above {number(scene.marker_value)}: {fractions}"
        )

    def fail(self, message: str) -> None:
        self.heading.value = title("ROC")
        super().fail(message)

    def _dragged(self, change: Any) -> None:
        try:
            curve = cases_and_controls.Definition.of(self.state.scene).roc(self.state.time)
        except DataError:
            return
        nearest = np.hypot(curve.fpf - change["new"][0], curve.tpf - change["new"][1]).argmin()
        self.state.marker_value = max(
            float(curve.threshold[nearest]), self.state.sliders.marker_value.min
        )


class MeasurePanel(Panel):
    watches = WATCHES | {"measure"}

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = plot = self.time_plot("The measure against time", at_risk=True)
        self.band, self.null, self.line = (
            plot.area(ORANGE),
            plot.line(GREY, width=1.5, line_style="dashed"),
            plot.line(ORANGE, width=3),
        )
        options = [(kind.label, name) for name, kind in other_measures().items()]
        self.choice = state.bind(
            "measure", ipywidgets.Dropdown(options=options, description="Measure")
        )
        self.assemble(plot, self.choice)

    def prepare(self, scene: Scene) -> None:
        cases_and_controls.measure_curves(scene)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        plot = self.main
        curve, *null = cases_and_controls.measure_curves(scene)
        self.choice.disabled = len(cases_and_controls.suitable_measures(scene)) == 1
        lowest = np.nanmin(curve.estimate, initial=0.45)
        plot.set_range(
            y=(0, 0.3)
            if null
            else (-0.1, 0.8)
            if curve.reference == 0
            else (np.floor(10 * lowest) / 10, 1)
        )
        plot.axes["y"].label = "AUC(t)" if "AUC" in curve.measure else curve.measure
        plot.draw(self.line, curve.times, curve.estimate)
        plot.draw_band(self.band, curve.times, curve.lower, curve.upper)
        plot.draw(
            self.null,
            curve.times,
            null[0].estimate if null else np.full(len(curve), curve.reference),
        )
        keys = [key("▇", ORANGE + "55", "95% CI")] * bool(curve.interval)
        self.heading.value = title(curve.measure, *keys, key("╍", GREY, "no marker"))
