"""The matplotlib twins of the panels in the explorer's further tabs."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from ..analysis import bandwidth_grid, cases_and_controls, comparisons, cox_model
from ..analysis.scene import Scene
from ..core.formatting import number
from ..data.arrays import Floats
from ..drawing.matplotlib_renderer import literal
from ..drawing.style import BLUE, GREY, ORANGE, SERIES, log_range
from ..inference.sensitivity import bandwidth_scores, patil_scores
from ..survival.score import score_name
from . import case_roles, geometry
from .panels import legend, time_axis

DASHES = ("--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))


def _plain_log_axes(ax: Axes, which: str) -> None:
    for name in which:
        ax.set(**{f"{name}scale": "log"})
        axis = getattr(ax, f"{name}axis")
        axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        axis.set_minor_formatter(
            FuncFormatter(lambda value, _: number(value) * (f"{value:e}"[0] in "25"))
        )


def _draw_grid(ax: Axes, scene: Scene, values: Floats, name: str, colours: str) -> None:
    settings = scene.view.settings
    scores = bandwidth_scores(scene.view.smoother(), scene.view.cohort)
    grids = scores.time_bandwidths, scores.marker_bandwidths
    across, up = (10 ** np.linspace(*geometry.log_edges(grid), len(grid) + 1) for grid in grids)
    ax.figure.colorbar(ax.pcolormesh(across, up, values, cmap=colours), ax=ax, label=name)
    ax.plot(
        settings.time_bandwidth,
        settings.marker_bandwidth,
        "o",
        color="white",
        markeredgecolor="black",
        label="In use",
    )
    ax.set(xlabel="Time bandwidth", ylabel="Marker bandwidth")
    _plain_log_axes(ax, "xy")


def draw_cross_validation(ax: Axes, scene: Scene) -> None:
    scores = bandwidth_scores(scene.view.smoother(), scene.view.cohort)
    _draw_grid(
        ax,
        scene,
        getattr(scores, scene.rule),
        f"{scene.rule.capitalize()} score (lower is better)",
        "cividis_r",
    )
    ax.plot(*scores.best(scene.rule)[::-1], "k*", label="Best")
    ax.legend(fontsize="small")


def draw_information_grid(ax: Axes, scene: Scene) -> None:
    _draw_grid(
        ax,
        scene,
        bandwidth_grid.grid(scene.view).finish().information,
        "Mutual information (nats)",
        "cividis",
    )


def draw_fan(ax: Axes, scene: Scene) -> None:
    grid, curve = (
        bandwidth_grid.grid(scene.view).finish(),
        scene.view.results(scene.view.smoother(), scene.view.cohort).estimates(scene.view.times),
    )
    others = ax.plot(grid.times, grid.hds[~grid.plausible].T, color=GREY, linewidth=0.3, alpha=0.3)
    for line in others[:1]:
        line.set_label("Other bandwidths")
    ax.plot(grid.times, grid.hds[grid.plausible].T, color=BLUE, linewidth=0.7)[0].set_label(
        "Plausible bandwidths"
    )
    curve.plot(ax, color="black", linewidth=2)
    ax.set_ylim(log_range([curve.estimate, grid.hds[grid.plausible].ravel()], []))
    legend(ax)
    time_axis(ax, scene.view, at_risk=True)


def draw_patil(ax: Axes, scene: Scene) -> None:
    scores = patil_scores(scene.view.original, kernel=scene.view.settings.kernel)
    ax.plot(scores.index, scores - scores.min(), color=BLUE)
    ax.set(xlabel="Time bandwidth", ylabel="Patil's score above its best")
    _plain_log_axes(ax, "x")


def draw_markers(ax: Axes, scene: Scene) -> None:
    view = scene.view
    names = view.original.marker_names
    comparisons.of_markers(view, names).estimates(view.times).plot(
        ax, color="black", linewidth=2, label="All together"
    )
    for name, colour, dashes in zip(names[: geometry.MOST_MARKERS], cycle(SERIES), cycle(DASHES)):
        # matplotlib leaves labels that begin with an underscore out of the legend.
        label = "\u200b" * name.startswith("_") + literal(name)
        ax.plot(
            view.times,
            comparisons.of_markers(view, (name,)).estimates(view.times).estimate,
            color=colour,
            linestyle=dashes,
            label=label,
        )
    ax.set_ylim(log_range([np.asarray(line.get_ydata()) for line in ax.lines], []))
    legend(ax)
    time_axis(ax, view, at_risk=True)


def draw_ratio(ax: Axes, scene: Scene) -> None:
    new, old = scene.compared or comparisons.default_comparison(scene.view.original)
    first, second = (comparisons.of_markers(scene.view, markers) for markers in (new, old))
    first.ratio(second.cohort, scene.view.times).plot(ax)
    ax.set_title(
        literal(f"{' + '.join(new)}\nagainst {' + '.join(old)}"), fontsize="small", wrap=True
    )
    time_axis(ax, scene.view, at_risk=True)


def draw_coefficient(ax: Axes, scene: Scene, with_residuals: bool = False) -> None:
    view = scene.view
    model, name = cox_model.model(view), scene.coefficient_name
    width, path = cox_model.coefficients(view)
    if with_residuals:
        residuals = model.schoenfeld[name].iloc[
            geometry.shown_events(cox_model.model_cohort(view))[0]
        ]
        ax.scatter(residuals.index, residuals, s=8, color=GREY, label="Scaled Schoenfeld residuals")
    else:
        ax.fill_between(
            view.times,
            path.loc[name, "lower"],
            path.loc[name, "upper"],
            color=BLUE,
            alpha=0.18,
            linewidth=0,
        )
    ax.plot(
        view.times,
        path.loc[name, "estimate"],
        color=BLUE,
        linewidth=2,
        label=f"Local, ± {number(width)}",
    )
    ax.axhline(
        model.table.loc[name, "coefficient"],
        color="black",
        linestyle="--",
        linewidth=1,
        label="Constant",
    )
    ax.set_ylabel(literal(f"Log hazard ratio of {name}"))
    legend(ax)
    time_axis(ax, view, at_risk=True)


def draw_schoenfeld(ax: Axes, scene: Scene) -> None:
    draw_coefficient(ax, scene, with_residuals=True)


def draw_martingale(ax: Axes, scene: Scene) -> None:
    residual, score = cox_model.model(scene.view).martingale.to_numpy().T
    shown = geometry.evenly(len(score))
    ax.scatter(score[shown], residual[shown], s=8, color=GREY)
    ax.plot(*geometry.grouped_means(score, residual, 10), color=BLUE, linewidth=2)
    ax.set(
        xlabel=literal(score_name(cox_model.model_cohort(scene.view))), ylabel="Martingale residual"
    )


def draw_roles(ax: Axes, scene: Scene) -> None:
    shown = case_roles.roles(scene)
    looks = {
        "Neither": (GREY, "."),
        "Censored": (GREY, "x"),
        "Control": (BLUE, "^"),
        "Case": (ORANGE, "o"),
    }
    for role, (name, (colour, shape)) in enumerate(looks.items()):
        if (own := shown.role == role).any():
            ax.scatter(
                shown.time[own], shown.marker[own], s=12, color=colour, marker=shape, label=name
            )
    ax.axvline(scene.time, color="black", linewidth=1)
    ax.set_ylabel(literal(score_name(scene.view.cohort)))
    legend(ax)
    time_axis(ax, scene.view)


def draw_distributions(ax: Axes, scene: Scene) -> None:
    curve = cases_and_controls.Definition.of(scene).roc(scene.time)
    grid, (controls, affected) = case_roles.densities(
        curve, geometry.marker_domain(scene.view.cohort)
    )
    ax.plot(grid, affected, color=ORANGE, label="Cases")
    ax.plot(grid, controls, color=BLUE, linestyle="--", label="Controls")
    ax.set(xlabel=literal(score_name(scene.view.cohort)), ylabel="Relative density")
    ax.set_title(curve.definition, fontsize="small")
    legend(ax)


def draw_roc(ax: Axes, scene: Scene) -> None:
    cases_and_controls.Definition.of(scene).roc(scene.time).plot(ax)


def draw_measure(ax: Axes, scene: Scene) -> None:
    for curve, dashes in zip(cases_and_controls.measure_curves(scene), ("-", "--"), strict=False):
        curve.plot(ax, linestyle=dashes)
    time_axis(ax, scene.view, at_risk=True)
