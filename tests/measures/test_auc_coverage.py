"""The default cumulative AUC against the truth, under a strong competing cause and case-cohort sampling."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import mannwhitneyu

import hds_widgets as hw

from .designs import cohort

TIMES = np.array([0.3, 1, 2])


def draw(random, n, event_rate, competing_rate):
    """The marker, and the times of censoring, of the event and of the competing cause."""
    m = random.normal(size=n)
    rates = [0.3 * np.exp(0.3 * m), event_rate * np.exp(m), competing_rate * np.exp(0.7 * m)]
    return m, random.exponential(size=(3, n)) / rates


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "rates", "sampled"),
    [(500, (0.3, 0.9), 1), (3000, (0.04, 0.1), 0.15)],
    ids=["strong competing cause", "15% case-cohort"],
)
def test_it_is_unbiased_and_its_intervals_cover(n, rates, sampled):
    random = np.random.default_rng(0)
    m, ends = draw(random, 400_000, *rates)
    cases = [(ends[1] <= t) & (ends[1] < ends[2]) for t in TIMES]
    truth = [mannwhitneyu(m[one], m[~one]).statistic / one.sum() / (~one).sum() for one in cases]
    results = []
    for _ in range(300):
        m, ends = draw(random, n, *rates)
        frame = pd.DataFrame({"time": ends.min(axis=0), "status": ends.argmin(axis=0), "m": m})
        frame["w"] = np.where(frame["status"] == 1, 1, 1 / sampled)
        built = cohort(frame[random.random(n) < 1 / frame["w"]], weight="w")
        curve = hw.CumulativeAUC().fit(built).curve(TIMES)
        results.append([curve.estimate, (curve.lower <= truth) & (truth <= curve.upper)])
    mean, coverage = np.mean(results, axis=0)
    assert_allclose(mean, truth, rtol=0.05)
    assert coverage.mean() >= 0.92
