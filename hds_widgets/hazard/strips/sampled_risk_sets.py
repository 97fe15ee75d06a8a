"""What sampling does to a hazard whose risk set holds few subjects.

Where those at risk weigh more than the cases, as in a case-cohort study, the weight at risk is noisy
in a way that the events do not share. A hazard is then too high on average, and its square more so.
To first order the cure is to count the case, in its own risk set, at the weight that is typical of
that set: the sum of the squared weights over the sum of the weights. Equal weights change nothing.
"""

from dataclasses import replace

import numpy as np

from ...core.risk_sets import RiskSets
from ...data.arrays import Floats, divide


def with_squared_weights(sets: RiskSets) -> RiskSets:
    return RiskSets(replace(sets.rows, weight=sets.weight**2))


def with_typical_case(
    at_risk: Floats, squared_at_risk: Floats, events: Floats, squares: Floats, least: float
) -> Floats:
    """The weight at risk, from the sums of the weights and of their squares; at least ``least``."""
    return np.maximum(at_risk + squared_at_risk / at_risk - divide(squares, events, 0), least)
