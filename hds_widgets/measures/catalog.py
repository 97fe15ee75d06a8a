"""The estimators that the explorer, the figures and the command line offer, by name.

There is no list to keep: any subclass of ``Estimator`` that sets a ``name`` is offered, whether it
is in a file of this folder or in a user's notebook.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from ..data.cohort import Cohort
from .estimator import Estimator, HDSEstimator

DEFAULT_ESTIMATOR, DEFAULT_MEASURE = "smooth", "auc"
PRINTED_ESTIMATOR = "nonparametric"
"""Where to go for the dissertation's uncorrected numbers, which the default does not have."""

for _module in walk_packages([str(Path(__file__).parent)], f"{__package__}."):
    import_module(_module.name)


def _descendants(kind: type[Estimator]) -> Iterator[type[Estimator]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def offered() -> list[type[Estimator]]:
    """In the order of the menus. Of two with one name the later wins, as a cell run again should."""
    named = [kind for kind in _descendants(Estimator) if vars(kind).get("name")]
    return sorted(named, key=lambda kind: kind.menu_order)


def hds_estimators() -> dict[str, type[Estimator]]:
    return {kind.name: kind for kind in offered() if issubclass(kind, HDSEstimator)}


def other_measures(cases: str = "") -> dict[str, type[Estimator]]:
    """The measures other than HDS; with ``cases``, those that suit "incident" or "cumulative" ones."""
    return {
        kind.name: kind
        for kind in offered()
        if not issubclass(kind, HDSEstimator) and (not cases or kind.cases in ("", cases))
    }


def applicable(cohort: Cohort) -> list[str]:
    """The names of the HDS estimators that have a meaning for this cohort."""
    return [name for name, kind in hds_estimators().items() if not kind().refusal(cohort)]
