"""Residuals of the Cox model and the test of proportional hazards.

They come from the package's own solver because lifelines has none for (start, stop] rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.arrays import divide
from ..data.cohort import Cohort, require_cohort
from ..measures.cox_hds import hazard_ratios
from ..survival.cox import cox_fit
from ..survival.score import score


@dataclass(frozen=True, repr=False)
class CoxDiagnostics:
    """The outcome of ``diagnostics``.

    Attributes
    ----------
    table
        ``hazard_ratios`` with ``ph_statistic`` and ``ph_p_value``: Grambsch and Therneau's test of
        a trend in each coefficient, against Kaplan-Meier time.
    schoenfeld
        Scaled Schoenfeld residuals plus the coefficient, indexed by event time: they scatter
        around β(t).
    martingale
        One line a subject: ``residual``, and the ``score`` of their last row.
    """

    table: pd.DataFrame
    schoenfeld: pd.DataFrame
    martingale: pd.DataFrame

    def __repr__(self) -> str:
        return self.table.to_string(float_format="%.3g")


def diagnostics(cohort: Cohort) -> CoxDiagnostics:
    """Check the Cox model of a cohort's markers."""
    from scipy.special import chdtrc

    require_cohort(cohort)
    fit, rows = cox_fit(cohort), cohort.rows
    likelihood, sets = fit.likelihood, fit.likelihood.sets
    risk = likelihood.relative_risk(fit.beta[None])[0][0]
    expected = (
        sets.over_ties(likelihood.efron(risk * likelihood.x) / likelihood.efron(risk)) / sets.tied
    )
    residuals = likelihood.x[:, sets.event_rows] - expected[:, sets.time_of_event]
    events, times = len(sets.event_rows), rows.stop[sets.event_rows]
    scaled = events * fit.covariance @ residuals
    clock = 1 - sets.survival(times)
    clock -= clock.mean()
    statistic = divide(
        (scaled @ clock) ** 2,
        events * np.diag(fit.covariance) * (clock @ clock) * (np.ptp(times) > 0),
    )
    table = hazard_ratios(cohort).assign(ph_statistic=statistic, ph_p_value=chdtrc(1, statistic))
    schoenfeld = pd.DataFrame(
        (scaled.T + fit.beta) / likelihood.scale,
        pd.Index(times, name="time"),
        list(cohort.marker_names),
    )
    hazard = sets.while_at_risk(likelihood.hazard_steps(fit.beta)[0]) * np.exp(
        fit.centred_predictor
    )
    by_row = pd.DataFrame({"residual": rows.event - hazard, "score": score(cohort)})
    martingale = by_row.groupby(rows.subject).agg({"residual": "sum", "score": "last"})
    return CoxDiagnostics(
        table, schoenfeld, martingale.set_axis(cohort.subject_labels[martingale.index])
    )
