"""How many of those at risk have markers that are no longer their first ones."""

from collections.abc import Callable

from ..data.arrays import Floats, divide
from ..data.cohort import Cohort
from .cache import cached
from .risk_sets import risk_sets


@cached
def _updated_weight(cohort: Cohort) -> Callable[[Floats], Floats]:
    rows = cohort.rows
    has_changed = (rows.markers != rows.markers[rows.first_of_subject()[rows.subject]]).any(axis=1)
    return risk_sets(cohort).sum_of(has_changed.astype(float))


def share_updated(cohort: Cohort, times: Floats) -> Floats:
    """NaN where nobody is at risk."""
    return divide(_updated_weight(cohort)(times), risk_sets(cohort).size(times)).round(9)
