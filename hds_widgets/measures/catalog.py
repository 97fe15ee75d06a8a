"""The HDS estimators by the names that the explorer and the command line use."""

from ..data.cohort import Cohort
from .cox_hds import CoxHDS
from .estimator import Estimator
from .graphical_hds import GraphicalHDS
from .local_cox_hds import LocalCoxHDS
from .nonparametric_hds import NonparametricHDS
from .partial_likelihood_hds import PartialLikelihoodHDS
from .risk_set_hds import RiskSetHDS
from .smooth_hds import SmoothHDS

DEFAULT_ESTIMATOR = "smooth"
PRINTED_ESTIMATOR = "nonparametric"
"""Where to go for the dissertation's uncorrected numbers, which the default does not have."""
HDS_ESTIMATORS: dict[str, type[Estimator]] = {
    "smooth": SmoothHDS,
    "nonparametric": NonparametricHDS,
    "graphical": GraphicalHDS,
    "cox": CoxHDS,
    "local_cox": LocalCoxHDS,
    "risk_set": RiskSetHDS,
    "partial_likelihood": PartialLikelihoodHDS,
}


def applicable(cohort: Cohort) -> list[str]:
    """The names of the estimators that have a meaning for this cohort."""
    return [name for name, kind in HDS_ESTIMATORS.items() if not kind().refusal(cohort)]
