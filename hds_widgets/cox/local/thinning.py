"""Evenly spread samples of a large cohort's rows, weighted to stand for all of them."""

import numpy as np

from ...data.arrays import Floats, Ints
from ...data.rows import Rows
from .shared_risk_sets import Runs

SAMPLE_ROWS = 1400


def _systematic(rows: Rows, need: Floats, key: Floats) -> tuple[Ints, Floats]:
    """Rows taken along ``key`` with chances in proportion to ``need``, and their weights."""
    if len(rows) <= SAMPLE_ROWS:
        return np.arange(len(rows)), rows.weight
    chance = need * rows.weight
    for _ in range(8):
        chance = np.minimum(chance * (SAMPLE_ROWS / chance.sum()), 1)
    order = np.argsort(key)
    steps = np.diff(np.floor(np.cumsum(chance[order]) + 0.4142), prepend=0)
    chosen = np.sort(order[steps > 0])
    return chosen, rows.weight[chosen] / chance[chosen]


def sample_of_risk_sets(rows: Rows, predictor: Floats, runs: Runs) -> tuple[Ints, Floats]:
    """About as many from every risk set, with more of those whose relative risk is high."""
    last, first = np.maximum(runs.leaves - 1, 0), np.minimum(runs.enters, len(runs) - 1)
    shares = []
    for power in range(3):
        risk = np.exp(power * predictor)
        entering, leaving = (
            np.bincount(ends, risk * rows.weight, len(runs) + 1)
            for ends in (runs.enters, runs.leaves)
        )
        total = np.maximum(np.cumsum((leaving - entering)[:0:-1])[::-1], 1e-150)
        shares.append(np.minimum(risk / np.minimum(total[first], total[last]), 1))
    period = np.floor(np.log2(shares[0])) + np.floor(last * 8 / len(runs)) * 100
    return _systematic(
        rows, sum(shares, np.zeros(len(rows))), period * (np.ptp(predictor) + 1) + predictor
    )


def sample_of_markers(rows: Rows, predictor: Floats) -> tuple[Ints, Floats]:
    """More of those at high risk, who weigh most early, and at low risk, who do late."""
    risks = np.exp(np.multiply.outer([-1, 0, 2], predictor))
    return _systematic(rows, (1 / (risks @ rows.weight)) @ risks, predictor)
