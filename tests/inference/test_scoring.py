"""Tuning a scikit-survival model on HDS and on the information."""

import pickle

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.tree import SurvivalTree
from sksurv.util import Surv

import hds_widgets as hw

from .. import samples

FRAME = samples.table(n=600)
X, Y = FRAME[["m", "z"]], Surv.from_dataframe("event", "time", FRAME)
TIMES = [0.1, 0.3, 0.8]
SCORERS = {
    "hds": hw.scorer(hw.SmoothHDS(), TIMES),
    "information": hw.scorer(hw.MutualInformation()),
}


def test_the_values_are_those_of_the_held_out_predictions():
    model = CoxPHSurvivalAnalysis().fit(X[:300], Y[:300])
    held_out = hw.external_score(samples.cohort(FRAME[300:], ["m", "z"]), model)
    first, second, third = hw.SmoothHDS().fit(held_out).values(TIMES)
    average = (0.2 * (first + second) + 0.5 * (second + third)) / 2 / 0.7
    hds, information = pickle.loads(pickle.dumps(SCORERS)).values()
    assert hds(model, X[300:], Y[300:]) == pytest.approx(average)
    expected = hw.MutualInformation().fit(held_out).estimate_
    assert information(model, X[300:], Y[300:]) == pytest.approx(expected)


@pytest.mark.slow
def test_a_search_prefers_neither_a_stump_nor_an_overgrown_tree():
    leaves = {"min_samples_leaf": [1, 30, 190]}
    tree = SurvivalTree(min_samples_split=2, random_state=0)
    search = GridSearchCV(tree, leaves, scoring=SCORERS, refit=False, cv=3).fit(X, Y)
    for name in SCORERS:
        assert search.cv_results_[f"mean_test_{name}"].argmax() == 1


def test_a_model_without_markers_is_useless_and_not_an_error():
    model = DummyRegressor().fit(X, np.ones(len(X)))
    assert [scorer(model, X, Y) for scorer in SCORERS.values()] == [1, 0]


def test_a_measure_for_which_higher_may_not_be_better_is_refused():
    with pytest.raises(TypeError, match="SmoothHDS"):
        hw.scorer(hw.BrierScore())
