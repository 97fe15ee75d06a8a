"""HDS(t) with Cox coefficients that change in time (Liang 2015, §2.2.3 and §2.3.1)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.bandwidths import Bandwidth, resolve
from ...core.kernels import kernel_named
from ...core.time_grid import GRID_POINTS
from ...cox.cause_hazards import competing_hazards
from ...cox.local.bandwidth_selection import RULES, local_bandwidth
from ...cox.local.fit import LocalCox
from ...cox.partial_likelihood import (
    BATCH_CELLS,
    LARGEST_PREDICTOR,
    partial_likelihood,
    shifted_risk,
)
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...drawing.frames import Printing
from ...drawing.style import time_label
from ..estimator import DIVERGES, NO_EVENTS, Estimate
from ..scales import Z95
from .cox import CoxBasedHDS
from .risk_moments import RiskMoments
from .survivors import Piece, Survivors, survival


class LocalCoxHDS(CoxBasedHDS):
    """HDS(t) from a Cox model whose coefficients change in time, with analytic standard errors.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    Parameters
    ----------
    time_bandwidth : float, Nearest or str, default "auto"
        The half-width of the time window, in the cohort's unit. "cross_validation" takes the one
        with the least prediction error, and "auto" 0.7 times that.
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window.
    folds : int, default 5
        The number of folds in the cross-validation.

    Attributes
    ----------
    time_bandwidth_ : float or Nearest
        The bandwidth in use.

    Notes
    -----
    β(t) maximises the partial likelihood with each event weighted by a kernel around t. A subject
    with the markers m has the relative risk r = exp(β(t)′m). With Λ₀ the cumulative baseline hazard,
    their chance of surviving to t is S = exp(−∫₀ᵗ exp(β(u)′m) dΛ₀(u)). Summing over all subjects,

        HDS(t) = (Σ S) (Σ S r²) / (Σ S r)²

    It assumes a log-linear effect at each time, but not proportional hazards. Censoring must be
    independent of the event time given the markers. With updated markers or late entry the
    survivors are those at risk, so censoring must then be unrelated to the markers.

    With competing causes, S is the chance of being free of every cause, and each of the others has
    an ordinary Cox model of the markers. Strata share β(t), and the curve is the mean of their HDS
    by their shares of the cases near t. With sampling weights, the standard errors are sandwich
    estimates over subjects.

    ``docs/methods.md#local-cox`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.LocalCoxHDS(time_bandwidth=730).fit(pbc).values([365, 1100]).round(2)
    array([8.29, 4.28])
    """

    name = "local_cox"
    label = "Local Cox"
    menu_order = 40
    methods = "from a Cox model with coefficients fitted locally in time (Cai and Sun 2003)"
    references = ("Cai and Sun (2003), for Cox coefficients that change in time.",)
    is_costly = True
    window_factor = 2
    assumes_constant_effect = False

    def __init__(
        self, time_bandwidth: Bandwidth = "auto", kernel: str = "epanechnikov", folds: int = 5
    ) -> None:
        self.time_bandwidth, self.kernel, self.folds = time_bandwidth, kernel, folds

    def _fit(self, cohort: Cohort) -> None:
        kernel = kernel_named(self.kernel)
        if not 2 <= self.folds <= 100:
            raise ValueError(f"folds is {self.folds!r}. Give a whole number from 2 to 100.")
        self.time_bandwidth_ = resolve(
            self.time_bandwidth, "time_bandwidth", RULES,
            lambda rule: local_bandwidth(cohort, self.kernel, rule, self.folds),
        )  # fmt: skip
        self._model = LocalCox(cohort, self.time_bandwidth_, kernel)
        self._survivors = Survivors(
            cohort, competing_hazards(cohort) if cohort.rows.is_baseline else []
        )

    def _times_a_pass(self) -> int:
        return self._survivors.times_a_pass(super()._times_a_pass())

    def automatic_bandwidths(self, cohort: Cohort) -> dict[str, float]:
        return {"time_bandwidth": local_bandwidth(cohort, self.kernel, "auto", self.folds)}

    def coefficients(self, times: ArrayLike | None = None) -> pd.DataFrame:
        """β(t), in the markers' own units.

        Parameters
        ----------
        times : array-like of float, optional
            Times in the cohort's unit. By default 100 of them, as far as enough subjects are at
            risk.

        Returns
        -------
        DataFrame
            Indexed by marker and time: ``estimate``, ``se``, and the pointwise 95% ``lower`` and
            ``upper``.
        """
        at = self.times(times)
        local = self._model.coefficients(at.astype(float), with_covariance=True)
        scale, covariance = self._model.scale, self._model.covariance(at.astype(float), local)
        beta = (local.beta / scale).T.ravel()
        se = (np.sqrt(np.diagonal(covariance, axis1=1, axis2=2)) / scale).T.ravel()
        index = pd.MultiIndex.from_product(
            [list(self.cohort_.marker_names), list(at)], names=["marker", "time"]
        )
        frame = pd.DataFrame(
            {"estimate": beta, "se": se, "lower": beta - Z95 * se, "upper": beta + Z95 * se},
            index=index,
        )
        words = {"estimate": "Log hazard ratio", "time": time_label(self.cohort_.time_unit)}
        note = "Each is for one unit more of its marker, from a local Cox model. Intervals: pointwise 95%"
        return Printing("β(t)", note, words, ["se"], are_rows_alike=False).of(frame)

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        # Survival from baseline needs the path of β anyway, and it is the best start.
        start = self._model.path(times) if self.cohort_.rows.is_baseline else None
        local = self._model.coefficients(times, with_se, start)
        reasons = {
            NO_EVENTS: self._model.has_no_events(times),
            DIVERGES: np.isnan(local.beta[:, 0]),
        }
        beta, likelihood = np.nan_to_num(local.beta), partial_likelihood(self.cohort_)
        sums, squares = self._risk_sums(times, beta, with_se)
        moments = RiskMoments(self.cohort_, times, sums[0])
        if not with_se:
            return Estimate(moments.hds, None, reasons)
        by_beta, gradients = self._survivors.gradients(times, moments, sums)
        if likelihood.is_sampled:
            influence = self._survivors.influence(
                times, moments, self._pieces(times, beta), gradients
            )
            for line, on_beta in self._model.influences(times, local):
                influence[line] += by_beta[:, line] @ on_beta
            variance = likelihood.sets.variance(influence)
        else:
            variance = moments.sampling_variance(squares) + sum(one.variance() for one in gradients)
            variance += np.einsum("pt,tpq,qt->t", by_beta, local.covariance, by_beta)
        return Estimate(moments.hds, moments.standard_error(variance), reasons)

    def _risk_sums(self, times: Floats, beta: Floats, with_se: bool) -> tuple[Floats, Floats]:
        """With r the relative risk and S the chance of being at risk: r^k S by each factor, and r^k S²."""
        sums, squares = self._survivors.empty_sums(times, with_se)
        for stratum, rows, risk, chance in self._pieces(times, beta):
            # With the root of the weight in each term, the products of two are weighted too.
            root = np.sqrt(self.cohort_.rows.weight[rows])
            chance *= root
            terms = chance, (once := chance * risk), np.multiply(risk, once, out=risk)
            # Apart, so that the estimate is the same to the last bit without its errors.
            sums[0, :, stratum] += [term @ root for term in terms]
            if with_se:
                factors = self._survivors.factors(rows)[1:] * root
                sums[1:, :, stratum] += np.stack([factors @ term.T for term in terms], axis=1)
                squares[:, stratum] += [
                    np.vecdot(terms[k // 2], terms[k - k // 2]) for k in range(5)
                ]
        return sums, squares

    def _pieces(self, times: Floats, beta: Floats) -> Iterator[Piece]:
        """Everyone's relative risk, and chance of being at risk.

        That is the models' survival if all are followed from the origin on their baseline markers.
        Otherwise there is no such curve, and the risk set stands for itself.
        """
        likelihood = partial_likelihood(self.cohort_)
        # Risks are relative to the nearest case's, so that however steep β is, the cap is far off.
        sets = likelihood.sets
        nearest = np.interp(times, sets.times[sets.time_of_event], np.arange(len(sets.event_rows)))
        cases = likelihood.x.T[sets.event_rows[nearest.round().astype(int)]]
        shift = np.vecdot(beta, cases)[:, None]
        own = lru_cache(1)(partial(self._model.cumulative_hazard, times))
        size = BATCH_CELLS // max(len(times), GRID_POINTS)
        for stratum, rows, competing in self._survivors.cumulative_hazards(times, size):
            x = likelihood.x.take(rows, axis=1)
            risk = shifted_risk(beta, x, shift, LARGEST_PREDICTOR)
            if sets.rows.is_baseline:
                competing += own(stratum)(x)
                yield Piece(stratum, rows, risk, survival(competing))
            else:
                yield Piece(stratum, rows, risk, sets.members(times, rows) * 1.0)
