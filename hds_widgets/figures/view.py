"""A cohort under one choice of settings: the numbers behind every widget, figure and report."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from ..data.arrays import Floats, divide
from ..data.cohort import Cohort, per_cohort
from ..data.errors import DataError
from ..hazard import smoothing
from ..hazard.surface import Surface, surface_for
from ..inference.bootstrap import bootstrap, compare, summarize
from ..inference.diagnostics import CoxDiagnostics, diagnostics
from ..inference.parallel import Progress
from ..inference.permutation import NullTest, permutation_test
from ..inference.sensitivity import (
    Sensitivity,
    SensitivityRun,
    TwoBandwidths,
    bandwidth_scores,
    information_like,
)
from ..measures.catalog import HDS_ESTIMATORS, applicable
from ..measures.curve import Curve
from ..measures.estimator import Estimator
from ..measures.local_cox_hds import LocalCoxHDS
from ..measures.mutual_information import MutualInformation
from ..measures.nonparametric_hds import NonparametricHDS
from ..measures.smooth_hds import SmoothHDS
from ..measures.strip_estimator import StripHDS
from ..survival.bandwidths import Bandwidth, Nearest, Normalised, Width
from ..survival.binning import Axis, time_axis
from ..survival.follow_up import default_times
from ..survival.local_selection import local_bandwidth
from ..survival.normal_scores import normalised
from ..survival.score import shuffled
from ..survival.selection import BandwidthScores, strips_for
from ..survival.strips import Strips
from ..survival.table import marker_time_table
from .settings import Settings, analysed, scored

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Kind = TypeVar("Kind", bound=Estimator)

LARGE_ROWS = 5000
_OF_THE_ESTIMATOR = frozenset(
    {
        "fitted",
        "sketch",
        "_sketched_curve",
        "curve",
        "band",
        "band_at",
        "null",
        "other_score_curve",
        "baseline_fit",
        "baseline_curve",
        "baseline_ratio_at",
    }
)


@per_cohort
def baseline_of(cohort: Cohort) -> Cohort:
    return cohort.baseline()


def remembered(
    method: Callable[Concatenate["View", Arguments], Result],
) -> Callable[Concatenate["View", Arguments], Result]:
    """Compute once a view. Keyword arguments, such as ``progress``, do not change the result."""

    @wraps(method)
    def recall(view: "View", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (method.__name__, *args)
        if key not in view.memory:
            view.memory[key] = method(view, *args, **kwargs)
        result: Result = view.memory[key]
        return result

    return recall


class View:
    """``original`` is the user's cohort, and ``cohort`` the one analysed: scored, maybe shuffled."""

    def __init__(
        self, original: Cohort, settings: Settings, previous: "View | None" = None
    ) -> None:
        self.original, self.settings = original, settings
        self.memory: dict[tuple[Any, ...], Any] = {}
        self.cohort = analysed(original, settings)
        if previous is not None and previous._identity == self._identity:
            # The bandwidths that moved are ones that this estimator ignores.
            self.memory |= {
                key: value
                for key, value in list(previous.memory.items())
                if key[0] in _OF_THE_ESTIMATOR
            }
        self.times: Floats = default_times(original)
        self.replicates = 500 if len(original.rows) <= LARGE_ROWS else 200

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.cohort, repr(self.estimator()), self.settings.seed

    def known(self, method: str, *arguments: Hashable) -> Any:
        """The result of a slow method if it has been computed, else None."""
        return self.memory.get((method, *arguments))

    @remembered
    def widths(self) -> tuple[Width, Width]:
        marker, time = self.settings.marker_bandwidth, self.settings.time_bandwidth
        if not self.settings.nearest:
            return marker, time
        cohort = normalised(self.cohort) if isinstance(marker, Normalised) else self.cohort
        levels, times = marker_time_table(cohort).levels, time_axis(self.cohort)
        return _as_nearest(levels, marker), _as_nearest(times, time)

    def configure(self, kind: type[Kind], **overrides: Any) -> Kind:
        """An estimator with those of the view's settings that it takes."""
        widths: list[Bandwidth] = list(self.widths())
        if kind is SmoothHDS:  # so that other markers, and shuffles, get their own choice
            chosen = smoothing.automatic_bandwidths(self.cohort)
            widths = [
                "auto" if own == auto else own for own, auto in zip(widths, chosen, strict=True)
            ]
        offered = {
            "marker_bandwidth": widths[0], "time_bandwidth": widths[1], "kernel": self.settings.kernel,
            "bias_correction": self.settings.bias_correction, **overrides,
        }  # fmt: skip
        return kind(**{name: offered[name] for name in kind().get_params() if name in offered})

    def smoother(self) -> TwoBandwidths:
        """The estimator in use if it has both bandwidths, and otherwise the one behind the hazards."""
        kind = HDS_ESTIMATORS[self.settings.estimator]
        if issubclass(kind, StripHDS):
            return self.configure(kind)
        return (
            self.configure(NonparametricHDS)
            if self.settings.uses_strips
            else self.configure(SmoothHDS)
        )

    def estimator(self, **overrides: Any) -> Estimator:
        return self.configure(HDS_ESTIMATORS[self.settings.estimator], **overrides)

    def across_markers(self) -> Estimator:
        """The estimator for other markers, whose own scale needs its own marker bandwidth."""
        return self.estimator(marker_bandwidth="auto")

    @remembered
    def fitted(self) -> Estimator:
        return self.estimator().fit(self.cohort)

    @remembered
    def curve(self) -> Curve:
        return self.fitted().curve()

    def at(self, time: float) -> Curve:
        """The curve at one time."""
        return self._latest(self.fitted(), "curve", time)

    def _latest(self, fit: Estimator, name: str, time: float) -> Curve:
        latest: Curve | None = self.known(name, "at")
        if latest is None or latest.times[0] != time:
            latest = self.memory[name, "at"] = fit.curve([time])
        return latest

    @remembered
    def sketch(self) -> Estimator | None:
        return self.estimator().sketch(self.cohort)

    def live_fit(self) -> Estimator:
        """The fit if its curve is known or quick, and otherwise a sketch."""
        return (None if self.known("curve") else self.sketch()) or self.fitted()

    def live_curve(self) -> Curve:
        fit = self.live_fit()
        return self.curve() if fit is self.known("fitted") else self._sketched_curve()

    def live_at(self, time: float) -> Curve:
        latest: Curve | None = self.known("curve", "at")
        if latest is not None and latest.times[0] == time:
            return latest
        fit = (self.cursor_is_slow and self.sketch()) or self.live_fit()
        return self.at(time) if fit is self.known("fitted") else self._latest(fit, "sketch", time)

    def replace_sketches(self, time: float) -> Iterator[None]:
        """Compute what ``live_curve`` and ``live_at`` stand in for, pausing after each."""
        if not self.known("curve") and self.sketch():
            self.curve()
            yield
        if self.cursor_is_slow:
            self.at(time)
            yield

    @property
    def cursor_is_slow(self) -> bool:
        """Whether even one more time of a known curve would hold a slider back."""
        return self.settings.estimator == "local_cox" and len(self.cohort.rows) > 4 * LARGE_ROWS

    @remembered
    def _sketched_curve(self) -> Curve:
        return self.live_fit().curve()

    @remembered
    def information(self) -> MutualInformation:
        return information_like(self.smoother()).fit(self.cohort)

    @remembered
    def surface(self) -> Surface:
        return surface_for(self.cohort, *self.widths())

    @remembered
    def strips(self) -> Strips:
        return strips_for(self.cohort, *self.widths(), self.settings.kernel)

    @remembered
    def band(self, *, progress: Progress = False) -> Curve:
        """The curve with both its intervals, resampled unless it has them already."""
        if self.curve().band_lower is not None:
            return self.curve()
        return bootstrap(self.estimator(), self.cohort, **self._resampling(progress))

    @remembered
    def band_at(self, time: float, *, progress: Progress = False) -> Curve:
        """A bootstrap interval changes too abruptly to be read off between the band's times."""
        return bootstrap(self.estimator(), self.cohort, [time], **self._resampling(progress))

    @remembered
    def null(self, *, progress: Progress = False) -> NullTest:
        return permutation_test(self.estimator(), self.cohort, **self._resampling(progress))

    @remembered
    def information_interval(self, *, progress: Progress = False) -> pd.DataFrame:
        fitted = self.information()
        if fitted.uses_strips:
            return summarize(fitted, self.cohort, **self._resampling(progress))
        whole = fitted.total()
        line = np.concatenate([whole.estimate, whole.se, whole.lower, whole.upper])
        return pd.DataFrame(
            [line, line / fitted.support_],
            ["information", "extrapolated"],
            ["estimate", "se", "lower", "upper"],
        )

    @remembered
    def baseline_fit(self) -> Estimator:
        return self.estimator().fit(self._baseline())

    @remembered
    def baseline_curve(self) -> Curve:
        return self.baseline_fit().curve(self.times)

    @remembered
    def baseline_ratio_at(self, time: float, *, progress: Progress = False) -> Curve:
        return compare(
            self.estimator(), self.cohort, self._baseline(), [time], **self._resampling(progress)
        )

    def updated_over_baseline(self, time: float) -> float:
        at = np.array([time], dtype=float)
        return float(divide(self.fitted().values(at), self.baseline_fit().values(at))[0])

    def _baseline(self) -> Cohort:
        return (
            baseline_of(self.cohort)
            if self.settings.shuffle
            else scored(baseline_of(self.original), self.settings.score)
        )

    @property
    def has_other_score(self) -> bool:
        return (
            len(self.original.marker_names) > 1
            and not self.settings.shuffle
            and len(self.original.rows) <= 4 * LARGE_ROWS
        )

    @remembered
    def other_score_curve(self) -> Curve | None:
        """The cross-validated curve beside an apparent one, or the reverse."""
        if not self.has_other_score:
            return None
        other = "apparent" if self.settings.score == "cross-validated" else "cross-validated"
        return self.estimator().fit(scored(self.original, other)).curve(with_se=False)

    def variant(self, markers: tuple[str, ...]) -> Cohort:
        """The same subjects with some of the markers, treated as the view treats them all."""
        chosen = scored(_selected(self.original, markers), self.settings.score)
        return shuffled(chosen, self.settings.seed) if self.settings.shuffle else chosen

    @remembered
    def variant_fit(self, markers: tuple[str, ...]) -> Estimator:
        return self.across_markers().fit(self.variant(markers))

    @remembered
    def variant_curve(self, markers: tuple[str, ...]) -> Curve:
        return self.variant_fit(markers).curve(self.times, with_se=False)

    def plain_ratio(self, new: tuple[str, ...], old: tuple[str, ...], times: Floats) -> Floats:
        return divide(self.variant_fit(new).values(times), self.variant_fit(old).values(times))

    @remembered
    def ratio(
        self, new: tuple[str, ...], old: tuple[str, ...], *time: float, progress: Progress = False
    ) -> Curve:
        """With its interval, at the default times; and last at the cursor's, if that is given."""
        cohorts, times = (self.variant(new), self.variant(old)), np.append(self.times, time)
        curve = compare(self.across_markers(), *cohorts, times, **self._resampling(progress))
        if time:  # its band holds wherever the cursor goes next
            self.memory["latest ratio", new, old] = curve
        return curve

    @remembered
    def smoother_curve(self) -> Curve:
        return self.smoother().fit(self.cohort).curve(with_se=False)

    def bandwidth_scores(self) -> BandwidthScores:
        return bandwidth_scores(self.smoother(), self.cohort)

    def known_grid(self) -> SensitivityRun | None:
        """The grid of bandwidths, if it is far enough along for a verdict."""
        run = _grids(self.cohort).get(repr(self._grid_estimator))
        return run if run is not None and run.has_verdict else None

    def grid(self) -> SensitivityRun:
        """It does not depend on the bandwidths in use, so it outlives the view."""
        runs, estimator = _grids(self.cohort), self._grid_estimator
        if repr(estimator) not in runs:
            runs[repr(estimator)] = SensitivityRun(self.cohort, estimator)
        return runs[repr(estimator)]

    def sensitivity(self) -> Sensitivity:
        return self.grid().finish()

    @property
    def _grid_estimator(self) -> TwoBandwidths:
        return self.smoother().clone(marker_bandwidth="auto", time_bandwidth="auto")

    @property
    def model_cohort(self) -> Cohort:
        return self.cohort if self.settings.shuffle else self.original

    def diagnostics(self) -> CoxDiagnostics:
        return _diagnostics(self.model_cohort)

    @remembered
    def coefficients(self) -> tuple[float, pd.DataFrame]:
        """A time bandwidth and β(t) under it: the slider's if local Cox is in use, else automatic."""
        cohort, kernel = self.model_cohort, self.settings.kernel
        in_use = self.settings.estimator == "local_cox"
        width = self.settings.time_bandwidth if in_use else local_bandwidth(cohort, kernel)
        return width, LocalCoxHDS(width, kernel).fit(cohort).coefficients(self.times)

    def other_curves(self, progress: Callable[[int, int], None]) -> list[Curve]:
        """The other estimators at their automatic bandwidths, so that they hold still."""
        names = [name for name in applicable(self.cohort) if name != self.settings.estimator]
        curves = []
        for done, name in enumerate(names):
            progress(done, len(names))
            if (
                name != "local_cox"
                or len(self.cohort.rows) * len(self.cohort.marker_names) <= 2 * LARGE_ROWS
            ):
                with suppress(DataError):
                    curves.append(_automatic_curve(self.cohort, name))
        return curves

    def _resampling(self, progress: Progress) -> dict[str, Any]:
        return {
            "replicates": self.replicates,
            "seed": self.settings.seed,
            "workers": 1,
            "progress": progress,
        }


_diagnostics = per_cohort(diagnostics)


@per_cohort
def _grids(cohort: Cohort) -> dict[str, SensitivityRun]:
    return {}


@per_cohort
def _automatic_curve(cohort: Cohort, name: str) -> Curve:
    return HDS_ESTIMATORS[name]().fit(cohort).curve(with_se=False)


@per_cohort
def _selected(cohort: Cohort, markers: tuple[str, ...]) -> Cohort:
    return cohort if markers == cohort.marker_names else cohort.select(list(markers))


def _as_nearest(axis: Axis, half_width: float) -> Nearest:
    """As many neighbours as a window of this half-width holds on average."""
    held = axis.running_total(axis.weight, axis.values + half_width) - axis.running_total(
        axis.weight, axis.values - half_width
    )
    return Nearest(max(round(np.average(held, weights=axis.weight)), 2))
