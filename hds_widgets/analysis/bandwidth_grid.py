"""A view's results under every other pair of bandwidths."""

from ..core.cache import cached_last, known
from ..data.cohort import Cohort
from ..inference.sensitivity import SensitivityRun
from ..measures.estimator import Estimator
from .results import Parameters, Recipe, recipe_of
from .view import View


def grid(view: View) -> SensitivityRun:
    """It does not depend on the bandwidths in use, so it outlives the view."""
    return _run(view.cohort, *_estimator(view))


def known_grid(view: View) -> SensitivityRun | None:
    """The grid, if it is far enough along for a verdict."""
    run = known(_run, view.cohort, *_estimator(view))
    return run if run is not None and run.has_verdict else None


def _estimator(view: View) -> Recipe:
    return recipe_of(view.smoother().clone(marker_bandwidth="auto", time_bandwidth="auto"))


@cached_last(8)
def _run(cohort: Cohort, kind: type[Estimator], settings: Parameters) -> SensitivityRun:
    return SensitivityRun(cohort, kind(**dict(settings)))
