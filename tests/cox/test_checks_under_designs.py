"""The checks of a Cox model, the local bandwidth and cross-validation under a study's design."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.folds import deal_folds, folds_with_rivals
from hds_widgets.core.kernels import KERNELS
from hds_widgets.cox import checks
from hds_widgets.cox.local.bandwidth_selection import prediction_errors
from hds_widgets.inference.cross_validation import is_overfitted

from . import designs


def test_the_stratified_test_of_proportional_hazards_is_that_of_r():
    table = hw.datasets.table("veteran")
    cohort = hw.Cohort(table, time="time", event="status", markers="karno", strata="celltype")
    # cox.zph reads its clock just before each time, and ours is read at it.
    assert hw.diagnostics(cohort).table["ph_statistic"].item() == pytest.approx(7.7144, rel=0.02)


def test_a_competing_cause_is_censoring_to_the_model_of_the_event():
    frame = designs.table(tied=True)
    first, second = (designs.cohort(frame, {"competing_value": given}) for given in ([2, 3], []))
    assert_allclose(hw.diagnostics(first).table, hw.diagnostics(second).table, rtol=1e-8)


def test_the_checks_ignore_the_scale_of_the_weights():
    frame = designs.with_visits(designs.table())
    first, second = (
        hw.diagnostics(designs.cohort(frame.assign(w=frame["w"] * scale), "all"))
        for scale in (1, 500)
    )
    assert_allclose(first.table, second.table, rtol=1e-8)
    assert_allclose(first.schoenfeld, second.schoenfeld, rtol=1e-8)


def test_residuals_balance_under_the_weights_in_each_stratum():
    frame = designs.table()
    found = hw.diagnostics(designs.cohort(frame, "all"))
    residuals = found.martingale.sort_index()
    assert_allclose(residuals["weight"], frame["w"])
    weighted = residuals["residual"].to_numpy() * frame["w"]
    assert_allclose(weighted.groupby(frame["s"]).sum(), 0, atol=1e-8)
    weights = frame[frame["status"] == 1].sort_values("time")["w"]
    assert_allclose(np.average(found.schoenfeld, 0, weights), found.table["coefficient"], 1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("design", ["strata", "all"])
def test_false_alarms_are_rare(design):
    p_values = []
    for seed in range(100):
        frame = designs.table(seed, 600 if design == "all" else 300)
        cohort = designs.cohort(
            designs.case_cohort(frame, seed) if design == "all" else frame, design
        )
        p_values.append([checks.score_ph_p_value(cohort), checks.score_linearity_p_value(cohort)])
    # Of 200 sound tests, 10 ± 3 fall under 0.05.
    assert 2 <= (np.array(p_values) < 0.05).sum() <= 16


@pytest.mark.parametrize("design", ["strata", "all"])
def test_true_faults_are_still_found(design):
    frame = designs.table(n=2000)
    frame = designs.case_cohort(frame, 0) if design == "all" else frame
    assert hw.CoxHDS().fit(designs.cohort(frame, design)).cautions() == ()
    skewed = designs.cohort(frame.assign(m=np.exp(frame["m"])), design)
    assert "log-linearity" in " ".join(hw.CoxHDS().fit(skewed).cautions())
    fading, random = designs.table(n=2500), np.random.default_rng(5)
    later = fading["time"] > 0.2
    fading.loc[later, "time"] = 0.2 + random.exponential(0.5, later.sum())
    fading.loc[later, "status"] = random.integers(4, size=later.sum())
    fading = designs.case_cohort(fading, 0) if design == "all" else fading
    assert "proportional" in " ".join(hw.CoxHDS().fit(designs.cohort(fading, design)).cautions())


@pytest.mark.parametrize("visits", [False, True])
def test_the_prediction_error_by_definition(visits):
    frame = designs.table(4, 130, tied=True).assign(
        status=lambda f: f["status"] * (f["time"] < 0.9)
    )
    frame = designs.with_visits(frame) if visits else frame
    cohort, expected = designs.cohort(frame, "all"), 0
    fold = frame["id"].map(pd.Series(deal_folds(cohort, 2), cohort.subject_labels))
    for number in range(2):
        held, rest = (designs.Definition(frame[(fold == number) == own], "all") for own in (1, 0))
        for t, dying, stratum in held.cases(1):
            risk = np.exp(held.x @ rest.local_beta(t, 0.8))
            expected += held.w[dying] @ np.log(
                held.w * held.at_risk(t) * stratum @ risk / risk[dying]
            )
    # In the cohort's own scale of weights.
    scale, cases = (
        cohort.rows.weight.sum() / frame["w"].sum(),
        frame["w"][frame["status"] == 1].sum(),
    )
    found = prediction_errors(cohort, np.array([0.8]), 2, KERNELS["epanechnikov"])
    assert found.item() == pytest.approx(scale * (expected + cases * np.log(scale)), rel=1e-5)


def test_folds_share_out_each_stratum_s_events():
    frame = designs.with_visits(designs.table(n=300))
    cohort = designs.cohort(frame, "all")
    fold = frame["id"].map(pd.Series(deal_folds(cohort, 5, seed=0), cohort.subject_labels))
    events = frame["status"] == 1
    assert np.ptp(pd.crosstab(frame["s"][events], fold[events]).to_numpy(), axis=1).max() <= 1


def test_small_strata_stay_whole_when_the_bandwidth_is_chosen():
    frame = designs.table(n=300).assign(s=lambda f: np.minimum(f["id"] // 10, 10))
    cohort = designs.cohort(frame, "strata")
    fold = frame["id"].map(pd.Series(folds_with_rivals(cohort, 5), cohort.subject_labels))
    assert fold.groupby(frame["s"]).nunique().tolist() == [1] * 10 + [5]
    assert fold[frame["s"] < 10].value_counts().tolist() == [20] * 5


def test_a_cross_validated_cohort_keeps_its_design():
    cohort = designs.cohort(designs.table(), designs.DESIGNS["all"] | {"group": "s"})
    scored = hw.cross_validated(cohort)
    kept = ["start", "stop", "event", "cause", "weight", "stratum", "group"]
    pd.testing.assert_frame_equal(scored.to_frame()[kept], cohort.to_frame()[kept])
    assert scored.design_remarks(True) == cohort.design_remarks(True)
    curve = hw.bootstrap(hw.CoxHDS(), scored, [0.3], replicates=5, workers=1, progress=False)
    assert curve.failed == 0 and curve.score == "cross-validated"
    assert hw.cross_validated(designs.cohort(designs.table(), {})).statuses.question


def scores(frame, folds=3):
    scored = hw.cross_validated(designs.cohort(frame, "all"), folds)
    return scored.to_frame().iloc[:, -1].sort_index().to_numpy()


def test_each_fold_is_scored_by_the_weighted_stratified_fit_of_the_others():
    frame = designs.table()
    cohort, found = designs.cohort(frame, "all"), scores(frame)
    fold = frame["id"].map(pd.Series(deal_folds(cohort, 3, seed=0), cohort.subject_labels))
    for (number, _), held in frame.groupby([fold, "s"]):
        beta = designs.Definition(frame[fold != number], "all").beta()
        assert np.ptp(found[held.index] - held[["m", "z"]].to_numpy() @ beta) < 1e-7


def test_a_stratum_s_far_off_markers_add_no_noise_to_its_scores():
    frame = designs.table()
    moved = scores(frame.assign(m=frame["m"] + 50 * (frame["s"] == 1))) - scores(frame)
    assert pd.Series(moved).groupby(frame["s"]).agg(np.ptp).max() < 1e-6
    assert moved[frame["s"] == 1].mean() > moved[frame["s"] == 0].mean() + 20


def test_rules_that_count_events_take_the_effective_number():
    frame = designs.table(n=300)
    frame = frame.assign(w=np.where(frame["id"] % 10, 1, 1000))
    assert not is_overfitted(designs.cohort(frame, "strata"))
    assert is_overfitted(designs.cohort(frame, "all"))
