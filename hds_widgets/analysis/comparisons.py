"""What a view's curve is compared with: baseline values, other scores, causes, markers and estimators."""

from collections.abc import Callable
from contextlib import suppress

from ..core.cache import cached, cached_last
from ..data.cohort import Cohort
from ..data.errors import DataError
from ..measures.catalog import applicable, hds_estimators
from ..measures.curve import Curve
from ..measures.estimator import Estimator
from .causes import judged
from .results import Results
from .settings import analysed, scored
from .view import LARGE_ROWS, View

Markers = tuple[str, ...]

baseline_of = cached(Cohort.baseline)


@cached
def baseline(view: View) -> Results:
    """The estimator in use, on each subject's first values."""
    if view.settings.shuffle:
        return view.results(view.estimator(), baseline_of(view.cohort))
    return view.results(view.estimator(), scored(baseline_of(view.original), view.settings.score))


def has_other_score(view: View) -> bool:
    cohort = view.original
    is_fitted = len(cohort.marker_names) > 1 and not view.settings.shuffle
    return is_fitted and len(cohort.rows) <= 4 * LARGE_ROWS


@cached
def other_score(view: View) -> Results:
    """The cross-validated results beside apparent ones, or the reverse."""
    other = "apparent" if view.settings.score == "cross-validated" else "cross-validated"
    return view.results(view.estimator(), scored(view.original, other))


def of_cause(view: View, cause: str) -> Results:
    """Another cause has automatic bandwidths, which suit its own events and hold still."""
    if cause == view.original.cause:
        return view.hds
    cohort = analysed(judged(view.given, view.settings.competing_value, cause), view.settings)
    return view.results(view.estimator(marker_bandwidth="auto", time_bandwidth="auto"), cohort)


def default_comparison(cohort: Cohort) -> tuple[Markers, Markers]:
    """All the markers against all but the first."""
    return cohort.marker_names, cohort.marker_names[1:] or cohort.marker_names


@cached
def of_markers(view: View, markers: Markers) -> Results:
    """For some of the markers. Their own scale needs its own marker bandwidth."""
    cohort = analysed(_selected(view.original, markers), view.settings)
    return view.results(view.estimator(marker_bandwidth="auto"), cohort)


@cached_last(32)
def _selected(cohort: Cohort, markers: Markers) -> Cohort:
    return cohort if markers == cohort.marker_names else cohort.select(list(markers))


def other_kinds(cohort: Cohort, in_use: str) -> list[type[Estimator]]:
    """The other estimators that suit a cohort. A costly one needs a small cohort."""
    kinds = [hds_estimators()[name] for name in applicable(cohort) if name != in_use]
    is_small = cohort.rows.markers.size <= 2 * LARGE_ROWS
    return [kind for kind in kinds if is_small or not kind.is_costly]


@cached
def other_estimators(
    cohort: Cohort, in_use: str, *, progress: Callable[[int, int], None] | None = None
) -> list[Curve]:
    """At their automatic bandwidths, so that they hold still."""
    kinds, curves = other_kinds(cohort, in_use), []
    for done, kind in enumerate(kinds):
        if progress:
            progress(done, len(kinds))
        with suppress(DataError):  # one that cannot be fitted says so when it is chosen
            curves.append(_automatic_curve(cohort, kind))
    return curves


@cached
def _automatic_curve(cohort: Cohort, kind: type[Estimator]) -> Curve:
    return kind().fit(cohort).curve(with_se=False)
