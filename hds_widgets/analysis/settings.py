"""The settings that change the numbers, and the cohort and automatic bandwidths that they imply."""

from dataclasses import dataclass
from typing import Any, TypeVar

from ..core.bandwidths import Normalised
from ..core.cache import cached, cached_last
from ..data.cohort import Cohort
from ..data.errors import DataError
from ..inference.cross_validation import cross_validated, is_overfitted
from ..measures.catalog import hds_estimators
from ..measures.estimator import BANDWIDTHS, Estimator
from ..measures.hds.nonparametric import NonparametricHDS
from ..measures.hds.smooth import SmoothHDS
from ..survival.score import shuffled
from .causes import Competing

Kind = TypeVar("Kind", bound=Estimator)
FOLDS = 10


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
    competing_value: Competing = None
    cause: str = ""

    @property
    def kind(self) -> type[Estimator]:
        return hds_estimators()[self.estimator]

    @property
    def uses_strips(self) -> bool:
        """Whether the information and the hazards come from strips, and not from the surface."""
        return self.kind().uses_strips or not self.bias_correction


def default_score(cohort: Cohort) -> str:
    return "cross-validated" if is_overfitted(cohort) else "apparent"


@cached
def scored(cohort: Cohort, score: str) -> Cohort:
    """The cohort with its markers combined in this way; a single marker needs no combining."""
    if score != "cross-validated" or len(cohort.marker_names) == 1:
        return cohort
    if cohort.n_subjects < FOLDS:
        raise DataError(f"Cross-validation needs {FOLDS} subjects. Use the apparent score.")
    return cross_validated(cohort, FOLDS)


_shuffled = cached_last(1)(shuffled)


def analysed(cohort: Cohort, settings: Settings) -> Cohort:
    """The cohort scored, and maybe shuffled."""
    cohort = scored(cohort, settings.score)
    return _shuffled(cohort, settings.seed) if settings.shuffle else cohort


def configured(kind: type[Kind], **offered: Any) -> Kind:
    """An estimator with those of the settings that its constructor takes."""
    return kind(**{name: offered[name] for name in kind().get_params() if name in offered})


def automatic_bandwidths(cohort: Cohort, settings: Settings) -> tuple[float, float]:
    """The estimator's own, and for any that it lacks, those of the hazards shown beside it.

    The surface chooses again for a shuffled score. The others keep theirs, to show their noise.
    """
    chosen: dict[str, float] = {}
    for kind in (NonparametricHDS if settings.uses_strips else SmoothHDS, settings.kind):
        judged = (
            analysed(cohort, settings)
            if kind.follows_the_marker
            else scored(cohort, settings.score)
        )
        chosen |= configured(kind, kernel=settings.kernel).automatic_bandwidths(judged)
    return chosen["marker_bandwidth"], chosen["time_bandwidth"]


def set_by_hand(cohort: Cohort, settings: Settings) -> dict[str, float]:
    """The bandwidths that are not the automatic ones. A normalised one differs from an equal float."""
    widths = {name: getattr(settings, name) for name in BANDWIDTHS}
    pairs = zip(widths.items(), automatic_bandwidths(cohort, settings), strict=True)
    return {
        name: width
        for (name, width), automatic in pairs
        if width != automatic or isinstance(width, Normalised) != isinstance(automatic, Normalised)
    }
