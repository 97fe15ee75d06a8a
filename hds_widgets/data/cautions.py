"""Features of valid data that weaken some estimators, for the audit."""

import numpy as np

from .arrays import Floats, run_starts
from .rows import Rows

SMALL_STRATUM = 20
# One weight rules the estimates if it is this share of the total, and this many times the median.
HEAVY_SHARE, HEAVY_RATIO = 0.2, 10


def cautions(rows: Rows, names: tuple[str, ...]) -> list[str]:
    notes = []
    if len(names) == 1:
        low, middle, high = np.quantile(
            rows.markers[:: 1 + len(rows) // 10_000, 0], [0.1, 0.5, 0.9]
        )
        if 0 < 5 * (middle - low) < high - middle:
            notes.append(
                f"marker {names[0]!r} is very skewed: the default estimator and automatic strips "
                "allow for that, but take its logarithm for the Cox-based estimators, or for "
                "strips of a given width"
            )
    if rows.stratum is not None:
        subjects = np.bincount(rows.stratum[rows.first_of_subject()])
        if subjects[subjects < SMALL_STRATUM].sum() > subjects.sum() / 4:
            notes.append(
                f"many strata have under {SMALL_STRATUM} subjects, who differ less among themselves "
                "than their population does, so HDS within strata runs low: merge small strata"
            )
    if rows.sampling_weight is not None:
        notes += _heavy_weights(rows.sampling_weight, rows)
    times = rows.stop[rows.event]
    first = run_starts(times)
    tied = np.diff(first, append=len(times))
    if tied[tied >= np.maximum(0.1 * rows.at_risk(times[first]), 5)].sum() > len(times) / 2:
        notes.append(
            "times are coarse: the default estimator of HDS is right for grouped times, "
            "but the others assume continuous time and will disagree"
        )
    return notes


def _heavy_weights(weights: Floats, rows: Rows) -> list[str]:
    for who, own in ("subject", weights[rows.first_of_subject()]), ("case", weights[rows.event]):
        if own.max() > max(HEAVY_SHARE * own.sum(), HEAVY_RATIO * np.median(own)):
            return [
                f"one {who} has {own.max() / own.sum():.0%} of the weight of all {who}s, so the "
                "estimates rest on that one and their intervals are unreliable: check the weights, "
                "or trim the largest"
            ]
    return []
