"""What the screen, the figures and the report make of the default estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets.analysis import comparisons, sentences
from hds_widgets.analysis.scene import scene_of

from .. import samples
from .test_explorer import explore  # noqa: F401

# ruff: noqa: F811


def test_uncorrected_leaves_the_default_and_comes_back(explore, pbc):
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


def test_a_shuffled_score_gets_its_own_bandwidths(explore, pbc):
    explorer = explore(pbc)
    explorer.shuffle = True
    assert_allclose(explorer.curve.estimate, hw.SmoothHDS().fit(hw.shuffled(pbc)).curve().estimate)


@pytest.mark.slow
def test_the_report_of_a_doubtful_cox_curve_points_to_the_default(tmp_path):
    cohort = samples.cohort(samples.table(n=600).assign(m=lambda f: np.exp(1.5 * f["m"])))
    assert "SmoothHDS" in hw.report(cohort, tmp_path / "report.html", estimator="cox").read_text()


def test_no_gain_over_baseline_is_claimed_before_anyone_is_measured_again():
    visits = hw.datasets.pbc_longitudinal().select(["log(bili)"])
    before, early, late = (
        sentences.baseline_sentence(scene_of(visits).view, time) for time in (60.0, 150.0, 730.0)
    )
    assert before.startswith("Nobody at risk has a new value yet") and "times" not in before
    seen = hw.datasets.table("pbcseq").query("day < 150 <= futime").groupby("id")["bili"]
    assert f"only {100 * (seen.first() != seen.last()).mean():.2g}% have a new value" in early
    assert late.endswith("what baseline values give.")


def test_a_resampled_interval_in_words_is_that_of_its_own_time():
    visits = hw.datasets.pbc_longitudinal()
    view = scene_of(visits, estimator="risk_set").view
    view.replicates = 60
    view.hds.ratio(comparisons.baseline(view).cohort, np.array([365.0])), view.hds.band_at(365.0)
    options = {"replicates": 60, "progress": False}
    ratio = hw.compare(hw.RiskSetHDS(), visits, visits.baseline(), [365], **options)
    alone = hw.bootstrap(hw.RiskSetHDS(), visits, [365], **options)
    assert f"to {ratio.upper[0]:.2f})" in sentences.baseline_sentence(view, 365.0)
    assert f"to {alone.upper[0]:.1f};" in sentences.sentence(view, 365.0)
    assert "CI" not in sentences.sentence(view, 370.0)
