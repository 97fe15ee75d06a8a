"""How long a cohort was followed."""

from dataclasses import replace

import numpy as np

from ..data.rows import CENSORED, Rows
from .risk_sets import RiskSets


def median_follow_up(rows: Rows) -> float:
    """By the reverse Kaplan-Meier curve of each subject's time since entry; NaN if it stays above ½.

    Censoring is that curve's event, and an event of any cause censors it.
    """
    present = np.flatnonzero(np.bincount(rows.subject))
    last = rows.take(rows.last_of_subject()[present])
    entry = np.maximum(rows.start[rows.first_of_subject()[present]], rows.origin)
    entry[np.isneginf(entry)] = 0  # on a time scale that has no beginning
    reverse = replace(
        last,
        start=np.full(len(last), -np.inf),
        stop=last.stop - entry,
        cause=last.cause == CENSORED,
    )
    sets = RiskSets(reverse.canonical())
    reached = sets.times[sets.survival(sets.times) <= 0.5 + 1e-12]
    return float(reached[0]) if len(reached) else np.nan
