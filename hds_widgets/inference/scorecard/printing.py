"""The scorecard as a paper prints it: measures down, by time, and models across."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...core.formatting import DASH, capitalised, number
from ...drawing.frames import Printing
from ...drawing.style import time_label
from ...drawing.table import Table, estimates, noted, sentences
from ...measures.curve import Curve
from ...measures.footnotes import SCORES
from .lineup import Lineup, Scores, moment
from .measures import MEASURES

LABELS = SCORES | {"marker": "Marker: used as it is, with higher values for a higher risk"}


def scorecard_table(lineup: Lineup, scores: Sequence[Scores], against: str | None) -> Table:
    """With ``against``, the other models' contrasts with that one follow the models."""
    scores = [one for one in scores if one.curves]
    kinds = {name: model.score for name, model in lineup.models.items()}
    others = [name for name in kinds if against not in (None, name)]
    header = ["Measure", *(f"{name} ({kind})" for name, kind in kinds.items())]
    header += [f"{name} against {against}" for name in others]
    by_time: dict[str, list[tuple[str, ...]]] = {}
    for one in scores:
        first = next(iter(one.curves.values()))
        own = _columns(one, kinds, len(first))
        contrasts = [texts or [""] * len(first) for texts in spelt(one.against(against, others))]
        for at, cells in enumerate(zip(*own, *contrasts, strict=True)):
            by_time.setdefault(_heading(lineup, first, at), []).append((_label(one), *cells))
    lines = [line for heading, rows in by_time.items() for line in ((heading,), *rows)]
    cohort = lineup.cohort
    title = (
        f"Performance of the model{'s' * (len(kinds) > 1)}: {cohort.summary().replace(' · ', ', ')}"
    )
    return Table(title, (tuple(header), *lines), _note(lineup, scores, bool(others)))


def long_printing(lineup: Lineup, scores: Sequence[Scores], has_contrasts: bool) -> Printing:
    """For ``to_frame()`` and ``contrasts()``, or some of their rows."""
    heading, title = "{model} ({score})", "Performance of the models"
    if has_contrasts:
        heading, title = "{model} against {against} ({score})", "Contrasts between the models"
    words = {"time": time_label(lineup.cohort.time_unit), "threshold": "Risk threshold"}
    return Printing(
        title, _note(lineup, [one for one in scores if one.curves], has_contrasts), words,
        naming=["measure", "time", "threshold"], heading=heading,
        omitted=["model", "against", "contrast", "se", "score"],
        labels={name: measure.label for name, measure in MEASURES.items()},
    )  # fmt: skip


def _label(scores: Scores) -> str:
    about = MEASURES[scores.measure]
    return about.label + f" at {number(100 * scores.threshold, 4)}%" * about.has_threshold


def _heading(lineup: Lineup, curve: Curve, at: int) -> str:
    if np.isnan(curve.times[at]):
        return "All of the follow-up"
    return f"At {moment(lineup.cohort, curve.times[at])} ({curve.at_risk[at]:,.0f} at risk)"


def spelt(curves: Sequence[Curve | None]) -> list[list[str]]:
    """Each one's estimates with their intervals, all with the same decimals; none for a None."""
    numbers = [[one.estimate, one.lower, one.upper] for one in curves if one is not None]
    texts = iter(estimates(*np.hstack([np.empty((3, 0)), *numbers])))
    return [[] if one is None else list(islice(texts, len(one))) for one in curves]


def remark(curve: Curve, at: int, kind: str) -> str:
    """Its note, after its label if that is not the ``kind`` of its model."""
    return "; ".join(filter(None, [curve.score * (curve.score != kind), curve.note[at]]))


def _columns(scores: Scores, kinds: dict[str, str], size: int) -> list[list[str]]:
    curves = [scores.curves.get(name) for name in kinds]
    return [
        [DASH] * size if curve is None
        else [noted(text, remark(curve, at, kind)) for at, text in enumerate(texts)]
        for curve, kind, texts in zip(curves, kinds.values(), spelt(curves), strict=True)
    ]  # fmt: skip


def _note(lineup: Lineup, scores: Sequence[Scores], has_contrasts: bool) -> str:
    shown = {one.measure: MEASURES[one.measure] for one in scores}
    ratios = " and ".join(one.label for one in shown.values() if one.contrast == "ratio")
    contrasts = "Contrasts are paired differences" + f", or ratios for {ratios}" * bool(ratios)
    meanings = (f"{one.label}: {one.meaning}" for one in shown.values() if one.meaning)
    readings = (
        f"The values given for {name} are read as {model.reading}"
        for name, model in lineup.models.items() if model.reading
    )  # fmt: skip
    corrected = [
        name for name, model in lineup.models.items() if len(model.cohort.marker_names) > 1
    ]
    optimism = (
        f"The optimism of fitting is taken off HDS and the information of {', '.join(corrected)}"
    )
    optimism *= bool(corrected and shown.keys() & {"hds", "information"})
    kinds = (LABELS.get(model.score, "") for model in lineup.models.values())
    lacking = (model.lacks("brier") for model in lineup.models.values())
    design = lineup.design(shown)
    return sentences(
        "Values are estimates (95% CI), with each model taken as given", contrasts * has_contrasts,
        *meanings, *kinds, optimism, *readings, *map(capitalised, (*lacking, design)),
    )  # fmt: skip
