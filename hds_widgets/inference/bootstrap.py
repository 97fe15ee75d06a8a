"""The subject-level bootstrap, for any estimator, alone or as a paired contrast."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.cache import known
from ..core.formatting import number
from ..core.resampling import resample
from ..cox.fit import coefficients_or_zeros, cox_fit
from ..data.arrays import Bools, Floats, Ints, divide
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError
from ..data.pairing import pair_subjects
from ..data.progress import Progress, shows_progress
from ..drawing.frames import Printing
from ..measures.cases_and_controls import TOO_FEW
from ..measures.configurable import SUPPLIED
from ..measures.curve import Curve, times_to_print, with_note
from ..measures.estimator import Estimator, require_estimator
from ..measures.footnotes import footnote
from ..measures.horizon.estimator import already_matched, supplied_to
from ..measures.scales import IDENTITY, LOG, Scale
from .confidence_intervals import Intervals, intervals
from .contrasts import NEW_AND_OLD, contrast_of
from .replicates import draw_replicates

METHODS = ("normal", "percentile")
REPLICATES = 500


@dataclass(frozen=True)
class _Statistic:
    """The curve or summaries of one cohort, or their contrast between two."""

    estimators: tuple[Estimator, ...]
    cohorts: tuple[Cohort, ...]
    coefficients: tuple[Floats | None, ...]
    """Those of each cohort's Cox model if the estimator fitted one, for resamples to start from."""
    times: Floats
    as_summaries: bool = False
    pairing: Ints | None = None
    """For each subject of the second cohort, its number in the first."""

    def of(self, fitted: list[Estimator], steadied: bool = True) -> Floats:
        """A steadied ratio is taken on the estimator's own scale, which tolerates values near 0."""
        first, *second = (
            np.array(list(one.summaries(self.times).values()))
            if self.as_summaries
            else one.values(self.times)
            for one in fitted
        )
        if not second:
            return first
        if fitted[0].contrast != "ratio":
            return first - second[0]
        scale = fitted[0].scale
        return (
            np.exp(scale.forward(first) - scale.forward(second[0]))
            if steadied
            else divide(first, second[0])
        )

    def __call__(self, random: np.random.Generator) -> Floats:
        size = self.cohorts[0].n_subjects
        drawn = np.bincount(random.integers(size, size=size), minlength=size).astype(float)
        weights = [drawn] if self.pairing is None else [drawn, drawn[self.pairing]]
        resamples = list(map(resample, self.cohorts, weights))
        for cohort, start in zip(resamples, self.coefficients, strict=True):
            if start is not None:
                coefficients_or_zeros(cohort, start)
        pairs = zip(self.estimators, resamples, strict=True)
        return self.of([one.clone().fit(cohort) for one, cohort in pairs])


def fit_each(estimator: Estimator, *cohorts: Cohort) -> list[Estimator]:
    """A fit to each of one cohort, or of a pair."""
    require_estimator(estimator)
    for cohort in cohorts:
        require_cohort(cohort)
    fitted = [estimator.clone().fit(cohort) for cohort in cohorts]
    settings = estimator.get_params()
    if len(fitted) == 2 and any(settings.get(name) is not None for name in SUPPLIED):
        _refuse_the_same_predictions(fitted)
    return fitted


def _refuse_the_same_predictions(fitted: list[Estimator]) -> None:
    """Supplied predictions ignore the cohorts' markers, so their contrast would be zero."""
    new, old = map(supplied_to, fitted)
    if new is None or old is None:
        return
    time = new.typical_time
    if np.array_equal(np.sort(new.risks(time)), np.sort(old.risks(time))):
        raise DataError(
            "The estimator's own model=, risks= or survival= gives both cohorts the same predictions. "
            f"To compare two models, use compare({type(fitted[0]).__name__}(), "
            "external_score(cohort, new_model), external_score(cohort, old_model))."
        )


def _too_few(fitted: list[Estimator], times: Floats, as_summaries: bool = False) -> Bools:
    """Where there can be no interval. A summary has one unless none of its times has."""
    too_few: Bools = np.logical_or.reduce([one.too_few_for_interval(times) for one in fitted])
    return np.array([too_few.all()]) if as_summaries else too_few


def require_method(method: str) -> None:
    if method not in METHODS:
        raise ValueError(f"There is no method {method!r}. Choose from {METHODS}.")


def resampled_intervals(
    fitted: list[Estimator], times: Floats, as_summaries: bool, method: str,
    replicates: int, seed: int, workers: int | None, progress: Progress,
    pairing: Ints | None = None,
) -> tuple[Floats, Callable[[int], Intervals], int]:  # fmt: skip
    """The estimate, its limits and the failed replicates: of one fit, or of two with a ``pairing``.

    The limits are a function of how many of the values they are for, since a band spans them all.
    """
    require_method(method)
    cohorts = tuple(one.cohort_ for one in fitted)
    statistic = _Statistic(
        tuple(already_matched(one, one.frozen()) for one in fitted),
        cohorts,
        tuple(
            fit.coefficients if fit else None
            for fit in (known(cox_fit, cohort) for cohort in cohorts)
        ),
        times,
        as_summaries,
        pairing,
    )
    estimate, centre = statistic.of(fitted, steadied=False), statistic.of(fitted)
    factor = np.where(estimate == centre, 1.0, divide(estimate, centre))
    draws, failed = draw_replicates(
        statistic, len(estimate), replicates, seed, workers, progress, "Bootstrap"
    )
    # Dropped before the limits are made, so that they do not widen the simultaneous band.
    draws = np.where(_too_few(fitted, times, as_summaries), np.nan, draws)
    probes = [
        (
            statistic.of(
                [probe.fit(cohort) for (probe, _), cohort in zip(group, cohorts, strict=True)]
            ),
            group[0][1],
        )
        for group in zip(*(one.bias_probes() for one in fitted), strict=True)
    ]
    scale: Scale = fitted[0].scale
    if pairing is not None:
        scale = LOG if fitted[0].contrast == "ratio" else IDENTITY
    least = np.zeros(len(estimate))
    if not as_summaries and pairing is None:
        least += fitted[0].least_spread(times)

    def limits(count: int) -> Intervals:
        gauged = [((values * factor)[:count], sign) for values, sign in probes]
        own = (draws * factor)[:, :count]
        return intervals(estimate[:count], own, scale, gauged, method, least[:count])

    return estimate, limits, failed


def _described(method: str, replicates: int, failed: int) -> str:
    failures = f", {failed} failed" if failed else ""
    return f"pointwise 95%, {method} bootstrap of {replicates} replicates{failures}"


def resampled_curves(
    fitted: list[Estimator], times: ArrayLike | None, also: Floats | None, method: str,
    replicates: int, seed: int, workers: int | None, progress: Progress,
    pairing: Ints | None = None,
) -> tuple[Curve, Curve]:  # fmt: skip
    """That of one fit, or the contrast of two; and from the same replicates, one with more times.

    Those are ``also``, or by default the ones at which the curve would be printed.
    """

    def estimates(times: ArrayLike | None) -> Curve:
        first = fitted[0].curve(times, with_se=False)
        if pairing is None:
            return first
        second = fitted[1].curve(first.times, with_se=False)
        return contrast_of(fitted[0], first, second, NEW_AND_OLD).repeatable(estimates)

    def with_limits(curve: Curve) -> Curve:
        found, too_few = limits(len(curve)), _too_few(fitted, curve.times.astype(float))
        missing = np.isnan(found.se) & np.isfinite(curve.estimate)
        note = with_note(curve.note, missing & too_few, TOO_FEW)
        note = with_note(
            note, missing & ~too_few, "no interval: most replicates have no estimate here"
        )
        return replace(
            curve, **asdict(found), note=note, interval=_described(method, replicates, failed),
            replicates=replicates, failed=failed,
        )  # fmt: skip

    own = whole = estimates(times)
    also = times_to_print([own]) if also is None else also
    if also is not None:
        whole = estimates(np.append(own.times, also))
    options = method, replicates, seed, workers, progress, pairing
    _, limits, failed = resampled_intervals(fitted, whole.times.astype(float), False, *options)
    curve = with_limits(own)
    return curve, curve if whole is own else with_limits(whole)


def extensible(curve: Curve, whole: Curve, again: Callable[[Floats], Curve]) -> Curve:
    """It is resampled ``again`` only for times that the ``whole`` lacks."""
    return curve.repeatable(lambda times: whole.part_at(times) or again(times))


@shows_progress("Bootstrap")
def bootstrap(
    estimator: Estimator,
    cohort: Cohort,
    times: ArrayLike | None = None,
    *,
    replicates: int = 500,
    seed: int = 0,
    method: str = "normal",
    workers: int | None = None,
    progress: Progress = True,
) -> Curve:
    """Any estimator's curve with pointwise 95% intervals and a simultaneous band, by resampling.

    Parameters
    ----------
    estimator : Estimator
        Any estimator, fitted or not, such as ``SmoothHDS()``. It is copied, and not changed.
    cohort : Cohort
        The subjects, their follow-up and their markers.
    times : array-like of float, optional
        Times in the cohort's unit. By default 100 of them, as far as enough subjects are at risk.
    replicates : int, default 500
        How many resamples to draw.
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
        With ``lower`` and ``upper``, and ``band_lower`` and ``band_upper``. Replicates that could
        not be fitted are counted in ``failed``.

    Notes
    -----
    Subjects are drawn with replacement, so they must be independent of each other. Each keeps their
    cause, stratum and sampling weight, so the intervals allow for the weights. A fitted score
    is fitted again in each replicate, and bandwidths stay fixed. With g the scale of the measure,
    such as the logarithm for HDS, the normal interval is

        g⁻¹(g(estimate) ± 1.96 · SD of g(replicates))

    Under either method, the simultaneous band replaces 1.96 by the 95th percentile of each replicate's
    largest standardised error over the times. It always contains the pointwise interval.

    ``docs/intervals.md#the-bootstrap`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> curve = hw.bootstrap(hw.RiskSetHDS(), pbc, [1100], replicates=100, progress=False)
    >>> curve.to_frame()[["estimate", "lower", "upper"]].round(1)
          estimate  lower  upper
    time
    1100       5.8    3.5    9.3
    """
    fitted = fit_each(estimator, cohort)
    again = partial(
        bootstrap, estimator.clone(), cohort, replicates=replicates, seed=seed, method=method,
        workers=workers, progress=progress is True,
    )  # fmt: skip
    curves = resampled_curves(fitted, times, None, method, replicates, seed, workers, progress)
    return extensible(*curves, again)


@shows_progress("Summary")
def summarize(
    estimator: Estimator,
    cohort: Cohort,
    times: ArrayLike | None = None,
    *,
    old: Cohort | None = None,
    replicates: int = 500,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Single numbers that sum a curve up, with bootstrap 95% intervals.

    They are the curve's average over the times. For ``MutualInformation`` they are the total and
    its extrapolation, and for ``IncidentAUC`` the concordance.

    Parameters
    ----------
    estimator : Estimator
        Any estimator, fitted or not, such as ``SmoothHDS()``. It is copied, and not changed.
    cohort : Cohort
        The subjects, their follow-up and their markers.
    times : array-like of float, optional
        Times in the cohort's unit. By default 100 of them, as far as enough subjects are at risk.
    old : Cohort, optional
        The same subjects with other markers. The results are then paired contrasts against those.
    replicates : int, default 500
        How many resamples to draw.
    seed : int, default 0
        Fixes the random numbers, so that the result can be repeated.
    workers : int, optional
        The number of processes; by default all cores if that pays. It never changes the result.
    progress : bool or callable, default True
        Whether to show progress once the work has taken a second. A function is called with (done,
        total) instead.

    Returns
    -------
    DataFrame
        One line a summary: ``estimate``, ``se``, ``lower`` and ``upper``. Its ``attrs`` say what
        was measured.

    Notes
    -----
    The average is the area under the curve by the trapezoid rule, over the length of time that it
    spans. Subjects are resampled, so they must be independent of each other.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.summarize(hw.IncidentAUC(), pbc, replicates=100, progress=False).round(2)
                 estimate    se  lower  upper
    concordance      0.79  0.02   0.75   0.82
    """
    pairing = None if old is None else pair_subjects(cohort, old)
    fitted = fit_each(estimator, cohort) if old is None else fit_each(estimator, cohort, old)
    at = fitted[0].times(times).astype(float)
    # A replicate must not average over times at which the data themselves give nothing.
    exists = np.all([np.isfinite(one.values(at)) for one in fitted], axis=0)
    at = at[exists] if exists.any() else at
    estimate, limits_of, failed = resampled_intervals(
        fitted, at, True, "normal", replicates, seed, workers, progress, pairing
    )
    limits = limits_of(len(estimate))
    columns = {"estimate": estimate, "se": limits.se, "lower": limits.lower, "upper": limits.upper}
    frame = pd.DataFrame(columns, index=list(fitted[0].summaries(at)))
    frame.attrs = {"score": fitted[0].score_kind, "replicates": replicates, "failed": failed}
    curves = [one.curve(at[:1], with_se=False) for one in fitted]
    curve = curves[0] if old is None else contrast_of(fitted[0], curves[0], curves[1])
    frame.attrs |= {"definition": curve.definition, "has_design": curve.has_design}
    if _too_few(fitted, at, as_summaries=True)[0]:
        frame.attrs["note"] = TOO_FEW
    span = f"{number(at.min(), 4)} to {number(at.max(), 4)} {curve.time_unit}".strip()
    return printed_summaries(frame, curve, _described("normal", replicates, failed), span)


def printed_summaries(
    frame: pd.DataFrame, curve: Curve, interval: str, span: str = ""
) -> pd.DataFrame:
    """The frame of a curve's summaries, which now says how it is printed."""
    words = {
        "time average": f"Average from {span}", "concordance": "Concordance",
        "information": "Up to the last event", "extrapolated": "Extrapolated to all time",
    }  # fmt: skip
    note = footnote(
        curve.meaning, curve.definition, interval.removeprefix("pointwise "), curve.score,
        f"Estimator: {curve.label}" * (curve.label != curve.measure),
        f"Note: {frame.attrs['note']}" if "note" in frame.attrs else "",
    )  # fmt: skip
    return Printing(curve.measure.replace(" up to t", ""), note, omitted=["se"], labels=words).of(
        frame
    )
