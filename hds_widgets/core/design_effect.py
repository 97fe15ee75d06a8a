"""How much less a weighted sample says than its weights add up to."""

import numpy as np

from ..data.cohort import Cohort
from .cache import cached
from .risk_sets import risk_sets
from .strata import stratified_risk_sets


def effective_events(cohort: Cohort) -> float:
    """The number of events, or with sampling weights Kish's effective number."""
    if cohort.rows.sampling_weight is None:
        return cohort.n_events
    return round(float(risk_sets(cohort).events.sum()), 9)


@cached
def design_effect(cohort: Cohort) -> float:
    """The sandwich variance of a useless marker's log-rank score, over that for counts; else 1.

    The weights of the events already add up to their effective number. This is what the weights of
    those at risk add, as they do in a case-cohort study.
    """
    if cohort.rows.sampling_weight is None:
        return 1.0
    sets = stratified_risk_sets(cohort)
    residual = sets.is_event - sets.while_at_risk(sets.events / sets.at_risk)
    as_counts = np.square(residual) @ sets.weight
    return float(np.square(residual) @ sets.squared_weight / as_counts) if as_counts > 0 else 1.0
