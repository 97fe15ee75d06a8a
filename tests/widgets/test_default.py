"""What the screen, the figures and the report make of the default estimator."""

import bqplot
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets.analysis import comparisons, sentences
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts import hazards
from hds_widgets.hazard.strips.kernel_hazard import drawn_strip, strip_at

from .. import laws, samples
from .test_explorer import explore, panels  # noqa: F401

# ruff: noqa: F811


def test_the_interval_and_the_information_move_with_the_sliders(explore, pbc):
    explorer = explore(pbc)
    hds, _, information, _, sentence = panels(explorer)
    explorer.marker_bandwidth, explorer.time_bandwidth, explorer.time = 0.6, 900, 1100
    fitted, total = hw.SmoothHDS(0.6, 900).fit(pbc), hw.MutualInformation(0.6, 900).fit(pbc)
    assert_allclose(hds.band.y[1:101], fitted.curve().lower)
    here = fitted.curve([1100])
    assert f"95% CI {here.lower[0]:.1f} to {here.upper[0]:.1f}" in sentence.heading.value
    assert "p &lt; 0.001" in sentence.heading.value
    assert f"({total.lower_:.2f} to {total.upper_:.2f})" in information.heading.value
    assert information.main.layer.warp[-1][-1] == pytest.approx(total.upper_, abs=1e-4)
    explorer.band = "simultaneous"
    assert_allclose(hds.band.y[1:101], fitted.curve().band_lower)


@pytest.mark.parametrize("name", ["pbc", "pbc_longitudinal", "veteran", "gbsg", "antolini"])
def test_the_axis_is_logarithmic_and_holds_the_interval(explore, name):
    explorer = explore(getattr(hw.datasets, name)())
    plot, curve, ax = panels(explorer)[0].main, explorer.curve, hw.figure(explorer).axes[0]
    assert isinstance(plot.scales["y"], bqplot.LogScale) and ax.get_yscale() == "log"
    for low, high in (plot.ranges["y"], ax.get_ylim()):
        assert low < np.nanmin(curve.lower) and np.nanmax(curve.upper) < high


def test_as_printed_leaves_the_default_and_comes_back(explore, pbc):
    explorer = explore(pbc)
    explorer.bias_correction = False
    printed = hw.NonparametricHDS(bias_correction=False).fit(pbc).curve().estimate
    for curve in (
        explorer.curve,
        explore(pbc, bias_correction=False).curve,
        scene_of(pbc, bias_correction=False).view.hds.curve(),
    ):
        assert_array_equal(curve.estimate, printed)
    explorer.estimator = "smooth"
    assert explorer.information.estimate_ == hw.MutualInformation().fit(pbc).estimate_


def test_a_shuffled_score_and_each_marker_get_their_own_bandwidths(explore, pbc):
    explorer = explore(pbc)
    alone = hw.SmoothHDS().fit(pbc.select(["edema"])).values(explorer.curve.times)
    assert_allclose(
        comparisons.of_markers(explorer.view, ("edema",)).estimates(explorer.view.times).estimate,
        alone,
    )
    explorer.shuffle = True
    assert_allclose(explorer.curve.estimate, hw.SmoothHDS().fit(hw.shuffled(pbc)).curve().estimate)


@pytest.mark.parametrize("name", ["U-shaped", "eight periods", "visits"])
def test_the_fitted_hazard_of_a_strip_meets_its_own_data(name):
    scene = scene_of(laws.LAWS[name].sample(40_000, 0), marker_bandwidth=0.2, time_bandwidth=0.3)
    busy = np.abs(hazards.hazard_times(scene.view.original) - 0.5) < 0.2
    for everyone, observed, fitted in hazards.strip_curves(scene.view, scene.marker_value + 0.2):
        assert_allclose(fitted[busy], observed[busy], rtol=0.12)
        assert (observed[busy] > 1.2 * everyone[busy]).all()


def test_a_binned_strip_is_drawn_within_a_per_cent():
    view = scene_of(laws.SIGNALS["Cox"].sample(150_000, 0), marker_bandwidth=0.8).view
    strips, times = view.strips(), np.linspace(0.1, 2, 20)
    binned, exact = drawn_strip(strips, 0.3), strip_at(strips, 0.3)
    assert binned is not exact and binned.size == exact.size
    assert_allclose(binned.hazard(strips, times), exact.hazard(strips, times), rtol=0.01)
    assert_allclose(binned.cumulative(times), exact.cumulative(times), rtol=0.01)


def test_a_cox_curve_that_fails_its_checks_points_to_the_default(explore, tmp_path):
    cohort = samples.cohort(samples.table(n=600).assign(m=lambda f: np.exp(1.5 * f["m"])))
    explorer = explore(cohort)
    hds, *_, sentence = panels(explorer)
    assert "SmoothHDS" not in sentence.heading.value
    explorer.estimator = "cox"
    assert "SmoothHDS" in sentence.heading.value and "in doubt" in hds.heading.value
    assert "SmoothHDS" in hw.report(explorer, tmp_path / "report.html").read_text()


def test_a_resampled_interval_in_words_is_that_of_its_own_time():
    visits = hw.datasets.pbc_longitudinal()
    view = scene_of(visits, estimator="risk_set").view
    view.replicates = 60
    view.hds.ratio(comparisons.baseline(view).cohort, np.array([365.0])), view.hds.band_at(365.0)
    options = {"replicates": 60, "progress": False}
    ratio = hw.compare(hw.RiskSetHDS(), visits, visits.baseline(), [365], **options)
    alone = hw.bootstrap(hw.RiskSetHDS(), visits, [365], **options)
    assert f"to {ratio.upper[0]:.1f})" in sentences.baseline_sentence(view, 365.0)
    assert f"to {alone.upper[0]:.1f};" in sentences.sentence(view, 365.0)
    assert "CI" not in sentences.sentence(view, 370.0)
