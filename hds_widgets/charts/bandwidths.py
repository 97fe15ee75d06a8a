"""How much depends on the bandwidths: scores, curves and information over a grid of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis.bandwidth_grid import grid, known_grid
from ..analysis.scene import Check, Scene
from ..analysis.settings import automatic_bandwidths
from ..analysis.view import View
from ..core.cache import cached, known
from ..core.formatting import number
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..drawing.description import NOTHING, Axis, Chart, Image, Line, Mark, Points, Text
from ..drawing.style import GREEN, INK, ORANGE, Range, padded, time_label
from ..hazard.strips.bandwidth_selection import UNDERSMOOTHING
from ..inference.bandwidth_scores import bandwidth_scores, patil_scores
from ..inference.fan import PLAUSIBLE, fan_lines
from ..measures.information.mutual_information import information_decimals
from ..survival.score import score_name
from .axes import over_time, ratio_axis

WORKING = "Trying every pair of bandwidths…"
WHY_NOT_BEST = {
    False: "Auto averages over the likely smoothings, which is steadier than the one best cell.",
    True: f"Auto is {UNDERSMOOTHING} times an average of the likely cells: that is steadier than "
    "the best, and HDS needs less smoothing than prediction does.",
}


def cross_validation(scene: Scene) -> Chart:
    view, smoother = scene.view, scene.view.smoother()
    scores = bandwidth_scores(smoother, view.cohort)
    values = getattr(scores, scene.rule)
    excess = values - values.min()
    # The shades are spent on the scores near the best, which are the ones to tell apart.
    typical = np.median(excess) or 1
    scale = [(shade, number(values.min() - typical * np.log(shade))) for shade in (0.1, 0.5, 1)]
    heat = Image(np.exp(-excess / typical), *_extent(view), scale=((0, "worse"), *scale))
    name = f"{scene.rule.capitalize()} criterion (lower is better)"
    is_marginal = scene.rule == "likelihood" and not view.settings.uses_strips
    marker, time = scores.best(scene.rule)
    title = "Marginal likelihood" if is_marginal else "Cross-validation"
    heat = replace(heat, long_label=name)
    up, across = automatic_bandwidths(
        view.original, replace(view.settings, estimator=smoother.name)
    )
    automatic = replace(
        _best(across, up, "Auto"), long_label="Automatic", colour=GREEN, shape="diamond"
    )
    chart = _over_grid(scene, title, automatic, _best(time, marker, "Best"), heat)
    return replace(chart, caption=WHY_NOT_BEST[smoother.uses_strips] * scene.interactive)


def information_grid(scene: Scene) -> Chart:
    view, run = scene.view, known_grid(scene.view)
    if run is None:
        return replace(_over_grid(scene, "Mutual information"), message=WORKING)
    values, form = run.result.information, f"z.{information_decimals(view.cohort) + 1}f"
    low, span = values.min(), np.ptp(values)
    scale = tuple((shade, format(low + shade * span, form)) for shade in (0, 0.5, 1))
    heat = Image((values - low) / (span or 1), *_extent(view), scale=scale, colour=GREEN)
    name = "Mutual information (nats)"
    heat = replace(heat, low_label=scale[0][1], label=f"{scale[-1][1]} nats", long_label=name)
    return _over_grid(scene, "Mutual information", heat)


def fan(scene: Scene) -> Chart:
    view, run = scene.view, known_grid(scene.view)
    curve = view.results(view.smoother(), view.cohort).estimates(view.times)
    near = far = NOTHING
    if run is not None:
        near = run.result.hds[run.result.plausible]
        far = run.result.hds[run.has_curve & ~run.result.plausible]
    own, plausible, others = fan_lines(curve, near, far)
    rest = "The rest" if run and run.has_curve.all() else "The rest, to come"
    return over_time(
        view.original,
        f"{curve.label} HDS(t), for a grid of bandwidths",
        ratio_axis("HDS(t)", [curve.estimate, near.ravel()]),
        replace(own, label="In use"),
        replace(plausible, label="Within 2× of automatic"),
        replace(others, label=rest),
        reference=1,
        footnote=PLAUSIBLE,
    )


def patil(scene: Scene) -> Chart:
    view, width = scene.view, scene.view.settings.time_bandwidth
    x, y = _patil_excess(view.original, view.settings.kernel)
    # Ticks with many zeros would leave little room for the plot.
    power = int(np.floor(np.log10(y.max()))) if 0 < y.max() < 0.002 else 0
    y, best = y / 10.0**power, x[y.argmin()]
    marks = (
        Line(x, y, width=2),
        _best(best, 0, f"Best: {number(best)}"),
        _in_use(width, np.interp(np.log(width), np.log(x), y)),
    )
    label = f"Above the best, in 1e{power}" if power else "Above the best"
    if not scene.interactive:
        label = "Patil's criterion above its best" + f", in 1e{power}" * bool(power)
    across, up = _time_bandwidth_axis(view, (x[0], x[-1])), Axis(label, padded(0, y.max()))
    return Chart("Patil's criterion for everyone's hazard", across, up, marks)


def verdict(scene: Scene) -> Text:
    run = known_grid(scene.view)
    return Text((run and known(run.sentence, scene.time)) or WORKING)


def compute_grid(scene: Scene, check: Check) -> Iterator[None]:
    if not (run := grid(scene.view)).has_verdict:
        run.reach_verdict(check)
        yield


def compute_verdict(scene: Scene, check: Check) -> Iterator[None]:
    yield from compute_grid(scene, check)
    grid(scene.view).sentence(scene.time, progress=check)
    yield


def compute_fan(scene: Scene, check: Check) -> Iterator[None]:
    # A verdict beside the fan must not wait for the rest of its curves.
    yield from (compute_verdict if scene.interactive else compute_grid)(scene, check)
    yield from grid(scene.view).add_curves(check)


@cached
def _patil_excess(cohort: Cohort, kernel: str) -> tuple[Floats, Floats]:
    scores = patil_scores(cohort, kernel=kernel)
    return scores.index.to_numpy(), scores.to_numpy() - scores.min()


def _best(x: float, y: float, label: str) -> Points:
    return Points(np.array([x]), np.array([y]), label=label, colour=ORANGE, radius=4)


def _in_use(x: float, y: float) -> Points:
    ring = Points(np.array([x]), np.array([y]), colour=INK, shape="ring", radius=6)
    return replace(ring, label="In use", long_label="Used")


def _time_bandwidth_axis(view: View, limits: Range) -> Axis:
    label = time_label(view.original.time_unit).replace("Time", "Time bandwidth", 1)
    return Axis(label, limits, log=True)


def _extent(view: View) -> tuple[Range, Range]:
    """The outer edges of the grid's cells, along time and along the marker."""

    def edges(widths: Floats) -> Range:
        half_step = (widths[-1] / widths[0]) ** (0.5 / (len(widths) - 1))
        return float(widths[0] / half_step), float(widths[-1] * half_step)

    scores = bandwidth_scores(view.smoother(), view.cohort)
    return edges(scores.time_bandwidths), edges(scores.marker_bandwidths)


def _over_grid(scene: Scene, title: str, *marks: Mark) -> Chart:
    view = scene.view
    (across, up), settings = _extent(view), view.settings
    label = "Marker bandwidth" + f" ({score_name(view.cohort)})" * (not scene.interactive)
    x, y = _time_bandwidth_axis(view, across), Axis(label, up, log=True)
    return Chart(title, x, y, (_in_use(settings.time_bandwidth, settings.marker_bandwidth), *marks))
