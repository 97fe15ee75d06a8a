"""The measures that bin a large cohort, against their definitions. Strip HDS is in tests/hazard."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq

import hds_widgets as hw

from .. import exact, samples, slow

TIMES = np.array([0.2, 0.5, 1.0])
strip_information = partial(hw.MutualInformation, method="strips")


def relative_risks(data):
    """Of the Cox model, for rows in order of time and without ties."""

    def score(beta):
        risk = np.exp(beta * data.m)
        total, moment = np.cumsum([risk[::-1], (risk * data.m)[::-1]], axis=1)[:, ::-1]
        return (data.m - moment / total)[data.cases].sum()

    return np.exp(brentq(score, -3, 3) * data.m)


@pytest.mark.parametrize("frame", [samples.table(tied=True), samples.visit_rows()])
def test_the_two_references_for_the_information_agree(frame):
    data = slow.Data.of(frame)
    shares = (slow.conditional_shares if data.baseline else slow.kaplan_meier_shares)(data)
    expected = shares @ slow.box_log_ratios(data, 0.5, 0.375)
    assert exact.information(data, 0.5, 0.375) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "n"),
    [
        ("normal", 3000),
        ("skewed", 3000),
        ("U-shaped", 3000),
        ("late entry", 3000),
        pytest.param("proportional", 16_000, marks=pytest.mark.slow),
    ],
)
def test_the_strips_information(kind, n):
    cohort = samples.large(kind, n)
    true = exact.information(exact.data_of(cohort), 0.3, 0.3)
    assert strip_information(0.3, 0.3).fit(cohort).estimate_ == pytest.approx(true, rel=0.01)


@pytest.mark.parametrize("seed", [5, 6])
def test_the_last_few_events_do_not_bias_the_information(seed):
    noise = hw.scenarios.Noise().sample(200_000, seed)
    assert abs(strip_information(0.37, 0.19).fit(noise).estimate_) < 0.001


@pytest.mark.parametrize("skewed", [False, True], ids=["normal", "skewed"])
class TestWithinOnePerCent:
    @pytest.fixture
    def case(self, skewed):
        frame = samples.table(77, 3500)
        cohort = samples.cohort(frame.assign(m=np.exp(frame["m"])) if skewed else frame)
        return cohort, exact.data_of(cohort)

    def test_the_nearest_neighbour_auc(self, case):
        cohort, data = case
        found = hw.CumulativeAUC("nearest_neighbour").fit(cohort).values(TIMES)
        assert_allclose(found, exact.nearest_neighbour_auc(data, TIMES), rtol=0.01)

    def test_explained_variation(self, case):
        cohort, data = case
        true = exact.explained_variation(data, relative_risks(data), TIMES)
        assert_allclose(hw.ExplainedVariation().fit(cohort).values(TIMES), true, rtol=0.01)

    def test_the_incident_auc(self, case):
        cohort, data = case
        risk = relative_risks(data)
        true = [exact.auc(data, risk * data.at_risk(t), data.at_risk(t)) for t in TIMES]
        assert_allclose(hw.IncidentAUC().fit(cohort).values(TIMES), true, rtol=0.01)

    def test_the_mean_rank(self, case):
        cohort, data = case
        ranks = [(data.m[e + 1 :] < data.m[e]).sum() / max(3499 - e, 1) for e in data.cases]
        true = exact.smooth(data, np.array(ranks), TIMES, 0.3)
        assert_allclose(hw.IncidentAUC("mean_rank", 0.3).fit(cohort).values(TIMES), true, rtol=0.01)

    def test_partial_likelihood_hds(self, case):
        cohort, data = case
        risk = relative_risks(data)
        ratios = np.array([risk[e] / risk[e:].mean() for e in data.cases])
        for width, name in (hw.Nearest(25), "box"), (0.5, "epanechnikov"):
            found = hw.PartialLikelihoodHDS(width, name).fit(cohort).values(TIMES)
            assert_allclose(found, exact.smooth(data, ratios, TIMES, width, name), rtol=0.01)


@pytest.mark.parametrize(
    "kind",
    [hw.NonparametricHDS, hw.GraphicalHDS, hw.SmoothHDS, hw.MutualInformation, strip_information],
)
def test_a_value_does_not_depend_on_other_times_row_order_or_units(kind):
    frame = samples.table(n=6000)
    rescaled = frame.assign(time=frame["time"] * 365, m=frame["m"] * 10 + 3)
    curve = kind(0.2, 0.3).fit(samples.cohort(frame)).curve()
    other = kind(2.0, 0.3 * 365).fit(samples.cohort(rescaled.sample(frac=1, random_state=0)))
    assert_allclose(other.values(curve.times[[70, 5]] * 365), curve.estimate[[70, 5]], rtol=1e-5)


@pytest.mark.slow
def test_no_estimator_makes_an_n_by_n_array():
    cohort = samples.cohort(samples.table(n=100_000), "mz")
    tracemalloc.start()
    for estimator in (
        hw.CoxHDS(),
        hw.NonparametricHDS(),
        hw.GraphicalHDS(),
        hw.SmoothHDS(),
        hw.MutualInformation(),
        strip_information(),
        hw.CumulativeAUC(),
        hw.BrierScore(),
    ):
        assert np.isfinite(estimator.fit(cohort).curve(TIMES).estimate).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
