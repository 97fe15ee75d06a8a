"""The Cox model of the markers: its coefficients over time and its residuals."""

from collections.abc import Iterator

import ipywidgets
import numpy as np
import pandas as pd

from ...analysis import cox_model
from ...analysis.scene import Scene
from ...charts import geometry
from ...charts.tables import html_text
from ...core.formatting import number
from ...drawing.style import BLUE, GREY, ORANGE
from ...survival.score import score_name
from ..layer import dot
from ..panel import Panel
from ..parts import key, problem, styled, title
from ..state import State
from ..worker import Check

MODEL_WATCHES = frozenset({"shuffle", "seed", "rescale"})


def _p_value(value: float) -> str:
    if np.isnan(value):
        return "–"
    return "< 0.001" if value < 0.001 else number(value, 2)


class HazardRatioPanel(Panel):
    watches = MODEL_WATCHES

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.table = ipywidgets.HTML(**styled("scroll"))
        self.heading.value = title(
            "Cox model", note="a small p speaks against a constant, or a log-linear, effect"
        )
        self.assemble(self.table)

    def prepare(self, scene: Scene) -> None:
        cox_model.model(scene.view)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        model = cox_model.model(scene.view).table
        columns = {
            "HR": [number(value, 4) for value in model["hazard_ratio"]],
            "95% CI": [
                f"{number(low, 4)} to {number(high, 4)}"
                for low, high in model[["lower", "upper"]].to_numpy()
            ],
            "p": model["p_value"].map(_p_value),
            "p, constant": model["ph_p_value"].map(_p_value),
            "p, linear": model["linearity_p_value"].map(_p_value),
        }
        self.table.value = html_text(pd.DataFrame(columns, index=model.index.rename("Marker")))

    def fail(self, message: str) -> None:
        self.table.value = problem(message)


class CoefficientPanel(Panel):
    """β(t) with its band, or the Schoenfeld residuals around it."""

    watches = MODEL_WATCHES | {"time_bandwidth", "estimator", "kernel", "results", "coefficient"}

    def __init__(self, state: State, with_residuals: bool = False) -> None:
        super().__init__(state)
        self.with_residuals = with_residuals
        names = state.cohort.marker_names
        controls = []
        if not with_residuals:
            options = list(zip(names, range(len(names)), strict=True))
            controls.append(
                state.bind(
                    "coefficient", ipywidgets.Dropdown(options=options, description="Marker")
                )
            )
        self.main = plot = self.time_plot(
            "Coefficient against time", "Log hazard ratio", at_risk=True
        )
        plot.layer.styles = [dot(ORANGE, 2.2)]
        self.band = plot.area(BLUE)
        plot.rule(0)
        self.constant, self.line = plot.line("var(--hds-ink)", width=1.2), plot.line(BLUE, width=3)
        self.assemble(plot, *controls)

    def prepare(self, scene: Scene) -> None:
        cox_model.model(scene.view)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        view, plot = scene.view, self.main
        model = cox_model.model(view)
        name = scene.coefficient_name
        beta, se = model.table.loc[name, ["coefficient", "se"]]
        events, times, subjects = geometry.shown_events(cox_model.model_cohort(view))
        residuals = model.schoenfeld[name].to_numpy()[events]
        if self.with_residuals:
            plot.set_range(
                y=geometry.padded(*np.quantile(np.append(residuals, [0, beta]), [0.01, 0.99]))
            )
            plot.layer.show_points(times, residuals, 0, subjects)
            self.heading.value = title("Scaled Schoenfeld residuals", note=name)
        else:
            reach = max(8 * se, 1.7 * abs(beta))
            plot.set_range(y=(beta - reach, beta + reach))
        plot.draw(self.constant, plot.ranges["x"], [beta, beta])
        local = cox_model.known_coefficients(view)
        width, path = local or (np.nan, None)
        plot.draw(self.line, view.times, () if path is None else path.loc[name, "estimate"])
        if not self.with_residuals:
            limits = (
                np.full((2, 1), np.nan)
                if path is None
                else path.loc[name, ["lower", "upper"]].to_numpy().T
            )
            plot.draw_band(self.band, view.times, *limits)
            keys = (
                key("━", BLUE, f"local, ± {number(width)}, 95% CI" if local else "fitting…"),
                key("─", "inherit", "constant"),
            )
            self.heading.value = title("β(t)", *keys)

    def follow_up(self, scene: Scene, check: Check) -> Iterator[None]:
        cox_model.coefficients(scene.view)
        yield


class MartingalePanel(Panel):
    watches = MODEL_WATCHES

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.main = self.plot("Martingale residuals against the score", "", "Observed − expected")
        self.main.layer.styles = [dot(GREY, 2.4, hollow=True), dot(ORANGE, 2.4)]
        self.trend = self.main.line(BLUE)
        state.tie(self.main.layer)
        self.heading.value = title(
            "Martingale residuals",
            key("━", BLUE, "mean by tenth: flat if the effect is log-linear"),
        )
        self.assemble(self.main)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        cohort, table, plot = (
            cox_model.model_cohort(scene.view),
            cox_model.model(scene.view).martingale,
            self.main,
        )
        score, residual = table["score"].to_numpy(), table["residual"].to_numpy()
        plot.axes["x"].label = score_name(cohort)
        plot.set_range(
            x=geometry.marker_domain(cohort), y=(min(float(np.quantile(residual, 0.005)), -1), 1.15)
        )
        shown = geometry.evenly(len(table))
        had_event = cohort.rows.event[cohort.rows.last_of_subject()]
        plot.layer.show_points(score[shown], residual[shown], had_event[shown], shown)
        plot.draw(self.trend, *geometry.grouped_means(score, residual, 10))
