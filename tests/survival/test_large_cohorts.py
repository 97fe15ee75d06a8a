import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import softmax

import hds_widgets as hw
from hds_widgets.core import kernels
from hds_widgets.core.resampling import resample
from hds_widgets.core.stable_sums import StableSums
from hds_widgets.cox.local import fit as local_cox
from hds_widgets.hazard.marker_time_table import marker_time_table
from hds_widgets.hazard.strips import patil, resolution

from .. import samples, slow

TIMES = [0.2, 0.5, 1.0]


def binned_and_exact(estimator, cohort, times=None):
    fitted = estimator.clone().fit(cohort)
    with samples.unbinned():
        return fitted.curve(times), fitted.frozen().fit(cohort.derive()).curve(times)


def assert_hds_within_one_percent(estimator, cohort):
    """An estimate near zero is what little is left of one or two pairs: there, 0.005."""
    binned, exact = (curve.estimate for curve in binned_and_exact(estimator, cohort))
    assert (np.isnan(binned) == np.isnan(exact)).all()
    assert np.nanmax(np.abs(binned - exact) / np.maximum(exact, 0.5)) < 0.01, repr(estimator)


def test_two_thousand_subjects_stay_exact():
    cohort = samples.cohort(samples.table(n=2000).assign(event=True))
    assert marker_time_table(cohort).shape == (2000, 2000)
    for one in (cohort, hw.scenarios.UpdatedMarker().sample(2000)):
        assert hw.NonparametricHDS(0.1, 0.3).fit(one)._strips.levels.crowd is None


@pytest.mark.parametrize("kind", samples.LARGE_KINDS)
def test_hds_is_within_one_percent_at_every_drawn_time(kind):
    cohort = samples.large(kind, 3500, seed=7)
    assert hw.NonparametricHDS().fit(cohort)._strips.levels.crowd is not None
    for estimator in (hw.NonparametricHDS(), hw.GraphicalHDS(bias_correction=kind != "normal")):
        assert_hds_within_one_percent(estimator, cohort)


@pytest.mark.parametrize(
    "estimator",
    [
        hw.NonparametricHDS(0.03, 0.03),
        hw.NonparametricHDS(3.0, 2.0, bias_correction=False),
        hw.NonparametricHDS(0.3, 0.3, "box"),
        hw.NonparametricHDS(hw.Nearest(300), hw.Nearest(40)),
        hw.GraphicalHDS(0.3, 0.3, "biweight"),
        hw.GraphicalHDS(0.3, 0.6, smoother_bandwidth=0.05),
        hw.GraphicalHDS(hw.Nearest(300), hw.Nearest(200), "box"),
        hw.PartialLikelihoodHDS(hw.Nearest(25), "box"),
    ],
    ids=repr,
)
def test_other_settings_and_resamples_are_too(estimator):
    cohort = samples.large("proportional", 4000)
    assert_hds_within_one_percent(estimator, cohort)
    drawn = np.random.default_rng(1).poisson(1, 4000).astype(float)
    assert_hds_within_one_percent(estimator, resample(cohort, drawn))


@pytest.mark.parametrize(
    ("kind", "n", "seed", "estimator"),
    [
        pytest.param("visits", 2500, 1024, hw.NonparametricHDS(0.0382, 0.0584), id="common visits"),
        pytest.param("visits", 2500, 1024, hw.NonparametricHDS(0.0954, 0.146), id="between events"),
        pytest.param("half zero", 2500, 1012, hw.NonparametricHDS(0.2982, 0.178), id="a heap"),
        pytest.param("skewed", 2500, 1006, hw.LocalCoxHDS(0.354), id="an outlier"),
    ],
)
def test_what_bins_cope_with_worst(kind, n, seed, estimator):
    assert_hds_within_one_percent(estimator, samples.large(kind, n, seed))


def rough_table(seed, n):
    """A marker whose top values dwarf the rest, and times with a long tail."""
    random = np.random.default_rng(seed)
    z = random.normal(size=n)
    time, lost = random.exponential(10 * np.exp(-0.8 * z)), random.exponential(30, n)
    return pd.DataFrame(
        {
            "time": np.minimum(time, lost),
            "event": time <= lost,
            "m": np.exp(1.5 * z),
            "z": z,
            "start": random.uniform(0, 60, n),
        }
    )


def test_heaps_of_tied_events_stay_where_they_are():
    frame = rough_table(5, 4000)
    months = samples.cohort(frame.assign(time=np.floor(frame["time"] * 12)), ["z"])
    for count in (30, 50):
        assert_hds_within_one_percent(hw.NonparametricHDS(0.2, hw.Nearest(count)), months)
    years = samples.cohort(frame.assign(time=np.ceil(frame["time"])), ["z"])
    assert_hds_within_one_percent(hw.GraphicalHDS(0.01, 2.2), years)


def test_narrow_windows_where_events_crowd():
    cohort = samples.cohort(rough_table(1, 4000), ["z"])
    assert_hds_within_one_percent(hw.GraphicalHDS(hw.Nearest(100), hw.Nearest(50)), cohort)


@pytest.mark.parametrize("late", [False, True], ids=["from the start", "late entry"])
def test_outliers_who_are_not_at_risk_leave_the_local_fit_alone(late):
    frame = rough_table(3, 2000)
    frame["start"] *= late
    frame["time"] += frame["start"]
    fitted = hw.LocalCoxHDS(3).fit(samples.cohort(frame, start="start" if late else None))
    start, stop, marker = frame[["start", "time", "m"]].to_numpy().T

    def score(beta, time):
        total = 0
        for case in np.flatnonzero(frame["event"] & (np.abs(stop - time) < 3)):
            at_risk = marker[(start < stop[case]) & (stop[case] <= stop)]
            weight = slow.kernel((stop[case] - time) / 3)
            total += weight * (marker[case] - softmax(beta * at_risk) @ at_risk)
        return total

    times = np.linspace(5, 80 if late else 35, 11)
    expected = [brentq(score, -50, 50, args=(time,)) for time in times]
    assert_allclose(fitted.coefficients(times)["estimate"], expected, rtol=1e-5)


@pytest.mark.parametrize("time", [1e-9, 0.02], ids=["before any event", "early"])
def test_a_code_for_missing_among_the_markers_leaves_later_coefficients_alone(time):
    frame = samples.table(n=1500)
    coded = frame.copy()
    coded.loc[0, ["time", "event", "m"]] = time, False, 9999.0
    without, with_code = (
        hw.LocalCoxHDS(0.3).fit(samples.cohort(one)).coefficients([0.5, 1])
        for one in (frame.drop(0), coded)
    )
    assert_allclose(with_code, without, rtol=1e-6)


def test_a_long_regression_keeps_its_large_and_sparse_terms_exact():
    random = np.random.default_rng(0)
    times = np.sort(random.normal(size=50_000))
    terms = np.exp(3 * random.normal(size=len(times)) - 2 * times)
    at = np.linspace(-4, 3, 30)
    weights = slow.kernel(times - at[:, None])
    means = kernels.Regression(times, terms, np.ones(len(times))).means(
        at, np.ones(30), kernels.kernel_named("epanechnikov")
    )
    assert_allclose(means, weights @ terms / weights.sum(axis=1), rtol=2e-3)


def test_shared_risk_sets_keep_outliers_exact():
    frame = rough_table(11, 3000)
    cohort = samples.cohort(frame.assign(time=frame["time"] + frame["start"]), start="start")
    assert_hds_within_one_percent(hw.LocalCoxHDS(3), cohort)


@pytest.mark.parametrize("count", [1, 2, 7, 16, 37])
def test_sums_over_spans_lose_nothing_beside_a_huge_term(count):
    random = np.random.default_rng(count)
    first, end = np.sort(random.integers(count + 1, size=(2, 200)), axis=0)
    member = (first[:, None] <= np.arange(count)) & (np.arange(count) < end[:, None])
    by_row, by_time = (np.exp(random.normal(0, 60, (80, size))) for size in (200, count))
    spans = StableSums(first, end, count)
    assert_allclose(spans.total(by_row), by_row @ member, rtol=1e-12)
    assert_allclose(spans.while_at_risk(by_time), by_time @ member.T, rtol=1e-12)


def test_a_large_cohort_against_the_definitions():
    frame = samples.table(n=2600)
    frame["event"] &= frame["z"] > 0.9
    cohort, data, times = samples.cohort(frame), slow.Data.of(frame), [0.1, 1.0, 2.5]

    def estimates(estimator):
        return estimator.fit(cohort).curve(times).estimate

    steps, when = slow.steps(data, data.strip(0, 0.25)), data.stop[data.cases]
    cumulative = hw.ConditionalHazard(0, 0.25, 0.3, cumulative=True)
    assert_allclose(estimates(cumulative), [steps[when <= t].sum() for t in times])
    ratios = slow.graphical_ratios(data, 0.3, 0.4)
    assert_allclose(
        estimates(hw.GraphicalHDS(0.3, 0.4)),
        slow.smooth(data, ratios, times, 0.4, "epanechnikov"),
        rtol=0.01,
    )


def test_a_value_does_not_depend_on_other_times_row_order_or_units():
    frame = samples.table(n=6000)
    rescaled = frame.assign(time=frame["time"] * 365, m=frame["m"] * 10 + 3).sample(
        frac=1, random_state=0
    )
    for kind, settings in (
        (hw.NonparametricHDS, 2),
        (hw.GraphicalHDS, 2),
        (hw.SmoothHDS, 2),
        (hw.MutualInformation, 2),
        (lambda *widths: hw.MutualInformation(*widths, method="strips"), 2),
        (hw.LocalCoxHDS, 1),
    ):
        curve = kind(*[0.2, 0.3][-settings:]).fit(samples.cohort(frame)).curve()
        other = kind(*[2.0, 0.3 * 365][-settings:]).fit(samples.cohort(rescaled))
        assert_allclose(
            other.curve(curve.times[[70, 5]] * 365).estimate, curve.estimate[[70, 5]], rtol=1e-5
        )


@pytest.mark.parametrize("kind", ["normal", "skewed", "U-shaped", "late entry"])
def test_the_other_measures_on_the_table(kind):
    cohort = samples.large(kind, 3000)
    for corrected in (True, False):
        binned, exact = binned_and_exact(
            hw.MutualInformation(bias_correction=corrected, method="strips"), cohort
        )
        # A running integral starts at zero, so it is judged against its end.
        assert_allclose(binned.estimate, exact.estimate, atol=0.01 * exact.estimate[-1], rtol=0)
    for estimator in (hw.IncidentAUC(), hw.IncidentAUC("mean_rank")):
        assert_allclose(*(one.estimate for one in binned_and_exact(estimator, cohort)), rtol=0.01)


def test_a_long_strip_is_smoothed_as_its_events_are():
    frame = samples.table(n=20_000).sort_values("time")
    strip = frame[frame["m"].abs() <= 1]
    steps = (strip["event"] / np.arange(len(strip), 0, -1)).to_numpy()
    times = np.array([0.5, 2.0, 4.0])
    for name in ("epanechnikov", "box"):
        weights = slow.kernel((strip["time"].to_numpy() - times[:, None]) / 0.4, name) / 0.4
        curve = hw.ConditionalHazard(0, 1, 0.4, name).fit(samples.cohort(frame)).curve(times)
        assert_allclose(
            [curve.estimate, curve.se], [weights @ steps, np.sqrt(weights**2 @ steps**2)], rtol=1e-3
        )


@pytest.mark.parametrize("seed", [5, 6])
def test_the_last_few_events_do_not_bias_the_information_of_a_large_cohort(seed):
    noise = hw.scenarios.Noise().sample(200_000, seed)
    assert abs(hw.MutualInformation(0.37, 0.19, method="strips").fit(noise).estimate_) < 0.001


@pytest.mark.parametrize("kind", ["normal", "rounded", "late entry", "several markers"])
def test_the_local_fit_is_within_one_percent(kind, monkeypatch):
    cohort = (
        samples.cohort(samples.table(n=2600), "mz")
        if kind == "several markers"
        else samples.large(kind, 2600)
    )
    monkeypatch.setattr(local_cox, "is_fitted_exactly", lambda cohort: False)
    shared, exact = binned_and_exact(hw.LocalCoxHDS(), cohort)
    assert_allclose([shared.estimate, shared.se], [exact.estimate, exact.se], rtol=0.01)


@pytest.mark.parametrize(
    "estimator",
    [hw.LocalCoxHDS(0.5), hw.NonparametricHDS(0.1, 0.1), hw.GraphicalHDS(0.1, 0.1)],
    ids=repr,
)
def test_a_sketch_is_close_to_its_curve(estimator):
    cohort = samples.cohort(samples.table(n=12_000), "mz")
    gap = np.abs(
        estimator.sketch(cohort).curve().estimate / estimator.fit(cohort).curve().estimate - 1
    )
    assert 0 < np.nanmedian(gap) < 0.01 and np.nanmax(gap) < 0.1
    assert estimator.sketch(samples.cohort(samples.table())) is None


def test_a_slider_needs_few_tables():
    cohort = samples.cohort(samples.table(n=5000))
    shapes = {
        resolution.table_shape(cohort, width, 0.3, resolution.USUAL_CELLS)
        for width in np.geomspace(0.05, 0.8, 50)
    }
    assert len(shapes) <= 3


def test_no_estimator_makes_an_n_by_n_array():
    cohort = samples.cohort(samples.table(n=100_000), "mz")
    tracemalloc.start()
    for estimator in (
        hw.CoxHDS(),
        hw.LocalCoxHDS(2.0),
        hw.NonparametricHDS(),
        hw.GraphicalHDS(),
        hw.SmoothHDS(),
        hw.MutualInformation(),
        hw.MutualInformation(method="strips"),
        hw.CumulativeAUC(),
        hw.BrierScore(),
    ):
        assert np.isfinite(estimator.fit(cohort).curve(TIMES).estimate).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


@pytest.mark.parametrize("kind", ["U-shaped", "late entry"])
def test_patils_score_is_that_of_the_exact_times(kind, monkeypatch):
    cohort = samples.large(kind, 4000)
    spread = hw.patil_scores(cohort).to_numpy()
    monkeypatch.setattr(patil, "EXACT_SUBJECTS", 10**6)
    monkeypatch.setattr(kernels, "_SHORT_SERIES", 10**6)
    exact = hw.patil_scores(cohort).to_numpy()
    assert_allclose(spread, exact, atol=0.01 * np.ptp(exact), rtol=0)


@pytest.mark.parametrize("kind", ["skewed", "noise"])
@pytest.mark.parametrize(
    "estimator", [hw.ExplainedVariation(), hw.CumulativeAUC("nearest_neighbour")], ids=repr
)
def test_the_horizon_measures_that_bin_are_within_one_percent(kind, estimator):
    binned, exact = binned_and_exact(estimator, samples.large(kind, 3000, 77))
    assert_allclose(binned.estimate, exact.estimate, rtol=0.01)


@pytest.mark.parametrize("kind", [hw.NonparametricHDS, hw.GraphicalHDS])
def test_many_singles_with_few_marker_values_take_little_memory(kind):
    frame = samples.table(n=12_000)
    fitted = kind(0.5, 0.0002).fit(samples.cohort(frame.assign(m=frame["m"].round())))
    assert len(fitted._strips.levels.singles.events) > 5000
    tracemalloc.start()
    fitted.clone().fit(fitted.cohort_.derive()).curve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
