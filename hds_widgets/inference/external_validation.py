"""Judging a model that was fitted elsewhere."""

from numbers import Real
from typing import Any

import numpy as np

from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError
from ..survival.predictions import supplied
from ..survival.score import with_score


def external_score(
    cohort: Cohort,
    model: Any = None,
    *,
    data: Any = None,
    risks: Any = None,
    survival: Any = None,
    horizon: float | None = None,
    recalibrate: bool = False,
) -> Cohort:
    """The cohort with one marker: the predictions of a model that was fitted elsewhere.

    The model is never fitted again. Measures of risk, and the AUC by a horizon, use its own risks.

    Parameters
    ----------
    model, data, risks, survival
        As for ``BrierScore``. The model may also be anything whose ``predict`` gives one number a
        row, higher for higher risk, or a classifier of 0 and 1.
    horizon
        The marker is then the model's ranking by this time. By default it is the model's own
        score, or if it has none, its ranking by the median event time.
    recalibrate
        Let measures of risk fit a Cox model to the marker, in place of the model's own risks.
    """
    require_cohort(cohort)
    if horizon is not None and not (isinstance(horizon, Real) and np.isfinite(horizon)):
        raise ValueError(f"horizon is {horizon!r}. Give one time, in the cohort's time unit.")
    given = supplied(cohort, model, risks=risks, survival=survival, data=data, time=horizon)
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
