"""Fitted models as ``model=``, against their own predictions taken a row at a time."""

import pickle
import warnings

import lifelines
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import hds_widgets as hw

from .. import samples
from .supplied import (
    auc_by_definition,
    brier,
    brier_by_definition,
    cohort_of,
    one_by_one,
    two_sites,
    weighted,
)

SITES = two_sites()
X, Y = SITES[["x", "site"]], Surv.from_arrays(SITES["event"] == 1, SITES["time"])


def fit(fitter, frame=SITES, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return fitter.fit(frame, "time", "event", **options)


def test_a_stratified_model_reaches_the_right_subjects():
    model, cohort = fit(CoxPHFitter(), strata=["site"]), cohort_of(SITES)
    risks = one_by_one(model, SITES, 10, SITES["time"])
    assert brier(cohort, model=model) == pytest.approx(brier_by_definition(SITES, risks))
    assert round(brier(cohort_of(SITES, ["x"]), model=model, data=SITES), 3) == 0.138
    case, weight = weighted(SITES, 10)
    slope = hw.DiscriminationSlope("marginal", model=model).fit(cohort).values([10])[0]
    means = [np.average(risks, weights=weight * role) for role in (case, ~case)]
    assert slope == pytest.approx(means[0] - means[1])
    table = hw.calibration(cohort, 10, groups=2, model=model).table
    assert_allclose(table["predicted"], np.sort(risks).reshape(2, -1).mean(axis=1))


def test_several_strata_of_any_type():
    frame = SITES.assign(site=SITES["site"].map({0: "south", 1: "north"}), early=SITES.index < 20)
    model = fit(CoxPHFitter(), frame, strata=["site", "early"])
    risks = one_by_one(model, frame, 10, frame["time"])
    found = brier(cohort_of(frame, ["x"]), model=model, data=frame)
    assert found == pytest.approx(brier_by_definition(frame, risks))
    with pytest.raises(hw.DataError, match="no baseline for the strata"):
        brier(cohort_of(frame, ["x"]), model=model, data=frame.replace("north", "west"))


SPLINE = {"baseline_estimation_method": "spline", "n_baseline_knots": 2}
PIECES = {"baseline_estimation_method": "piecewise", "breakpoints": [3]}
SMOOTH = {
    "spline": lambda: fit(CoxPHFitter(**SPLINE)),
    "spline in strata": lambda: fit(CoxPHFitter(**SPLINE), strata=["site"], formula="x"),
    "piecewise": lambda: fit(CoxPHFitter(**PIECES)),
    "piecewise in strata": lambda: fit(CoxPHFitter(**PIECES), strata=["site"], formula="x"),
    "Weibull": lambda: fit(lifelines.WeibullAFTFitter(), ancillary=True),
    "log-normal": lambda: fit(lifelines.LogNormalAFTFitter(), formula="x + C(site)"),
    "exponential pieces": lambda: fit(lifelines.PiecewiseExponentialRegressionFitter([3])),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SMOOTH)
def test_parametric_regressions(name):
    model, frame = SMOOTH[name](), SITES[:16].sample(frac=1, random_state=0)
    cohort = cohort_of(frame)
    expected = brier_by_definition(frame, one_by_one(model, frame, 10))
    assert brier(cohort, model=model) == pytest.approx(expected)
    assert brier(hw.external_score(cohort, model)) == pytest.approx(expected)
    assert brier(cohort, model=model, landmark=0) == pytest.approx(expected)
    fitted = hw.BrierScore("marginal").fit(hw.external_score(cohort, model))
    assert pickle.loads(pickle.dumps(fitted)).values([9])[0] == fitted.values([9])[0]


def test_an_additive_model():
    model = fit(lifelines.AalenAdditiveFitter())
    risks = 1 - model.predict_survival_function(SITES).asof(10)
    found = brier(cohort_of(SITES), model=model)
    assert found == pytest.approx(brier_by_definition(SITES, risks))
    assert round(found, 3) == 0.222
    scored = hw.external_score(cohort_of(SITES), model)
    curve = hw.BrierScore("marginal").fit(scored).curve([10])
    assert curve.estimate[0] == found and "below zero" in curve.note[0]
    auc = hw.CumulativeAUC("marginal").fit(scored).values([10])[0]
    assert auc == pytest.approx(auc_by_definition(SITES, risks.to_numpy()))


@pytest.mark.parametrize("name", ["KaplanMeier", "NelsonAalen", "Weibull"])
def test_models_without_markers(name):
    model = getattr(lifelines, f"{name}Fitter")().fit(SITES["time"], SITES["event"])
    is_hazard = name == "NelsonAalen"
    survival = np.exp(-model.predict(10)) if is_hazard else model.predict(10)
    expected = brier_by_definition(SITES, 1 - survival)
    assert brier(cohort_of(SITES), model=model) == pytest.approx(expected)


def test_a_time_varying_model_gives_a_score_but_no_risks():
    frame = samples.visit_rows()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = lifelines.CoxTimeVaryingFitter().fit(frame, "event", "start", "time", id_col="id")
    scored = hw.external_score(samples.row_cohort(frame, "mz"), model)
    expected = model.predict_log_partial_hazard(frame).to_numpy()[scored.rows.source]
    assert_allclose(scored.rows.markers[:, 0], expected)
    with pytest.raises(hw.DataError, match="future markers"):
        hw.BrierScore(model=model, landmark=0.25).fit(samples.row_cohort(frame, "mz"))


def test_grouped_times_are_steps_from_one():
    frame = SITES.assign(time=np.ceil(SITES["time"] / 4) * 4)
    model = fit(CoxPHFitter(), frame)
    expected = brier_by_definition(frame, one_by_one(model, frame, 8))
    for landmark in (None, 0, 1):
        assert brier(cohort_of(frame), model=model, landmark=landmark) == pytest.approx(expected)


@pytest.mark.parametrize(("fitted_as", "given_as"), [(bool, bool), (float, bool), (bool, int)])
def test_categories_reach_a_formula_as_it_knew_them(fitted_as, given_as):
    training = SITES.assign(g=(SITES["x"] > 0).astype(fitted_as))
    model = fit(CoxPHFitter(), training, formula="C(g)")
    expected = brier_by_definition(SITES, one_by_one(model, training, 10, SITES["time"]))
    cohort = cohort_of(training.astype({"g": given_as}), ["g"])
    assert brier(cohort, model=model) == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"strata": "site"}, {"formula": "x + site"}])
def test_digits_that_a_model_took_as_text_stay_text(options):
    frame = SITES.astype({"site": str})
    model = fit(CoxPHFitter(), frame, **options)
    expected = brier_by_definition(SITES, one_by_one(model, frame, 10, SITES["time"]))
    assert brier(cohort_of(frame), model=model) == pytest.approx(expected)


def test_inputs_that_a_model_cannot_use_are_named():
    model, cohort = fit(CoxPHFitter(), formula="x + C(site)"), cohort_of(SITES, ["x"])
    for data, message in [
        (None, "site.*data="),
        (SITES.replace({"site": {1: 2}}), "not fitted on 'site' = 2"),
        (SITES.assign(site=SITES["site"].mask(SITES.index == 7)), r"missing in 1 row \(7\)"),
    ]:
        with pytest.raises(hw.DataError, match=message):
            brier(cohort, model=model, data=data)


def test_a_model_of_the_cohorts_own_frame_gets_its_derived_markers():
    cohort = hw.Cohort(SITES, time="time", event="event", markers="exp(x) + site")
    frame = cohort.to_frame().drop(columns="start").rename(columns={"stop": "time"})
    model = fit(CoxPHFitter(), frame)
    expected = brier_by_definition(frame, one_by_one(model, frame, 10, frame["time"]))
    assert brier(cohort, model=model) == pytest.approx(expected)


def test_a_landmark_conditions_the_risks_however_it_is_given():
    model, cohort = fit(CoxPHFitter(), strata="site"), cohort_of(SITES)
    left = SITES[SITES["time"] > 4]
    late, early = (1 - one_by_one(model, left, t, SITES["time"]) for t in (10, 4))
    expected, table = (
        brier_by_definition(left, 1 - late / early),
        model.predict_survival_function(SITES),
    )
    assert_allclose(
        [
            brier(cohort, model=model, landmark=4),
            brier(cohort.landmark(4), model=model),
            brier(cohort.landmark(4), survival=table),
            brier(hw.external_score(cohort, model).landmark(4)),
            brier(hw.external_score(cohort.landmark(4), model)),
            brier(hw.external_score(cohort, model), landmark=4),
            brier(cohort_of(left.assign(entry=4), start="entry"), model=model),
        ],
        expected,
    )
    one = hw.calibration(cohort.landmark(4), 10, groups=2, model=model)
    assert one.p_value == hw.calibration(cohort, 10, groups=2, model=model, landmark=4).p_value
    assert one.table["predicted"] @ one.table["subjects"] == pytest.approx((1 - late / early).sum())


def test_visits_reach_a_model_as_the_cohort_filled_them():
    model = fit(CoxPHFitter(), formula="exp(x)")
    first = SITES.assign(id=SITES.index, visit=0, z=0.0)
    second = first.assign(visit=0.1, x=np.nan, z=np.linspace(0, 1, 40))
    visits = pd.concat([second, first], ignore_index=True)
    cohort = hw.Cohort.from_visits(
        visits, subject="id", visit="visit", time="time", event="event", markers="exp(x) + z"
    )
    expected = brier(cohort_of(SITES), model=model, landmark=4)
    for data in (None, visits):
        assert brier(cohort, model=model, data=data, landmark=4) == pytest.approx(expected)


def test_inputs_that_change_within_joined_visits_are_refused():
    first = SITES.assign(id=SITES.index, visit=0)
    visits = pd.concat([first, first.assign(visit=0.1, x=-first["x"])], ignore_index=True)
    cohort = hw.Cohort.from_visits(
        visits, subject="id", visit="visit", time="time", event="event", markers=["site"]
    )
    with pytest.raises(hw.DataError, match="joined those visits"):
        brier(cohort, model=fit(CoxPHFitter()), data=visits, landmark=4)


def test_there_is_no_number_beyond_a_models_follow_up():
    short = SITES.assign(
        time=SITES["time"].clip(upper=4), event=SITES["event"] * (SITES["time"] < 4)
    )
    outcome = Surv.from_arrays(short["event"] == 1, short["time"])
    cohort = cohort_of(SITES)
    for model in (
        fit(CoxPHFitter(), short),
        fit(lifelines.WeibullAFTFitter(), short),
        CoxPHSurvivalAnalysis().fit(X, outcome),
    ):
        for kind in (hw.BrierScore, hw.DiscriminationSlope, hw.ExplainedVariation):
            for fitted in (
                kind(model=model).fit(cohort),
                kind().fit(hw.external_score(cohort, model)),
            ):
                curve = fitted.curve([4, 15])
                assert np.isfinite(curve.estimate).tolist() == [True, False]
                assert curve.note[1] == "beyond the model's follow-up, which ends at 4"
        with pytest.raises(hw.DataError, match="follow-up"):
            hw.calibration(cohort, 15, model=model)
    one_short = fit(CoxPHFitter(), short.where(SITES["site"] == 1, SITES), strata="site")
    assert "in a stratum" in hw.BrierScore(model=one_short).fit(cohort).curve([15]).note[0]


@pytest.mark.slow
@pytest.mark.parametrize("library", ["Cox", "Weibull", "scikit-survival"])
def test_a_model_is_external_only_if_it_shows_that_it_is(library):
    everyone = samples.table(n=120)
    cohort = samples.cohort(everyone[:50], "mz")

    def label(training):
        if library == "scikit-survival":
            outcome = Surv.from_arrays(training["event"], training["time"])
            model = CoxPHSurvivalAnalysis().fit(training[["m", "z"]], outcome)
        else:
            model = fit(
                CoxPHFitter() if library == "Cox" else lifelines.WeibullAFTFitter(), training
            )
        found = hw.BrierScore(model=model).fit(cohort).curve([0.5]).score
        assert hw.external_score(cohort, model).provenance == found
        return found

    assert label(everyone[:50]) == label(everyone[:51]) == "apparent"
    assert label(everyone[1:50]) == label(everyone[49:]) == "supplied"
    assert label(everyone[:50].assign(time=lambda f: 12 * f["time"])) == "supplied"
    assert label(everyone[25:].assign(time=lambda f: 12 * f["time"])) == "supplied"
    assert label(everyone[:50].round(2).assign(time=lambda f: f["time"] + 0.01)) == "supplied"
    assert label(everyone[50:]) == ("supplied" if library == "scikit-survival" else "external")


def test_tied_markers_in_another_unit_of_time_are_not_external():
    table = samples.table(n=120).round({"m": 0, "z": 0})
    model = fit(CoxPHFitter(), table)
    for time in (table["time"] / 365.25, table["time"].round(1) + 0.1):
        cohort = samples.cohort(table.assign(time=time)[:90], "mz")
        assert hw.external_score(cohort, model).provenance == "supplied"


@pytest.mark.parametrize("fitter", [CoxPHFitter, lifelines.WeibullAFTFitter])
def test_a_model_in_days_gives_a_cohort_in_years_a_score_but_no_risks(fitter):
    model, cohort = fit(fitter(), SITES.assign(time=SITES["time"] * 365.25)), cohort_of(SITES)
    scored = hw.external_score(cohort, model)
    assert hw.CumulativeAUC().fit(scored).values([10])[0] > 0.7
    for judged, given in [(cohort, {"model": model}), (scored, {})]:
        with pytest.raises(hw.DataError, match="units of time"):
            brier(judged, **given)


def test_data_may_be_polars():
    model, table = fit(CoxPHFitter(), strata="site"), pl.from_pandas(SITES)
    assert round(brier(cohort_of(table, ["x"]), model=model, data=table), 3) == 0.138
    with pytest.raises(hw.DataError, match="same rows"):
        brier(cohort_of(table, ["x"]), model=model, data=table.sort("time"))
