"""How each way for follow-up to end is marked, in every chart."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.causes import has_causes
from ..core.cache import cached
from ..core.risk_sets import risk_sets
from ..data.arrays import Bools, Floats, Ints
from ..data.cohort import Cohort
from ..drawing.description import Points
from ..drawing.style import AMBER, GREEN, GREY, ORANGE, PURPLE, SHAPES, SKY

# Five colours and four shapes tell twenty causes apart.
COLOURS = (ORANGE, GREEN, PURPLE, AMBER, SKY)


def cause_colour(place: int) -> str:
    """By its place in ``Cohort.causes``, so that it does not depend on which is judged."""
    return COLOURS[place % len(COLOURS)]


def cause_look(place: int) -> dict[str, Any]:
    return {"colour": cause_colour(place), "shape": SHAPES[place % len(SHAPES)]}


def event_look(cohort: Cohort) -> dict[str, Any]:
    return cause_look(cohort.statuses.judged)


@cached
def ending_of(cohort: Cohort) -> Ints:
    """For each row, the place in ``causes`` of what ends it; -1 for censoring."""
    return cohort.statuses.cause_of_code.astype(np.int8)[risk_sets(cohort).ending]


def outcomes(
    x: Floats, y: Floats, subject: Ints, ending: Bools | Ints, cohort: Cohort | None = None
) -> tuple[Points, ...]:
    """Those who had each cause, and last the censored.

    ``ending`` is as from ``ending_of``, or without a cohort says who had the event.
    """
    place = np.where(ending, 0, -1) if cohort is None else ending
    names = cohort.causes if cohort is not None and has_causes(cohort) else ("Event",)
    *causes, censored = (
        Points(x[own], y[own], subject[own])
        for own in (place == number for number in (*range(len(names)), -1))
    )
    return (
        *(replace(one, label=names[at], **cause_look(at)) for at, one in enumerate(causes)),
        replace(censored, label="Censored", colour=GREY, shape="ring"),
    )
