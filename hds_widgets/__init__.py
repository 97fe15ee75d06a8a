"""See how well a marker predicts survival as time goes on."""

from .data import datasets, scenarios
from .data.cohort import Cohort
from .data.errors import DataError, DataWarning, FitError
from .measures.conditional_hazard import ConditionalHazard
from .measures.cox_hds import CoxHDS, hazard_ratios
from .measures.curve import Curve
from .measures.graphical_hds import GraphicalHDS
from .measures.local_cox_hds import LocalCoxHDS
from .measures.mutual_information import MutualInformation
from .measures.nonparametric_hds import NonparametricHDS
from .measures.partial_likelihood_hds import PartialLikelihoodHDS
from .measures.risk_set_hds import RiskSetHDS
from .survival.bandwidths import Nearest
from .survival.score import shuffled
from .measures.incident_auc import IncidentAUC
from .inference.bootstrap import bootstrap, compare, summarize
from .inference.permutation import permutation_test
from .inference.honest_scores import cross_validated, external_score
from .inference.sensitivity import sensitivity, patil_scores
from .inference.diagnostics import diagnostics
