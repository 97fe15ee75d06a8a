"""The numbers behind the lesson on censoring as missing verification."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints
from ...data.cohort import Cohort
from ...data.simulation import BinaryMarker
from ...measures.horizon.classification import METHODS, classification

DEPENDENCES = np.linspace(0, 1, 11)
DISTINCT_METHODS = (*METHODS[:4], "conditional_weights")


@dataclass(frozen=True)
class Transfers:
    """Rows censored by the horizon, each with a row that inherits part of its weight."""

    giver: Ints
    taker: Ints


def transfers(cohort: Cohort, horizon: float, conditional: bool) -> Transfers:
    rows = cohort.rows
    unknown = risk_sets(cohort).is_censored & (rows.stop <= horizon)
    similar = (rows.markers[:, :1] == rows.markers[:, 0]) | (not conditional)
    return Transfers(
        *np.nonzero(unknown[:, None] & ~unknown & similar & (rows.stop[:, None] < rows.stop))
    )


@lru_cache(maxsize=64)
def errors(horizon: float, dependence: float) -> Floats:
    """Estimate less truth in 20,000 subjects: one line a method, TPF then FPF."""
    scenario = BinaryMarker(censoring=0.35, censoring_by_marker=dependence)
    cohort = _sample(scenario)
    results = [classification(cohort, horizon, method=method) for method in DISTINCT_METHODS]
    return np.array([[result.tpf, result.fpf] for result in results]) - scenario.classification(
        horizon, 0.5
    )


@lru_cache(maxsize=len(DEPENDENCES))
def _sample(scenario: BinaryMarker) -> Cohort:
    return scenario.sample(20_000)
