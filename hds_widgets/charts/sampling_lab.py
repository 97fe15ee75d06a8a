"""Estimates from repeated samples, piling up around the truth."""

from dataclasses import replace

import numpy as np

from ..analysis.teaching.repeated_samples import Draw, Experiment, Pile
from ..core.cache import cached
from ..data.arrays import Floats
from ..drawing.description import NOTHING, Axis, Band, Chart, Line, bundle
from ..drawing.style import INK, ORANGE
from .axes import marker_domain, ratio_axis
from .outcomes import outcomes

MOST_LINES = 200
EXPLANATIONS = (
    "Each thin curve is HDS(t) estimated from one sample, and the bias is the gap between their mean "
    "and the truth. The spread is their standard deviation (SD), and the typical error is their root "
    "mean square distance from the truth, which counts both bias and spread.",
    "Coverage is the share of the samples whose 95% interval holds the true HDS at that time. An "
    "honest interval stays near the dashed line, and a biased one falls below it.",
    "Each point is one subject of the latest sample, at their score and the time at which follow-up "
    "ended. A score is the marker, or the Cox linear predictor where there are two markers.",
    "The incident AUC is the chance that a case at time t has a higher score than someone who "
    "survives t. It gives 0.5 to a useless marker, but also to one that is risky at both ends.",
)


def pile_charts(pile: Pile, latest: Draw) -> tuple[Chart, Chart, Chart, Chart]:
    """HDS, the coverage of the intervals, the latest sample, and the incident AUC."""
    experiment, times, several = pile.experiment, pile.experiment.times, len(pile.draws) > 1
    x, (true_hds, true_auc) = Axis("Time", (0, 1.02 * times[-1])), experiment.truths

    def lines(name: str, truth: Floats) -> tuple[Line, ...]:
        mean = pile.mean(name) if several else NOTHING
        return (
            Line(times, truth, label="Truth", colour=INK),
            Line(times, mean, label="Mean estimate" * several, colour=ORANGE, dashes="dashed"),
            Line(times, getattr(latest, name), label="Latest sample", width=1.6),
            bundle(times, pile.values(name)[-MOST_LINES:-1], width=0.8, opacity=0.2),
        )

    hds, auc = lines("hds", true_hds), lines("auc", true_auc)
    band = Band(times, latest.lower, latest.upper, label="Its 95% CI")
    if several or np.isnan(band.lower).all():  # it would be taken for the spread of the pile
        band = Band(NOTHING, NOTHING, NOTHING)
    ratios = ratio_axis("HDS(t)", [line.y for line in hds], band.lower, band.upper)
    lowest = float(np.nanmin(np.concatenate([[0.42], *(line.y for line in auc)]))) - 0.02
    seen = np.flatnonzero(latest.time <= times[-1])
    events, censored = outcomes(latest.time[seen], latest.marker[seen], seen, latest.event[seen])
    points = tuple(replace(one, subject=-1, radius=2.2) for one in (events, censored))
    covered = Line(times, pile.coverage() if several else NOTHING)
    message = "" if several else "Press Draw 100."
    if several and np.isnan(covered.y).all() and not experiment.resample:
        message = "This estimator has intervals only if they are resampled."
    widths = experiment.bandwidth_text()
    return (
        Chart(
            "HDS(t)", x, ratios, (*hds, band), message=latest.failure, reference=1,
            note=f"bandwidths: {widths}" * bool(widths),
        ),
        Chart(
            "Coverage", x, Axis("Share covered", (0, 1.02)), (covered,), message=message,
            reference=0.95, note="how often the 95% interval holds the truth",
        ),
        Chart(f"Sample {max(len(pile.draws), 1)}", x, _marker_axis(experiment), points),
        Chart("Incident AUC(t)", x, Axis("Incident AUC(t)", (lowest, 1)), auc),
    )  # fmt: skip


@cached
def _marker_axis(experiment: Experiment) -> Axis:
    """It depends on the scenario alone, so that it holds still under the sliders."""
    usual = replace(experiment, correlation=-0.7, censoring=0.25)
    return Axis("Score", marker_domain(usual.law.sample(2000)))
