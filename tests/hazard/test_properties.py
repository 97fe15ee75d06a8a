"""What the default estimator ignores, what it serves, and what its bandwidths do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets.hazard.surface.fit import surface_for
from hds_widgets.hazard.surface.life_table import life_table

from .. import laws, samples

TIMES = np.array([0.1, 0.3, 0.6, 1.0])
MARKERS = {
    "normal": lambda m: m,
    "binary": lambda m: (m > 0.5) * 1.0,
    "ordinal": lambda m: np.round(m).clip(-1, 2),
    "half zero": lambda m: np.maximum(m, 0),
}


def results(cohort, times=TIMES):
    fitted, information = hw.SmoothHDS().fit(cohort), hw.MutualInformation().fit(cohort)
    curve = fitted.curve(times)
    limits = curve.lower, curve.upper, curve.band_lower, curve.band_upper
    totals = information.estimate_, information.lower_, information.upper_, information.support_
    return np.concatenate([curve.estimate, *limits, totals, [np.log(fitted.p_value_)]])


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("kind", MARKERS)
def test_only_the_markers_order_matters_and_not_the_unit_of_time(kind, tied):
    frame = samples.table(3, 400, tied).assign(m=lambda f: MARKERS[kind](f["m"]))
    expected = results(samples.cohort(frame))
    for changed in (np.exp(3 * frame["m"]), -frame["m"], 1 / (frame["m"] + 9)):
        assert_allclose(results(samples.cohort(frame.assign(m=changed))), expected, rtol=1e-6)
    days = samples.cohort(frame.assign(time=frame["time"] * 365.25))
    assert_allclose(results(days, TIMES * 365.25), expected, rtol=1e-6)


def test_a_reversed_marker_with_visits_and_late_entry():
    frame = samples.visit_rows(n=200)
    reversed_ = frame.assign(m=np.exp(-frame["m"]))
    assert_allclose(*(results(samples.row_cohort(one)) for one in (frame, reversed_)), rtol=1e-6)


def test_negative_times_are_times_like_any_other():
    frame = samples.table(n=300)
    earlier = samples.cohort(frame.assign(time=frame["time"] - 1))
    assert_allclose(results(earlier, TIMES - 1), results(samples.cohort(frame)), rtol=1e-6)


def test_bilirubin_and_its_logarithm():
    plain, log = (hw.datasets.pbc(markers) for markers in (["bili"], "log(bili)"))
    assert_allclose(results(plain, [365, 1100]), results(log, [365, 1100]), rtol=1e-9)


def test_one_wild_marker_value_hardly_moves_the_curve():
    frame = samples.table(n=1000)
    wild = frame.assign(m=frame["m"].mask(frame.index == frame["time"].idxmax(), 99))
    before, after = (hw.SmoothHDS().fit(samples.cohort(one)).values(TIMES) for one in (frame, wild))
    assert_allclose(after, before, rtol=0.07)


def test_the_automatic_bandwidths_given_as_numbers_change_nothing(pbc):
    fitted = hw.SmoothHDS().fit(pbc)
    again = hw.SmoothHDS(fitted.marker_bandwidth_, fitted.time_bandwidth_).fit(pbc.derive())
    assert_array_equal(again.curve().upper, fitted.curve().upper)


def test_bandwidths_are_in_the_datas_units():
    frame = samples.table(n=400)
    other = samples.cohort(frame.assign(m=7 - 50 * frame["m"], time=12 * frame["time"]))
    assert_allclose(
        hw.SmoothHDS(10, 2.4).fit(other).values(12 * TIMES),
        hw.SmoothHDS(0.2, 0.2).fit(samples.cohort(frame)).values(TIMES),
        rtol=1e-6,
    )


@pytest.mark.parametrize("name", ["U-shaped", "fading"])
def test_the_widest_bandwidths_give_a_constant_monotone_effect(name):
    cohort = laws.LAWS[name].sample(500, 0)
    explorer = hw.explore(cohort)
    widest = [10**slider.max for slider in vars(explorer.sliders).values()][:2]
    explorer.close()
    rises = np.diff(surface_for(cohort, *widest).fit.effect)
    assert (rises > 0).all() or (rises < 0).all()
    assert_allclose(rises, np.broadcast_to(rises[0], rises.shape), atol=1e-9)


@pytest.mark.parametrize("axis", [0, 1])
def test_each_narrower_bandwidth_follows_the_data_more_closely(pbc, axis):
    widths, fits = np.array([1.0, 1000.0]), []
    for factor in (4, 2, 1, 0.5, 0.25, 0.125):
        chosen = widths * np.where(np.arange(2) == axis, factor, 1)
        fits.append(surface_for(pbc, *map(float, chosen)).fit.mode.log_likelihood)
    assert (np.diff(fits) > 0.01).all()


@pytest.mark.parametrize(
    "widths", [(1e-9, 1e-9), (1e-9, 1e9), (1e9, 1e-9), (hw.Nearest(2), hw.Nearest(10**6))]
)
def test_extreme_bandwidths_give_numbers(pbc, widths):
    curve = hw.SmoothHDS(*widths).fit(pbc).curve()
    assert np.isfinite(curve.estimate).all()
    order = [curve.band_lower, curve.lower, curve.estimate, curve.upper, curve.band_upper]
    assert (curve.band_lower >= 1).all() and all(map(np.all, map(np.less_equal, order, order[1:])))


def test_a_cross_validated_score_needs_no_fit_to_all_the_rows():
    frame = samples.table(n=200).assign(never=lambda f: ~f["event"] & (f["z"] > 0))
    honest = hw.cross_validated(samples.cohort(frame, ["m", "never"]))
    assert hw.SmoothHDS().fit(honest).curve([0.3]).lower[0] > 1


def test_resolution_grows_with_the_events():
    shapes = [
        life_table(laws.SIGNALS["step"].sample(n, 0)).events[:, 0].shape for n in (100, 500, 3000)
    ]
    assert (np.diff(shapes, axis=0) > 0).all()


def test_the_events_terms_add_up_to_the_information(pbc):
    fitted = hw.MutualInformation().fit(pbc)
    points, (_, shares, heights) = fitted.points(), fitted.steps()
    assert points["weight"] @ points["log_ratio"] == pytest.approx(fitted.estimate_)
    assert shares @ heights == pytest.approx(fitted.estimate_)
    assert fitted.total().estimate[0] == pytest.approx(fitted.estimate_)
    assert fitted.lower_ < fitted.estimate_ < fitted.upper_


def test_each_source_of_the_information(pbc):
    surface, strips = (
        hw.MutualInformation(0.5, 400, method=m).fit(pbc) for m in ("surface", "strips")
    )
    assert surface.estimate_ != strips.estimate_ and np.isnan(strips.lower_)
    by_rule = hw.MutualInformation("likelihood", "patil").fit(pbc)
    assert by_rule.time_bandwidth_ == hw.patil_scores(pbc).idxmin()
    with pytest.raises(ValueError, match="Choose from"):
        hw.MutualInformation(method="boxes").fit(pbc)


@pytest.mark.parametrize("seed", range(60))
def test_any_small_cohort_gives_a_number_or_a_reason(seed):
    random = np.random.default_rng(seed)
    n = random.integers(2, 14)
    start = random.integers(0, 3, n) * (seed % 2)
    frame = pd.DataFrame({"start": start, "time": start + random.integers(1, 5, n)})
    frame = frame.assign(m=np.r_[0, 1, random.integers(0, 4, n - 2)], event=random.random(n) < 0.7)
    frame.loc[0, "event"] = True
    cohort = samples.cohort(frame, start="start")
    for estimator in (hw.SmoothHDS(), hw.SmoothHDS(0.01, 0.01), hw.MutualInformation()):
        curve = estimator.fit(cohort).curve(np.arange(-1, 8, 0.5))
        assert (np.isfinite(curve.estimate) == (curve.note == "")).all()
        assert (np.isfinite(curve.lower) == (curve.note == "")).all()
    assert 0 <= hw.SmoothHDS().fit(cohort).p_value_ <= 1
    assert np.isfinite(estimator.extrapolated_) and np.isfinite(estimator.event_values()).all()
