"""How far results move across a grid of bandwidths."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.arrays import Bools, Floats
from ..data.cohort import Cohort, require_cohort
from ..measures.mutual_information import MutualInformation, information_decimals
from ..measures.nonparametric_hds import NonparametricHDS
from ..measures.strip_estimator import StripEstimator
from ..measures.style import number
from ..survival import patil, selection

PLAUSIBLE_FACTOR = 2.0
MAX_GRID_SIDE = 100
_STAGE_SECONDS = 2.0


@dataclass(frozen=True, repr=False)
class Sensitivity:
    """Results over a grid: arrays have one line a marker bandwidth, one column a time bandwidth.

    Attributes
    ----------
    scores
        The grid and its two cross-validation scores.
    times, hds, information
        HDS at each of ``times`` along a third axis, and the mutual information.
    plausible
        The bandwidths within a factor of two of the automatic ones.
    """

    estimator: StripEstimator
    cohort: Cohort
    scores: selection.BandwidthScores
    times: Floats
    hds: Floats
    information: Floats
    plausible: Bools

    def to_frame(self) -> pd.DataFrame:
        """One line a pair of bandwidths: scores, ``information``, then HDS under each time."""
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

    def at(self, time: float) -> pd.DataFrame:
        """``to_frame`` with one column ``hds``, at any time."""
        table = self.to_frame().iloc[:, :4]
        return table.assign(hds=self._hds_at(time, np.ones_like(self.plausible)))

    def plausible_values(self, time: float) -> Floats:
        """HDS at one time for each plausible pair of bandwidths that has an estimate."""
        values = self._hds_at(time, self.plausible)
        return values[np.isfinite(values)]

    def _hds_at(self, time: float, wanted: Bools) -> Floats:
        if time in self.times:
            return self.hds[wanted][:, np.argmax(self.times == time)]
        markers, windows = self.scores.marker_bandwidths, self.scores.time_bandwidths
        estimators = (
            self.estimator.clone(marker_bandwidth=markers[i], time_bandwidth=windows[j])
            for i, j in np.argwhere(wanted)
        )
        return np.array(
            [one.fit(self.cohort).values(np.array([float(time)]))[0] for one in estimators]
        )

    def sentence(self, time: float) -> str:
        """How far the conclusion at one time moves across the plausible bandwidths."""
        values, at = (
            self.plausible_values(time),
            f"{number(time, 4)} {self.cohort.time_unit}".strip(),
        )
        if not len(values):
            return f"No plausible bandwidth gives an estimate at {at}."
        verdict = (
            "above 1 for all of them"
            if round(values.min(), 2) > 1
            else "so it is not always clearly above 1"
        )
        information, decimals = self.information[self.plausible], information_decimals(self.cohort)
        return (
            f"Across {len(values)} plausible pairs of bandwidths, the {self.estimator.label.lower()} estimate of "
            f"HDS at {at} {_span(values)}, {verdict}; the information {_span(information, decimals)} nats."
        )

    def __repr__(self) -> str:
        return self.sentence(float(self.times[len(self.times) // 2]))


def _span(values: Floats, decimals: int = 2) -> str:
    low, high = f"{values.min():z.{decimals}f}", f"{values.max():z.{decimals}f}"
    return f"stays at {low}" if low == high else f"runs from {low} to {high}"


def _grid(values: ArrayLike) -> Floats:
    grid = np.unique(np.asarray(values, dtype=float))
    if not 0 < len(grid) <= MAX_GRID_SIDE or not (np.isfinite(grid) & (grid > 0)).all():
        raise ValueError(f"Give from 1 to {MAX_GRID_SIDE} positive bandwidths.")
    return grid


def _near(grid: Floats, value: float) -> Bools:
    distance = np.abs(np.log(grid / value))
    return distance <= max(np.log(PLAUSIBLE_FACTOR), distance.min())


class SensitivityRun:
    """A ``Sensitivity`` that is filled in by parts. Interrupted, it carries on where it stopped."""

    def __init__(
        self,
        cohort: Cohort,
        estimator: StripEstimator,
        times: ArrayLike | None = None,
        marker_bandwidths: ArrayLike | None = None,
        time_bandwidths: ArrayLike | None = None,
    ) -> None:
        at = estimator.clone().fit(cohort).times(times).astype(float)
        scores = selection.surrounding_scores(cohort, estimator.kernel)
        automatic = selection.automatic(cohort, estimator.kernel)
        if marker_bandwidths is not None or time_bandwidths is not None:
            markers = (
                scores.marker_bandwidths if marker_bandwidths is None else _grid(marker_bandwidths)
            )
            windows = scores.time_bandwidths if time_bandwidths is None else _grid(time_bandwidths)
            scores = selection.score_grid(
                selection.selection_table(cohort), markers, windows, estimator.kernel
            )
        shape = scores.likelihood.shape
        if shape[0] * shape[1] * len(at) > 50_000_000:
            raise ValueError(
                "The grid times the time points is beyond the limit of 50,000,000. Ask for fewer."
            )
        plausible = np.outer(
            _near(scores.marker_bandwidths, automatic[0]),
            _near(scores.time_bandwidths, automatic[1]),
        )
        hds, information = np.full((*shape, len(at)), np.nan), np.full(shape, np.nan)
        self.result = Sensitivity(estimator, cohort, scores, at, hds, information, plausible)
        self.has_curve, self.has_information = np.zeros((2, *shape), dtype=bool)
        self.worded = np.nan, ""

    @property
    def has_verdict(self) -> bool:
        return bool(self.has_information.all() and self.has_curve[self.result.plausible].all())

    def finish(self, progress: Callable[[int, int], None] | None = None) -> Sensitivity:
        for done, pair in enumerate(np.ndindex(self.has_curve.shape), 1):
            self._add_curve(pair)
            self._add_information(pair)
            if progress:
                progress(done, self.has_curve.size)
        return self.result

    def sentence(self, time: float) -> str:
        """The verdict at one time; the latest is kept."""
        if self.worded[0] != time:
            self.worded = time, self.result.sentence(time)
        return self.worded[1]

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

    def _bandwidths(self, pair: tuple[int, ...]) -> tuple[float, float]:
        scores = self.result.scores
        return float(scores.marker_bandwidths[pair[0]]), float(scores.time_bandwidths[pair[1]])

    def _add_curve(self, pair: tuple[int, ...]) -> None:
        if not self.has_curve[pair]:
            result, (marker, window) = self.result, self._bandwidths(pair)
            estimator = result.estimator.clone(marker_bandwidth=marker, time_bandwidth=window)
            result.hds[pair] = estimator.fit(result.cohort).values(result.times)
            self.has_curve[pair] = True

    def _add_information(self, pair: tuple[int, ...]) -> None:
        if not self.has_information[pair]:
            result, like = self.result, self.result.estimator
            total = MutualInformation(*self._bandwidths(pair), like.kernel, like.bias_correction)
            result.information[pair] = total.fit(result.cohort).estimate_
            self.has_information[pair] = True


def sensitivity(
    cohort: Cohort,
    times: ArrayLike | None = None,
    *,
    estimator: StripEstimator | None = None,
    marker_bandwidths: ArrayLike | None = None,
    time_bandwidths: ArrayLike | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sensitivity:
    """HDS(t), the mutual information and both cross-validation scores over a grid of bandwidths.

    The estimator is ``NonparametricHDS`` unless another is given, and the grid is 12 by 12,
    around the automatic bandwidths.
    """
    estimator = NonparametricHDS() if estimator is None else estimator
    if not isinstance(estimator, StripEstimator):
        raise TypeError("Give an estimator with both bandwidths: NonparametricHDS or GraphicalHDS.")
    run = SensitivityRun(cohort, estimator, times, marker_bandwidths, time_bandwidths)
    return run.finish(progress)


def patil_scores(
    cohort: Cohort, bandwidths: ArrayLike | None = None, kernel: str = "epanechnikov"
) -> pd.Series:
    """Patil's cross-validation score of the marginal hazard, by time bandwidth; lower is better."""
    require_cohort(cohort)
    grid = patil.patil_candidates(cohort) if bandwidths is None else _grid(bandwidths)
    return pd.Series(
        patil.patil_scores(cohort, grid, kernel),
        pd.Index(grid, name="time_bandwidth"),
        name="patil",
    )
