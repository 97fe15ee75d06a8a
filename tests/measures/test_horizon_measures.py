import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets import scenarios
from hds_widgets.core.resampling import resample

from .. import samples, slow

TIMES = [0.25, 0.5, 1.0]
KINDS = [hw.CumulativeAUC, hw.BrierScore, hw.DiscriminationSlope, hw.ExplainedVariation]


def test_reference_values(pbc, reference):
    times = reference.index
    auc = hw.CumulativeAUC("marginal").fit(pbc).curve(times)
    assert_allclose(auc.estimate, reference["cumulative_auc"], atol=0.0005)
    assert_allclose(auc.se, reference["cumulative_auc_se"], rtol=0.03)
    assert_allclose(
        hw.CumulativeAUC("nearest_neighbour").fit(pbc).curve(times).estimate,
        reference["cumulative_auc_nne"],
        atol=0.01,
    )
    brier = hw.BrierScore("marginal").fit(pbc)
    assert_allclose(brier.curve(times).estimate, reference["brier"], atol=0.0005)
    assert_allclose(brier.null_curve(times).estimate, reference["brier_null"], atol=0.0005)
    assert np.isfinite(hw.CumulativeAUC().fit(pbc).curve(times).estimate).all()


@pytest.mark.parametrize("censoring", ["conditional", "marginal"])
class TestHandWorked:
    def test_a_horizon_without_controls(self, censoring):
        curve = hw.CumulativeAUC(censoring).fit(samples.cohort(samples.data_a())).curve([3.5, 6])
        assert curve.estimate[0] == 1 and np.isnan(curve.estimate[1])
        assert list(curve.note) == ["no interval: fewer than 5 cases or controls", "no controls"]

    @pytest.mark.parametrize("times", [[4.5, 3.5], [3.2, 3.7]])
    def test_results_are_labelled_by_the_times_given(self, censoring, times):
        frame = (
            hw.CumulativeAUC(censoring)
            .fit(samples.cohort(samples.data_a()))
            .curve(times)
            .to_frame()
        )
        assert frame.index.tolist() == times
        assert_allclose(frame["estimate"], [1 if time < 4 else 9 / 14 for time in times])

    def test_a_censoring_curve_that_reaches_zero_later(self, censoring):
        frame = pd.DataFrame(
            {"time": [1, 2, 3, 4, 4], "event": [1, 1, 1, 1, 0], "m": [5, 4, 3, 2, 1]}
        )
        assert hw.CumulativeAUC(censoring).fit(samples.cohort(frame)).curve([2.5]).estimate[0] == 1

    def test_brier_with_an_event_tied_to_a_censoring(self, censoring):
        cohort = samples.cohort(
            pd.DataFrame({"time": [1, 2, 2, 3], "event": [1, 1, 0, 0], "m": [1, 2, 3, 4]})
        )
        for given in ({"risks": [0.8] * 4}, {"survival": 0.2}):
            assert hw.BrierScore(censoring, **given).fit(cohort).curve([2.5]).estimate[
                0
            ] == pytest.approx(0.34)

    def test_a_reversed_marker_is_not_flipped(self, censoring):
        curve = (
            hw.CumulativeAUC(censoring)
            .fit(samples.cohort(samples.data_a().assign(m=lambda f: -f["m"])))
            .curve([4.5])
        )
        assert round(curve.estimate[0], 3) == 0.357 and "negate" in curve.note[0]


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("censoring", ["conditional", "marginal"])
def test_against_the_definitions(censoring, tied):
    frame = samples.table(2, tied=tied)
    cohort, data = samples.cohort(frame), slow.Data.of(frame)
    group = slow.strata(data) if censoring == "conditional" else np.zeros(70)
    risks, t = 1 / (1 + np.exp(-data.m)), 0.5
    case, control = data.event & (data.stop <= t), data.stop > t
    weight = np.array(
        [
            (case[i] or control[i])
            / slow.uncensored(data, group == group[i], min(data.stop[i], t), case[i])
            if case[i] or control[i]
            else 0
            for i in range(70)
        ]
    )
    wins = (data.m[:, None] > data.m) + 0.5 * (data.m[:, None] == data.m)
    means = [np.average(risks, weights=weight * role) for role in (case, control)]
    expected = {
        hw.CumulativeAUC(censoring): np.average(
            wins, weights=np.outer(weight * case, weight * control)
        ),
        hw.BrierScore(censoring, risks=risks): np.average((case - risks) ** 2, weights=weight),
        hw.DiscriminationSlope(censoring, risks=risks): means[0] - means[1],
        hw.DiscriminationSlope(censoring, risks=risks, ratio=True): means[0] / means[1],
    }
    for estimator, value in expected.items():
        assert estimator.fit(cohort).curve([t]).estimate[0] == pytest.approx(value)
    line = hw.roc(cohort, t, censoring=censoring).at(0.3)
    positive = data.m > 0.3
    by_hand = [(positive, case), (positive, control), (case, positive), (control, ~positive)]
    assert_allclose(
        line[["tpf", "fpf", "ppv", "npv"]],
        [np.average(value, weights=weight * among) for value, among in by_hand],
    )


@pytest.mark.parametrize("censoring", ["conditional", "marginal"])
def test_standard_errors_are_the_infinitesimal_jackknife(censoring):
    cohort = samples.cohort(samples.table(1, 48))
    for estimator in (
        hw.CumulativeAUC(censoring),
        hw.BrierScore(censoring, risks=np.linspace(0, 1, 48)),
    ):
        curve = estimator.fit(cohort).curve([0.6])
        nudged = np.array(
            [
                estimator.fit(resample(cohort, 1 + 1e-7 * unit)).curve([0.6]).estimate[0]
                for unit in np.eye(48)
            ]
        )
        assert curve.se[0] == pytest.approx(
            np.linalg.norm((nudged - curve.estimate[0]) / 1e-7), rel=1e-4
        )


def test_the_default_auc_survives_dependent_censoring():
    scenario = scenarios.BivariateNormal(censoring=0.4, censoring_by_marker=0.7)
    cohort, truth = scenario.sample(40_000), scenario.cumulative_auc([0])[0]
    assert hw.CumulativeAUC().fit(cohort).curve([0]).estimate[0] == pytest.approx(truth, abs=0.005)
    assert abs(hw.CumulativeAUC("marginal").fit(cohort).curve([0]).estimate[0] - truth) > 0.005


def test_explained_variation_by_definition():
    frame = samples.table()
    data, model = slow.Data.of(frame), CoxPHFitter().fit(frame, "time", "event")
    when = data.stop[data.cases]
    survival = model.predict_survival_function(frame, times=when).to_numpy()
    shares = slow.kaplan_meier_shares(data) * (when <= 1)
    within, overall = (
        (survival * (1 - survival)).mean(axis=1),
        survival.mean(axis=1) * (1 - survival.mean(axis=1)),
    )
    cohort = samples.cohort(frame, "mz")
    assert hw.ExplainedVariation().fit(cohort).curve([1]).estimate[0] == pytest.approx(
        1 - shares @ within / (shares @ overall), abs=1e-4
    )
    assert hw.ExplainedVariation(True, model=model).fit(cohort).curve([1]).estimate[
        0
    ] == pytest.approx(np.average(1 - within / overall, weights=shares))


@pytest.mark.parametrize("kind", KINDS[1:3])
def test_three_sources_of_predictions_agree(kind):
    frame = samples.table()
    cohort, model = samples.cohort(frame, "mz"), CoxPHFitter().fit(frame, "time", "event")
    times = np.sort(frame["time"][frame["event"]])[[10, 30]]
    survival = model.predict_survival_function(frame, times=times).T
    working = kind().fit(cohort).curve(times)
    for given, label in [
        ({"model": model}, "apparent"),
        ({"survival": survival}, "supplied"),
        ({"risks": 1 - survival[::-1]}, "supplied"),
    ]:
        curve = kind(**given).fit(cohort).curve(times)
        assert_allclose(curve.estimate, working.estimate, atol=1e-4)
        assert curve.score == label
    assert "no predictions" in kind(survival=survival).fit(cohort).curve([1.5]).note[0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"risks": [20, 30, 40, 50, 60, 70]}, "from 0 to 1"),
        ({"survival": [0.5, np.nan, 0.5, 0.5, 0.5, 0.5]}, "none missing"),
        ({"risks": [0.5] * 5}, "each of the table's 6 rows"),
        ({"risks": pd.DataFrame({2: [0.9] * 6, 4: [0.6] * 6})}, "Did you mean survival="),
        ({"risks": 0.5, "survival": 0.5}, "only one"),
    ],
)
def test_bad_predictions(given, message):
    with pytest.raises(ValueError, match=message):
        hw.BrierScore(**given).fit(samples.cohort(samples.data_a()))


@pytest.mark.parametrize("kind", KINDS)
class TestEveryMeasure:
    def test_order_units_and_other_times(self, kind):
        frame = samples.table(n=120, tied=True)
        curve = kind().fit(samples.cohort(frame, "mz")).curve(TIMES)
        changed = samples.cohort(
            frame.sample(frac=1, random_state=0).assign(time=lambda f: f["time"] * 12), "mz"
        )
        assert_allclose(
            [kind().fit(changed).curve([12 * t]).estimate[0] for t in TIMES], curve.estimate
        )
        assert "cases have the event by t" in curve.definition

    def test_landmarks_serve_updated_markers(self, kind):
        frame = samples.visit_rows(n=150)
        cohort = samples.row_cohort(frame)
        with pytest.raises(hw.DataError, match="landmark="):
            kind().fit(cohort)
        current = frame[(frame["start"] <= 0.25) & (frame["time"] > 0.25)].set_index("id")["m"]
        by_hand = frame.groupby("id").last().loc[current.index].assign(m=current)
        curve = kind(landmark=0.25).fit(cohort).curve([0.5, 0.8])
        assert_allclose(
            curve.estimate, kind().fit(samples.cohort(by_hand)).curve([0.5, 0.8]).estimate
        )
        assert "after 0.25" in curve.definition

    def test_bootstrap_and_comparison_work_unchanged(self, kind, pbc):
        curve = hw.bootstrap(kind(), pbc, [1100], replicates=20)
        assert curve.lower[0] < curve.estimate[0] < curve.upper[0]
        old = pbc.select(["age"])
        contrast = hw.compare(kind(), pbc, old, [1100], replicates=20)
        assert contrast.estimate[0] == pytest.approx(
            curve.estimate[0] - kind().fit(old).curve([1100]).estimate[0]
        )
        assert (contrast.measure == "IDI(t)") == (kind is hw.DiscriminationSlope)


@pytest.mark.parametrize(
    ("definition", "options"),
    [
        ("cumulative/dynamic", {}),
        ("incident/dynamic", {}),
        ("interval/dynamic", {"landmark": 0.2}),
        ("incident/static", {"static_horizon": 1}),
    ],
)
def test_roc_curves_against_uncensored_truth(definition, options):
    curve = hw.roc(samples.cohort(samples.table(n=8000)), 0.5, definition=definition, **options)
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(400_000, 2)), columns=["marker", "z"])
    time = pd.Series(random.exponential(np.exp(-0.8 * frame["marker"] - 0.3 * frame["z"])))
    incident = definition.startswith("incident")
    cases = time.between(0.48, 0.52) if incident else time.between(options.get("landmark", 0), 0.5)
    controls = np.sort(frame["marker"][time > options.get("static_horizon", 0.5)])
    assert curve.auc == pytest.approx(
        np.searchsorted(controls, frame["marker"][cases]).mean() / len(controls), abs=0.025
    )
    assert curve.auc == pytest.approx(-np.trapezoid(curve.tpf, curve.fpf))
    assert np.isnan(curve.ppv[0]) == definition.startswith("incident")
    assert curve.at_quantile(0.8)["quantile"] == pytest.approx(0.8, abs=0.01)
    assert_allclose(curve.plot().lines[-1].get_ydata(), curve.tpf)


def test_calibration_by_hand():
    frame = samples.table(n=200)
    risks = pd.Series(1 - np.exp(-np.exp(0.8 * frame["m"])))
    result = hw.calibration(samples.cohort(frame), 1, groups=4, risks=risks)
    quarters = frame.groupby(pd.qcut(risks, 4), observed=True)
    observed = np.array(
        [
            1 - KaplanMeierFitter().fit(group["time"], group["event"]).predict(1)
            for _, group in quarters
        ]
    )
    predicted = np.array([risks[group.index].mean() for _, group in quarters])
    assert_allclose(result.table["observed"], observed)
    assert result.uncorrected_statistic == pytest.approx(
        (50 * (observed - predicted) ** 2 / predicted / (1 - predicted)).sum()
    )
    assert result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_calibration_test_holds_its_level_under_censoring():
    def p_value(seed, factor=1.0):
        frame = scenarios.UShaped(censoring=0.5).frame(800, seed)
        risks = 1 - np.exp(-factor * np.exp(2.5 * frame["marker"] ** 2 - 1))
        return hw.calibration(samples.cohort(frame, ["marker"]), 1, groups=5, risks=risks).p_value

    assert 0.01 <= np.mean([p_value(seed) < 0.05 for seed in range(150)]) <= 0.1
    assert p_value(0, factor=1.6) < 0.001


@pytest.mark.slow
@pytest.mark.parametrize(("divergence", "power"), [("hellinger", -0.5), ("chi_squared", 1)])
def test_other_divergences(divergence, power):
    def mean(scenario):
        fits = [
            hw.MutualInformation(divergence=divergence).fit(scenario.sample(500, seed))
            for seed in range(15)
        ]
        return np.mean([fit.curve([1.0]).estimate[0] for fit in fits])

    marker, time = np.linspace(-1, 1, 401)[:, None], np.linspace(0, 1, 401)
    hazard = np.exp(2.5 * marker**2 - 1)
    survival = np.exp(-hazard * time)
    ratio = hazard * survival.mean(axis=0) / (hazard * survival).mean(axis=0)
    assert mean(scenarios.UShaped()) == pytest.approx(
        np.trapezoid((hazard * survival * (ratio**power - 1) / power).mean(axis=0), time), rel=0.25
    )
    assert abs(mean(scenarios.Noise())) < 0.02


def test_total_variation_is_refused_with_the_reason(pbc):
    with pytest.raises(ValueError, match="corner at 1"):
        hw.MutualInformation(divergence="total_variation").fit(pbc)
