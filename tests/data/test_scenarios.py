import numpy as np
import pytest
from numpy.testing import assert_allclose

from hds_widgets import scenarios

ALL = [
    scenarios.BivariateNormal(),
    scenarios.BivariateNormal(log_time=True),
    scenarios.ProportionalHazards(),
    scenarios.TimeVaryingEffect(),
    scenarios.UShaped(),
    scenarios.Noise(),
]


def test_known_truths():
    assert_allclose(
        scenarios.BivariateNormal(-0.8, log_time=True).hds([0.5, 4]), [2.541, 1.299], atol=1e-3
    )
    assert_allclose(
        scenarios.BivariateNormal(-0.6, log_time=True).hds([0.5, 4]), [1.594, 1.108], atol=1e-3
    )
    assert_allclose(
        scenarios.ProportionalHazards().hds([0.1, 0.5, 1]), [1.660, 1.416, 1.308], atol=1e-3
    )
    assert_allclose(scenarios.UShaped().hds([0.2, 0.7]), [1.76, 1.60], atol=0.01)
    assert scenarios.BivariateNormal(-0.7).information() == pytest.approx(
        -0.5 * np.log(0.51), abs=1e-4
    )
    assert scenarios.Noise().information() == pytest.approx(0, abs=1e-12)
    assert scenarios.Noise().incident_auc([1]) == pytest.approx(0.5)


@pytest.mark.parametrize("scenario", ALL, ids=lambda scenario: scenario.name)
def test_samples_follow_the_law(scenario):
    frame = scenario.frame(40_000, seed=1)
    assert 1 - frame["event"].mean() == pytest.approx(0.25, abs=0.01)
    quartiles = scenario.quantile([0.25, 0.5, 0.75])
    assert_allclose(
        [(frame["true_time"] <= t).mean() for t in quartiles], [0.25, 0.5, 0.75], atol=0.01
    )


def test_true_incident_auc_against_a_large_sample():
    scenario = scenarios.BivariateNormal(-0.7)
    frame = scenario.frame(400_000)
    cases = frame["marker"][frame["true_time"].abs() < 0.02]
    controls = np.sort(frame["marker"][frame["true_time"] > 0])
    assert scenario.incident_auc([0]) == pytest.approx(
        np.searchsorted(controls, cases).mean() / len(controls), abs=0.01
    )
