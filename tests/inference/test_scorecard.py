"""The scorecard's numbers, against R, scikit-survival, slow definitions and the single estimators."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.folds import deal_folds
from hds_widgets.core.resampling import resample
from hds_widgets.inference.scorecard.judged import FLATTERED, NO_CHECK
from hds_widgets.survival.score import score, with_score
from tests import samples
from tests.measures import designs

T = 0.75
NUMBERS = ["estimate", "se", "lower", "upper"]
each_design = pytest.mark.parametrize(
    "design", designs.ALONE_AND_TOGETHER.values(), ids=designs.ALONE_AND_TOGETHER
)


def lines(frame, model, measure):
    return frame[(frame["model"] == model) & (frame["measure"] == measure)]


def test_the_ipa_of_pbc_with_transplant_competing_is_rs():
    expected = pd.read_csv(Path(__file__).parents[1] / "fixtures" / "pbc_competing.csv")
    models = {"bili": "bili", "model": "log(bili) + albumin + age"}
    pbc = hw.datasets.pbc().with_competing("transplant")
    frame = hw.scorecard(pbc, models, expected["time"], censoring="marginal").to_frame()
    for column in ("auc_bili", "auc_model", "brier_model", "ipa_model"):
        measure, model = column.split("_")
        assert_allclose(lines(frame, model, measure)["estimate"], expected[column], atol=0.001)
    null = lines(frame, "model", "brier_null")["estimate"]
    assert_allclose(null, expected["brier_null"], atol=1e-7)


def test_the_concordances_of_bilirubin_are_rs():
    measures = ["harrell_c", "uno_c"]
    card = hw.scorecard(hw.datasets.pbc(), {"bili": "bili"}, [3000.5], measures=measures)
    expected = [[0.79396, 0.01965], [0.76231, 0.02384]]
    assert_allclose(card.to_frame()[["estimate", "se"]], expected, atol=1e-5)


def test_contrasts_and_calibration_are_rs():
    """riskRegression 2026.03.11's Score, and a glm with a cloglog link under prodlim's weights."""
    table = hw.datasets.table("pbc").head(312)
    models = {
        "old": 1 / (1 + np.exp(-3.5 + 1.2 * table["albumin"])),
        "new": 1 / (1 + np.exp(1.5 - 1.2 * np.log(table["bili"]))),
    }
    cohort = hw.Cohort(
        table, time="time", event="status", event_value=2, competing_value=1, markers=["age"]
    )
    card = hw.scorecard(cohort, models, [2000.5], censoring="marginal")
    contrasts = card.contrasts().set_index("measure").loc[["auc", "brier"]]
    assert_allclose(contrasts["estimate"], [0.093080617, -0.040805656], atol=1e-8)
    assert_allclose(contrasts["se"], [0.03449044, 0.0104428237], rtol=0.005)
    assert_allclose(contrasts["p_value"], [0.0069603214, 9.3244113e-05], rtol=0.05)
    own = card.to_frame().query("model == 'new'").set_index("measure")["estimate"]
    found = own[["ipa", "observed_expected", "calibration_slope"]]
    assert_allclose(found, [0.35823291, 0.86846491, 1.411911929], atol=1e-7)
    smooth = card.calibration(2000.5).query("model == 'new'")["observed"]
    assert_allclose(smooth.iloc[[0, -1]], [0.01705011, 0.95891612], atol=1e-7)


def test_a_forest_has_scikit_survivals_c_and_brier_score():
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.metrics import brier_score, concordance_index_censored
    from sksurv.util import Surv

    old, new, times = samples.table(1, 200), samples.table(2, 200), [0.5, 1, 2]
    outcomes = [Surv.from_dataframe("event", "time", one) for one in (old, new)]
    forest = RandomSurvivalForest(10, random_state=0).fit(old[["m", "z"]], outcomes[0])
    card = hw.scorecard(samples.cohort(new, ["m", "z"]), {"F": forest}, times, censoring="marginal")
    survival = [curve(times) for curve in forest.predict_survival_function(new[["m", "z"]])]
    brier = brier_score(outcomes[1], outcomes[1], survival, times)[1]
    harrell = concordance_index_censored(new["event"], new["time"], forest.predict(new[["m", "z"]]))
    frame = card.to_frame()
    assert_allclose(lines(frame, "F", "brier")["estimate"], brier)
    assert_allclose(lines(frame, "F", "harrell_c")["estimate"], harrell[0])
    assert np.isfinite(frame[NUMBERS]).all(axis=None) and set(frame["score"]) == {"supplied"}


@each_design
def test_the_numbers_are_the_estimators_own(design):
    cohort, times = designs.cohort(designs.table(ties=True), ["m", "z"], **design), [0.5, 1]
    alone = cohort.select(["m"])
    card = hw.scorecard(cohort, {"alone": "m", "both": "m + z"}, times)
    frame, brier = card.to_frame(), hw.BrierScore().fit(cohort)
    for measure, curve in {
        "hds": hw.SmoothHDS().fit(cohort).curve(times),
        "information": hw.MutualInformation().fit(cohort).curve(times),
        "brier": brier.curve(times),
        "brier_null": brier.null_curve(times),
        "harrell_c": hw.concordance(cohort),
    }.items():
        assert_allclose(lines(frame, "both", measure)[NUMBERS], curve.to_frame()[NUMBERS])
    auc = hw.CumulativeAUC().fit(alone).curve(times).to_frame()
    assert_allclose(lines(frame, "alone", "auc")[NUMBERS], auc[NUMBERS])
    gain = hw.concordance(cohort, against=alone).to_frame()[NUMBERS]
    assert_allclose(lines(card.contrasts(), "both", "harrell_c")[NUMBERS], gain)


def by_definition(frame, risks, w):
    """The AUC, Brier score, IPA, log of observed over expected, slope and net benefit at 0.3."""
    weight, case = designs.censoring_weights(frame, T, w), designs.roles(frame, T)[0]
    incidence = designs.aalen_johansen(frame, T, w)[0]
    brier = np.average((case - risks) ** 2, weights=weight)
    tpf, fpf = (np.average(risks > 0.3, weights=weight * group) for group in (case, ~case))
    x, beta = np.c_[np.ones(len(w)), np.log(-np.log1p(-risks))], np.array([0.0, 1])
    for _ in range(60):  # Fisher's scoring
        hazard = np.exp(x @ beta)
        p, rise = -np.expm1(-hazard), hazard * np.exp(-hazard)
        scaled = x.T * weight * hazard / p
        beta += np.linalg.solve(scaled * rise @ x, scaled @ (case - p))
    return np.array([
        designs.pairs_won(risks, weight * case, weight * ~case), brier,
        1 - brier / (incidence * (1 - incidence)), np.log(incidence / np.average(risks, weights=w)),
        beta[1], tpf * incidence - fpf * (1 - incidence) * 0.3 / 0.7,
    ])  # fmt: skip


def test_measures_of_risk_and_their_errors_follow_the_definitions():
    frame = designs.table(60, ties=True)
    w, cohort = frame["w"].to_numpy(float), designs.cohort(frame, weight="w")
    old, new = (1 / (1 + np.exp(1 - frame["m"] - share * frame["z"])) for share in (0.8, 0))
    measures = ["auc", "brier", "ipa", "observed_expected", "calibration_slope", "net_benefit"]
    card = hw.scorecard(
        cohort, {"old": old, "new": new}, [T], measures=measures, thresholds=[0.3],
        censoring="marginal",
    )  # fmt: skip

    def both(w):
        first, second = (by_definition(frame, risks.to_numpy(), w) for risks in (new, old))
        return np.append(first, first - second)

    found = pd.concat([card.to_frame().query("model == 'new'"), card.contrasts()])
    is_ratio = found["measure"] == "observed_expected"
    assert_allclose(np.where(is_ratio, np.log(abs(found["estimate"])), found["estimate"]), both(w))
    se = np.where(is_ratio, found["se"] / found["estimate"], found["se"])
    assert_allclose(se, designs.sandwich(both, w), rtol=1e-3)


def test_the_net_benefit_follows_from_the_roc_curve():
    pbc = hw.datasets.pbc()
    card = hw.scorecard(pbc, {"all": pbc}, [2000], measures="net_benefit", thresholds=[0.25])
    risks = hw.BrierScore().fit(pbc).predictions_.risks(2000)
    roc = hw.roc(pbc, 2000).to_frame()
    tpf, fpf = roc.loc[: score(pbc)[risks <= 0.25].max(), ["tpf", "fpf"]].iloc[-1]
    incidence = roc["ppv"].iloc[0]
    expected = tpf * incidence - fpf * (1 - incidence) / 3
    assert card.to_frame()["estimate"].item() == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["all", "visits"])
def test_the_surfaces_errors_correlate_as_a_bootstraps_do(kind):
    if kind == "visits":
        frame = samples.visit_rows(n=500).eval("other = m + 0.6 * z")
        cohort = samples.row_cohort(frame, ["m", "other"])
    else:
        frame = designs.table(700).eval("other = m + 0.6 * z")
        cohort = designs.cohort(frame, ["m", "other"], **designs.ALONE_AND_TOGETHER[kind])
    card = hw.scorecard(
        cohort, {"m": "m", "other": "other"}, [0.5], measures=["hds", "information"]
    )
    random, draws = np.random.default_rng(0), []
    for _ in range(60):
        drawn = resample(cohort, random.poisson(size=cohort.n_subjects).astype(float))
        scores = [with_score(drawn, m, "m", "marker") for m in drawn.rows.markers.T]
        kinds = hw.SmoothHDS, hw.MutualInformation
        draws.append([[kind().fit(one).values([0.5])[0] for one in scores] for kind in kinds])
    for scores, resampled in zip(card.scores, np.log(draws).transpose(1, 2, 0), strict=True):
        # Fisher's z of 60 draws has a standard error of 0.13.
        gap = np.arctanh(scores.correlations[0, 0, 1]) - np.arctanh(np.corrcoef(resampled)[0, 1])
        assert abs(gap) < 0.4


@each_design
def test_cross_validated_risks_come_whole_from_the_other_folds(design):
    frame, w, stratum = designs.as_designed(designs.table(120), design)
    cohort = designs.cohort(frame, ["m", "z"], **design)
    fold = pd.Series(deal_folds(cohort, 3, 0), cohort.subject_labels).loc[frame.index].to_numpy()
    risks, causes = np.empty(len(frame)), (1, 2) if design["competing_value"] else (1,)
    for number in range(3):
        others = np.where(fold == number, 1e-12, w)
        held = designs.predicted(frame, ["m", "z"], T, others, stratum, causes)
        risks[fold == number] = held[fold == number]
    card = hw.scorecard(
        cohort, {"here": "m + z", "by hand": risks}, [T], folds=3, censoring="marginal",
        measures=["brier", "observed_expected", "calibration_slope"],
    )  # fmt: skip
    here, by_hand = (part for _, part in card.to_frame().groupby("model", sort=False))
    # A risk within rounding of 1 costs the slope some digits.
    assert_allclose(here[NUMBERS], by_hand[NUMBERS], atol=1e-5)
    assert set(here["score"]) == {"cross-validated"}


def test_cross_validation_shows_the_overfitting_that_an_apparent_fit_hides():
    noise = samples.noise_on_pbc()
    models = {"apparent": noise, "honest": hw.cross_validated(noise)}
    frame = hw.scorecard(noise, models, [2000], measures=["ipa", "calibration_slope"]).to_frame()
    ipa, slope, honest_ipa, honest_slope = frame.itertuples()
    assert ipa.estimate > 0 > honest_ipa.estimate and honest_slope.upper < 0.7 < slope.upper
    assert (ipa.note, slope.note, honest_ipa.note) == (FLATTERED, NO_CHECK, "")


def test_row_order_time_unit_and_scale_of_weights_change_nothing():
    frame = designs.table(ties=True)
    other = frame.sample(frac=1, random_state=1).assign(time=24 * frame["time"], w=frame["w"] / 7)

    def numbers(frame, time):
        cohort = designs.cohort(frame, ["m", "z"], weight="w", strata="site")
        risks = 1 / (1 + np.exp(-frame["m"]))
        models = {"z": "z", "formula": "flag + z", "all": ["m", "z"], "risks": risks}
        card = hw.scorecard(cohort, models, [time], data=frame, folds=4)
        return pd.concat([card.to_frame(), card.contrasts()])[NUMBERS]

    assert_allclose(numbers(frame, T), numbers(other, 24 * T), rtol=1e-5, atol=1e-8)


def test_a_model_against_itself_and_the_other_way_round():
    pbc = hw.datasets.pbc()
    card = hw.scorecard(pbc, {"a": "age + edema", "b": pbc, "c": ["edema", "age"]}, [1100])
    same = card.contrasts().query("model == 'c' and against == 'a'")
    assert_allclose(same[["lower", "upper"]].T, [same["contrast"] == "ratio"] * 2, atol=1e-6)
    assert (same["p_value"] > 0.99).all()
    there = card.contrasts("a").query("model == 'b'")
    back = card.contrasts("b").query("model == 'a'")
    flipped = np.where(back["contrast"] == "ratio", 1 / back["upper"], -back["upper"])
    assert_allclose(there["lower"], flipped)
    assert_allclose(there["p_value"], back["p_value"])


def test_a_value_does_not_depend_on_the_other_times_or_models():
    pbc = hw.datasets.pbc()
    many = hw.scorecard(pbc, {"age": "age", "all": pbc}, [3000, 500, 1100, 9000])
    one = hw.scorecard(pbc, {"all": pbc}, [1100]).to_frame()
    frame = many.to_frame()
    assert_allclose(
        frame.query("model == 'all' and time not in (500, 3000, 9000)")[NUMBERS], one[NUMBERS]
    )
    again = pickle.loads(pickle.dumps(many)).at([1100]).to_frame().query("model == 'all'")
    assert_allclose(again[NUMBERS], one[NUMBERS])
    late = frame.query("time == 9000")
    assert late["estimate"].isna().all() and (late["note"] != "").all()


def test_the_null_brier_scores_interval_is_no_point_where_half_have_had_the_event():
    frame = pd.DataFrame({"time": np.arange(1, 101), "event": 1, "m": np.arange(100) % 7})
    null = hw.BrierScore().fit(samples.cohort(frame)).null_curve([50])
    low = 1 / (1 + np.exp(1.959964 * 0.05 / 0.25))
    assert_allclose([null.lower[0], null.estimate[0], null.upper[0]], [low * (1 - low), 0.25, 0.25])


@pytest.mark.parametrize("folds", [10, 200])
def test_folds_add_no_signal_to_discrete_markers(folds):
    frame = samples.table(3, 200).eval("a = m > 0\nb = z > 0")
    cohort = samples.cohort(frame, ["a", "b"])
    for kind in (hw.SmoothHDS, hw.MutualInformation):
        apparent, validated = (
            kind().fit(one) for one in (cohort, hw.cross_validated(cohort, folds))
        )
        assert_allclose(validated.values([0.3, 1]), apparent.values([0.3, 1]), rtol=0.01)


@each_design
def test_a_cox_model_is_ranked_by_the_risks_that_its_brier_score_judges(design):
    cohort = designs.cohort(designs.table(), ["m", "z"], **design)
    # One cause without strata needs only the score, whose folds' baselines do not blur it.
    for folds in (None, 3) if cohort.rows.has_competing or "strata" in design else (None,):
        options = {"measures": "auc", "censoring": "marginal"}
        card = hw.scorecard(cohort, {"cox": cohort}, [T], folds=folds, **options)
        risks = pd.Series(card.lineup.risks(T)["cox"], cohort.subject_labels[cohort.rows.subject])
        given = hw.scorecard(cohort, {"given": risks}, [T], **options)
        assert_allclose(card.to_frame()[NUMBERS], given.to_frame()[NUMBERS])
