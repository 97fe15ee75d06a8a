"""The risk-set interface against loops over rows, and against R and lifelines."""

from dataclasses import replace

import numpy as np
import pytest
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets.core.censoring import Censoring
from hds_widgets.core.grouped_risk_sets import GroupedRiskSets
from hds_widgets.core.risk_sets import RiskSets, risk_sets
from hds_widgets.cox.newton import maximise
from hds_widgets.cox.partial_likelihood import PartialLikelihood

from .. import samples

TIMES = np.array([0.0625, 0.125, 0.3, 0.375, 0.5, 1.0, 9.0])


@pytest.fixture(params=["ties", "visits"])
def sets(request):
    """With weights, and with a third of the events made another cause."""
    tied = request.param == "ties"
    cohort = (
        samples.cohort(samples.table(tied=True))
        if tied
        else samples.row_cohort(samples.visit_rows())
    )
    rows, random = cohort.rows, np.random.default_rng(0)
    cause = rows.cause * random.choice([1, 1, 2], len(rows))
    return RiskSets(replace(rows, cause=cause, weight=random.uniform(0.5, 3, len(rows))))


def present(sets, times):
    rows = sets.rows
    return np.array(
        [[a < t <= b for a, b in zip(rows.start, rows.stop, strict=True)] for t in times]
    )


def test_sums_over_those_at_risk(sets):
    values = np.random.default_rng(1).normal(size=(2, len(sets.rows)))
    at_events, at_times = present(sets, sets.times), present(sets, TIMES)
    assert_array_equal(sets.members(TIMES), at_times)
    assert_allclose(sets.size(TIMES), at_times @ sets.weight, atol=1e-12)
    assert_allclose(sets.sum_of(values)(TIMES), values * sets.weight @ at_times.T, atol=1e-12)
    by_time = np.random.default_rng(2).random((2, len(sets.times)))
    for stable in (False, True):
        assert_allclose(sets.total(values, stable), values @ at_events.T, atol=1e-12)
        assert_allclose(sets.while_at_risk(by_time, stable), by_time @ at_events, atol=1e-12)


def test_counts_by_group(sets):
    group = np.arange(len(sets.rows)) % 3
    weight = (group == np.arange(3)[:, None]) * sets.weight
    expected, grouped = weight @ present(sets, TIMES).T, GroupedRiskSets(sets, group, 3)
    assert_allclose(grouped.size(TIMES), expected, atol=1e-12)
    assert_allclose(sets.size_by_group(group, 3, TIMES), expected, atol=1e-12)
    assert_allclose(
        [sets.among(group == one).size(TIMES) for one in range(3)], expected, atol=1e-12
    )
    cases = (sets.rows.cause == 1) & (sets.rows.stop == TIMES[:, None])
    assert_allclose(grouped.events_at(TIMES), weight @ cases.T)
    assert_allclose(sets.events_at(TIMES), cases @ sets.weight)


def test_exposure_on_a_clock_that_takes_four_event_times_a_unit(sets):
    count, group = len(sets.times), np.arange(len(sets.rows)) % 2
    clock = np.arange(count + 1) / 4
    in_unit = np.arange(count)[:, None] // 4 == np.arange(-(-count // 4))
    weight = (group == np.arange(2)[:, None]) * sets.weight
    assert_allclose(
        sets.exposure(group, 2, clock, clock[sets.time_of_event + 1]),
        weight @ present(sets, sets.times).T @ in_unit / 4,
        atol=1e-12,
    )


def test_curves_under_a_competing_cause_are_those_of_lifelines():
    rows = samples.cohort(samples.table(n=120)).rows
    cause = rows.cause * np.random.default_rng(0).choice([1, 2], len(rows))
    sets = RiskSets(replace(rows, cause=cause))
    incidence = AalenJohansenFitter(calculate_variance=False).fit(rows.stop, cause, 1)
    assert_allclose(sets.incidence(TIMES), incidence.predict(TIMES))
    free = KaplanMeierFitter().fit(rows.stop, cause > 0)
    assert_allclose(sets.survival(TIMES), free.predict(TIMES), atol=1e-12)
    # The other cause is no censoring.
    uncensored = KaplanMeierFitter().fit(rows.stop, cause == 0).predict(0.5)
    assert_allclose(Censoring(sets, np.zeros(len(rows), dtype=int)).at(0.5), uncensored)


def test_a_sampling_weight_is_not_a_count():
    rows = samples.cohort(samples.data_a()).rows
    twice, influence = np.full(6, 2.0), np.arange(6.0)
    assert RiskSets(replace(rows, weight=twice)).variance(influence) == 2 * 55
    surveyed = replace(rows, weight=twice, sampling_weight=twice)
    assert RiskSets(surveyed).variance(influence) == 4 * 55
    assert RiskSets(surveyed).among(np.arange(3)).variance(influence[:3]) == 4 * 5


def test_the_strata_of_the_risk_sets_give_r_its_stratified_cox_model():
    table = hw.datasets.table("veteran")
    sets = risk_sets(hw.datasets.veteran(["karno", "age"]))
    cell = table["celltype"].to_numpy()[sets.rows.source]
    strata = [PartialLikelihood.of(sets.among(cell == name)) for name in np.unique(cell)]

    def evaluate(beta, _):
        parts = []
        for one in strata:
            value, slope, curve = one.evaluate(beta * one.scale, np.ones((1, len(one.sets.times))))
            parts.append((value, slope * one.scale, curve * np.outer(one.scale, one.scale)))
        return tuple(map(sum, zip(*parts, strict=True)))

    solution = maximise(evaluate, np.ones(1), np.zeros((1, 2)))
    # coxph(Surv(time, status) ~ karno + age + strata(celltype), veteran)
    assert_allclose(solution.beta[0], [-0.036812, -0.008599], atol=1e-6)
    errors = np.sqrt(np.diag(np.linalg.inv(solution.information[0])))
    assert_allclose(errors, [0.005723, 0.009488], atol=1e-6)


def test_rows_without_an_event_have_a_flat_curve():
    sets = risk_sets(samples.cohort(samples.data_a()))
    censored = sets.among(sets.is_censored)
    assert_array_equal(censored.survival(TIMES), 1)
    assert_array_equal(censored.size(np.array([2.0, 3.0, 6.0])), [2, 1, 0])
