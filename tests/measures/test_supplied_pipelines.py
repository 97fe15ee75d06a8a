"""scikit-survival's models and pipelines, against their own step functions."""

import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis, IPCRidge
from sksurv.meta import Stacking
from sksurv.metrics import as_concordance_index_ipcw_scorer
from sksurv.svm import NaiveSurvivalSVM
from sksurv.util import Surv

import hds_widgets as hw
from hds_widgets.survival.predictions import forecasts, other_models

from .supplied import (
    brier,
    brier_by_definition,
    cohort_of,
    two_sites,
)

SITES = two_sites()
X, Y = SITES[["x", "site"]], Surv.from_arrays(SITES["event"] == 1, SITES["time"])


def encoded():
    columns = make_column_transformer(
        (StandardScaler(), ["x"]), (OneHotEncoder(drop="first"), ["site"])
    )
    return make_pipeline(columns, CoxPHSurvivalAnalysis())


@pytest.mark.parametrize(
    "model",
    [
        CoxPHSurvivalAnalysis(),
        CoxnetSurvivalAnalysis(fit_baseline_model=True, n_alphas=3),
        GradientBoostingSurvivalAnalysis(n_estimators=5),
        RandomSurvivalForest(5, random_state=0),
        encoded(),
        GridSearchCV(CoxPHSurvivalAnalysis(), {"alpha": [0, 1]}, cv=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_survival(model, monkeypatch):
    monkeypatch.setattr(other_models, "VALUES_A_CALL", 600)
    monkeypatch.setattr(forecasts, "MOST_VALUES", 80)
    model.fit(X, Y)
    curves, times = (
        getattr(model, "best_estimator_", model).predict_survival_function(X),
        [2, 5, 10],
    )
    expected = [brier_by_definition(SITES, [1 - one(t) for one in curves], t) for t in times]
    cohort = cohort_of(SITES, ["site", "x"])
    for given in ({"model": model}, {"model": model, "data": SITES}, {"survival": curves}):
        assert_allclose(hw.BrierScore("marginal", **given).fit(cohort).values(times), expected)


def test_a_model_fitted_on_an_array_is_never_fed_the_outcome():
    model, cohort = CoxPHSurvivalAnalysis().fit(X.to_numpy(), Y), cohort_of(SITES)
    for data in (None, SITES, X.to_numpy()):
        assert round(brier(cohort, model=model, data=data), 3) == 0.139
    with pytest.raises(hw.DataError, match="2 unnamed columns"):
        brier(cohort_of(SITES, ["x"]), model=model)


def test_a_model_fitted_on_an_array_gets_only_markers_that_are_as_written():
    frame = SITES.assign(u=SITES["x"] + 9, g=SITES["site"].map({0: "b", 1: "a"}))
    array = frame[["u", "site"]].to_numpy()
    model = CoxPHSurvivalAnalysis().fit(array, Y)
    for options in (
        {"markers": "u:site + u"},
        {"markers": ["u", "site"], "log": ["u"]},
        {"markers": ["u", "g"]},
    ):
        cohort = hw.Cohort(frame, time="time", event="event", **options)
        with pytest.raises(hw.DataError, match="own array for these rows as data="):
            brier(cohort, model=model)
        assert round(brier(cohort, model=model, data=array), 3) == 0.139
    for formula in ("u + site", "I(x + 9) + site"):
        cohort = hw.Cohort(frame, time="time", event="event", markers=formula)
        assert round(brier(cohort, model=model), 3) == 0.139


def score_of(model):
    return hw.external_score(cohort_of(SITES, ["site", "x"]), model).to_frame().iloc[:, -1]


def searched(model):
    return make_pipeline(StandardScaler(), GridSearchCV(model, {"alpha": [1]}, cv=2))


@pytest.mark.parametrize(
    ("model", "sign"),
    [
        (IPCRidge(), -1),
        (searched(IPCRidge()), -1),
        (as_concordance_index_ipcw_scorer(IPCRidge()), -1),
        (Stacking(IPCRidge(), [("cox", CoxPHSurvivalAnalysis())], probabilities=False), -1),
        (Stacking(CoxPHSurvivalAnalysis(), [("ridge", IPCRidge())], probabilities=False), 1),
        (NaiveSurvivalSVM(random_state=0), 1),
    ],
)
def test_a_predicted_time_is_turned_into_a_risk_score(model, sign):
    assert_allclose(score_of(model.fit(X, Y)), sign * model.predict(X))


def test_a_search_within_a_pipeline_gives_risks():
    model = searched(CoxPHSurvivalAnalysis()).fit(X, Y)
    curves = model[-1].best_estimator_.predict_survival_function(model[0].transform(X))
    expected = brier_by_definition(SITES, [1 - one(10) for one in curves])
    assert brier(cohort_of(SITES), model=model) == pytest.approx(expected)
    assert isinstance(model[-1], GridSearchCV)


def test_a_classifier_is_scored_by_its_graded_answer():
    early = SITES["time"] < 5
    linear, forest = LogisticRegression().fit(X, early), RandomForestClassifier(5).fit(X, early)
    assert_allclose(score_of(linear), linear.decision_function(X))
    assert_allclose(score_of(forest), forest.predict_proba(X)[:, 1])
    with pytest.raises(hw.DataError, match="which is the event"):
        score_of(LogisticRegression().fit(X, early.map({True: "died", False: "lived"})))


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (CoxPHFitter(), hw.DataError, "not fitted"),
        (CoxPHSurvivalAnalysis(), hw.DataError, "not fitted"),
        (CoxPHFitter, TypeError, "Fit one"),
        (SITES["x"], TypeError, "risks= or survival="),
        (CoxnetSurvivalAnalysis().fit(X, Y), hw.DataError, "fit_baseline_model"),
    ],
)
def test_what_gives_no_risks_is_refused(model, error, message):
    with pytest.raises(error, match=message):
        brier(cohort_of(SITES), model=model)
