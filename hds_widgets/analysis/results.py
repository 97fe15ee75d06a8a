"""One estimator on one cohort: its curves and intervals, each computed when first asked for."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..core.cache import cached, cached_last, known
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..data.progress import Progress
from ..inference.bootstrap import bootstrap, extensible, resampled_curves
from ..inference.comparison import compare
from ..inference.permutation import NullTest, permutation_test
from ..measures.curve import Curve
from ..measures.estimator import Estimator

Parameters = tuple[tuple[str, Any], ...]
Recipe = tuple[type[Estimator], Parameters]
"""An estimator as a key of the cache."""


class Results:
    """``core.cache.known`` says whether a slow result is there yet, as in ``known(results.band)``."""

    def __init__(self, cohort: Cohort, estimator: Estimator, replicates: int, seed: int) -> None:
        self.cohort, self.estimator = cohort, estimator
        self.resampling: dict[str, Any] = {"replicates": replicates, "seed": seed, "workers": 1}

    @cached
    def fitted(self) -> Estimator:
        return self.estimator.clone().fit(self.cohort)

    @cached
    def curve(self) -> Curve:
        """At the default times, with the estimator's own interval if it has one."""
        return self.fitted().curve()

    @cached
    def estimates(self, times: Floats | None) -> Curve:
        """A curve without the cost of an interval."""
        return self.fitted().curve(times, with_se=False)

    @cached
    def at_times(self, times: Floats) -> Curve:
        return self.fitted().curve(times)

    @cached
    def with_interval(self, times: Floats | None = None) -> Curve:
        """For a table: with the estimator's own interval, or else a resampled one."""
        curve = self.curve() if times is None else self.at_times(times)
        if curve.interval or np.isnan(curve.estimate).all():
            return curve
        return self.band() if times is None else self._pointwise(times, False, None)

    @cached
    def at(self, time: float) -> Curve:
        return self.fitted().curve([time])

    @cached
    def band(self, *, progress: Progress = False) -> Curve:
        """The curve with both its intervals, resampled unless it has them already."""
        if self.curve().band_lower is not None:
            return self.curve()
        curves = known(cast(Any, self._resampled), None) or self._resampled(
            None, None, progress=progress
        )
        return extensible(curves[0], curves[1], self._again)

    @cached
    def band_at(self, time: float, *, progress: Progress = False) -> Curve:
        """A bootstrap interval changes too abruptly to be read off between the band's times."""
        return self._pointwise(np.array([time]), progress, 1)

    def resample_with(self, times: Floats) -> None:
        """One bootstrap for the band, and for the intervals at these times."""
        self._resampled(None, times, workers=None)

    def _pointwise(self, times: Floats, progress: Progress, workers: int | None) -> Curve:
        """The replicates are always the same, so the last that were drawn may have these times."""
        last = known(cast(Any, self._resampled))
        curve = last and last[1].part_at(times)
        curve = curve or self._resampled(times, None, progress=progress, workers=workers)[0]
        return replace(curve, band_lower=None, band_upper=None).repeatable(self._again)

    def _again(self, times: Floats) -> Curve:
        return bootstrap(self.estimator, self.cohort, times, progress=False, **self.resampling)

    @cached
    def _resampled(
        self, times: Floats | None, also: Floats | None, *, progress: Progress = False,
        workers: int | None = 1,
    ) -> tuple[Curve, Curve]:  # fmt: skip
        options: dict[str, Any] = self.resampling | {"workers": workers, "progress": progress}
        return resampled_curves([self.fitted()], times, also, "normal", **options)

    @cached
    def null(self, *, progress: Progress = False) -> NullTest:
        return permutation_test(self.estimator, self.cohort, progress=progress, **self.resampling)

    @cached
    def ratio(
        self, old: Cohort, times: Floats, *cursor: float, progress: Progress = False
    ) -> Curve:
        """Over the same estimator on ``old``, with its interval: at the times, and last at a cursor."""
        times = np.append(times, cursor)
        options = {} if self.estimator.has_subject_errors else self.resampling
        return compare(self.estimator, self.cohort, old, times, progress=progress, **options)


def recipe_of(estimator: Estimator) -> Recipe:
    return type(estimator), tuple(estimator.get_params().items())


def results(cohort: Cohort, estimator: Estimator, replicates: int, seed: int) -> Results:
    """They are kept by the estimator's settings, so a slider that it ignores costs it nothing."""
    return _results(cohort, *recipe_of(estimator), replicates, seed)


@cached_last(3)
def _results(
    cohort: Cohort,
    kind: type[Estimator],
    settings: Parameters,
    replicates: int,
    seed: int,
) -> Results:
    return Results(cohort, kind(**dict(settings)), replicates, seed)
