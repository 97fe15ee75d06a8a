"""The settings that change the numbers, and the cohort and automatic bandwidths that they imply."""

from dataclasses import dataclass

from ..data.cohort import Cohort, per_cohort
from ..hazard import smoothing
from ..inference.honest_scores import cross_validated, is_overfitted
from ..measures.catalog import HDS_ESTIMATORS
from ..measures.strip_estimator import StripHDS
from ..survival.local_selection import local_bandwidth
from ..survival.score import shuffled
from ..survival.selection import automatic


@dataclass(frozen=True)
class Settings:
    """Everything that changes the numbers. See ``Explorer`` for their meanings."""

    estimator: str
    marker_bandwidth: float
    time_bandwidth: float
    kernel: str = "epanechnikov"
    bias_correction: bool = True
    nearest: bool = False
    score: str = "apparent"
    shuffle: bool = False
    seed: int = 0

    @property
    def uses_strips(self) -> bool:
        """Whether the information and the hazards come from strips, and not from the surface."""
        return issubclass(HDS_ESTIMATORS[self.estimator], StripHDS) or not self.bias_correction


def default_score(cohort: Cohort) -> str:
    return "cross-validated" if is_overfitted(cohort) else "apparent"


@per_cohort
def scored(cohort: Cohort, score: str) -> Cohort:
    """The cohort with its markers combined in this way; a single marker needs no combining."""
    return cross_validated(cohort) if score == "cross-validated" else cohort


@per_cohort
def _latest_shuffle(cohort: Cohort) -> dict[int, Cohort]:
    return {}


def analysed(cohort: Cohort, settings: Settings) -> Cohort:
    """The cohort scored, and maybe shuffled."""
    cohort = scored(cohort, settings.score)
    if not settings.shuffle:
        return cohort
    latest = _latest_shuffle(cohort)
    noise = latest.get(settings.seed) or shuffled(cohort, settings.seed)
    latest.clear()
    latest[settings.seed] = noise
    return noise


def automatic_bandwidths(cohort: Cohort, settings: Settings) -> tuple[float, float]:
    """The surface chooses again for a shuffled score. The others keep theirs, to show their noise."""
    real = scored(cohort, settings.score)
    if settings.uses_strips:
        marker, time = automatic(real, settings.kernel)
    else:
        marker, time = smoothing.automatic_bandwidths(analysed(cohort, settings))
    if settings.estimator == "local_cox":
        time = local_bandwidth(real, settings.kernel)
    elif settings.estimator == "partial_likelihood":
        time = automatic(real, settings.kernel)[1]
    return marker, time
