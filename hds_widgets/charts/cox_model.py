"""The Cox model of the markers: its hazard ratios, its coefficients over time and its residuals."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis.cox_model import (
    coefficient_at,
    coefficients,
    known_coefficients,
    model,
    model_cohort,
)
from ..analysis.design_text import cox_remarks
from ..analysis.scene import Check, Scene
from ..analysis.sentences import moment
from ..core.formatting import number, p_value
from ..core.risk_sets import risk_sets
from ..data.arrays import Floats
from ..drawing.description import NOTHING, Axis, Band, Chart, Line, Mark, Points, Table
from ..drawing.style import INK, Range, linear_range, padded
from ..inference.diagnostic_charts import means_by_tenth
from .axes import over_time, score_axis, time_domain
from .outcomes import ending_of, event_look, outcomes
from .subjects import MOST_POINTS, evenly, shown_events

WORST = 100


def hazard_ratios(scene: Scene) -> Table:
    lines: list[tuple[str, ...]] = [("Marker", "HR", "95% CI", "p", "p, constant", "p, linear")]
    for name, row in model(scene.view).table.iterrows():
        # A marker in small units has a ratio such as 1.00007.
        digits = int(np.clip(np.nan_to_num(2 - np.log10(row["se"] or 1)), 3, 12)) + 1
        interval = f"{number(row['lower'], digits)} to {number(row['upper'], digits)}"
        p_values = map(p_value, row[["p_value", "ph_p_value", "linearity_p_value"]])
        lines.append((str(name), number(row["hazard_ratio"], digits), interval, *p_values))
    note = "p tests HR = 1; the last two test that the effect is constant, and log-linear"
    return Table("Cox model", tuple(lines), "; ".join([*cox_remarks(scene.view.original), note]))


def coefficient(scene: Scene) -> Chart:
    local, band, constant = _effect(scene)
    beta, se = model(scene.view).table.loc[scene.coefficient_name, ["coefficient", "se"]]
    # Until the local fit arrives, the constant one says how much room it will need.
    expected = [band.lower, band.upper] if len(band.x) else [beta + 8 * se * np.array([-1, 1])]
    limits = linear_range([local.y, np.array([0, beta])], expected)
    return _over_time(scene, "β(t)", limits, local, band, constant)


def read_coefficient(scene: Scene) -> str:
    view, name = scene.view, scene.coefficient_name
    local = "fitting…"
    if known_coefficients(view) is not None:
        beta, low, high = coefficient_at(view, name, scene.time)[["estimate", "lower", "upper"]]
        local = f"{number(beta)} (95% CI {number(low)} to {number(high)})"
        local = local if np.isfinite(beta) else "no estimate"
    constant = number(model(view).table.loc[name, "coefficient"])
    return f"Log hazard ratio at {moment(view, scene.time)}: {local}; constant {constant}."


def schoenfeld(scene: Scene) -> Chart:
    (local, _, constant), name = _effect(scene), scene.coefficient_name
    events, times, subjects = shown_events(model_cohort(scene.view))
    every = model(scene.view).schoenfeld[name]
    residuals = every.to_numpy()[events]
    if not scene.interactive:  # paper has them all
        times, residuals, subjects = every.index.to_numpy(float), every.to_numpy(), np.array(-1)
    title = "Scaled Schoenfeld residuals"
    points = Points(
        times, residuals, subjects, long_label=title, radius=2.2, **event_look(scene.view.original)
    )
    limits = padded(*_bulk(scene, np.append(residuals, [0, constant.y[0]])))
    lines = (replace(line, label="", long_label=line.label) for line in (local, constant))
    chart = _over_time(scene, title, limits, points, *lines)
    return replace(chart, note=name) if scene.interactive else chart


def compute_local_fit(scene: Scene, check: Check) -> Iterator[None]:
    coefficients(scene.view)
    yield


def _effect(scene: Scene) -> tuple[Line, Band, Line]:
    """The local coefficient and its interval, which are empty until computed; and the constant one."""
    view, name = scene.view, scene.coefficient_name
    times, beta = np.array(time_domain(view.original)), model(view).table.loc[name, "coefficient"]
    constant = Line(times, np.full(2, beta), label="Constant", colour=INK, width=1.2)
    if (local := known_coefficients(view)) is None:
        return Line(NOTHING, NOTHING, label="Fitting…"), Band(NOTHING, NOTHING, NOTHING), constant
    width, path = local
    estimate, lower, upper = path.loc[name, ["estimate", "lower", "upper"]].to_numpy().T
    unit = f" {view.original.time_unit}".rstrip() * (not scene.interactive)
    line = Line(view.times, estimate, label=f"Local (window ±{number(width)}{unit})", width=3)
    return (
        line,
        Band(view.times, lower, upper, label="95% CI", long_label="pointwise 95% CI"),
        constant,
    )


def _over_time(scene: Scene, title: str, limits: Range, *marks: Mark) -> Chart:
    label = "Log hazard ratio" + f" of {scene.coefficient_name}" * (not scene.interactive)
    return over_time(scene.view.original, title, Axis(label, limits), *marks, reference=0)


def martingale(scene: Scene) -> Chart:
    cohort, table = model_cohort(scene.view), model(scene.view).martingale
    score, residual = table["score"].to_numpy(), table["residual"].to_numpy()
    # Paper has them all. The screen has a sample, with the worst.
    shown = evenly(len(table), MOST_POINTS if scene.interactive else len(table))
    shown = np.union1d(shown, np.argsort(residual)[:WORST])
    exits = cohort.rows.last_of_subject()
    points = outcomes(score[shown], residual[shown], shown, ending_of(cohort)[exits[shown]], cohort)
    means = means_by_tenth(score, residual, risk_sets(cohort).weight[exits])
    marks = (
        *(replace(one, label="", long_label=one.label, radius=2.4) for one in points),
        Line(*means, label="Mean by tenth"),
    )
    lowest = min(1.05 * _bulk(scene, residual)[0], -1)
    y = Axis("Observed − expected" if scene.interactive else "Martingale residual", (lowest, 1.15))
    x = score_axis(cohort)
    x = x if scene.interactive else replace(x, limits=padded(score.min(), score.max(), 0.03))
    return Chart("Martingale residuals", x, y, marks)


def _bulk(scene: Scene, residuals: Floats) -> Floats:
    """The least and the greatest; on the small plots of the screen, outliers aside."""
    return np.quantile(residuals, [0.01, 0.99] if scene.interactive else [0, 1])
