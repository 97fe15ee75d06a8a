"""Judging a model that was fitted elsewhere."""

from numbers import Real
from typing import Any

import numpy as np

from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError
from ..data.progress import shows_progress
from ..survival.predictions import supplied
from ..survival.score import with_score

VALIDATIONS = ("apparent", "cross-validated", "external")


def require_validation(word: object) -> None:
    if word is not None and not (isinstance(word, str) and word in VALIDATIONS):
        raise ValueError(f"validation is {word!r}. Choose from {', '.join(VALIDATIONS)}.")


@shows_progress("Predicting")
def external_score(
    cohort: Cohort,
    model: Any = None,
    *,
    data: Any = None,
    risks: Any = None,
    survival: Any = None,
    horizon: float | None = None,
    recalibrate: bool = False,
    validation: str | None = None,
) -> Cohort:
    """The cohort with the predictions of a model that was fitted elsewhere as its marker.

    The model is never fitted again. Measures of risk, and the AUC by a horizon, use its own risks.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    model : fitted model, optional
        One of lifelines or scikit-survival, anything whose ``predict`` gives one number a row,
        higher for higher risk, or a classifier of 0 and 1.
    data : DataFrame, optional
        The cohort's table, if the model needs more columns than the cohort keeps.
    risks : array-like, DataFrame, dict or str, optional
        Your own probabilities of the event, in place of a model; where a cause competes, its
        cumulative incidences. For one time: a Series, an array or a column's name. For several: a
        table either way round, a dict by time, or a pair (times, array).
    survival : array-like, DataFrame, dict or str, optional
        Your own probabilities of being event-free, in any form that ``risks`` takes, or as
        scikit-survival's step functions.
    horizon : float, optional
        Take as the marker the model's ranking by this time. By default it is the model's own score,
        or if it has none, its ranking by the median event time.
    recalibrate : bool, default False
        Let measures of risk fit a Cox model to the marker, in place of the model's own risks.
    validation : {"apparent", "cross-validated", "external"}, optional
        Your word for where the model was fitted. It counts only if the model itself cannot tell.

    Returns
    -------
    Cohort
        Its curves are labelled "external" only if the model is known to be fitted on other
        subjects, or ``validation`` says so.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> from lifelines import CoxPHFitter
    >>> table = hw.datasets.table("veteran")[["time", "status", "karno", "age"]]
    >>> model = CoxPHFitter().fit(table[::2], "time", "status")
    >>> held_out = hw.Cohort(table[1::2], time="time", event="status", markers=["karno", "age"])
    >>> hw.CumulativeAUC().fit(hw.external_score(held_out, model)).values([90]).round(2)
    array([0.88])
    """
    require_cohort(cohort)
    if horizon is not None and not (isinstance(horizon, Real) and np.isfinite(horizon)):
        raise ValueError(f"horizon is {horizon!r}. Give one time, in the cohort's time unit.")
    require_validation(validation)
    given = supplied(cohort, model, risks=risks, survival=survival, data=data, time=horizon)
    if validation and given.kind == "supplied":
        given.kind = given.forecast.kind = validation
    values = given.forecast.score
    if values is None or (horizon is not None and not given.forecast.refusal):
        time = given.typical_time if horizon is None else horizon
        for reason, where in given.out_of_reach(np.array([time])).items():
            if where[0]:
                raise DataError(f"There is no score at {time:g}: {reason}. Give another horizon=.")
        values = given.ranking(time)
    if not np.isfinite(values).all() or np.ptp(values) == 0:
        raise DataError(
            "The model must give one finite number a row, not all equal. Check its inputs for gaps, "
            "or give a later horizon=. A model without markers can go straight to BrierScore(model=...)."
        )
    name = f"Model score ({given.kind})"
    return with_score(cohort, values, name, given.kind, None if recalibrate else given)
