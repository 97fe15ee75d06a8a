"""How well each of a grid of bandwidths predicts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.cache import cached
from ..data.arrays import Floats
from ..data.cohort import Cohort, require_cohort
from ..data.progress import shows_progress
from ..hazard.strips import bandwidth_selection, patil
from ..hazard.surface.smoothing import automatic_bandwidths, log_evidence
from ..measures.estimator import Estimator
from ..measures.hds.smooth import SmoothHDS

MAX_GRID_SIDE = 100
_SURFACE_FACTORS = np.geomspace(1 / 6, 6, bandwidth_selection.GRID_SIZE)


def checked_grid(values: ArrayLike) -> Floats:
    grid = np.unique(np.asarray(values, dtype=float))
    if not 0 < len(grid) <= MAX_GRID_SIDE or not (np.isfinite(grid) & (grid > 0)).all():
        raise ValueError(f"Give from 1 to {MAX_GRID_SIDE} positive bandwidths.")
    return grid


def scores_of(
    estimator: Estimator, cohort: Cohort, markers: Floats, windows: Floats
) -> bandwidth_selection.BandwidthScores:
    kernel = getattr(estimator, "kernel", "epanechnikov")
    scores = bandwidth_selection.scores_within_strata(cohort, markers, windows, kernel)
    if estimator.uses_strips:
        return scores
    evidence = [[log_evidence(cohort, marker, window) for window in windows] for marker in markers]
    return replace(scores, likelihood=-np.array(evidence) / scores.events)


@cached
def _surface_scores(cohort: Cohort) -> bandwidth_selection.BandwidthScores:
    markers, windows = np.outer(automatic_bandwidths(cohort), _SURFACE_FACTORS)
    return scores_of(SmoothHDS(), cohort, markers, windows)


def bandwidth_scores(estimator: Estimator, cohort: Cohort) -> bandwidth_selection.BandwidthScores:
    """The scores on a grid around an estimator's automatic bandwidths.

    For the surface, the likelihood score is its marginal likelihood, and the Schoenfeld score is
    that of strips of the same widths. The strips' marker bandwidths are ``Normalised`` ones.
    """
    if estimator.uses_strips:
        return bandwidth_selection.surrounding_scores(cohort, estimator.get_params()["kernel"])
    return _surface_scores(cohort)


@shows_progress("Patil's criterion")
def patil_scores(
    cohort: Cohort, bandwidths: ArrayLike | None = None, kernel: str = "epanechnikov"
) -> pd.Series:
    """How well each time bandwidth estimates everyone's hazard; lower is better.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    bandwidths : array-like of float, optional
        The half-widths to try. By default 40 of them, up to the length of follow-up.
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window.

    Returns
    -------
    Series
        The criterion, indexed by time bandwidth.

    Notes
    -----
    Patil's criterion estimates the integrated squared error of the kernel hazard, less a constant. With
    λ₋ᵢ the hazard without event i, and nᵢ the number then at risk,

        criterion = ∫ λ(t)² dt − 2 Σ λ₋ᵢ(tᵢ) / nᵢ

    It ignores the markers and any strata, and assumes independent censoring. With competing causes
    the hazard is cause-specific. With sampling weights, both sums and nᵢ are weighted.

    ``docs/bandwidths.md#rules-for-strips`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> scores = hw.patil_scores(hw.datasets.pbc(), [50, 200, 800, 3200])
    >>> float(scores.idxmin())
    3200.0
    """
    require_cohort(cohort)
    grid = patil.patil_candidates(cohort) if bandwidths is None else checked_grid(bandwidths)
    return pd.Series(
        patil.patil_scores(cohort, grid, kernel),
        pd.Index(grid, name="time_bandwidth"),
        name="patil",
    )
