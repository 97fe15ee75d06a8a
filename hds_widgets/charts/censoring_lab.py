"""Antolini's lesson: who counts once some are censored, and how far each method is from the truth."""

from dataclasses import replace

import numpy as np

from ..analysis.teaching import censoring_methods as verification
from ..analysis.teaching.censoring_methods import Weighting
from ..core.formatting import capitalised, fixed
from ..core.risk_sets import risk_sets
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..drawing.description import (
    NOTHING,
    Area,
    Axis,
    Chart,
    Cursor,
    Mark,
    Points,
    Sheet,
    Table,
    Text,
    bundle,
)
from ..drawing.style import BLUE, GREY, ORANGE, time_label
from ..measures.horizon.classification import METHODS

NAMES = [capitalised(method.replace("_", " ").replace("bayes", "Bayes")) for method in METHODS]
MEANINGS = {
    "complete_case": "Drops them.",
    "censored_as_controls": "Assumes that they stayed event-free.",
    "partial_bayes": "Uses Kaplan-Meier curves of everyone and of the positive.",
    "overall_weights": "Passes their weight to everyone still followed.",
    "full_bayes": "Uses a Kaplan-Meier curve for each marker value.",
    "conditional_weights": "Passes their weight to those with the same marker.",
    "imputation": "Splits each into part case, part control, by marker.",
}
EXPLANATIONS = {
    "weights": "Each line follows one subject to an event (filled) or to censoring (hollow), and the "
    "number is how many subjects they count for at the horizon. The TPF is the positive cases' share "
    "of the cases' weight, and the FPF is the positive controls' share of the controls' weight.",
    "methods": "Each method estimates the share of cases who are positive (sensitivity, or TPF) and "
    "the share of controls who are (FPF). They differ only in what they do with those censored "
    "before the horizon, and the last three agree while both marker values are still followed.",
    "errors": "In a simulation the truth is known, and each bar is a method's estimate minus that "
    "truth. The slider makes the positive subjects leave the study sooner than the negative.",
    "estimates": "These are the estimates behind the bars, and the truth that they aim at. With so "
    "many subjects, an error over about 0.01 is the method's fault and not chance.",
}


def lives(weighting: Weighting) -> Sheet:
    """The positive subjects beside the negative. Each one's point has the area of their weight."""
    return Sheet("Weights", (_lives(weighting, True), _lives(weighting, False)))


def _lives(weighting: Weighting, positive: bool) -> Chart:
    cohort, rows = weighting.cohort, np.flatnonzero(weighting.positive == positive)[::-1]
    stop, is_censored = cohort.rows.stop, risk_sets(cohort).is_censored
    looks = {
        (False, False): Points(NOTHING, NOTHING, label="Case", colour=ORANGE),
        (True, False): Points(NOTHING, NOTHING, label="Control"),
        (True, True): Points(NOTHING, NOTHING, label="Control, censored later", shape="ring"),
        (False, True): Points(NOTHING, NOTHING, label="Unknown", colour=GREY, shape="ring"),
    }
    marks: list[Mark] = list(looks.values())
    for height, row in enumerate(rows):
        weight, look = weighting.weights[row], looks[weighting.is_control[row], is_censored[row]]
        size = 3.8 * float(np.sqrt(np.clip(weight, 0.7, 4)))
        point = replace(look, x=stop[[row]], y=np.array([height]), subject=int(row), radius=size)
        marks.append(replace(point, label="", texts=(f"{weight:.2f}" if weight else "0",)))
    spans, heights = np.column_stack([0 * rows, stop[rows]]), np.arange(len(rows))
    marks += [
        bundle(spans, np.repeat(heights, 2), colour=GREY, width=2),
        Cursor(weighting.horizon),
    ]
    name = f"Marker {'positive' if positive else 'negative'}"
    letters = tuple(weighting.letters[row] for row in rows)
    x = Axis(time_label(cohort.time_unit), (0, 1.28 * stop[-1]))  # with room for the last weight
    return Chart(name, x, Axis(name, (-0.7, len(rows) - 0.3), names=letters), tuple(marks))


def verdict(weighting: Weighting) -> Text:
    return Text(f"{weighting.accuracy()} {weighting.balance()}")


def methods(cohort: Cohort, horizon: float) -> Table:
    found = verification.fractions(cohort, horizon)
    lines = [
        (name, MEANINGS[method], *(fixed(value, 3) for value in values))
        for name, method, values in zip(NAMES, METHODS, found, strict=True)
    ]
    header = "Method", "What of the censored?", "TPF", "FPF"
    note = "TPF is sensitivity; FPF is 1 − specificity"
    if np.isnan(found).any():
        note = "a dash: no cases yet, or too few still followed"
    return Table("Seven methods", (header, *lines), note)


def _signed(error: float) -> str:
    return f"{error:+z.3f}".replace("-", "−")


def errors(dependence: float) -> tuple[Chart, Table, Text]:
    """Each method's estimates less the truth, as bars, as a table and in words."""
    truth, found = verification.simulated(dependence)
    gaps = found - truth
    shown = [0, 1, 2, 3, 5][::-1]  # full Bayes and imputation equal conditional weights
    names = tuple(NAMES[line] for line in shown)
    chart = Chart(
        "Errors",
        Axis("Estimate minus truth", (-0.15, 0.22)),
        Axis("", (-0.6, len(shown) - 0.4), names=names),
        (
            *_bars(gaps[shown, 0], 0.21, "Sensitivity (TPF)", ORANGE),
            *_bars(gaps[shown, 1], -0.21, "False positive fraction (FPF)", BLUE),
        ),
    )
    lines = [
        (name, fixed(tpf, 3), _signed(tpf - truth[0]), fixed(fpf, 3), _signed(fpf - truth[1]))
        for name, (tpf, fpf) in zip(NAMES, found, strict=True)
    ]
    tpf, fpf = (fixed(value, 3) for value in truth)
    header = ("Method", "TPF", "TPF error", "FPF", "FPF error"), ("Truth", tpf, "", fpf, "")
    words = (
        f"In {verification.SIMULATED:,} simulated subjects, the true TPF by time "
        f"{verification.SIMULATED_HORIZON} is {tpf} and the true FPF is {fpf}. An error within about "
        "0.01 is chance. Full Bayes and imputation equal conditional weights."
    )
    return chart, Table("Estimates", (*header, *lines)), Text(words)


def _bars(lengths: Floats, offset: float, label: str, colour: str) -> tuple[Area, Points]:
    middles = np.arange(len(lengths)) + offset
    x, y = np.outer(lengths, [0, 1, 1, 0]), middles[:, None] + 0.18 * np.array([-1, -1, 1, 1])
    texts = tuple(map(_signed, lengths))
    ends = Points(np.maximum(lengths, 0), middles, colour=colour, radius=0, texts=texts)
    return Area(x.ravel(), y.ravel(), label=label, colour=colour), ends
