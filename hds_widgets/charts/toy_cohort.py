"""A table of twenty subjects, and what four estimators make of it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..data.errors import DataError
from ..drawing.description import Axis, Chart, Line, Points, Text
from ..drawing.style import BLUE, GREEN, INK, ORANGE
from ..measures.hds.cox import CoxHDS, hazard_ratios
from ..measures.hds.nonparametric import NonparametricHDS
from ..measures.horizon.cumulative_auc import CumulativeAUC
from ..measures.incident_auc import IncidentAUC
from .outcomes import outcomes

TIMES = np.linspace(0.05, 10, 200)
TIME_AXIS = Axis("Time", (0, 10))
BANDWIDTH = 2.5


def people(frame: pd.DataFrame, chosen: int) -> Chart:
    time, marker, event = (frame[name].to_numpy() for name in ("time", "marker", "event"))
    points = (
        replace(one, radius=6) for one in outcomes(time, marker, np.arange(len(frame)), event)
    )
    ring = Points(time[[chosen]], marker[[chosen]], chosen, colour=INK, shape="ring", radius=10)
    return Chart("Subjects", TIME_AXIS, Axis("Marker", (0, 10)), (ring, *points))


def estimates(frame: pd.DataFrame) -> tuple[Chart, Chart, Text]:
    """HDS, the AUC and a sentence. An estimator that fails leaves its line empty."""
    estimators = [
        (CoxHDS(), "Cox", BLUE),
        (NonparametricHDS(BANDWIDTH, BANDWIDTH), f"Nonparametric, ± {BANDWIDTH}", GREEN),
        (IncidentAUC(), "Incident cases", BLUE),
        (CumulativeAUC(), "Cumulative cases", ORANGE),
    ]
    lines = []
    for estimator, label, colour in estimators:
        values = np.full(len(TIMES), np.nan)
        try:
            cohort = Cohort(frame, time="time", event="event", markers=["marker"], allow="times")
            values = estimator.fit(cohort).values(TIMES)
            ratio = hazard_ratios(cohort)["hazard_ratio"].item()
            effect = f"One more unit of the marker multiplies the hazard by {ratio:.2f}."
            words = Text(f"{cohort.n_events} events. {effect}")
        except DataError as error:
            words = Text("", warning=str(error).split(". ")[0] + ".")
        lines.append(Line(TIMES, values, label=label, colour=colour))
    ratios, areas = Axis("HDS(t)", (0.3, 20), log=True), Axis("AUC(t)", (0, 1.02))
    hds = Chart("HDS(t)", TIME_AXIS, ratios, tuple(lines[:2]), reference=1)
    return hds, Chart("AUC(t)", TIME_AXIS, areas, tuple(lines[2:]), reference=0.5), words
