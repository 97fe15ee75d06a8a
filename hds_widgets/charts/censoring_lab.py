"""Antolini's lesson: who counts once some are censored, and how far each method is from the truth."""

import numpy as np

from ..analysis.teaching import censoring_methods as verification
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..drawing.description import Axis, Chart, Line, Mark, Points, Segments, Sheet, Table, bundle
from ..drawing.style import BLUE, GREY, ORANGE, SERIES
from ..measures.horizon.classification import METHODS, classification

NAMES = {method: method.replace("_", " ").replace("bayes", "Bayes") for method in METHODS}


def weights(cohort: Cohort, horizon: float, method: str) -> Floats:
    return np.asarray(classification(cohort, horizon, method=method).weights)


def lives(cohort: Cohort, horizon: float, method: str, weight: Floats) -> Chart:
    """Each subject's point has the area of their weight. A segment shows where a weight went."""
    stop, positive = cohort.rows.stop, cohort.rows.markers[:, 0] > 0
    height = np.argsort(np.lexsort((-stop, positive))) + 1.0 + 2 * positive
    marks: list[Mark] = []
    for label, colour, own in ("Case", ORANGE, stop <= horizon), ("Control", BLUE, stop > horizon):
        for place, size in enumerate(np.unique(weight[own & (weight > 0)])):
            rows, name = np.flatnonzero(own & (weight == size)), "" if place else label
            radius = 4 * float(np.sqrt(size))
            marks.append(
                Points(stop[rows], height[rows], rows, label=name, colour=colour, radius=radius)
            )
    rows = np.flatnonzero(weight == 0)
    lost = Points(
        stop[rows], height[rows], rows, label="Censored", colour=GREY, shape="ring", radius=4
    )
    passed = verification.transfers(cohort, horizon, method == "conditional_weights")
    giver, taker = (one[: None if weight.any() else 0] for one in (passed.giver, passed.taker))
    links = Segments(stop[giver], height[giver], stop[taker], height[taker], giver, colour=GREY)
    spans = np.column_stack([np.zeros(len(stop)), stop])
    followed = bundle(spans, np.repeat(height, 2), colour=GREY, width=1, opacity=0.5)
    x, y = Axis("Time", (0, 18)), Axis("Marker negative  |  positive", (0, 23), numbered=False)
    return Chart("Who counts, how much", x, y, (*marks, lost, links, followed), reference=11.5)


def two_by_two_tables(cohort: Cohort, horizon: float) -> Table:
    lines: list[tuple[str, ...]] = [
        ("", "cases +", "cases −", "controls +", "controls −", "TPF", "FPF")
    ]
    for method in METHODS:
        result = classification(cohort, horizon, method=method)
        (missed, found), (cleared, alarmed) = result.table.to_numpy()
        counts = (f"{count:.2f}" for count in (found, missed, alarmed, cleared))
        lines.append((NAMES[method], *counts, f"{result.tpf:.3f}", f"{result.fpf:.3f}"))
    return Table("Seven two-by-two tables", tuple(lines), "+ and − are the marker")


def errors(horizon: float, dependence: float) -> Sheet:
    """Of the true and the false positive fraction, as far as this dependence of censoring."""
    reached = verification.DEPENDENCES[: 1 + round(10 * dependence)]
    gaps = np.array([verification.errors(horizon, float(value)) for value in reached])
    x, charts = Axis("Dependence of censoring", (0, 1.02)), []
    for name, lines in zip(("TPF", "FPF"), gaps.T, strict=True):
        marks: list[Mark] = []
        for method, colour, y in zip(verification.DISTINCT_METHODS, SERIES, lines, strict=False):
            marks.append(Line(reached, y, label=NAMES[method], colour=colour, width=2))
            marks.append(Points(reached[-1:], y[-1:], colour=colour, radius=4))
        up = Axis(f"{name} less truth", (-0.2, 0.2))
        charts.append(Chart(f"Error of the {name}", x, up, tuple(marks), reference=0))
    return Sheet("20,000 simulated subjects", tuple(charts))
