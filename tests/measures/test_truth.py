"""With default settings, the mean over seeded data sets is near the known truth."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets import scenarios

from .. import samples

pytestmark = pytest.mark.slow


def means(scenario, times, count=40):
    results = []
    for seed in range(count):
        cohort = scenario.sample(500, seed)
        curves = [
            kind().fit(cohort).curve(times).estimate
            for kind in (hw.NonparametricHDS, hw.GraphicalHDS)
        ]
        results.append(
            [*np.ravel(curves), hw.MutualInformation(method="strips").fit(cohort).extrapolated_]
        )
    mean = np.mean(results, axis=0)
    return mean[:-1].reshape(2, -1), mean[-1]


@pytest.mark.parametrize(
    "scenario",
    [scenarios.Noise(), scenarios.Noise(skewed=True, censoring=0.4, censoring_by_marker=1)],
    ids=["plain", "skewed and driving the censoring"],
)
def test_noise_reads_as_noise(scenario):
    hds, information = means(scenario, [0.2, 0.5, 1, 1.5])
    assert_allclose(hds, 1, atol=0.05)
    assert abs(information) < 0.03


def test_the_printed_estimators_read_signal_in_noise(pbc):
    noise = [hw.shuffled(pbc, seed) for seed in range(10)]
    hds = [
        hw.NonparametricHDS(0.5, 400, bias_correction=False).fit(c).curve([1100]).estimate
        for c in noise
    ]
    assert np.mean(hds) > 1.15
    assert (
        abs(
            np.mean(
                [
                    hw.MutualInformation(0.5, 400, method="strips").fit(c).extrapolated_
                    for c in noise
                ]
            )
        )
        < 0.03
    )


def test_a_u_shape_is_seen():
    scenario = scenarios.UShaped()
    hds, information = means(scenario, [0.2, 0.45, 0.7])
    assert hds.min() >= 1.35
    assert information == pytest.approx(scenario.information(), rel=0.15)


def test_the_schoenfeld_score_is_blind_to_the_u():
    cohorts = [scenarios.UShaped().sample(500, seed) for seed in range(5)]
    widths = {
        rule: np.median([hw.NonparametricHDS(rule).fit(c).marker_bandwidth_ for c in cohorts])
        for rule in ("likelihood", "schoenfeld")
    }
    assert widths["schoenfeld"] > 2 * widths["likelihood"]


def test_a_strong_marker_is_within_15_percent():
    scenario, times = scenarios.BivariateNormal(-0.7, censoring=0.33), [-1, -0.5, 0]
    hds, information = means(scenario, times)
    assert_allclose(hds / scenario.hds(times), 1, atol=0.15)
    assert information == pytest.approx(-0.5 * np.log(1 - 0.49), rel=0.15)


def test_a_constant_hazard_is_flat_to_time_zero():
    random = np.random.default_rng(0)
    time = random.exponential(size=5000)
    frame = pd.DataFrame(
        {"time": np.minimum(time, 2), "event": time < 2, "m": random.normal(size=5000)}
    )
    curve = (
        hw.ConditionalHazard(time_bandwidth=0.5)
        .fit(samples.cohort(frame))
        .curve([0, 0.1, 0.5, 1, 2])
    )
    assert_allclose(curve.estimate, 1, atol=0.1)


def test_an_empty_strip_says_so(pbc):
    curve = hw.ConditionalHazard(50, 0.5, 400).fit(pbc).curve([100, 1000])
    assert np.isnan(curve.estimate).all()
    assert set(curve.note) == {"nobody in the strip is at risk"}
