"""Each fast estimator against its slow definition, on tied and untied data, with case weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.resampling import resample
from hds_widgets.hazard.strips import bandwidth_selection

from .. import samples, slow

TIMES = [0.25, 0.5, 0.9]


@pytest.fixture(params=["untied", "tied", "weighted"])
def pair(request):
    """A function of the markers that gives the cohort and its slow twin."""
    frame = samples.table(seed=3, tied=request.param != "untied")
    weight = np.ones(len(frame))
    if request.param == "weighted":
        weight = np.random.default_rng(1).integers(1, 4, len(frame)).astype(float)

    def make(markers=("m",)):
        cohort = samples.cohort(frame, markers)
        return resample(cohort, weight[cohort.subject_labels]), slow.Data.of(frame, markers, weight)

    return make


def estimates(estimator, cohort):
    return estimator.fit(cohort).curve(TIMES).estimate


def test_cox(pair):
    cohort, data = pair("mz")
    assert_allclose(hw.hazard_ratios(cohort)["coefficient"], slow.cox(data), rtol=1e-6)
    assert_allclose(estimates(hw.CoxHDS(), cohort), slow.cox_hds(data, TIMES), rtol=1e-6)


@pytest.mark.slow
def test_local_cox(pair):
    cohort, data = pair("mz")
    assert_allclose(
        estimates(hw.LocalCoxHDS(0.8), cohort), slow.local_cox_hds(data, TIMES, 0.8), rtol=1e-6
    )


def test_risk_set(pair):
    cohort, data = pair("mz")
    assert_allclose(estimates(hw.RiskSetHDS(), cohort), slow.risk_set_hds(data, TIMES), rtol=1e-6)


@pytest.mark.parametrize("kernel", ["epanechnikov", "box"])
def test_partial_likelihood(pair, kernel):
    cohort, data = pair("mz")
    expected = slow.smooth(data, slow.partial_likelihood_ratios(data), TIMES, 0.25, kernel)
    assert_allclose(estimates(hw.PartialLikelihoodHDS(0.25, kernel), cohort), expected, rtol=1e-6)


def test_running_mean_of_nearest_events():
    frame = samples.table()
    data = slow.Data.of(frame)
    ratios, when = slow.partial_likelihood_ratios(data), data.stop[data.cases]
    expected = [ratios[np.argsort(np.abs(when - t))[:25]].mean() for t in TIMES]
    estimator = hw.PartialLikelihoodHDS(hw.Nearest(25), "box")
    assert_allclose(estimates(estimator, samples.cohort(frame)), expected, rtol=1e-6)


@pytest.mark.parametrize("drawn", [1, 3], ids=["unweighted", "weighted"])
def test_strips_of_a_marker_with_few_values(drawn):
    frame = samples.table(n=120)
    frame["m"] = frame["m"].round()
    weight = np.random.default_rng(1).integers(1, drawn + 1, len(frame)).astype(float)
    cohort, data = samples.cohort(frame), slow.Data.of(frame, ("m",), weight)
    cohort = resample(cohort, weight[cohort.subject_labels])
    assert_allclose(
        estimates(hw.NonparametricHDS(1.2, 0.4), cohort),
        slow.nonparametric_hds(data, TIMES, 1.2, 0.4, "epanechnikov", True),
    )
    assert_allclose(
        estimates(hw.GraphicalHDS(1.2, 0.4), cohort),
        slow.smooth(data, slow.graphical_ratios(data, 1.2, 0.4), TIMES, 0.4, "epanechnikov"),
    )


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize("kernel", ["epanechnikov", "box"])
class TestStrips:
    def test_nonparametric(self, pair, kernel, corrected):
        cohort, data = pair()
        expected = slow.nonparametric_hds(data, TIMES, 0.5, 0.375, kernel, corrected)
        assert_allclose(
            estimates(hw.NonparametricHDS(0.5, 0.375, kernel, corrected), cohort),
            expected,
            rtol=1e-9,
        )

    def test_graphical(self, pair, kernel, corrected):
        cohort, data = pair()
        if (
            cohort.rows.weight.max() > 1
        ):  # events that share a cell are left out at their mean weight
            frame = samples.table(seed=3)
            cohort = samples.cohort(frame)
            cohort, data = (
                resample(cohort, data.w[cohort.subject_labels]),
                slow.Data.of(frame, "m", data.w),
            )
        ratios = slow.graphical_ratios(data, 0.5, 0.375, kernel, corrected)
        estimator = hw.GraphicalHDS(0.5, 0.375, kernel, corrected)
        assert_allclose(
            estimates(estimator, cohort), slow.smooth(data, ratios, TIMES, 0.375, kernel), rtol=1e-9
        )
        assert_allclose(estimator.points()["ratio"].sort_index(), ratios, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("kernel", ["epanechnikov", "box"])
def test_printed_information(pair, kernel):
    cohort, data = pair()
    terms = slow.kaplan_meier_shares(data) * np.log(
        slow.graphical_ratios(data, 0.5, 0.375, kernel, False)
    )
    information = hw.MutualInformation(0.5, 0.375, kernel, bias_correction=False)
    assert_allclose(
        estimates(information, cohort), [terms[data.stop[data.cases] <= t].sum() for t in TIMES]
    )
    assert information.extrapolated_ == pytest.approx(
        terms.sum() / slow.kaplan_meier_shares(data).sum()
    )


@pytest.mark.parametrize("tied", [False, True])
def test_corrected_information(tied):
    frame = samples.table(seed=3, tied=tied)
    data = slow.Data.of(frame)
    ratios, shares = slow.box_log_ratios(data, 0.5, 0.375), slow.conditional_shares(data)
    information = hw.MutualInformation(0.5, 0.375, method="strips").fit(samples.cohort(frame))
    assert information.estimate_ == pytest.approx(ratios @ shares)
    assert information.support_ == pytest.approx(shares.sum())
    expected = [
        np.average(ratios, weights=shares * slow.kernel((data.stop[data.cases] - t) / 0.375))
        for t in TIMES
    ]
    assert_allclose(information.decomposition(TIMES).estimate, expected)


def test_strip_hazards(pair):
    cohort, data = pair()
    steps, when = slow.steps(data, data.strip(-0.5, 0.5)), data.stop[data.cases]
    cumulative = hw.ConditionalHazard(-0.5, 0.5, 0.2, cumulative=True)
    assert_allclose(estimates(cumulative, cohort), [steps[when <= t].sum() for t in TIMES])
    expected = [steps @ slow.kernel((when - t) / 0.2) / 0.2 for t in TIMES]
    hazard = hw.ConditionalHazard(-0.5, 0.5, 0.2).fit(cohort)
    assert_allclose(hazard.curve(TIMES).estimate, expected)
    assert_allclose(hazard.surface([1.0, -0.5], TIMES).loc[-0.5], expected)
    assert_allclose(
        hazard.curve(TIMES).at_risk,
        [data.w[data.strip(-0.5, 0.5) & data.at_risk(t)].sum() for t in TIMES],
    )


@pytest.mark.parametrize("tied", [False, True])
def test_bandwidth_scores(tied):
    frame = samples.table(seed=3, tied=tied)
    table = bandwidth_selection.selection_table(samples.cohort(frame))
    scores = bandwidth_selection.score_grid(
        table, np.array([0.5]), np.array([0.45]), "epanechnikov"
    )
    expected = slow.bandwidth_scores(slow.Data.of(frame), 0.5, 0.45)
    assert_allclose([scores.likelihood.item(), scores.schoenfeld.item()], expected, rtol=1e-6)
