"""The one number a subject that the nonparametric methods work on."""

from dataclasses import replace

import numpy as np

from ..core.binning import Axis
from ..core.cache import cached
from ..core.risk_sets import risk_sets
from ..cox.fit import cox_predictor
from ..data.arrays import Floats, Ints, run_numbers, run_starts
from ..data.cohort import Cohort, require_cohort
from ..data.progress import shows_progress


@cached
def score(cohort: Cohort) -> Floats:
    """For each row: a single marker as it is, or the uncentred Cox predictor of several."""
    markers = cohort.rows.markers
    return markers[:, 0] if markers.shape[1] == 1 else cox_predictor(cohort)


@cached
def marker_axis(cohort: Cohort) -> Axis:
    """The distinct values of the score; its items are the rows."""
    return axis_of(score(cohort), cohort.rows.weight, marker_order(cohort))


@cached
def marker_order(cohort: Cohort) -> Ints:
    """The rows, from the lowest score to the highest."""
    return np.argsort(score(cohort))


def axis_of(values: Floats, weight: Floats, order: Ints | None = None) -> Axis:
    order = np.argsort(values) if order is None else order
    ordered, level = values[order], np.empty_like(order)
    first = run_starts(ordered)
    level[order] = run_numbers(first, len(order))
    return Axis.of_points(ordered[first], np.add.reduceat(weight[order], first), level)


def marker_quantile(cohort: Cohort, share: float) -> float:
    return float(marker_axis(cohort).quantiles(np.array([share]))[0])


def score_kind(cohort: Cohort, fits_model: bool = False) -> str:
    """As ``Curve.score``."""
    fitted_here = fits_model or len(cohort.marker_names) > 1
    return "apparent" if fitted_here and cohort.provenance == "marker" else cohort.provenance


def score_name(cohort: Cohort) -> str:
    """A short name for an axis."""
    return cohort.marker_names[0] if len(cohort.marker_names) == 1 else "Cox score"


def describe_score(cohort: Cohort) -> str:
    if len(cohort.marker_names) > 1:
        return f"score: Cox predictor of {len(cohort.marker_names)} markers (apparent)"
    return f"{'marker' if cohort.provenance == 'marker' else 'score'}: {cohort.marker_names[0]}"


def with_score(
    cohort: Cohort, values: Floats, name: str, provenance: str, predictions: object = None
) -> Cohort:
    """The cohort with one given marker, a value for each row, and any risks that go with it."""
    rows = replace(cohort.rows, markers=np.asarray(values, dtype=float)[:, None])
    return cohort.derive(
        rows=rows, marker_names=(name,), provenance=provenance, predictions=predictions
    )


@cached
def score_alone(cohort: Cohort) -> Cohort:
    """The cohort with its score as the only marker."""
    name, kind = score_name(cohort), score_kind(cohort)
    return with_score(cohort, score(cohort), name, kind, cohort.predictions)


@shows_progress("Fitting")
def fixed_score(cohort: Cohort) -> Cohort:
    """The cohort with its score as the only marker, so that no part of it fits the score again.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.

    Returns
    -------
    Cohort
        Its ``subset`` and ``groups`` judge the whole cohort's Cox score. That score is then taken
        as given, so nothing is taken off for the optimism of its fit.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("veteran")
    >>> hw.fixed_score(hw.datasets.veteran(["karno", "age"])).subset(table["trt"] == 1)
    <Cohort: Veteran · subset · 69 subjects · 64 events · markers: Cox score>
    """
    require_cohort(cohort)
    if len(cohort.marker_names) == 1:
        return cohort
    return score_alone(cohort).derive(source=cohort.source and f"hw.fixed_score({cohort.source})")


@shows_progress("Shuffling")
def shuffled(cohort: Cohort, seed: int = 0) -> Cohort:
    """The cohort with its score dealt out at random: pure noise with the same distribution.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    seed : int, default 0
        Fixes the random numbers, so that the result can be repeated.

    Returns
    -------
    Cohort
        With the shuffled score as its only marker. Its true HDS is 1 and its information 0.

    Notes
    -----
    Each subject keeps their time, cause and sampling weight, so the score is useless for every cause.
    With strata it is dealt out within each. It then still tells the strata apart, which measures that
    rank across strata, such as the AUC, will show.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> noise = hw.shuffled(hw.datasets.pbc())
    >>> hw.SmoothHDS().fit(noise).values([1100]).round(1)
    array([1.])
    """
    require_cohort(cohort)
    random, values = np.random.default_rng(seed), score(cohort).copy()
    for members in risk_sets(cohort).strata.values():
        values[members] = random.permutation(values[members])
    source = cohort.source and f"hw.shuffled({cohort.source}, seed={seed})"
    return with_score(cohort, values, f"{score_name(cohort)} (shuffled)", "shuffled").derive(
        source=source
    )
