"""Estimates from repeated samples, piling up around the truth."""

from dataclasses import replace

import numpy as np

from ..analysis.teaching.repeated_samples import Draw, Experiment, Pile
from ..core.cache import cached
from ..data.arrays import Floats
from ..drawing.description import NOTHING, Axis, Band, Chart, Line, bundle
from ..drawing.style import GREY, INK, ORANGE, padded
from .axes import marker_domain
from .outcomes import outcomes

MOST_LINES = 200


def pile_charts(pile: Pile, latest: Draw) -> tuple[Chart, Chart, Chart, Chart]:
    """HDS, the latest sample, the coverage of the intervals, and the incident AUC."""
    experiment, times, several = pile.experiment, pile.experiment.times, len(pile.draws) > 1
    first, last = padded(times[0], times[-1], 0.02)
    x, (true_hds, true_auc) = Axis("Time", (first, last)), experiment.truths

    def lines(name: str, truth: Floats) -> tuple[Line, ...]:
        mean = pile.mean(name) if several else NOTHING
        return (
            Line(times, truth, label="Truth", colour=INK),
            Line(times, getattr(latest, name), label="Estimates"),
            Line(times, mean, label="Their mean", colour=ORANGE, dashes="dashed"),
            bundle(times, pile.values(name)[-MOST_LINES:-1], width=0.8, opacity=0.25),
        )

    ratios = Axis("HDS(t)", (0.8, 8 if experiment.scenario == "normal" else 2.2), log=True)
    band = Band(times, latest.lower, latest.upper, label="Latest 95% CI")
    seen = np.flatnonzero((first <= latest.time) & (latest.time <= last))
    events, censored = outcomes(latest.time[seen], latest.marker[seen], seen, latest.event[seen])
    events = replace(events, label=f"{latest.event.sum()} events")
    points = tuple(replace(one, subject=-1, radius=2.2) for one in (events, censored))
    covered = (
        Line(times, pile.coverage() if several else NOTHING),
        Line(
            times, np.full(len(times), 0.95), label="95%", colour=GREY, width=1.2, dashes="dashed"
        ),
    )
    share, message = Axis("Share covered", (0, 1.02)), "" if several else "Press Draw 100."
    return (
        Chart("HDS(t)", x, ratios, (*lines("hds", true_hds), band), message=latest.failure),
        Chart(f"Sample {max(len(pile.draws), 1)}", x, _marker_axis(experiment), points),
        Chart("How often the interval holds the truth", x, share, covered, message=message),
        Chart("Incident AUC(t)", x, Axis("Incident AUC(t)", (0.4, 1)), lines("auc", true_auc)),
    )


@cached
def _marker_axis(experiment: Experiment) -> Axis:
    """It depends on the scenario alone, so that it holds still under the sliders."""
    usual = replace(experiment, correlation=-0.7, censoring=0.25)
    return Axis("Marker", marker_domain(usual.law.sample(2000)))
