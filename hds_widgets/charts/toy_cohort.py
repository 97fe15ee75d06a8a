"""A table of twenty subjects, and what four estimators make of it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.formatting import number
from ..data.cohort import Cohort
from ..data.errors import DataError, counted
from ..drawing.description import Axis, Chart, Line, Points, Text
from ..drawing.style import BLUE, GREEN, INK, ORANGE, PURPLE, round_up
from ..measures.hds.cox import CoxHDS, hazard_ratios
from ..measures.hds.nonparametric import NonparametricHDS
from ..measures.horizon.cumulative_auc import CumulativeAUC
from ..measures.incident_auc import IncidentAUC
from .outcomes import outcomes

TIMES = np.arange(1, 201) / 20
TIME_AXIS = Axis("Time", (0, 10))
BANDWIDTH, STATED_TIME = 2.5, 3
EXPLANATIONS = (
    "Each point is a subject, at their marker and the time at which follow-up ended. Drag one to move "
    "it, or double-click it to turn an event into censoring and back.",
    "HDS(t) is the mean hazard of those who have the event at t over that of everyone at risk, so a "
    "useless marker gives 1. One curve takes the hazards from a Cox model, and the nonparametric one "
    f"from subjects within {BANDWIDTH} of each other in marker and in time.",
    "The AUC is the chance that a case has a higher marker than a control, so only the order of the "
    "markers counts. Cumulative cases have the event by time t, and incident cases at t.",
)


def people(frame: pd.DataFrame, chosen: int) -> Chart:
    time, marker, event = (frame[name].to_numpy() for name in ("time", "marker", "event"))
    points = (
        replace(one, radius=5) for one in outcomes(time, marker, np.arange(len(frame)), event)
    )
    ring = Points(time[[chosen]], marker[[chosen]], chosen, colour=INK, shape="ring", radius=9)
    return Chart("Subjects", TIME_AXIS, Axis("Marker", (0, 10)), (ring, *points))


def estimates(frame: pd.DataFrame) -> tuple[Chart, Chart, Text]:
    """HDS, the AUC and a sentence. An estimator that fails leaves its line empty."""
    # Neither AUC takes a Cox model, which a perfect order would leave without a fit.
    estimators = [
        (CoxHDS(), "Cox", BLUE),
        (NonparametricHDS(BANDWIDTH, BANDWIDTH), "Nonparametric", GREEN),
        (IncidentAUC("mean_rank", BANDWIDTH), "Incident", PURPLE),
        (CumulativeAUC(), "Cumulative", ORANGE),
    ]
    values = np.full((len(estimators), len(TIMES)), np.nan)
    try:
        cohort = Cohort(frame, time="time", event="event", markers=["marker"], allow="times")
    except DataError as error:
        words = Text("", warning=str(error).split(". ")[0] + ".")
    else:
        for line, (estimator, *_) in zip(values, estimators, strict=True):
            with suppress(DataError):
                line[:] = estimator.fit(cohort).values(TIMES)
        cox, strips, incident, cumulative = (
            f"{value:.2f}" if np.isfinite(value) else "none"
            for value in values[:, TIMES == STATED_TIME].ravel()
        )
        words = Text(
            f"At time {STATED_TIME}, HDS: Cox {cox}, nonparametric {strips}. AUC: incident {incident}, "
            f"cumulative {cumulative}. {counted(cohort.n_events, 'event')}. {_effect(cohort)}"
        )
    lines = [
        Line(TIMES, line, label=label * bool(np.isfinite(line).any()), colour=colour)
        for line, (_, label, colour) in zip(values, estimators, strict=True)
    ]
    # It is linear, since with so few subjects the nonparametric estimate can be 0.
    ratios = Axis("HDS(t)", (0, round_up(1.05 * np.max(np.nan_to_num(values[:2]), initial=3))))
    hds = Chart("HDS(t)", TIME_AXIS, ratios, tuple(lines[:2]), reference=1)
    areas = Axis("AUC(t)", (0, 1.03))
    return hds, Chart("AUC(t)", TIME_AXIS, areas, tuple(lines[2:]), reference=0.5), words


def _effect(cohort: Cohort) -> str:
    try:
        ratio = hazard_ratios(cohort)["hazard_ratio"].item()
    except DataError:
        return "The Cox model has no finite fit, as when the marker orders the events perfectly."
    return f"One more unit of the marker multiplies the hazard by {number(ratio)}."
