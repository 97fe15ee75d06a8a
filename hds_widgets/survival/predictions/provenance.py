"""Whether a model was fitted on the subjects that it is judged on, as far as it remembers."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints
from ...data.cohort import Cohort

MOST = 0.75
# Two studies share a few people with equal markers: 2% of gbsg have a twin in rotterdam.
BY_CHANCE = 0.05


def provenance(
    cohort: Cohort,
    times: Floats,
    events: Floats | None = None,
    predicted: tuple[Floats, Floats] | None = None,
) -> str:
    """Returns "apparent", "external", or "supplied" when the evidence shows neither.

    ``times`` and ``events`` are the outcomes that the model was fitted on. ``predicted`` holds its
    predictions for those subjects and for the cohort's rows, which tell apart equal outcomes.
    """
    rows, last = cohort.rows, cohort.rows.last_of_subject()
    last = last[np.unique(rows.subject)]
    outcomes = [_codes(times, rows.stop[last])]
    if events is not None:
        outcomes.append(_codes(events, risk_sets(cohort).is_event[last]))
    inputs = []
    if predicted is not None:
        first = rows.first_of_subject()[rows.subject[last]]
        inputs.append(_codes(predicted[0], predicted[1][first]))

    def counts(columns: list[Ints]) -> list[Ints]:
        """How often each combination of values occurs, in the model's subjects and in ours."""
        key = pd.DataFrame(dict(enumerate(columns))).groupby(list(range(len(columns)))).ngroup()
        theirs, ours = np.split(key.to_numpy(), [len(times)])
        return [np.bincount(part, minlength=key.max() + 1) for part in (theirs, ours)]

    theirs, ours = counts(outcomes + inputs)
    if np.array_equal(theirs > 0, ours > 0) and (events is None or np.array_equal(theirs, ours)):
        # Times alone prove nothing if they are a few whole months that any study would have.
        return "apparent" if events is not None or _is_telling(ours) else "supplied"
    if (ours <= theirs).all() and _is_telling(theirs) and _is_telling(ours):
        return "apparent"
    if (theirs * ours).any() or not inputs:
        return "supplied"
    # The same people may have come with another endpoint or unit of time, so other outcomes prove
    # nothing: the predictions that the model remembers must differ too.
    fewer = min(len(times), len(last))
    same_inputs = np.minimum(*counts(inputs)).sum() > BY_CHANCE * fewer
    # Or they may have come with later markers.
    theirs, ours = counts(outcomes)
    same_outcomes = _is_telling(theirs) and np.minimum(theirs, ours).sum() > MOST * fewer
    # Or with everything rounded, which leaves the numbers of events and of the censored.
    theirs, ours = counts(outcomes[-1:])
    same_size = np.array_equal(theirs, ours)
    return "supplied" if same_inputs or same_outcomes or same_size else "external"


def _is_telling(counts: Ints) -> bool:
    """Whether most subjects have a value of their own."""
    return bool(np.count_nonzero(counts) > MOST * counts.sum())


def _codes(theirs: ArrayLike, ours: ArrayLike) -> Ints:
    """The two joined and numbered, so that values which differ only by rounding are equal."""
    values = np.concatenate([np.asarray(theirs, dtype=float), np.asarray(ours, dtype=float)])
    distinct, place = np.unique(values, return_inverse=True)
    is_new = ~np.isclose(distinct[1:], distinct[:-1], rtol=1e-10, atol=0)
    return np.append(0, np.cumsum(is_new))[place]
