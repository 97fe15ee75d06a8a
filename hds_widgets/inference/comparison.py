"""The contrast of a measure between two cohorts, of the same subjects or of different ones."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.updates import share_updated
from ..data.cohort import Cohort
from ..data.pairing import find_pairing
from ..data.progress import Progress, shows_progress
from ..measures.curve import Curve, with_note
from ..measures.estimator import Estimator, require_estimator
from .bootstrap import REPLICATES, bootstrap, extensible, fit_each, require_method, resampled_curves
from .contrasts import analytic_contrast
from .replicates import require_settings
from .unpaired import common_times, refitting, unpaired_contrast

NOT_UPDATED = "nobody at risk has a new value yet"
FEW_UPDATED = "under half of those at risk have a new value, so the fit may add to the gap"


def _once_updated(new: Cohort, old: Cohort, contrast: Curve) -> Curve:
    """Updated and baseline markers are at first the same, and only their fits over all times differ."""
    if new.has_updates == old.has_updates or new.marker_names != old.marker_names:
        return contrast
    share = share_updated(new if new.has_updates else old, contrast.times.astype(float))
    note = with_note(contrast.note, (share < 0.5) & np.isfinite(contrast.estimate), FEW_UPDATED)
    note[share == 0] = NOT_UPDATED
    blanked: dict[str, Any] = {
        name: np.where(share == 0, np.nan, values)
        for name in ("estimate", "se", "lower", "upper", "band_lower", "band_upper")
        if (values := getattr(contrast, name)) is not None
    }
    return replace(contrast, note=note, **blanked)


@shows_progress("Comparison")
def compare(
    estimator: Estimator,
    new: Cohort,
    old: Cohort,
    times: ArrayLike | None = None,
    *,
    paired: bool | None = None,
    replicates: int | None = None,
    seed: int = 0,
    method: str = "normal",
    workers: int | None = None,
    progress: Progress = True,
) -> Curve:
    """Compare two sets of markers, models or causes on the same subjects, or two separate cohorts.

    The contrast is a ratio for HDS, and a difference for other measures. To compare two fitted
    models, make each a cohort with ``external_score``.

    Parameters
    ----------
    estimator : Estimator
        Any estimator, fitted or not, such as ``SmoothHDS()``. It is copied, and not changed.
    new : Cohort
        The subjects with the new markers, or the first group.
    old : Cohort
        The same subjects with the markers to compare against, or other subjects.
    times : array-like of float, optional
        Times in the cohort's unit. By default 100 of them, as far as enough subjects are at risk
        in both.
    paired : bool, optional
        Whether the cohorts hold the same subjects. By default their identifiers and outcomes decide,
        and cohorts that share only some subjects are refused. True matches subjects by identifier
        even if their outcomes differ. False declares the cohorts independent.
    replicates : int, optional
        How many resamples to draw; by default 500, or none where there is a formula. Giving a number
        asks for the bootstrap of the same subjects in any case, and so does "percentile".
    seed : int, default 0
        Fixes the random numbers, so that the result can be repeated.
    method : {"normal", "percentile"}, default "normal"
        "normal" is symmetric on a scale that suits the measure, and is widened for the smoothing
        bias of strip estimators. "percentile" takes the middle 95% of the replicates.
    workers : int, optional
        The number of processes; by default all cores if that pays. It never changes the result.
    progress : bool or callable, default True
        Whether to show progress once the work has taken a second. A function is called with (done,
        total) instead.

    Returns
    -------
    Curve
        The contrast, new against old, with 95% intervals. Its ``interval`` says how they were made.

    Notes
    -----
    Subjects must be independent of each other, and the same subjects must have the same sampling
    weights in both cohorts. For those, ``SmoothHDS`` and the surface's ``MutualInformation`` join the
    two curves' own intervals through the correlation of their errors. For other estimators, each
    bootstrap replicate draws the same subjects for both cohorts. Automatic bandwidths are chosen for
    each cohort separately, and then stay fixed.

    For separate cohorts, the interval is made from the two curves' own limits, by Zou and Donner's
    method of variance estimates recovery. Those limits are analytic if the estimator has such, and
    otherwise come from a bootstrap of each cohort. The Cox score of several markers is fitted in
    each cohort; to compare one score between groups, take them from ``fixed_score(cohort)``.

    ``docs/intervals.md#comparing-two-curves`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> without = pbc.select(["log(protime)", "edema", "albumin", "age"])
    >>> ratio = hw.compare(hw.CoxHDS(), pbc, without, [1100], replicates=100, progress=False)
    >>> ratio.estimate.round(2)
    array([1.55])
    >>> table, karno = hw.datasets.table("veteran"), hw.datasets.veteran(["karno"])
    >>> test, standard = karno.subset(table["trt"] == 2), karno.subset(table["trt"] == 1)
    >>> hw.compare(hw.CoxHDS(), test, standard, [30]).interval
    'pointwise 95%, unpaired, from the limits of each curve (analytic)'
    """
    require_estimator(estimator)
    require_method(method)
    count = REPLICATES if replicates is None else replicates
    require_settings(count, seed)
    pairing = find_pairing(new, old, paired)
    fitted = fit_each(estimator, new, old)
    again = partial(
        compare, estimator.clone(), new, old, paired=paired, replicates=replicates, seed=seed,
        method=method, workers=workers, progress=progress is True,
    )  # fmt: skip
    if pairing is not None:
        once_updated = partial(_once_updated, new, old)
        if fitted[0].has_subject_errors and replicates is None and method == "normal":
            contrast = analytic_contrast(fitted[0], fitted[1], pairing, times, progress)
            return once_updated(contrast).repeatable(again)
        options = method, count, seed, workers, progress, pairing
        curve, whole = map(once_updated, resampled_curves(fitted, times, None, *options))
        return extensible(curve, whole, again)

    def with_interval(number: int) -> Curve:
        curve = fitted[number].curve(times)
        if curve.interval or np.isnan(curve.estimate).all():
            return curve
        return bootstrap(
            estimator, fitted[number].cohort_, times, replicates=count, seed=2 * seed + number,
            method=method, workers=workers, progress=progress,
        )  # fmt: skip

    times = common_times(*fitted) if times is None else times
    contrast = unpaired_contrast(fitted[0], with_interval(0), with_interval(1))
    definition = f"{contrast.definition}; {refitting(*fitted)}"
    return replace(contrast, definition=definition).repeatable(again)
