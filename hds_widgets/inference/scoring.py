"""HDS and the mutual information as scorers for scikit-learn's model selection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data.cohort import Cohort
from ..data.errors import DataError
from ..measures.estimator import Estimator, require_estimator
from ..measures.hds_estimator import HDSEstimator
from ..measures.information.mutual_information import MutualInformation


@dataclass(frozen=True)
class Scorer:
    """A class, so that it can be sent to the processes of ``n_jobs``."""

    estimator: Estimator
    times: ArrayLike | None
    arguments: dict[str, Any]

    def __call__(self, model: Any, X: Any, y: Any) -> float:
        predicted = np.asarray(model.predict(X), dtype=float)
        if predicted.shape != (len(y),) or not np.isfinite(predicted).all():
            raise DataError("The model's predict must give one finite number for each subject.")
        if np.ptp(predicted) == 0:  # as when a penalty has removed every marker
            return float(isinstance(self.estimator, HDSEstimator))
        fitted = self.estimator.clone().fit(Cohort((predicted[:, None], y), **self.arguments))
        return next(iter(fitted.summaries(fitted.times(self.times).astype(float)).values()))


def scorer(estimator: Estimator, times: ArrayLike | None = None, **arguments: Any) -> Scorer:
    """A ``scoring`` argument with which ``GridSearchCV`` tunes a scikit-survival model.

    The model's predictions for the held-out subjects are judged as a single marker, and a higher
    value is better. Predictions that are all equal get the value of a useless marker.

    Parameters
    ----------
    estimator : Estimator
        One of HDS, such as ``SmoothHDS()``, for the average of HDS(t) over time; or
        ``MutualInformation()``, for the information.
    times : array-like of float, optional
        The times over which HDS is averaged. By default they are each fold's own, as far as enough
        of its subjects are at risk.
    **arguments
        Any more arguments of ``Cohort``, such as ``allow="times"``.

    Returns
    -------
    callable
        It takes a fitted model, X and scikit-survival's y, and gives a number.

    Notes
    -----
    The values are those of ``summarize``. Both measures ask how much the predictions tell about the
    hazard, in whichever direction, and neither sees whether predicted risks are calibrated.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> from sklearn.model_selection import cross_val_score
    >>> from sksurv.linear_model import CoxPHSurvivalAnalysis
    >>> from sksurv.util import Surv
    >>> table = hw.datasets.table("veteran")
    >>> X, y = table[["karno", "age"]], Surv.from_dataframe("status", "time", table)
    >>> scoring = hw.scorer(hw.SmoothHDS(), [10, 30, 60])
    >>> cross_val_score(CoxPHSurvivalAnalysis(), X, y, scoring=scoring, cv=2).shape
    (2,)
    """
    require_estimator(estimator)
    if not isinstance(estimator, HDSEstimator | MutualInformation):
        raise TypeError("Give an estimator of HDS, such as SmoothHDS(), or MutualInformation().")
    return Scorer(estimator.clone(), times, arguments)
