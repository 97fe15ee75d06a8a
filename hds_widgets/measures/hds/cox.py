"""HDS(t) under proportional hazards (Liang 2015, §2.2.2 and §2.3)."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from ...cox.cause_hazards import FittedHazard, competing_hazards
from ...cox.checks import Caution, cautions, outlier_cautions, with_alternative
from ...cox.fit import cox_fit
from ...cox.partial_likelihood import BATCH_CELLS
from ...data.arrays import Bools, Floats
from ...data.cohort import Cohort, require_cohort
from ...data.progress import shows_progress
from ...data.wording import say
from ...drawing.frames import Printing
from ...survival.score import score_kind
from ..estimator import Estimate
from ..footnotes import footnote
from ..hds_estimator import HDSEstimator
from ..scales import Z95
from .risk_moments import RiskMoments, has_thin_strata
from .survivors import Piece, Survivors, survival

THIN_STRATA = "few at risk within strata, so HDS reads too near 1"


@shows_progress("Fitting")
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
    frame = pd.DataFrame(columns, index=pd.Index(cohort.marker_names, name="marker"))
    design = "; ".join(cohort.design_remarks(within_strata=True))
    frame.attrs = {"definition": design, "has_design": cohort.has_design}
    return cox_printing(cohort).of(frame)


def cox_printing(cohort: Cohort, *more: str) -> Printing:
    rows = cohort.rows
    note = footnote(
        f"Each {'cause-specific ' * rows.has_competing}hazard ratio is for one unit more of its "
        f"marker{', with the others held fixed' * (len(cohort.marker_names) > 1)}",
        "; ".join(cohort.design_remarks(within_strata=True)),
        f"95%, Wald's{', with robust standard errors' * (rows.sampling_weight is not None)}", "",
        f"There are {cohort.n_subjects:,} subjects and {cohort.n_events:,} events", *more,
        *(one.sentence(name_subjects=False) for one in outlier_cautions(cohort)),
    )  # fmt: skip
    words = {"ph_p_value": "p, proportional hazards", "linearity_p_value": "p, log-linearity"}
    omitted = ["coefficient", "se", "ph_statistic"]
    return Printing("Cox model", note, words, omitted, are_rows_alike=False)


class CoxBasedHDS(HDSEstimator):
    """An estimator that fits coefficients to the rows it is judged on."""

    assumes_constant_effect: ClassVar[bool] = True
    within_strata = True

    def _remarks(self, times: Floats) -> dict[str, Bools]:
        return {THIN_STRATA: has_thin_strata(self.cohort_, times)}

    def _checks(self) -> list[Caution]:
        own = cautions(self.cohort_, self.assumes_constant_effect)
        return with_alternative(self.cohort_, own, say("SmoothHDS", "Smooth"))

    @property
    def score_kind(self) -> str:
        return score_kind(self.cohort_, fits_model=True)


class CoxHDS(CoxBasedHDS):
    """HDS(t) from a Cox proportional hazards model, with analytic standard errors.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    Notes
    -----
    A subject with the markers m has the relative risk r = exp(β′m). With Λ₀ the cumulative baseline
    hazard, their chance of surviving to t is S = exp(−r Λ₀(t)). Summing over all subjects,

        HDS(t) = (Σ S) (Σ S r²) / (Σ S r)²

    It assumes proportional hazards and a log-linear effect, and says in the curve's ``cautions``
    when a test of either fails. Censoring may depend on the markers. It has no meaning for updated
    markers or late entry: use ``RiskSetHDS`` for those.

    With competing causes, S is the chance of being free of every cause, each of which has its own
    Cox model of the markers. The tests do not cover those models. With strata, the curve is the
    mean of the strata's HDS by their shares of the cases near t. With sampling weights, the
    standard errors are sandwich estimates.

    ``docs/methods.md#cox`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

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
        self._likelihood = cox_fit(cohort).likelihood
        self._survivors = Survivors(cohort, [FittedHazard(cohort), *competing_hazards(cohort)])

    def _times_a_pass(self) -> int:
        return self._survivors.times_a_pass(super()._times_a_pass())

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        survivors, sets = self._survivors, self._likelihood.sets
        sums, squares = self._risk_sums(times, with_se)
        moments = RiskMoments(self.cohort_, times, sums[0])
        if not with_se:
            return Estimate(moments.hds)
        by_beta, gradients = survivors.gradients(times, moments, sums)
        gradients[0].by_beta += by_beta
        if self._likelihood.is_sampled:
            influence = survivors.influence(times, moments, self._pieces(times), gradients)
            variance = sets.variance(influence)
        else:
            variance = moments.sampling_variance(squares) + sum(one.variance() for one in gradients)
        return Estimate(moments.hds, moments.standard_error(variance))

    def _risk_sums(self, times: Floats, with_se: bool) -> tuple[Floats, Floats]:
        """With r the relative risk and S the survival: sums of r^k S by each factor, and of r^k S²."""
        sums, squares = self._survivors.empty_sums(times, with_se)
        for stratum, rows, risk, chance in self._pieces(times):
            powers = np.empty((5, len(risk)))
            powers[0] = self._likelihood.sets.weight[rows]
            for power in range(4):
                np.multiply(powers[power], risk, out=powers[power + 1])
            terms = self._survivors.factors(rows)[:, None] * powers[:3] if with_se else powers[:3]
            sums[:, :, stratum] += (terms.reshape(-1, len(risk)) @ chance.T).reshape(
                -1, 3, len(times)
            )
            if with_se:
                squares[:, stratum] += powers @ np.square(chance, out=chance).T
        return sums, squares

    def _pieces(self, times: Floats) -> Iterator[Piece]:
        survivors = self._survivors
        for stratum, rows, hazard in survivors.cumulative_hazards(times, BATCH_CELLS // len(times)):
            yield Piece(stratum, rows, survivors.risks[1][rows], survival(hazard))
