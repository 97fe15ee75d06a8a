"""How far results move across a grid of bandwidths."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.bandwidths import Normalised
from ..core.cache import cached
from ..core.formatting import is_above_one, ratio_range, time_in_words
from ..data.arrays import Bools, Floats, Ints
from ..data.cohort import Cohort, require_cohort
from ..data.errors import counted
from ..data.progress import Progress, reporter, shows_progress
from ..drawing.description import Chart
from ..drawing.picture import Plottable
from ..drawing.table import Printable, Table
from ..hazard.strips import bandwidth_selection
from ..measures.curve import Curve
from ..measures.estimator import BANDWIDTHS, Estimator, require_estimator
from ..measures.hds.smooth import SmoothHDS
from ..measures.information.mutual_information import MutualInformation, information_decimals
from ..survival.normal_scores import normalised
from .bandwidth_scores import bandwidth_scores, checked_grid, scores_of
from .bootstrap import bootstrap
from .fan import fan_chart
from .sensitivity_table import printed_grid

PLAUSIBLE_FACTOR = 2.0
_STAGE_SECONDS = 2.0
_VERDICT_REPLICATES = 200


@dataclass(frozen=True, repr=False)
class Sensitivity(Plottable, Printable):
    """Results over a grid of bandwidths, as ``sensitivity`` returns them.

    Arrays have one line a marker bandwidth, and one column a time bandwidth.

    Attributes
    ----------
    scores : BandwidthScores
        The ``marker_bandwidths`` and ``time_bandwidths``, and how well each pair predicts, by
        ``likelihood`` and by ``schoenfeld`` residuals; lower is better. For the smooth surface the
        first is its marginal likelihood.
    times, hds : array of float
        HDS at each of ``times``, along a third axis.
    information : array of float
        The mutual information.
    plausible : array of bool
        The pairs within a factor of two of the automatic bandwidths.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> veteran = hw.datasets.veteran()
    >>> grid = hw.sensitivity(veteran, [30], marker_bandwidths=[15, 30], time_bandwidths=[60])
    >>> grid.estimator_at(1, 0)
    SmoothHDS(marker_bandwidth=30.0, time_bandwidth=60.0)
    """

    estimator: Estimator
    cohort: Cohort
    scores: bandwidth_selection.BandwidthScores
    times: Floats
    hds: Floats
    information: Floats
    plausible: Bools
    normalised: bool = False

    def estimator_at(self, line: int, column: int) -> Estimator:
        """The estimator under one pair of the grid's bandwidths.

        Parameters
        ----------
        line : int
            The position of the marker bandwidth.
        column : int
            The position of the time bandwidth.

        Returns
        -------
        Estimator
            Unfitted.
        """
        marker = float(self.scores.marker_bandwidths[line])
        return self.estimator.clone(
            marker_bandwidth=Normalised(marker) if self.normalised else marker,
            time_bandwidth=float(self.scores.time_bandwidths[column]),
        )

    def to_frame(self) -> pd.DataFrame:
        """The whole grid as a table.

        Returns
        -------
        DataFrame
            One line a pair of bandwidths: the criteria, ``information``, and then HDS under each
            time.
        """
        grids = [self.scores.marker_bandwidths, self.scores.time_bandwidths]
        index = pd.MultiIndex.from_product(grids, names=["marker_bandwidth", "time_bandwidth"])
        columns = {
            "likelihood_score": self.scores.likelihood, "schoenfeld_score": self.scores.schoenfeld,
            "plausible": self.plausible, "information": self.information,
        }  # fmt: skip
        table = pd.DataFrame(
            {name: values.ravel() for name, values in columns.items()}, index=index
        )
        curves = pd.DataFrame(self.hds.reshape(len(index), -1), index=index, columns=self.times)
        return pd.concat([table, curves], axis=1)

    def printed(self, times: ArrayLike | None = None) -> Table:
        return printed_grid(self, times)

    def at(self, time: float) -> pd.DataFrame:
        """The grid at one time.

        Parameters
        ----------
        time : float
            Any time, in the cohort's unit.

        Returns
        -------
        DataFrame
            One line a pair of bandwidths: the criteria, ``information`` and ``hds``.
        """
        table = self.to_frame().iloc[:, :4]
        return table.assign(hds=self._hds_at(time, np.ones_like(self.plausible)))

    def plausible_values(self, time: float) -> Floats:
        """HDS at one time, for each plausible pair of bandwidths that has an estimate.

        Parameters
        ----------
        time : float
            Any time, in the cohort's unit.

        Returns
        -------
        array of float
            The estimates.
        """
        values = self._hds_at(time, self.plausible)
        return values[np.isfinite(values)]

    def _hds_at(self, time: float, wanted: Bools) -> Floats:
        if time in self.times:
            return self.hds[wanted][:, np.argmax(self.times == time)]
        estimators, at = (self.estimator_at(*pair) for pair in np.argwhere(wanted)), float(time)
        return np.array([one.fit(self.cohort).values(np.array([at]))[0] for one in estimators])

    def sentence(self, time: float, *, progress: Progress = False) -> str:
        """How far the bandwidths move the estimate at one time, beside its sampling error.

        Parameters
        ----------
        time : float
            Any time, in the cohort's unit.
        progress : bool or callable, default False
            Whether to show progress during any resampling.

        Returns
        -------
        str
            The verdict.
        """
        values = self._hds_at(time, self.plausible)
        at, known = time_in_words(time, self.cohort.time_unit, 4), np.isfinite(values)
        if not known.any():
            return f"No plausible bandwidth gives an estimate at {at}."
        pairs = np.argwhere(self.plausible)[known][np.argsort(values[known], kind="stable")]
        information, decimals = self.information[self.plausible], information_decimals(self.cohort)
        return (
            f"Across {counted(len(pairs), 'plausible pair')} of bandwidths, the {self.estimator.label.lower()} "
            f"estimate of HDS at {at} {_span(values[known])}, and the information "
            f"{_span(information, decimals)} nats. {self._verdict(pairs, values[known], time, progress)}"
        )

    def _verdict(self, pairs: Ints, values: Floats, time: float, progress: Progress) -> str:
        """``pairs`` are in order of their estimates."""
        middle = self._interval(pairs[len(pairs) // 2], time, progress)
        lower, upper = middle.lower[0], middle.upper[0]
        if np.isnan(lower + upper):
            return "There is no interval to compare that with."
        larger = "more" if upper - lower > np.ptp(values) else "less"
        if not is_above_one(lower, lower, upper):
            conclusion = "It includes 1, so the data do not show discrimination at this time."
        elif is_above_one(self._interval(pairs[0], time, progress).lower[0], lower, upper):
            conclusion = "It stays above 1 even for the pair with the lowest estimate."
        else:
            conclusion = "It is above 1, but not for every pair."
        return (
            f"Sampling error matters {larger}: the 95% CI for the middle pair is "
            f"{ratio_range(lower, upper)}. {conclusion}"
        )

    def _interval(self, pair: Ints, time: float, progress: Progress) -> Curve:
        estimator = self.estimator_at(*pair)
        curve = estimator.fit(self.cohort).curve([time])
        if curve.interval:
            return curve
        return bootstrap(
            estimator,
            self.cohort,
            [time],
            replicates=_VERDICT_REPLICATES,
            workers=1,
            progress=progress,
        )

    def chart(self) -> Chart:
        own = self.estimator.clone().fit(self.cohort).curve(self.times, with_se=False)
        return fan_chart(own, self.hds, self.plausible)

    def __repr__(self) -> str:
        return self.sentence(float(self.times[len(self.times) // 2]))


def information_like(estimator: Estimator) -> MutualInformation:
    """The information from the same surface or strips as an estimator."""
    settings = estimator.get_params()
    shared = {name: settings[name] for name in MutualInformation().get_params() if name in settings}
    method = "strips" if estimator.uses_strips else "surface"
    return MutualInformation(**{**shared, "method": method})


def _span(values: Floats, decimals: int = 2) -> str:
    low, high = f"{values.min():z.{decimals}f}", f"{values.max():z.{decimals}f}"
    return f"stays at {low}" if low == high else f"runs from {low} to {high}"


def _near(grid: Floats, value: float) -> Bools:
    distance = np.abs(np.log(grid / value))
    return distance <= max(np.log(PLAUSIBLE_FACTOR), distance.min())


class SensitivityRun:
    """A ``Sensitivity`` that is filled in by parts. Interrupted, it carries on where it stopped."""

    def __init__(
        self,
        cohort: Cohort,
        estimator: Estimator,
        times: ArrayLike | None = None,
        marker_bandwidths: ArrayLike | None = None,
        time_bandwidths: ArrayLike | None = None,
    ) -> None:
        automatic = estimator.clone(marker_bandwidth="auto", time_bandwidth="auto").fit(cohort)
        at, scores = automatic.times(times).astype(float), bandwidth_scores(estimator, cohort)
        marker, window = (automatic.frozen().get_params()[name] for name in BANDWIDTHS)
        is_normalised = marker_bandwidths is None and isinstance(marker, Normalised)
        if marker_bandwidths is not None or time_bandwidths is not None:
            markers = (
                scores.marker_bandwidths
                if marker_bandwidths is None
                else checked_grid(marker_bandwidths)
            )
            windows = (
                scores.time_bandwidths if time_bandwidths is None else checked_grid(time_bandwidths)
            )
            scored = normalised(cohort) if is_normalised else cohort
            scores = scores_of(estimator, scored, markers, windows)
        shape = scores.likelihood.shape
        if shape[0] * shape[1] * len(at) > 50_000_000:
            raise ValueError(
                "The grid times the time points is beyond the limit of 50,000,000. Ask for fewer."
            )
        plausible = np.outer(
            _near(scores.marker_bandwidths, marker),
            _near(scores.time_bandwidths, window),
        )
        hds, information = np.full((*shape, len(at)), np.nan), np.full(shape, np.nan)
        self.result = Sensitivity(
            estimator, cohort, scores, at, hds, information, plausible, is_normalised
        )
        self.has_curve, self.has_information = np.zeros((2, *shape), dtype=bool)

    @property
    def has_verdict(self) -> bool:
        return bool(self.has_information.all() and self.has_curve[self.result.plausible].all())

    def finish(self, progress: Callable[[int, int], None] | None = None) -> Sensitivity:
        with reporter(progress or True, self.has_curve.size, "Bandwidths") as report:
            for done, pair in enumerate(np.ndindex(self.has_curve.shape), 1):
                self._add_curve(pair)
                self._add_information(pair)
                report(done)
        return self.result

    @cached
    def sentence(self, time: float, *, progress: Progress = False) -> str:
        """The verdict at one time."""
        return self.result.sentence(time, progress=progress)

    def reach_verdict(self, progress: Callable[[int, int], None]) -> None:
        """All of the information, and the plausible curves."""
        for done, pair in enumerate(np.ndindex(self.has_curve.shape)):
            progress(done, self.has_curve.size)
            self._add_information(pair)
            if self.result.plausible[pair]:
                self._add_curve(pair)

    def add_curves(self, progress: Callable[[int, int], None]) -> Iterator[None]:
        """Those still missing, pausing now and then. Narrow time windows are slow, so they go last."""
        left = [pair for pair in np.ndindex(self.has_curve.shape) if not self.has_curve[pair]]
        paused = perf_counter()
        for done, pair in enumerate(sorted(left, key=lambda pair: (-(pair[1] // 4), pair))):
            progress(done, len(left))
            self._add_curve(pair)
            if done + 1 == len(left) or perf_counter() - paused > _STAGE_SECONDS:
                yield
                paused = perf_counter()

    def _add_curve(self, pair: tuple[int, ...]) -> None:
        if not self.has_curve[pair]:
            result = self.result
            result.hds[pair] = result.estimator_at(*pair).fit(result.cohort).values(result.times)
            self.has_curve[pair] = True

    def _add_information(self, pair: tuple[int, ...]) -> None:
        if not self.has_information[pair]:
            result = self.result
            total = information_like(result.estimator_at(*pair))
            result.information[pair] = total.fit(result.cohort).estimate_
            self.has_information[pair] = True


@shows_progress("Bandwidths")
def sensitivity(
    cohort: Cohort,
    times: ArrayLike | None = None,
    *,
    estimator: Estimator | None = None,
    marker_bandwidths: ArrayLike | None = None,
    time_bandwidths: ArrayLike | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sensitivity:
    """Whether a conclusion survives other bandwidths: HDS(t) and the information over a grid.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    times : array-like of float, optional
        Times in the cohort's unit. By default 100 of them, as far as enough subjects are at risk.
    estimator : Estimator, optional
        One with both bandwidths: ``SmoothHDS``, the default, ``NonparametricHDS`` or
        ``GraphicalHDS``.
    marker_bandwidths : array-like of float, optional
        The half-widths to try. By default 12 of them, around the automatic one.
    time_bandwidths : array-like of float, optional
        The same for time.
    progress : callable, optional
        Called with (done, total) after each pair.

    Returns
    -------
    Sensitivity
        The results for every pair, and a sentence that weighs their range against sampling error.

    Notes
    -----
    A pair is called plausible if both of its bandwidths are within a factor of two of the automatic
    ones. The range over those pairs shows what the choice of smoothing does. It is no confidence
    interval. Competing causes, sampling weights and strata enter the estimates and the criteria alike.

    ``docs/bandwidths.md#sensitivity-to-the-bandwidths`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> grid = hw.sensitivity(pbc, [1100], marker_bandwidths=[0.5, 1], time_bandwidths=[400, 800])
    >>> grid.hds[:, :, 0].round(1)
    array([[3.4, 3.6],
           [3.2, 3.4]])
    """
    require_cohort(cohort)
    estimator = SmoothHDS() if estimator is None else estimator
    require_estimator(estimator)
    if estimator.bandwidths != BANDWIDTHS:
        raise TypeError(
            "Give an estimator with both bandwidths: SmoothHDS, NonparametricHDS or GraphicalHDS."
        )
    run = SensitivityRun(cohort, estimator, times, marker_bandwidths, time_bandwidths)
    return run.finish(progress)
