"""Residuals of the Cox model and the tests of its assumptions.

They come from the package's own solver because lifelines has none for (start, stop] rows.
"""

from dataclasses import dataclass, replace
from textwrap import fill

import numpy as np
import pandas as pd

from ..cox.checks import (
    influential_subjects,
    linearity_p_values,
    outlier_cautions,
    schoenfeld_residuals,
    trend_statistics,
    without_subjects,
)
from ..cox.fit import cox_fit
from ..data.arrays import Floats
from ..data.cohort import Cohort, require_cohort
from ..data.progress import shows_progress
from ..drawing.description import Sheet
from ..drawing.picture import Plottable
from ..measures.hds.cox import cox_printing, hazard_ratios
from ..survival.score import score
from .diagnostic_charts import residual_sheet

TESTS = (
    "The first p tests whether the hazard ratio is 1. A small value of another speaks against that "
    "assumption of the model"
)


@dataclass(frozen=True, repr=False)
class CoxDiagnostics(Plottable):
    """The checks of a Cox model, as ``diagnostics`` returns them.

    Attributes
    ----------
    table : DataFrame
        The hazard ratios, with ``ph_statistic`` and ``ph_p_value`` for a trend in each coefficient,
        and ``linearity_p_value`` for a bend in each marker's effect. That is NaN for a marker with
        two values, and an effect that changes much with time can make it small too.
    schoenfeld : DataFrame
        Scaled Schoenfeld residuals plus the coefficient, by event time. They scatter around β(t).
    martingale : DataFrame
        One line a subject: ``residual``, and the ``score`` of their last row. With sampling
        weights, the residuals average zero only under the further column ``weight``.
    influential : Index
        The few outlying subjects without whom a coefficient moves by over two standard errors;
        usually none.
    cautions : tuple of str
        A sentence that names them.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.diagnostics(hw.datasets.pbc()).schoenfeld.shape
    (125, 5)
    """

    table: pd.DataFrame
    schoenfeld: pd.DataFrame
    martingale: pd.DataFrame
    influential: pd.Index
    cautions: tuple[str, ...]
    _event_weight: Floats
    _time_unit: str

    def chart(self, markers: str | list[str] | None = None) -> Sheet:
        tables = self.table, self.schoenfeld, self.martingale
        sheet = residual_sheet(*tables, self._event_weight, self._time_unit, markers)
        return replace(sheet, note=" ".join(map(without_subjects, self.cautions)))

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def __repr__(self) -> str:
        cautions = [fill(without_subjects(text)) for text in self.cautions]
        return "\n".join([self.table.to_string(float_format="%.3g"), *cautions])


@shows_progress("Diagnostics")
def diagnostics(cohort: Cohort) -> CoxDiagnostics:
    """Check the assumptions of the Cox model of a cohort's markers.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.

    Returns
    -------
    CoxDiagnostics
        A test of each assumption for each marker, the residuals, and any outlying subjects.

    Notes
    -----
    Proportional hazards are checked by Grambsch and Therneau's test of a trend in the scaled
    Schoenfeld residuals. Log-linearity is checked by a score test of adding three cosines of the
    marker's rank. A small p-value speaks against the assumption.

    With strata, both tests compare each case with their own stratum. With competing causes they
    concern the model of the event alone. With sampling weights, each p-value is the larger of two:
    under the sandwich variance, and under the model's variance times the design effect.

    ``docs/methods.md#checks-of-the-cox-model`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> checks = hw.diagnostics(hw.datasets.veteran())
    >>> bool(checks.table.loc["karno", "ph_p_value"] < 0.01)  # its effect fades
    True
    """
    from scipy.special import chdtrc

    require_cohort(cohort)
    fit, rows = cox_fit(cohort), cohort.rows
    likelihood, sets = fit.likelihood, fit.likelihood.sets
    times = rows.stop[sets.event_rows]
    scaled = sets.events.sum() * fit.inverse_information @ schoenfeld_residuals(fit)
    statistic = trend_statistics(cohort, fit.inverse_information)
    table = hazard_ratios(cohort).assign(
        ph_statistic=statistic,
        ph_p_value=chdtrc(1, statistic),
        linearity_p_value=linearity_p_values(cohort, rows.markers.T),
    )
    schoenfeld = pd.DataFrame(
        (scaled.T + fit.beta) / likelihood.scale,
        pd.Index(times, name="time"),
        list(cohort.marker_names),
    )
    hazard = sets.while_at_risk(likelihood.hazard_steps(fit.beta)[0]) * np.exp(
        fit.centred_predictor
    )
    by_row = pd.DataFrame({"residual": sets.is_event - hazard, "score": score(cohort)})
    martingale = by_row.groupby(rows.subject).agg({"residual": "sum", "score": "last"})
    if cohort.design.weights is not None and likelihood.is_sampled:
        martingale["weight"] = cohort.design.weights[rows.source[rows.last_of_subject()]]
    cautions = tuple(caution.sentence(name_subjects=True) for caution in outlier_cautions(cohort))
    printing = cox_printing(cohort, TESTS)
    printing.dashes = {"linearity_p_value": "the marker has too few values for this test"}
    return CoxDiagnostics(
        printing.of(table),
        schoenfeld,
        martingale.set_axis(cohort.subject_labels[martingale.index]),
        cohort.subject_labels[influential_subjects(cohort)],
        cautions,
        sets.event_weight,
        cohort.time_unit,
    )
