"""What every estimator must do with competing causes, sampling weights, strata and groups."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from tests.designs import Study, cohort

TIMES = [0.15, 0.4]
EVERY = [
    kind(static_horizon=0.6) if kind is hw.StaticHDS else kind()
    for kind in map(vars(hw).get, hw.__all__)
    if isinstance(kind, type)
    and issubclass(kind, hw.Estimator)
    and kind not in (hw.Estimator, hw.HDSEstimator)
] + [
    hw.MutualInformation(method="strips"),
    hw.IncidentAUC("mean_rank"),
    hw.IncidentAUC(static_horizon=0.6),
    hw.CumulativeAUC("nearest_neighbour"),
]
FRAME = Study(240, competing_rate=0.6, competing_effect=0.5, strata=3).frame(0)
FRAME = FRAME.assign(
    time=np.ceil(FRAME["time"] * 200) / 200,
    weight=np.random.default_rng(0).integers(1, 4, len(FRAME)),
)
ONE_CAUSE = FRAME.assign(status=(FRAME["status"] == 1) * 1)
COHORTS = {
    "plain": lambda: cohort(ONE_CAUSE, weight=None, strata=None),
    "one of each": lambda: cohort(ONE_CAUSE.assign(weight=7.5, stratum="a", arm=1), group="arm"),
    "designed": lambda: cohort(FRAME),
    "rewritten": lambda: cohort(
        FRAME.assign(
            weight=FRAME["weight"] * 37.3,
            stratum=FRAME["stratum"].map({0: "z", 1: "a", 2: "m"}),
            arm=FRAME.index % 2,
        ).sample(frac=1, random_state=1),
        group="arm",
    ),
    "repeated": lambda: cohort(
        FRAME.loc[FRAME.index.repeat(FRAME["weight"])].reset_index(drop=True), weight=None
    ),
    "useless": lambda: Study(4000, 0, competing_rate=1.5, competing_effect=1).sample(0),
}


@cache
def made(name):
    return COHORTS[name]()


def numbers(estimator, name):
    curve = estimator.clone().fit(made(name)).curve(TIMES)
    assert np.isfinite(curve.estimate).all()
    return np.array([curve.estimate, curve.se, curve.lower, curve.upper])


@pytest.mark.parametrize("estimator", EVERY, ids=repr)
def test_one_cause_stratum_group_and_weight_give_the_plain_estimates(estimator):
    assert_array_equal(numbers(estimator, "one of each"), numbers(estimator, "plain"))


@pytest.mark.parametrize("estimator", EVERY, ids=repr)
def test_scale_of_weights_order_of_rows_and_names_of_strata_do_not_matter(estimator):
    assert_allclose(numbers(estimator, "rewritten"), numbers(estimator, "designed"), rtol=1e-8)


@pytest.mark.parametrize(
    "estimator",
    [
        hw.CumulativeAUC("marginal"),
        hw.IncidentAUC("mean_rank", 0.3),
        hw.GraphicalHDS(0.8, 0.3, bias_correction=False, smoother_bandwidth=0.3),
        hw.MutualInformation(0.8, 0.3, bias_correction=False, method="strips"),
        hw.ConditionalHazard(0.0, 0.8, 0.3),
    ],
    ids=repr,
)
def test_whole_weights_are_repeated_rows_where_nothing_counts_subjects(estimator):
    assert_allclose(numbers(estimator, "designed")[0], numbers(estimator, "repeated")[0])


@pytest.mark.parametrize(
    "estimator",
    [
        hw.CoxHDS(),
        hw.RiskSetHDS(),
        hw.LocalCoxHDS(0.4),
        hw.PartialLikelihoodHDS(0.3),
        hw.IncidentAUC(),
        hw.BrierScore("marginal"),
    ],
    ids=repr,
)
def test_repeated_rows_move_a_cox_model_only_as_far_as_ties_do(estimator):
    """Efron's rule takes a case's copies for cases that left one after another."""
    assert_allclose(numbers(estimator, "designed")[0], numbers(estimator, "repeated")[0], rtol=0.02)


@pytest.mark.parametrize(
    "estimator",
    [one for one in EVERY if isinstance(one, hw.HDSEstimator | hw.StaticHDS)],
    ids=repr,
)
def test_a_marker_of_the_competing_cause_alone_has_an_hds_of_one(estimator):
    """``IntervalHDS`` sets risks against each other, and such a marker does predict the risk."""
    assert_allclose(estimator.clone().fit(made("useless")).values(TIMES), 1, atol=0.05)
