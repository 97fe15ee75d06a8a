"""A model that comes through ``external_score`` keeps its own risks."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.analysis.cases_and_controls import Definition
from hds_widgets.analysis.methods_text import paragraph
from hds_widgets.analysis.scene import scene_of

from ..measures.supplied import (
    auc_by_definition,
    brier,
    brier_by_definition,
    cohort_of,
    one_by_one,
    two_sites,
)

SITES = two_sites()
COHORT = cohort_of(SITES)
STRATIFIED = CoxPHFitter().fit(SITES, "time", "event", strata="site")
SLOW = SITES.assign(time=SITES["time"] * 12)
TOO_LOW = CoxPHFitter().fit(SLOW, "time", "event")
LOW_RISKS = one_by_one(TOO_LOW, SITES, 10, SLOW["time"])
QUICK = {"replicates": 8, "workers": 1, "progress": False}


def test_a_miscalibrated_model_is_not_mended():
    scored = hw.external_score(COHORT, TOO_LOW)
    assert brier(scored) == pytest.approx(brier_by_definition(SITES, LOW_RISKS))
    table = hw.calibration(scored, 10, groups=2).table
    assert table["predicted"].mean() == pytest.approx(LOW_RISKS.mean())
    assert table["predicted"].mean() < table["observed"].mean() / 2


def test_resampling_keeps_the_models_own_risks():
    direct = hw.bootstrap(hw.BrierScore(model=TOO_LOW), COHORT, [10], **QUICK)
    through = hw.bootstrap(hw.BrierScore(), hw.external_score(COHORT, TOO_LOW), [10], **QUICK)
    given = hw.bootstrap(hw.BrierScore(risks=LOW_RISKS), COHORT, [10], **QUICK)
    for other in (through, given):
        assert_allclose([other.estimate, other.se], [direct.estimate, direct.se])


@pytest.mark.parametrize("landmark", [None, 1])
def test_permutations_keep_them_too(landmark):
    estimator = hw.BrierScore("marginal", landmark)
    direct = hw.permutation_test(estimator.clone(model=TOO_LOW), COHORT, [10], **QUICK).envelope
    through = hw.permutation_test(estimator, hw.external_score(COHORT, TOO_LOW), [10], **QUICK)
    assert direct.failed == through.envelope.failed == 0
    assert min(direct.lower[0], through.envelope.lower[0]) > 0.25  # a refit would reach the null's


def test_the_explorers_curves_and_words():
    scene = scene_of(hw.external_score(COHORT, TOO_LOW))
    curve = Definition.of(scene).over_time(hw.BrierScore)[0]
    assert_allclose(curve.estimate, hw.BrierScore(model=TOO_LOW).fit(COHORT).values(curve.times))
    assert "supplied model, not known to have been fitted on other subjects" in paragraph(scene)


def test_recalibration_is_asked_for_and_saved_tables_say_so(tmp_path):
    for recalibrate, label in [(False, "supplied"), (True, "supplied, recalibrated")]:
        scored = hw.external_score(COHORT, TOO_LOW, recalibrate=recalibrate)
        for result in (hw.BrierScore().fit(scored).curve([10]), hw.calibration(scored, 10)):
            assert set(pd.read_csv(hw.save_table(result, tmp_path / "t.csv"))["score"]) == {label}
    assert brier(scored) == pytest.approx(brier(COHORT), abs=1e-4)


def test_a_bare_score_gets_no_risks_unasked():
    class Scorer:
        def predict(self, inputs):
            assert list(inputs) == ["x", "site"]
            return inputs["x"].sort_values()

    scored = hw.external_score(COHORT, Scorer(), data=SITES)
    assert_allclose(scored.to_frame().iloc[:, -1], SITES["x"])
    with pytest.raises(hw.DataError, match="recalibrate=True"):
        brier(scored)
    assert hw.BrierScore().fit(hw.shuffled(scored)).curve([10]).score == "shuffled"


def test_a_stratified_model_is_ranked_by_its_risks_at_each_time():
    scored, times = hw.external_score(COHORT, STRATIFIED), [1, 3, 10, 16]
    risks = [one_by_one(STRATIFIED, SITES, t, SITES["time"]) for t in times]
    expected = [auc_by_definition(SITES, *pair) for pair in zip(risks, times, strict=True)]
    assert_allclose(hw.CumulativeAUC("marginal").fit(scored).curve(times).estimate, expected)
    assert hw.roc(scored, 10, censoring="marginal").auc == pytest.approx(expected[2])
    marker = hw.external_score(COHORT, STRATIFIED, horizon=10).to_frame().iloc[:, -1]
    assert_allclose(marker.rank(), pd.Series(risks[2]).rank())


def test_two_models_are_compared_through_their_scores():
    new, old = hw.external_score(COHORT, STRATIFIED), hw.external_score(COHORT, TOO_LOW)
    risks = one_by_one(STRATIFIED, SITES, 10, SITES["time"])
    gap = brier_by_definition(SITES, risks) - brier_by_definition(SITES, LOW_RISKS)
    given = hw.external_score(cohort_of(SITES[::-1]), risks=LOW_RISKS[::-1], horizon=10)
    for second in (old, given):
        curve = hw.compare(hw.BrierScore("marginal"), new, second, [10], **QUICK)
        assert curve.estimate[0] == pytest.approx(gap) and curve.upper[0] < 0
    assert np.all(hw.compare(hw.BrierScore(), new, new, [10], **QUICK).estimate == 0)


@pytest.mark.parametrize("given", [{"model": STRATIFIED}, {"risks": LOW_RISKS}])
def test_one_set_of_predictions_is_not_compared_with_itself(given):
    estimator, old = hw.BrierScore(**given), COHORT.select(["site"])
    with pytest.raises(hw.DataError, match="external_score"):
        hw.compare(estimator, COHORT, old, [10], **QUICK)
    with pytest.raises(hw.DataError, match="external_score"):
        hw.summarize(estimator, COHORT, [10], old=old, **QUICK)
