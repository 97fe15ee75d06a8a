"""A cohort under one choice of settings: the numbers behind every widget, figure and report."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from ..data.arrays import Floats, divide
from ..data.cohort import Cohort, per_cohort
from ..data.errors import DataError
from ..inference.bootstrap import bootstrap, compare, summarize
from ..inference.diagnostics import CoxDiagnostics, diagnostics
from ..inference.honest_scores import cross_validated, is_overfitted
from ..inference.parallel import Progress
from ..inference.permutation import NullTest, permutation_test
from ..inference.sensitivity import Sensitivity, SensitivityRun
from ..measures.catalog import HDS_ESTIMATORS, applicable
from ..measures.curve import Curve
from ..measures.estimator import Estimator
from ..measures.local_cox_hds import LocalCoxHDS
from ..measures.mutual_information import MutualInformation
from ..measures.nonparametric_hds import NonparametricHDS
from ..measures.strip_estimator import StripHDS
from ..survival.bandwidths import Nearest, Width
from ..survival.binning import Axis, time_axis
from ..survival.follow_up import default_times
from ..survival.local_selection import local_bandwidth
from ..survival.score import shuffled
from ..survival.selection import automatic, strips_for
from ..survival.strips import Strips
from ..survival.table import marker_time_table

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
        "null",
        "other_score_curve",
        "baseline_fit",
        "baseline_curve",
        "baseline_ratio",
    }
)


@dataclass(frozen=True)
class Settings:
    """Everything that changes the numbers. See ``Explorer`` for their meanings."""

    estimator: str
    marker_bandwidth: float
    time_bandwidth: float
    kernel: str = "epanechnikov"
    bias_correction: bool = True
    nearest: bool = False
    score: str = "apparent"
    shuffle: bool = False
    seed: int = 0


def default_score(cohort: Cohort) -> str:
    return "cross-validated" if is_overfitted(cohort) else "apparent"


@per_cohort
def scored(cohort: Cohort, score: str) -> Cohort:
    """The cohort with its markers combined in this way; a single marker needs no combining."""
    return cross_validated(cohort) if score == "cross-validated" else cohort


@per_cohort
def baseline_of(cohort: Cohort) -> Cohort:
    return cohort.baseline()


def automatic_bandwidths(
    cohort: Cohort, estimator: str, score: str, kernel: str
) -> tuple[float, float]:
    cohort = scored(cohort, score)
    marker, time = automatic(cohort, kernel)
    return marker, local_bandwidth(cohort, kernel) if estimator == "local_cox" else time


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
        self.cohort: Cohort = scored(original, settings.score)
        if settings.shuffle:
            same = (
                previous is not None
                and previous.original is original
                and previous._recipe == self._recipe
            )
            self.cohort = (
                previous.cohort if previous and same else shuffled(self.cohort, settings.seed)
            )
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
    def _recipe(self) -> tuple[str, bool, int]:
        return self.settings.score, self.settings.shuffle, self.settings.seed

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
        return _as_nearest(marker_time_table(self.cohort).levels, marker), _as_nearest(
            time_axis(self.cohort), time
        )

    def configure(self, kind: type[Kind], **overrides: Any) -> Kind:
        """An estimator with those of the view's settings that it takes."""
        marker, time = self.widths()
        offered = {
            "marker_bandwidth": marker, "time_bandwidth": time, "kernel": self.settings.kernel,
            "bias_correction": self.settings.bias_correction, **overrides,
        }  # fmt: skip
        return kind(**{name: offered[name] for name in kind().get_params() if name in offered})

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
        return self.configure(MutualInformation).fit(self.cohort)

    @remembered
    def strips(self) -> Strips:
        return strips_for(self.cohort, *self.widths(), self.settings.kernel)

    @remembered
    def band(self, *, progress: Progress = False) -> Curve:
        return bootstrap(self.estimator(), self.cohort, **self._resampling(progress))

    @remembered
    def null(self, *, progress: Progress = False) -> NullTest:
        return permutation_test(self.estimator(), self.cohort, **self._resampling(progress))

    @remembered
    def information_test(self, *, progress: Progress = False) -> NullTest:
        """At bandwidths that ignore the outcome: a user's own may have been tuned on it."""
        return permutation_test(MutualInformation(), self.cohort, [], **self._resampling(progress))

    @remembered
    def information_interval(self, *, progress: Progress = False) -> pd.DataFrame:
        return summarize(
            self.configure(MutualInformation), self.cohort, **self._resampling(progress)
        )

    @remembered
    def baseline_fit(self) -> Estimator:
        return self.estimator().fit(self._baseline())

    @remembered
    def baseline_curve(self) -> Curve:
        return self.baseline_fit().curve(self.times)

    @remembered
    def baseline_ratio(self, *, progress: Progress = False) -> Curve:
        return compare(
            self.estimator(), self.cohort, self._baseline(), **self._resampling(progress)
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
        return View(self.original, replace(self.settings, score=other)).curve()

    def variant(self, markers: tuple[str, ...]) -> Cohort:
        """The same subjects with some of the markers, treated as the view treats them all."""
        chosen = scored(_selected(self.original, markers), self.settings.score)
        return shuffled(chosen, self.settings.seed) if self.settings.shuffle else chosen

    @remembered
    def variant_fit(self, markers: tuple[str, ...]) -> Estimator:
        return self.across_markers().fit(self.variant(markers))

    @remembered
    def variant_curve(self, markers: tuple[str, ...]) -> Curve:
        return self.variant_fit(markers).curve(self.times)

    def plain_ratio(self, new: tuple[str, ...], old: tuple[str, ...], times: Floats) -> Floats:
        return divide(self.variant_fit(new).values(times), self.variant_fit(old).values(times))

    @remembered
    def ratio(
        self, new: tuple[str, ...], old: tuple[str, ...], *, progress: Progress = False
    ) -> Curve:
        return compare(
            self.across_markers(),
            self.variant(new),
            self.variant(old),
            **self._resampling(progress),
        )

    @property
    def _strip_kind(self) -> type[StripHDS]:
        """The estimator in use if it has both bandwidths, and otherwise the nonparametric one."""
        kind = HDS_ESTIMATORS[self.settings.estimator]
        return kind if issubclass(kind, StripHDS) else NonparametricHDS

    @remembered
    def strip_curve(self) -> Curve:
        return self.configure(self._strip_kind).fit(self.cohort).curve()

    def known_grid(self) -> SensitivityRun | None:
        """The grid of bandwidths, if it is far enough along for a verdict."""
        run = _grids(self.cohort).get(self._grid_key)
        return run if run is not None and run.has_verdict else None

    def grid(self) -> SensitivityRun:
        """It does not depend on the bandwidths in use, so it outlives the view."""
        runs, (kind, kernel, corrected) = _grids(self.cohort), self._grid_key
        if self._grid_key not in runs:
            estimator = kind(kernel=kernel, bias_correction=corrected)
            runs[self._grid_key] = SensitivityRun(self.cohort, estimator)
        return runs[self._grid_key]

    def sensitivity(self) -> Sensitivity:
        return self.grid().finish()

    @property
    def _grid_key(self) -> tuple[type[StripHDS], str, bool]:
        return self._strip_kind, self.settings.kernel, self.settings.bias_correction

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
def _grids(cohort: Cohort) -> dict[tuple[object, ...], SensitivityRun]:
    return {}


@per_cohort
def _automatic_curve(cohort: Cohort, name: str) -> Curve:
    return HDS_ESTIMATORS[name]().fit(cohort).curve()


@per_cohort
def _selected(cohort: Cohort, markers: tuple[str, ...]) -> Cohort:
    return cohort if markers == cohort.marker_names else cohort.select(list(markers))


def _as_nearest(axis: Axis, half_width: float) -> Nearest:
    """As many neighbours as a window of this half-width holds on average."""
    held = axis.running_total(axis.weight, axis.values + half_width) - axis.running_total(
        axis.weight, axis.values - half_width
    )
    return Nearest(max(round(np.average(held, weights=axis.weight)), 2))
