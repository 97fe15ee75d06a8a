"""The estimators that the explorer, the figures and the command line offer, by name.

There is no list to keep: any subclass of ``Estimator`` that sets a ``name`` is offered, whether it
is in a file of this folder or in a user's notebook.
"""

from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from ..data.cohort import Cohort
from .estimator import Estimator
from .hds_estimator import HDSEstimator
from .registry import NAMED

DEFAULT_ESTIMATOR, DEFAULT_MEASURE = "smooth", "auc"
PRINTED_ESTIMATOR = "nonparametric"
"""Where to go for the dissertation's uncorrected numbers, which the default does not have."""

for _module in walk_packages([str(Path(__file__).parent)], f"{__package__}."):
    import_module(_module.name)


def offered() -> list[type[Estimator]]:
    """In the order of the menus."""
    return sorted(NAMED, key=lambda kind: kind.menu_order)


def hds_estimators() -> dict[str, type[Estimator]]:
    return {kind.name: kind for kind in offered() if issubclass(kind, HDSEstimator)}


def other_measures(cases: str = "") -> dict[str, type[Estimator]]:
    """The measures other than HDS; with ``cases``, those that suit "incident" or "cumulative" ones."""
    return {
        kind.name: kind
        for kind in offered()
        if not issubclass(kind, HDSEstimator) and (not cases or kind.cases in ("", cases))
    }


def not_offered(trait: str, value: object) -> str:
    """Why the ``trait`` "estimator" or "measure" cannot take this value; or "" if it can."""
    choices = hds_estimators() if trait == "estimator" else other_measures()
    if isinstance(value, str) and value in choices:
        return ""
    return (
        f"{trait} is {value!r}. Choose from {', '.join(choices)}. For your own, or one with other "
        'settings, write a subclass that sets name = "...", and give that name.'
    )


def applicable(cohort: Cohort) -> list[str]:
    """The names of the HDS estimators that have a meaning for this cohort."""
    return [name for name, kind in hds_estimators().items() if not kind().refusal(cohort)]
