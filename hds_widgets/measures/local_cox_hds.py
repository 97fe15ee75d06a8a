"""HDS(t) with Cox coefficients that change in time (Liang 2015, §2.2.3 and §2.3.1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.arrays import Floats
from ..data.cohort import Cohort, per_cohort
from ..survival.bandwidths import Bandwidth, Width, resolve
from ..survival.cox_checks import Doubt
from ..survival.follow_up import default_times
from ..survival.kernels import kernel_named
from ..survival.local_cox import LocalCox
from ..survival.local_selection import RULES, local_bandwidth
from ..survival.risk_sets import risk_sets
from .cox_hds import CoxBasedHDS
from .estimator import Estimate, Estimator
from .local_cox_curve import Population, hds_under, sampled_population
from .scales import Z95

# Event times by rows by markers: up to this, the exact fit keeps up with a slider.
QUICK_ENOUGH = 250_000


class LocalCoxHDS(CoxBasedHDS):
    """HDS(t) from a Cox model fitted near each time, with analytic standard errors.

    Parameters
    ----------
    time_bandwidth
        The half-width of the time kernel, "cross_validation" for the best one over ``folds``
        folds, or "auto" for 0.7 times that.
    kernel
        "epanechnikov", "box" or "biweight".
    """

    label = "Local Cox"
    assumes_constant_effect = False

    def __init__(
        self, time_bandwidth: Bandwidth = "auto", kernel: str = "epanechnikov", folds: int = 5
    ) -> None:
        self.time_bandwidth, self.kernel, self.folds = time_bandwidth, kernel, folds

    def _fit(self, cohort: Cohort) -> None:
        kernel = kernel_named(self.kernel)
        self.time_bandwidth_ = self._width(cohort)
        known = _calibrations(cohort).get(self.kernel)
        self._known = known if known and known.model.width == self.time_bandwidth_ else None
        self._model = (
            self._known.model if self._known else LocalCox(cohort, self.time_bandwidth_, kernel)
        )

    def _width(self, cohort: Cohort) -> Width:
        if not 2 <= self.folds <= 100:
            raise ValueError(f"folds is {self.folds!r}. Give a whole number from 2 to 100.")
        return resolve(
            self.time_bandwidth, "time_bandwidth", RULES,
            lambda rule: local_bandwidth(cohort, self.kernel, rule, self.folds),
        )  # fmt: skip

    def coefficients(self, times: ArrayLike | None = None) -> pd.DataFrame:
        """β(t) in the markers' own units with pointwise 95% limits, indexed by marker and time."""
        at = self.times(times)
        local = self._model.coefficients(at.astype(float), with_covariance=True)
        scale = self._model.scale
        beta = (local.beta / scale).T.ravel()
        se = (np.sqrt(np.diagonal(local.covariance, axis1=1, axis2=2)) / scale).T.ravel()
        index = pd.MultiIndex.from_product(
            [list(self.cohort_.marker_names), list(at)], names=["marker", "time"]
        )
        return pd.DataFrame(
            {"estimate": beta, "se": se, "lower": beta - Z95 * se, "upper": beta + Z95 * se},
            index=index,
        )

    def sketch(self, cohort: Cohort) -> Estimator | None:
        size = len(risk_sets(cohort).times) * cohort.rows.markers.size
        return None if size <= QUICK_ENOUGH else _Sketch(**self.get_params()).fit(cohort)

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if self._known and with_se and np.array_equal(times, default_times(self.cohort_)):
            return self._known.on_grid
        return hds_under(self._model, Population.of(self.cohort_), times, with_se)


class _Sketch(LocalCoxHDS):
    """The default curve from a sample of the rows, scaled to be exact at the automatic bandwidth."""

    def _fit(self, cohort: Cohort) -> None:
        calibration = _calibration(cohort, self.kernel)
        guess, factor = calibration.model, calibration.factor
        self._grid = default_times(cohort)
        model = LocalCox(cohort, self._width(cohort), guess.kernel, guess)
        self._on_grid = hds_under(model, sampled_population(cohort), self._grid, True)
        self._lines = np.array([self._on_grid.values, self._on_grid.se]) * factor

    def _doubts(self) -> tuple[Doubt, ...]:
        """The checks would hold the slider back; the true curve brings them."""
        return ()

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        values, se = (np.interp(times, self._grid, line) for line in self._lines)
        nearest = np.searchsorted((self._grid[1:] + self._grid[:-1]) / 2, times)
        return Estimate(
            values, se, {reason: where[nearest] for reason, where in self._on_grid.reasons.items()}
        )


@dataclass(frozen=True)
class _Calibration:
    """The model at the automatic bandwidth, its default curve, and that over the curve's sketch."""

    model: LocalCox
    on_grid: Estimate
    factor: Floats


@per_cohort
def _calibrations(cohort: Cohort) -> dict[str, _Calibration]:
    """By kernel. A true fit at that bandwidth takes its results from here."""
    return {}


def _calibration(cohort: Cohort, kernel: str) -> _Calibration:
    known = _calibrations(cohort)
    if kernel not in known:
        model, times = LocalCoxHDS(kernel=kernel).fit(cohort)._model, default_times(cohort)
        true = hds_under(model, Population.of(cohort), times, True)
        rough = LocalCox(cohort, model.width, model.kernel, model)
        factor = true.values / hds_under(rough, sampled_population(cohort), times, False).values
        # A large gap comes from a window so sparse that it says nothing about other bandwidths.
        trusted = (np.abs(factor - 1) < 0.2) & ~np.any(list(true.reasons.values()), axis=0)
        known[kernel] = _Calibration(model, true, np.where(trusted, factor, 1))
    return known[kernel]
