"""Cases by a horizon under competing causes, sampling weights and strata."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.measures.cases_and_controls import CONTROLS, POOLED, TOO_FEW
from hds_widgets.measures.horizon.classification import METHODS
from hds_widgets.survival.censoring_model import censoring_model
from hds_widgets.survival.predictions import cox_risks, predictions

from . import designs
from .designs import ALONE_AND_TOGETHER, as_designed, cohort, sandwich, table

T = 0.75
each_design = pytest.mark.parametrize("design", ALONE_AND_TOGETHER.values(), ids=ALONE_AND_TOGETHER)
both_controls = pytest.mark.parametrize("controls", CONTROLS)


def test_pbc_with_transplant_competing_matches_r():
    path = Path(__file__).parents[1] / "fixtures" / "pbc_competing.csv"
    expected = pd.read_csv(path, index_col="time")
    times = expected.index
    bili, model = (
        hw.datasets.pbc(markers).with_competing("transplant")
        for markers in ("bili", "log(bili) + albumin + age")
    )
    brier = hw.BrierScore("marginal").fit(model)
    for name, fitted in {
        "auc_bili": hw.CumulativeAUC("marginal").fit(bili),
        "auc_model": hw.CumulativeAUC("marginal").fit(model),
        "brier_model": brier,
    }.items():
        curve = fitted.curve(times)
        assert_allclose(curve.estimate, expected[name], atol=0.001, rtol=0)
        assert_allclose(curve.se, expected[f"{name}_se"], rtol=0.03)
    null = brier.null_curve(times).estimate
    assert_allclose(null, expected["brier_null"], atol=1e-7)
    assert_allclose(1 - brier.values(times) / null, expected["ipa_model"], atol=0.001, rtol=0)
    for name, one in {"death": bili, "transplant": bili.for_cause("transplant")}.items():
        everyone_positive = [hw.roc(one, t, censoring="marginal").ppv[0] for t in times]
        assert_allclose(everyone_positive, expected[f"incidence_{name}"], atol=1e-7)


@each_design
@both_controls
@pytest.mark.parametrize("censoring", ["marginal", "conditional"])
def test_auc_and_its_standard_error_follow_the_definition(design, controls, censoring):
    given = table(130, ties=True)
    frame, w, stratum = as_designed(given, design)
    marker, by = ("m", None) if censoring == "marginal" else ("flag", 2 * stratum + frame["flag"])
    if by is not None and "weight" in design:  # which leaves both strata too small for own curves
        given = frame = frame.iloc[:100]
        w, by = w[:100], frame["flag"]
    fitted = hw.CumulativeAUC(censoring, controls=controls).fit(cohort(given, marker, **design))
    curve = fitted.curve([T])

    def slow(w):
        return designs.auc(frame, marker, T, w, controls, by)

    assert_allclose(curve.estimate, slow(w), rtol=1e-10)
    assert_allclose(curve.se, sandwich(slow, w), rtol=1e-4)


@both_controls
def test_a_landmark_judges_those_free_of_every_cause_then(controls):
    frame = table()
    later = frame[frame["time"] > 0.2]
    fitted = hw.CumulativeAUC("marginal", 0.2, controls=controls).fit(cohort(frame, weight="w"))
    assert_allclose(fitted.values([T]), designs.auc(later, "m", T, later["w"], controls))


@each_design
def test_measures_of_risk_follow_the_definition(design):
    frame, w, stratum = as_designed(table(), design)
    causes = (1, 2) if design["competing_value"] else (1,)
    risks = designs.predicted(frame, ["m", "z"], T, w, stratum, causes)
    built, case = cohort(table(), "m + z", **design), designs.roles(frame, T)[0]
    assert_allclose(predictions(built).risks(T), risks[built.rows.source], atol=1e-7)

    def brier(w):
        return np.average((case - risks) ** 2, weights=designs.censoring_weights(frame, T, w))

    fitted = hw.BrierScore("marginal").fit(built)
    curve, incidence = fitted.curve([T]), designs.aalen_johansen(frame, T, w)[0]
    assert_allclose([curve.estimate[0], curve.se[0]], [brier(w), sandwich(brier, w)], rtol=1e-4)
    assert_allclose(fitted.null_curve([T]).estimate, incidence * (1 - incidence))
    assert curve.at_risk[0] == (frame["time"] >= T).sum()
    weight = designs.censoring_weights(frame, T, w)
    for controls in CONTROLS:
        means = [
            np.average(risks, weights=weight * own) for own in designs.roles(frame, T, controls)
        ]
        slope = hw.DiscriminationSlope("marginal", controls=controls).fit(built)
        assert_allclose(slope.values([T]), means[0] - means[1], rtol=1e-6)


@each_design
def test_explained_variation_follows_the_definition(design):
    frame, w, stratum = as_designed(table(60), design)
    causes, sums, before = (1, 2) if design["competing_value"] else (1,), np.zeros(2), 0
    for u in np.sort(frame["time"][designs.roles(frame, T)[0]]):
        risks = designs.predicted(frame, ["m"], u, w, stratum, causes)
        mean, incidence = np.average(risks, weights=w), designs.aalen_johansen(frame, u, w)[0]
        spread = np.average((risks - mean) ** 2, weights=w)
        sums, before = (
            sums + (incidence - before) * np.array([spread, mean * (1 - mean)]),
            incidence,
        )
    fitted = hw.ExplainedVariation().fit(cohort(table(60), **design))
    assert_allclose(fitted.values([T]), sums[0] / sums[1], rtol=1e-6)


def test_several_markers_are_ranked_by_their_incidence_and_a_fixed_score_as_it_is():
    frame, ones = table(), np.ones(150)
    frame["risk"] = designs.predicted(frame, ["m", "z"], T, ones, ones)
    frame["score"] = frame[["m", "z"]] @ designs.coefficients(frame, ["m", "z"], 1, ones, ones)
    built, estimator = cohort(frame, "m + z"), hw.CumulativeAUC("marginal")
    curve = estimator.fit(built).curve([T])
    assert_allclose(curve.estimate, designs.auc(frame, "risk", T, ones))
    assert "ranked by their predicted cumulative incidence" in curve.definition
    assert_allclose(hw.roc(built, T).threshold[-1], frame["risk"].max(), rtol=1e-6)
    fixed = estimator.fit(hw.fixed_score(built))
    assert_allclose(fixed.values([T]), designs.auc(frame, "score", T, ones))
    neighbours = hw.CumulativeAUC("nearest_neighbour").fit
    assert_allclose(neighbours(built).values([T]), neighbours(cohort(frame, "risk")).values([T]))


def test_a_large_cohorts_incidences_are_close_to_the_exact_ones(monkeypatch):
    frame = table(2500)
    # The causes' hazards then have different shapes.
    frame["time"] = np.where(frame["status"] == 2, frame["time"] ** 0.5, frame["time"])
    built, times = cohort(frame, "m + z"), [0.1, 0.5, 1, 2]
    binned = list(map(predictions(built).risks, times))
    monkeypatch.setattr(cox_risks, "EXACT_SUBJECTS", 2500)
    exact = list(map(predictions(built.derive()).risks, times))
    assert 0 < np.abs(np.subtract(binned, exact)).mean() < 0.001
    assert_allclose(np.mean(binned, axis=1), np.mean(exact, axis=1), rtol=0.002)


@both_controls
def test_nearest_neighbours_of_a_binary_marker_are_its_two_aalen_johansen_curves(controls):
    frame = table(ties=True)
    fitted = hw.CumulativeAUC("nearest_neighbour", controls=controls)
    expected = designs.auc(frame, "flag", T, frame["w"], controls, frame["flag"])
    assert_allclose(fitted.fit(cohort(frame, "flag", weight="w")).values([T]), expected)


def slow_table(frame, method, w, controls):
    """The cases and the controls (lines) among the negative and the positive."""
    case, control = designs.roles(frame, T, controls)
    unknown = ((frame["status"] == 0) & (frame["time"] <= T)).to_numpy()
    flags = np.eye(2)[frame["flag"]]
    if method in ("complete_case", "censored_as_controls"):
        return np.array([case, control | (unknown & (method != "complete_case"))]) * w @ flags
    overall, conditional = (
        np.array([case, control]) * designs.censoring_weights(frame, T, w, by) @ flags
        for by in (None, frame["flag"])
    )
    if method == "partial_bayes":
        conditional[:, 0] = overall.sum(axis=1) - conditional[:, 1]
    return overall if method == "overall_weights" else conditional


@both_controls
@pytest.mark.parametrize("method", METHODS)
def test_every_method_of_classification_has_its_competing_form(method, controls):
    frame = table(60, ties=True)
    w = frame["w"].to_numpy(float)
    built = cohort(frame, "flag", weight="w")
    result = hw.classification(built, T, method=method, controls=controls)

    def fractions(w):
        counts = slow_table(frame, method, w, controls)
        return counts[:, 1] / counts.sum(axis=1)

    assert_allclose(result.table[:2], slow_table(frame, method, w, controls) / w.mean())
    assert_allclose([result.tpf_se, result.fpf_se], sandwich(fractions, w), rtol=1e-4)
    assert ("competing event" in result.table.index) == (controls == "event_free")
    assert ("free of every cause" in result.definition) == (controls == "event_free")


@both_controls
def test_predictive_values_are_absolute_risks_whoever_the_controls_are(controls):
    frame = table()
    (case, free), (ppv, _) = (
        designs.aalen_johansen(part, T, part["w"]) for _, part in frame.groupby("flag")
    )
    built, npv = cohort(frame, "flag", weight="w"), free if controls == "event_free" else 1 - case
    result, point = (
        hw.classification(built, T, controls=controls),
        hw.roc(built, T, controls=controls),
    )
    assert_allclose([result.ppv, result.npv], [ppv, npv])
    assert_allclose(point.at(0)[["ppv", "npv"]], [ppv, npv])


def test_paired_classifications_have_a_design_based_error():
    frame = table(60).assign(other=lambda frame: (frame["z"] > 0) * 1)
    new, old = (hw.classification(cohort(frame, one, weight="w"), T) for one in ("flag", "other"))

    def difference(w):
        tables = [
            slow_table(frame.assign(flag=frame[one]), "conditional_weights", w, "non_cases")
            for one in ("flag", "other")
        ]
        return np.subtract(*(counts[:, 1] / counts.sum(axis=1) for counts in tables))

    assert_allclose(new.compare(old)["se"], sandwich(difference, frame["w"]), rtol=1e-4)
    with pytest.raises(hw.DataError, match="same controls"):
        new.compare(hw.classification(old.cohort, T, controls="event_free"))


def test_calibration_observes_aalen_johansen_with_its_variance():
    frame = table(90, ties=True)
    frame["risk"] = np.where(frame["flag"], 0.5, 0.2)
    result = hw.calibration(cohort(frame, weight="w"), T, risks=frame["risk"], groups=10)
    statistic = 0
    for (risk, part), line in zip(frame.groupby("risk"), result.table.itertuples(), strict=True):
        observed = designs.aalen_johansen(part, T, part["w"])[0]
        se = sandwich(lambda w, part=part: designs.aalen_johansen(part, T, w)[0], part["w"])
        assert_allclose([line.subjects, line.observed], [len(part), observed])
        statistic += ((observed - risk) / se) ** 2 * observed * (1 - observed) / (risk * (1 - risk))
    assert_allclose(result.statistic, statistic, rtol=1e-4)


def estimates(built, marginal_only=False):
    kinds = ["marginal"] if marginal_only else ["marginal", "conditional"]
    measures = [kind(one) for kind in (hw.CumulativeAUC, hw.DiscriminationSlope) for one in kinds]
    values = [one.fit(built).values([T])[0] for one in (*measures, hw.ExplainedVariation())]
    errors = [hw.BrierScore(one).fit(built).curve([T]).se[0] for one in kinds]
    tested = hw.classification(built, T, threshold=0)
    return [*values, *errors, *tested.table.to_numpy().ravel(), hw.calibration(built, T).statistic]


def test_neither_the_scale_of_the_weights_nor_the_order_of_the_rows_matters():
    frame, design = table(300, ties=True), ALONE_AND_TOGETHER["all"]
    other = frame.assign(w=frame["w"] * 1e-4).sample(frac=1, random_state=0)
    assert_allclose(*(estimates(cohort(one, "m + z", **design)) for one in (frame, other)), 1e-7)


def test_one_stratum_and_equal_weights_change_nothing():
    frame = table().assign(w=7.5, site="a")
    assert estimates(cohort(frame, weight="w", strata="site")) == estimates(cohort(frame))


def test_whole_weights_give_the_estimates_of_repeated_rows():
    frame = table().assign(risk=lambda frame: 1 / (1 + np.exp(1 - frame["m"])))
    repeated = frame.loc[frame.index.repeat(frame["w"])].reset_index(drop=True)
    results = []
    for data, design in ((frame, {"weight": "w"}), (repeated, {"allow": "times"})):
        built, given = cohort(data, **design), {"risks": data["risk"]}
        measures = hw.BrierScore("marginal", **given), hw.DiscriminationSlope("marginal", **given)
        table_ = hw.calibration(built, T, groups=2, **given).table[["predicted", "observed"]]
        results.append([*(one.fit(built).values([T])[0] for one in measures), *np.ravel(table_)])
    assert_allclose(*results)


def test_too_few_cases_are_counted_by_their_effective_number():
    frame = table()
    cases = frame.index[designs.roles(frame, T)[0]]
    frame.loc[cases[:2], "w"] = 200
    assert len(cases) > 30
    curve = hw.CumulativeAUC("marginal").fit(cohort(frame, weight="w")).curve([T])
    assert np.isnan(curve.se[0]) and TOO_FEW in curve.note[0]


def test_censoring_groups_follow_the_effective_number_and_large_strata():
    frame = table(1000)

    def groups(**design):
        built = cohort(frame, **design)
        group = censoring_model(built, True).stratum
        return frame["site"].iloc[built.rows.source].groupby(group).agg(frozenset).value_counts()

    frame["w"] = np.where(frame.index % 10, 1, 30)  # worth 167 subjects
    assert (groups().sum(), groups(weight="w").sum()) == (10, 6)
    frame["site"] = np.repeat([0, 1, 2, 3], [729, 211, 30, 30])
    assert groups(strata="site").to_dict() == {
        frozenset({0}): 9, frozenset({1}): 6, frozenset({2, 3}): 4,
    }  # fmt: skip


def test_censoring_that_differs_by_stratum_is_allowed_for_until_a_stratum_ends():
    random, n = np.random.default_rng(0), 20_000
    site, m = random.integers(2, size=n), random.normal(size=n)
    event = random.exponential(size=n) / (np.where(site, 1.5, 0.2) * np.exp(m / 2))
    lost = np.minimum(random.exponential(size=n) / np.where(site, 1.5, 0.05), np.where(site, 1, 3))
    frame = pd.DataFrame(
        {"time": np.minimum(event, lost), "status": event < lost, "m": m, "s": site}
    )
    pooled, within = (
        hw.Cohort(frame, time="time", event="status", markers="m", strata=name)
        for name in (None, "s")
    )
    truth = np.mean(event <= 0.9)
    assert (
        abs(hw.roc(within, 0.9).ppv[0] - truth) < 0.01 < 0.03 < truth - hw.roc(pooled, 0.9).ppv[0]
    )
    late = hw.roc(within, 1.5)
    assert (hw.roc(within, 0.9).note, late.note) == ("", POOLED)
    assert late.auc == hw.roc(pooled, 1.5).auc
    assert POOLED in hw.classification(within, 1.5, threshold=0).note
    assert cox_risks.FLAT in hw.BrierScore().fit(within).curve([1.5]).note[0]


@pytest.mark.parametrize(
    "measure",
    [
        hw.CumulativeAUC().fit,
        hw.BrierScore().fit,
        hw.DiscriminationSlope().fit,
        hw.ExplainedVariation().fit,
        hw.IncidentAUC(static_horizon=1).fit,
        lambda built: hw.roc(built, T),
        lambda built: hw.calibration(built, T),
        lambda built: hw.classification(built, T, threshold=0),
    ],
)
def test_absolute_risks_ask_which_statuses_compete(measure):
    unsettled = cohort(table(), competing_value=None)
    with pytest.raises(hw.DataError, match="competing_value="):
        measure(unsettled)
    assert measure(unsettled.with_competing([])) is not None


def test_unknown_controls_are_refused():
    for definition in ("cumulative/dynamic", "incident/dynamic"):
        with pytest.raises(ValueError, match="non_cases, event_free"):
            hw.roc(cohort(table()), T, definition=definition, controls="all")
