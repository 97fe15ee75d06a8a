"""The base class of the estimators of HDS(t)."""

from .estimator import Estimator
from .scales import LOG


class HDSEstimator(Estimator):
    """The base class of the estimators of HDS(t), and of your own.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    It is an ``Estimator`` whose measure is HDS(t), with intervals on the log scale, and ratios for
    contrasts. One with a ``name`` joins the explorer's menu of estimators.

    Notes
    -----
    With λ(t|M) the hazard of a subject whose marker is M,

        HDS(t) = E[λ(t|M)² | T > t] / E[λ(t|M) | T > t]²

    Examples
    --------
    >>> import hds_widgets as hw
    >>> import numpy as np
    >>> from hds_widgets.core.risk_sets import risk_sets
    >>> from hds_widgets.survival.score import score
    >>> class KnownSlope(hw.HDSEstimator):
    ...     label = "Hazard ratio 2 a unit"
    ...
    ...     def _fit(self, cohort):
    ...         self._sums = risk_sets(cohort).sum_of(2 ** np.outer([0, 1, 2], score(cohort)))
    ...
    ...     def _estimate(self, times, with_se):
    ...         size, first, second = self._sums(times)
    ...         return hw.Estimate(size * second / first**2)
    >>> KnownSlope().fit(hw.datasets.pbc("log(bili)")).values([365, 1100]).round(2)
    array([1.76, 1.62])
    """

    measure = "HDS(t)"
    meaning = (
        "HDS, the hazard discrimination summary, is the mean hazard of the cases over that of the "
        "controls; a useless marker gives 1"
    )
    reference = 1.0
    contrast = "ratio"
    scale = LOG

    @property
    def interval_methods(self) -> str:
        return "on the log scale"
