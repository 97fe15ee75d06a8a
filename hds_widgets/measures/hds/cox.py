"""HDS(t) under proportional hazards (Liang 2015, §2.2.2 and §2.3)."""

from typing import ClassVar

import numpy as np
import pandas as pd

from ...cox.checks import Caution, cautions
from ...cox.fit import cox_fit
from ...cox.partial_likelihood import BATCH_CELLS, LARGEST_PREDICTOR
from ...data.arrays import Floats, chunks, running_sum
from ...data.cohort import Cohort, require_cohort
from ...survival.score import score_kind
from ..estimator import Estimate, HDSEstimator
from ..scales import Z95
from .risk_moments import RiskMoments, survival


def hazard_ratios(cohort: Cohort) -> pd.DataFrame:
    """The hazard ratios of a Cox model of the cohort's markers.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.

    Returns
    -------
    DataFrame
        One line a marker: ``hazard_ratio`` with its 95% limits ``lower`` and ``upper``, its
        logarithm ``coefficient`` with ``se``, and Wald's ``p_value``.

    Notes
    -----
    The model, fitted with Efron's method for ties, assumes proportional hazards and log-linear
    effects:

        λ(t|m) = λ₀(t) exp(β′m)

    Each stratum has its own λ₀. With competing causes the ratios are cause-specific. With sampling
    weights the standard errors are the sandwich estimates, with subjects as the independent units.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.hazard_ratios(hw.datasets.pbc())["hazard_ratio"].round(2)
    marker
    log(bili)        2.40
    log(protime)    20.35
    edema            2.19
    albumin          0.39
    age              1.03
    Name: hazard_ratio, dtype: float64
    """
    from scipy.special import ndtr

    require_cohort(cohort)
    fit = cox_fit(cohort)
    beta, se = fit.coefficients, fit.standard_errors
    with np.errstate(over="ignore"):
        ratio, lower, upper = np.exp([beta, beta - Z95 * se, beta + Z95 * se])
    columns = {"hazard_ratio": ratio, "lower": lower, "upper": upper, "coefficient": beta, "se": se}
    columns["p_value"] = 2 * ndtr(-np.abs(beta / se))
    return pd.DataFrame(columns, index=pd.Index(cohort.marker_names, name="marker"))


class CoxBasedHDS(HDSEstimator):
    """An estimator that fits coefficients to the rows it is judged on."""

    assumes_constant_effect: ClassVar[bool] = True

    def cautions(self, name_subjects: bool = True) -> tuple[str, ...]:
        return tuple(
            f"{caution.sentence(name_subjects)} Use SmoothHDS, which {caution.advantage}."
            for caution in self._checks()
        )

    def caution_note(self) -> str:
        faults = " and ".join(caution.brief for caution in self._checks())
        return faults and f"the Cox model {faults}: use SmoothHDS"

    def _checks(self) -> tuple[Caution, ...]:
        self._require_fit()
        return cautions(self.cohort_, self.assumes_constant_effect)

    @property
    def score_kind(self) -> str:
        return score_kind(self.cohort_, fits_model=True)


class CoxHDS(CoxBasedHDS):
    """HDS(t) from a Cox proportional hazards model, with analytic standard errors.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    over that of those still at risk. A useless marker gives 1.

    Notes
    -----
    With r = exp(β′m) for each subject and S = exp(−rΛ₀(t)) their chance of surviving to t,

        HDS(t) = Σ r²S · Σ S / (Σ rS)²

    It assumes proportional hazards and a log-linear effect, and says in the curve's ``cautions``
    when a test of either fails. Censoring may depend on the markers. It has no meaning for updated
    markers or late entry: use ``RiskSetHDS`` for those.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington, §2.2.2 and §2.3.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.CoxHDS().fit(pbc).values([365, 1100]).round(2)
    array([7.05, 4.09])
    """

    name = "cox"
    label = "Cox"
    menu_order = 30
    methods = "from a Cox proportional hazards model"

    def refusal(self, cohort: Cohort) -> str:
        if cohort.rows.is_baseline:
            return ""
        return (
            "CoxHDS follows everyone's baseline markers from a common origin, so it has no meaning "
            "for updated markers or delayed entry. Use RiskSetHDS."
        )

    def _fit(self, cohort: Cohort) -> None:
        self._model = cox_fit(cohort)
        self._risk = np.exp(
            np.clip(self._model.centred_predictor, -LARGEST_PREDICTOR, LARGEST_PREDICTOR)
        )
        self._baseline = [
            running_sum(steps) for steps in self._model.likelihood.hazard_steps(self._model.beta)
        ]

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        likelihood = self._model.likelihood
        passed = np.searchsorted(likelihood.sets.times, times, side="right")
        baseline, baseline_variance, baseline_slope = (
            values[..., passed] for values in self._baseline
        )
        # With r the relative risk and S the survival: sums of r^k S, of r^k S x, and of r^k S².
        sums, squares = np.zeros((4, len(times))), np.zeros((5, len(times)))
        sums_x = np.zeros((len(likelihood.x), *sums.shape))
        for part in chunks(len(self._risk), BATCH_CELLS // len(times)):
            risk = self._risk[part]
            powers = np.empty((5, len(risk)))
            powers[0] = likelihood.sets.weight[part]
            for power in range(4):
                np.multiply(powers[power], risk, out=powers[power + 1])
            at_risk = survival(np.outer(risk, baseline))
            sums += powers[:4] @ at_risk
            if with_se:
                terms = likelihood.x[:, None, part] * powers[:4]
                sums_x += (terms.reshape(-1, len(risk)) @ at_risk).reshape(sums_x.shape)
                squares += powers @ np.square(at_risk, out=at_risk)
        moments = RiskMoments(sums[:3])
        if not with_se:
            return Estimate(moments.hds)
        by_baseline = -moments.gradient(sums[1:])
        by_beta = moments.gradient(np.arange(3)[:, None] * sums_x[:, :3] - baseline * sums_x[:, 1:])
        # The baseline hazard falls as beta rises: their covariance is negative.
        by_beta -= by_baseline * baseline_slope
        variance = np.einsum("pt,pq,qt->t", by_beta, self._model.covariance, by_beta)
        variance += by_baseline**2 * baseline_variance
        return Estimate(moments.hds, moments.standard_error(variance, squares))
