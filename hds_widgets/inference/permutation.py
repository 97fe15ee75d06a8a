"""What a useless marker would give, when censoring may depend on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.formatting import number, p_equals
from ..data.arrays import Floats
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError
from ..data.progress import Progress, shows_progress
from ..drawing.description import Chart
from ..drawing.picture import Pictured
from ..drawing.style import GREY
from ..drawing.table import Printable, Table, sentences
from ..hazard.surface.dependence import dependence_p_value
from ..measures.curve import Curve
from ..measures.estimator import Estimator, require_estimator
from ..measures.horizon.estimator import already_matched
from ..measures.information.mutual_information import MutualInformation
from ..survival.score import score
from .outcome_shuffle import OutcomeShuffle
from .replicates import draw_replicates, quantiles

Kind = TypeVar("Kind", bound=Estimator)


@dataclass(frozen=True, repr=False)
class NullTest(Pictured, Printable):
    """What a useless marker would give, as ``permutation_test`` returns it.

    Attributes
    ----------
    envelope : Curve
        The observed curve, with ``lower`` and ``upper`` holding 95% of the null curves.
    information : float
        The observed mutual information.
    null_information : array of float
        Its value in each permutation.
    p_value : float
        The chance of so much dependence under the null.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> veteran = hw.datasets.veteran()
    >>> test = hw.permutation_test(hw.RiskSetHDS(), veteran, [30], replicates=19, progress=False)
    >>> bool(test.envelope.estimate[0] > test.envelope.upper[0])
    True
    """

    envelope: Curve
    information: float
    p_value: float
    null_information: Floats

    def to_frame(self) -> pd.DataFrame:
        return self.envelope.to_frame().assign(information=self.information, p_value=self.p_value)

    def printed(self, times: ArrayLike | None = None) -> Table:
        table = self.envelope.printed(times)
        test = (
            f"The mutual information is {number(self.information)} nats, {p_equals(self.p_value)}"
        )
        return replace(table, title="Permutation test", note=sentences(test, table.note))

    def __repr__(self) -> str:
        return (
            f"Mutual information {number(self.information)} nats ({self.envelope.score}), "
            f"p = {number(self.p_value, 2)} from {len(self.null_information)} permutations"
        )

    def chart(self) -> Chart:
        chart, test = self.envelope.chart(), f"p = {number(self.p_value, 2)}"
        line, band = chart.marks
        marks = (
            replace(line, long_label=f"{line.long_label or line.label}, {test}"),
            replace(band, label="A useless marker", colour=GREY, opacity=0.3),
        )
        return replace(
            chart, marks=marks, qualifier=f"{chart.qualifier} ({test})".replace(") (", "; ").strip(),
            footnote=f"{chart.footnote}; p is of the permutation test of any dependence",
        )  # fmt: skip


def permutation_refusal(cohort: Cohort) -> str:
    """Why a cohort cannot be permuted, or "" if it can."""
    if cohort.rows.sampling_weight is None:
        return ""
    return (
        "A permutation test needs exchangeable subjects. With sampling weights they are not, since "
        "who was sampled may depend on the outcome. Use the test of the smooth surface, which allows "
        "for the weights: SmoothHDS().fit(cohort).p_value_."
    )


@dataclass(frozen=True)
class _NullStatistic:
    shuffle: OutcomeShuffle
    estimator: Estimator
    information: MutualInformation
    times: Floats
    recipe: Callable[[Cohort], Cohort] | None
    spread: float
    """The standard deviation of the observed score."""

    def __call__(self, random: np.random.Generator) -> Floats:
        rows = self.shuffle(random)
        if not rows.n_events:
            raise DataError("The permutation holds no event.")
        cohort = self.shuffle.cohort.derive(rows=rows)
        if self.recipe is not None:
            cohort = self.recipe(cohort).derive(fitted_from=(cohort, self.recipe))
        values = (
            self._fit(self.estimator, cohort).values(self.times) if len(self.times) else self.times
        )
        information = self._fit(self.information, cohort).estimate_
        return np.append(values, [information, dependence_p_value(cohort)])

    def _fit(self, estimator: Kind, cohort: Cohort) -> Kind:
        """A score fitted to noise is small. Its bandwidth shrinks too, or it would span everyone."""
        width = estimator.get_params().get("marker_bandwidth")
        is_fitted = self.recipe is not None or len(cohort.marker_names) > 1
        if not is_fitted or not isinstance(width, Real):
            return estimator.clone().fit(cohort)
        factor = float(score(cohort).std()) / self.spread or 1.0
        return estimator.clone(marker_bandwidth=width * factor).fit(cohort)


@shows_progress("Permutation test")
def permutation_test(
    estimator: Estimator,
    cohort: Cohort,
    times: ArrayLike | None = None,
    *,
    replicates: int = 500,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = True,
) -> NullTest:
    """What a useless marker would give: a null envelope for the curve, and a p-value.

    Parameters
    ----------
    estimator : Estimator
        Any estimator, fitted or not, such as ``SmoothHDS()``. It is copied, and not changed.
    cohort : Cohort
        The subjects, their follow-up and their markers.
    times : array-like of float, optional
        Times in the cohort's unit. By default 100 of them, as far as enough subjects are at risk.
    replicates : int, default 500
        How many permutations to draw.
    seed : int, default 0
        Fixes the random numbers, so that the result can be repeated.
    workers : int, optional
        The number of processes; by default all cores if that pays. It never changes the result.
    progress : bool or callable, default True
        Whether to show progress once the work has taken a second. A function is called with (done,
        total) instead.

    Returns
    -------
    NullTest
        The observed curve inside 95% of the null curves, the mutual information, and the p-value.

    Notes
    -----
    Event times are permuted while each subject keeps a censoring time that suits their marker, so
    censoring may depend on the marker. A fitted score is fitted again each time, so overfitting is
    part of the null. Of B permutations,

        p = (1 + the number that show at least as much dependence) / (1 + B)

    Dependence is measured by the statistic of ``SmoothHDS``'s test. Measuring it by the
    information would reject too often when a skewed marker drives censoring. The information that is
    reported is the smooth surface's, under the estimator's bandwidths if they are given as numbers.

    The null is that the event's own hazard does not depend on the marker within strata. Competing
    causes keep their dependence on it, as censoring does, and times are permuted within strata. So
    the envelope of a measure of absolute risk, or of one that ranks across strata, need not hold the
    value of pure noise. A cohort with sampling weights is refused: use ``SmoothHDS``'s ``p_value_``.

    ``docs/intervals.md#the-permutation-test`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> veteran = hw.datasets.veteran()
    >>> test = hw.permutation_test(hw.RiskSetHDS(), veteran, replicates=49, progress=False)
    >>> test.p_value
    0.02
    """
    require_estimator(estimator)
    require_cohort(cohort)
    if refusal := permutation_refusal(cohort):
        raise DataError(refusal)
    fitted = estimator.clone().fit(cohort)
    curve = fitted.curve(times, with_se=False)
    settings = estimator.get_params()
    if not cohort.rows.is_baseline and any(
        settings.get(name) is not None for name in ("landmark", "static_horizon")
    ):
        raise DataError(
            "With updated markers or late entry, the null moves events but keeps follow-up, which "
            "gives no survival to a horizon. Test cohort.landmark(t), without landmark= or static_horizon=."
        )
    widths = [
        "auto" if isinstance(given := settings.get(name, "auto"), str) else given
        for name in ("marker_bandwidth", "time_bandwidth")
    ]
    information = MutualInformation(widths[0], widths[1])
    observed = information.clone().fit(cohort).estimate_
    parent, recipe = cohort.fitted_from or (cohort, None)
    null = fitted.under_null()
    if settings.get("landmark") is None:  # or else other subjects reach it in each permutation
        null = already_matched(fitted, null)
    statistic = _NullStatistic(
        OutcomeShuffle.of(parent), null, information, curve.times.astype(float),
        recipe, float(score(cohort).std()),
    )  # fmt: skip
    draws, failed = draw_replicates(
        statistic, len(curve) + 2, replicates, seed, workers, progress, "Permutations"
    )
    lower, upper = quantiles(draws[:, :-2], [0.025, 0.975])
    envelope = replace(
        curve, se=np.full(len(curve), np.nan), lower=lower, upper=upper, replicates=replicates,
        failed=failed, interval=f"pointwise 95% null envelope of {replicates} permutations",
        has_null_limits=True,
    )  # fmt: skip
    same: dict[str, Any] = {"replicates": replicates, "seed": seed, "workers": workers}
    test = partial(permutation_test, estimator.clone(), cohort, progress=progress is True, **same)
    envelope.repeatable(lambda times: test(times=times).envelope)
    as_extreme = (draws[:, -1] <= dependence_p_value(cohort) * (1 + 1e-9)).sum()
    return NullTest(envelope, observed, float((1 + as_extreme) / (1 + len(draws))), draws[:, -2])
