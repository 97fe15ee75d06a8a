"""A Cox-based curve says when its model fails a test, or rests on a few subjects."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import proportional_hazard_test
from scipy.stats import chi2, rankdata

import hds_widgets as hw
from hds_widgets.cox import checks as cox_checks
from hds_widgets.measures.hds import cox as cox_hds

from .. import samples, slow

CONSTANT = [hw.CoxHDS, hw.RiskSetHDS, hw.PartialLikelihoodHDS]
QUICK = {"replicates": 5, "workers": 1, "progress": False}


def skewed():
    return samples.cohort(samples.table(n=600).assign(m=lambda f: np.exp(f["m"])))


def with_typos(values, n=1000):
    """Subjects P0, P1 and so on, with middling follow-up, have these values."""
    frame = samples.table(n=n).assign(id=[f"P{number}" for number in range(n)])
    frame.loc[: len(values) - 1, "m"] = values
    frame.loc[: len(values) - 1, "time"] = np.linspace(0.4, 1.2, len(values))
    return frame


def slow_linearity_p_value(data, values):
    """The score test from Efron's sums, one event at a time."""
    rank = (rankdata(values) - 0.5) / len(values)
    terms = [np.cos(np.pi * k * rank) for k in range(1, min(4, len(set(values)) - 1))]
    x = np.column_stack([data.x, *terms])
    risk, gradient, information = np.exp(data.x @ slow.cox(data)), x[data.event].sum(axis=0), 0
    for t in data.event_times:
        dying = data.dying(t)
        for share in np.arange(dying.sum()) / dying.sum():
            weight = risk * (data.at_risk(t) - share * dying)
            gradient -= np.average(x, axis=0, weights=weight)
            information += np.cov(x.T, aweights=weight, ddof=0)
    return chi2.sf(gradient @ np.linalg.solve(information, gradient), len(terms))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", "tied", "three values", "visits"])
def test_linearity_by_definition(kind):
    if kind == "visits":
        frame = samples.visit_rows()
        cohort = samples.row_cohort(frame, "mz")
    else:
        frame = samples.table(tied=kind == "tied")
        if kind == "three values":
            frame["m"] = np.digitize(frame["m"], [-0.5, 0.8])
        cohort = samples.cohort(frame, "mz")
    data = slow.Data.of(frame, "mz")
    assert hw.diagnostics(cohort).table["linearity_p_value"].tolist() == pytest.approx(
        [slow_linearity_p_value(data, values) for values in data.x.T], abs=1e-5
    )
    assert cox_checks.score_linearity_p_value(cohort) == pytest.approx(
        slow_linearity_p_value(data, data.x @ slow.cox(data)), abs=1e-5
    )


def test_a_model_with_no_room_for_a_bend_is_not_tested():
    frame = samples.table(n=200).assign(a=lambda f: f["m"] > 0, b=lambda f: f["m"] > 1)
    cohort = samples.cohort(frame, "ab")
    assert hw.diagnostics(cohort).table["linearity_p_value"].isna().all()
    assert np.isnan(cox_checks.score_linearity_p_value(cohort))


def test_proportional_hazards_of_the_score_agree_with_lifelines():
    frame = samples.table(n=150)
    score = CoxPHFitter().fit(frame, "time", "event").predict_log_partial_hazard(frame)
    alone = frame[["time", "event"]].assign(score=score)
    peer = proportional_hazard_test(CoxPHFitter().fit(alone, "time", "event"), alone, "km")
    assert cox_checks.score_ph_p_value(samples.cohort(frame, "mz")) == pytest.approx(
        peer.p_value[0], abs=1e-3
    )


def test_a_weight_counts_as_copies_of_the_subject():
    cohort = samples.cohort(samples.table(n=400))
    doubled = cohort.derive(rows=replace(cohort.rows, weight=np.full(400, 2.0)))
    for test, freedom in (cox_checks.score_ph_p_value, 1), (cox_checks.score_linearity_p_value, 3):
        assert chi2.isf(test(doubled), freedom) == pytest.approx(
            2 * chi2.isf(test(cohort), freedom)
        )


@pytest.mark.parametrize("kind", [*CONSTANT, hw.LocalCoxHDS])
def test_a_skewed_marker_fails_log_linearity(kind):
    curve = kind().fit(skewed()).curve([0.5, 99])
    assert any("log-linearity" in text for text in curve.cautions)
    assert all(text.endswith(".") and "Use SmoothHDS" in text for text in curve.cautions)
    assert "log-linearity" in curve.note[0] and curve.note[1] == "nobody is at risk"
    assert "SmoothHDS" in repr(curve).split("estimate")[0]
    figure = hw.figure(curve)
    assert "model in doubt" in figure.axes[0].get_legend().get_texts()[0].get_text()
    assert "log-linearity" in figure.caption and "Smooth" not in figure.caption


def test_diagnostics_blame_the_skewed_marker_alone():
    frame = samples.table(n=600).assign(m=lambda f: np.exp(f["m"]))
    p_values = hw.diagnostics(samples.cohort(frame, "mz")).table["linearity_p_value"]
    assert p_values["m"] < 1e-6 and p_values["z"] > 0.01


def test_a_fading_effect_troubles_all_but_the_local_model():
    random = np.random.default_rng(0)
    m = random.normal(size=1000)
    early, late = random.exponential(np.exp(-1.2 * m)), 0.4 + random.exponential(size=1000)
    frame = pd.DataFrame({"m": m, "time": np.where(early < 0.4, early, late), "event": True})
    for cohort in (hw.datasets.veteran(), samples.cohort(frame)):
        for kind in CONSTANT:
            assert "proportional hazards" in kind().fit(cohort).cautions()[-1]
        assert hw.LocalCoxHDS().fit(cohort).cautions() == ()


@pytest.mark.parametrize("values", [[99], [-99], [99] * 2, [99] * 5, [9999, 99, -99]], ids=str)
def test_typing_errors_are_named(values):
    frame = with_typos(values)
    cohort = samples.cohort(frame, subject="id")
    fitted, checked = hw.CoxHDS().fit(cohort), hw.diagnostics(cohort)
    labels = frame["id"][: len(values)]
    assert set(checked.influential) == set(labels)
    curve = fitted.curve([0.5])
    assert all(label in curve.cautions[0] and label in checked.cautions[0] for label in labels)
    for shown in (repr(curve), repr(checked)):
        assert "outlying" in shown and "labelled" not in shown
    saved = [*fitted.cautions(name_subjects=False), curve.note[0], str(curve.to_frame().attrs)]
    assert "outlying" in saved[0] and "outlying" in curve.note[0] and "P0" not in "".join(saved)


@pytest.mark.parametrize(
    "kind",
    [
        hw.SmoothHDS,
        hw.CoxHDS,
        hw.MutualInformation,
        hw.CumulativeAUC,
        hw.BrierScore,
        hw.IncidentAUC,
    ],
)
def test_a_typing_error_that_spoils_the_score_is_named_by_every_measure(kind):
    cohort = samples.cohort(with_typos([99]), "mz", subject="id")
    for judged in cohort, hw.cross_validated(cohort, folds=3):
        curve = kind().fit(judged).curve([0.5])
        assert "(labelled P0)" in curve.cautions[0] and "Correct any" in curve.cautions[0]
        assert "outlying" in curve.note[0] and "Smooth" not in curve.note[0]
    assert not kind().fit(samples.cohort(samples.table(n=1000), "mz")).cautions()


def test_a_typing_error_is_noted_under_the_tables_of_what_is_no_curve():
    cohort = samples.cohort(with_typos([99]), "mz", subject="id")
    for result in (
        hw.concordance(cohort),
        hw.calibration(cohort, 0.5),
        hw.hazard_ratios(cohort),
        hw.diagnostics(cohort),
    ):
        note = str(hw.table(result))
        assert " ".join(note.split()).count("rests on 1 outlying subject") == 1 and "P0" not in note


def test_one_marker_with_a_typing_error_troubles_only_what_fits_a_cox_model_to_it():
    cohort = samples.cohort(with_typos([99]))
    for estimator in hw.BrierScore(), hw.IncidentAUC():
        assert "outlying" in estimator.fit(cohort).curve([0.5]).note[0]
    own_risks = hw.BrierScore(risks=np.full(1000, 0.4))
    for estimator in hw.SmoothHDS(), hw.CumulativeAUC(), hw.IncidentAUC("mean_rank"), own_risks:
        assert not estimator.fit(cohort).cautions()


def test_the_incident_auc_of_a_skewed_marker_points_to_the_ranks():
    (caution, *_) = hw.IncidentAUC().fit(skewed()).cautions()
    assert "Use method='mean_rank'" in caution


def test_a_low_value_in_the_first_case_is_named():
    frame = with_typos([-99])
    frame.loc[0, ["time", "event"]] = 1e-9, True
    assert list(hw.diagnostics(samples.cohort(frame, subject="id")).influential) == ["P0"]


def test_an_outlier_with_many_visits_is_one_subject():
    frame = samples.visit_rows(n=200)
    subject = frame["id"].value_counts().idxmax()
    frame.loc[frame["id"] == subject, "m"] += 99
    assert list(hw.diagnostics(samples.row_cohort(frame)).influential) == [subject]


def test_an_outlier_that_moves_nothing_is_not_named():
    frame = with_typos([-99]).assign(event=lambda f: f["event"] & (f["id"] != "P0"))
    assert hw.diagnostics(samples.cohort(frame)).influential.empty


def test_sound_and_tiny_cohorts_are_left_in_peace(pbc):
    tiny = [samples.cohort(samples.table(seed, 25)) for seed in range(20)]
    for cohort in (pbc, hw.datasets.antolini(), samples.cohort(samples.data_a()), *tiny):
        assert hw.CoxHDS().fit(cohort).curve().cautions == ()
    assert hw.NonparametricHDS().fit(skewed()).cautions() == ()


@pytest.mark.slow
@pytest.mark.parametrize("tied", [False, True])
def test_false_alarms_are_rare(tied):
    cohorts = (samples.cohort(samples.table(seed, 200, tied), "mz") for seed in range(150))
    # Two tests at 1% make 3 expected, and more than 8 has a chance of 1 in 300.
    assert sum(bool(hw.CoxHDS().fit(cohort).cautions()) for cohort in cohorts) <= 8


def test_resampling_keeps_the_cautions():
    cohort = skewed()
    plain = hw.CoxHDS().fit(cohort).curve([0.5])
    banded = hw.bootstrap(hw.CoxHDS(), cohort, [0.5], **QUICK)
    assert (banded.cautions, banded.note[0]) == (plain.cautions, plain.note[0])
    ratio = hw.compare(hw.CoxHDS(), samples.cohort(samples.table(n=600)), cohort, [0.5], **QUICK)
    assert ratio.cautions == tuple(f"Old markers: {text}" for text in plain.cautions)
    assert ratio.note[0] == f"old markers: {plain.note[0]}"


def test_values_run_no_checks():
    with patch.object(cox_hds, "cautions", side_effect=AssertionError):
        hw.CoxHDS().fit(skewed()).values(np.array([0.5]))
