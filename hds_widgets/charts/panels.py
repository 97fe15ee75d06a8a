"""The matplotlib twins of the explorer's four panels. Line styles and shapes carry the meaning."""

import numpy as np
from matplotlib.axes import Axes

from ..analysis import comparisons, sentences
from ..analysis.scene import Scene
from ..analysis.view import View
from ..core.formatting import number
from ..drawing.matplotlib_renderer import literal
from ..drawing.style import BLUE, GREY, ORANGE, round_ticks, time_label
from ..survival.score import score_name
from . import geometry, hazards


def legend(ax: Axes) -> None:
    ax.legend(fontsize="small", framealpha=0.9, edgecolor="0.85")


def time_axis(ax: Axes, view: View, at_risk: bool = False) -> None:
    domain = geometry.time_domain(view.original)
    ticks, label = round_ticks(*domain), literal(time_label(view.original.time_unit))
    labels = [number(tick, 4) for tick in ticks]
    if at_risk:
        counts = view.original.rows.at_risk(ticks)
        labels = [f"{text}\n({count:,.0f})" for text, count in zip(labels, counts, strict=True)]
        label += ", and (number at risk)"
    ax.set_xticks(ticks, labels)
    ax.set(xlim=domain, xlabel=label)


def draw_hds(ax: Axes, scene: Scene) -> None:
    view, curve = scene.view, scene.banded_curve()
    curve.plot(ax, linewidth=2)
    shown = [curve]
    if ax.collections:
        ax.collections[0].set_label(curve.interval)
    if scene.show_baseline:
        shown.append(comparisons.baseline(view).estimates(view.times))
        ax.plot(
            view.times,
            shown[-1].estimate,
            color=ORANGE,
            linestyle="--",
            label="Baseline values only",
        )
    ratios = geometry.shown_ratios(view.hds.fitted()) if scene.show_events else np.empty(0)
    if len(ratios):
        ax.scatter(geometry.shown_events(view.cohort)[1], ratios, s=8, color=GREY, label="Events")
    low, high = geometry.hds_domain(shown, ratios)
    ax.set_ylim(low, high)
    if (cut := curve.upper > high).any():
        ax.scatter(
            curve.times[cut], np.full(cut.sum(), high), s=10, marker="^", color=BLUE,
            linewidths=0, clip_on=False, label="The band runs higher",
        )  # fmt: skip
    legend(ax)
    time_axis(ax, view, at_risk=True)


def draw_subjects(ax: Axes, scene: Scene) -> None:
    view = scene.view
    cohort, shown = view.cohort, geometry.subjects(view.cohort)
    rows, values = cohort.rows, geometry.subject_heights(cohort)
    across, up = geometry.time_domain(cohort), geometry.marker_domain(cohort)
    if shown.density is not None:
        ax.imshow(
            np.sqrt(shown.density.sum(axis=0)),
            cmap="Greys",
            origin="lower",
            aspect="auto",
            extent=(*across, *up),
        )
    if len(shown.paths):
        starts = np.maximum(rows.start[shown.paths], rows.origin)
        ax.hlines(
            values[shown.paths],
            starts,
            rows.stop[shown.paths],
            color=GREY,
            linewidth=0.4,
            alpha=0.6,
        )
    if len(shown.exits):
        lost, cases = shown.exits[~rows.event[shown.exits]], shown.exits[rows.event[shown.exits]]
        ax.scatter(
            rows.stop[lost],
            values[lost],
            s=12,
            facecolors="none",
            edgecolors=GREY,
            label="Censored",
        )
        ax.scatter(rows.stop[cases], values[cases], s=12, color=ORANGE, label="Event")
    ax.axhspan(
        *view.strips().edges(scene.marker_value),
        color=BLUE,
        alpha=0.15,
        linewidth=0,
        label="Strip",
    )
    ax.legend(frameon=False, fontsize="small", ncols=3, loc="lower right", bbox_to_anchor=(1, 1))
    ax.set(ylim=up, ylabel=literal(geometry.subjects_label(cohort)))
    time_axis(ax, view)


def draw_information(ax: Axes, scene: Scene) -> None:
    area = geometry.integral(scene.view)
    x, y = area.outline()
    ax.fill_between(x, np.maximum(y, 0), color=BLUE, alpha=0.45, linewidth=0)
    ax.fill_between(x, np.minimum(y, 0), color=ORANGE, alpha=0.45, linewidth=0)
    ax.plot(area.smooth_positions, area.smooth, color="black", linewidth=1.2, label="Smoothed")
    legend(ax)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlim=(0, area.edges[-1]), ylim=geometry.padded(y.min(), y.max(), 0.1))
    ax.set(xlabel="Share who have had the event, 1 − S(t)", ylabel="log λ(t|m) / λ(t)")
    ax.set_title(sentences.information_summary(scene.view), fontsize="small", loc="left")


def _draw_strip(ax: Axes, scene: Scene, which: int, name: str) -> None:
    view = scene.view
    everyone, strip, *fitted = hazards.strip_curves(view, scene.marker_value)[which]
    times, (low, high) = (
        hazards.hazard_times(view.original),
        view.strips().edges(scene.marker_value),
    )
    label = f"Strip from {number(low)} to {number(high)}"
    if fitted:
        ax.plot(times, strip, color=ORANGE, linewidth=1, label=f"{label}, observed")
    ax.plot(
        times, (fitted or [strip])[0], color=BLUE, linewidth=2, label="Fitted" if fitted else label
    )
    ax.plot(times, everyone, color=GREY, linestyle="--", label="Everyone")
    ax.set_ylabel(name)
    ax.set_ylim(bottom=0)
    legend(ax)
    time_axis(ax, view, at_risk=True)


def draw_hazard(ax: Axes, scene: Scene) -> None:
    _draw_strip(ax, scene, 0, "Hazard")


def draw_cumulative_hazard(ax: Axes, scene: Scene) -> None:
    _draw_strip(ax, scene, 1, "Cumulative hazard")


def draw_hazard_map(ax: Axes, scene: Scene) -> None:
    view = scene.view
    times, limit = hazards.hazard_times(view.original), hazards.HEAT_LIMIT
    extent = (*geometry.padded(times[0], times[-1], 0.005), *geometry.marker_domain(view.cohort))
    image = ax.imshow(
        hazards.hazard_ratio_map(view),
        cmap="cividis",
        vmin=-1,
        vmax=1,
        origin="lower",
        aspect="auto",
        extent=extent,
    )
    bar = ax.figure.colorbar(image, ax=ax, label="Hazard relative to everyone")
    bar.set_ticks([-1, 0, 1], labels=[f"1/{limit:g}", "1", f"{limit:g}"])
    ax.set_ylabel(literal(score_name(view.cohort)))
    time_axis(ax, view)
