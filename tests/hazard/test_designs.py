"""The smooth surface under competing causes, strata and sampling weights."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.stats import qmc

import hds_widgets as hw
from hds_widgets.hazard.surface.basis import basis
from hds_widgets.hazard.surface.fit import surface_for
from hds_widgets.hazard.surface.life_table import life_table
from hds_widgets.hazard.surface.likelihood import expand
from hds_widgets.hazard.surface.sandwich import score_variance
from hds_widgets.hazard.surface.smoothing import automatic_fit
from hds_widgets.measures.hds.smooth import _hds

from ..designs import STUDIES, Study, cohort

TIMES = [0.2, 0.5, 1.0]
MIXED = Study(400, competing_rate=1, competing_effect=0.5, strata=3, sampling="survey")


def results(subjects, **widths):
    """Everything that is read off the surface, with its limits."""
    curves = [
        kind(**widths).fit(subjects).curve(TIMES) for kind in (hw.SmoothHDS, hw.MutualInformation)
    ]
    others = [
        kind.fit(subjects).values(TIMES)
        for kind in (hw.IntervalHDS(0.1, **widths), hw.StaticHDS(1.2, **widths))
    ]
    limits = [line for one in curves for line in (one.estimate, one.lower, one.upper)]
    return np.array([*limits, *others, [hw.SmoothHDS().fit(subjects).p_value_] * 3])


@pytest.mark.parametrize(
    ("competing", "expected"), [([2], [1.509, 1.561, 1.312]), ([], [1.424, 1.484, 1.558])]
)
def test_the_closed_form_of_a_binary_marker(competing, expected):
    evenly = qmc.Sobol(3, seed=0).random(2**16).T
    marker = (evenly[0] < 0.5).astype(int)
    first, second = -np.log(evenly[1:]) / np.array([[0.2, 0.8], [0.1, 1]])[:, marker]
    subjects = hw.Cohort(
        time=np.minimum(first, second), event=np.where(first < second, 1, 2), markers=marker,
        event_value=1, competing_value=competing,
    )  # fmt: skip
    assert_allclose(hw.SmoothHDS().fit(subjects).values([0.5, 1, 2]), expected, rtol=0.003)


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_large_studies_give_the_truth(name):
    study = STUDIES[name]
    cohorts, times = [study.sample(seed, 100 * study.size) for seed in range(3)], study.times

    def mean(estimator, at):
        return np.mean([estimator.fit(subjects).values(at) for subjects in cohorts], axis=0)

    assert_allclose(mean(hw.SmoothHDS(), times), study.hds(times), rtol=0.03)
    assert_allclose(
        mean(hw.MutualInformation(), times[-1:]), study.information(times[-1]), rtol=0.05
    )
    for controls in ("non_cases", "event_free"):
        interval = mean(hw.IntervalHDS(times[0], controls), times[1:])
        assert_allclose(interval, study.interval_hds(times[0], times[1:], controls), rtol=0.03)
        static = mean(hw.StaticHDS(times[-1], controls), times[:-1])
        assert_allclose(static, study.static_hds(times[-1], times[:-1], controls), rtol=0.03)


@pytest.mark.parametrize(
    "study",
    [
        pytest.param(
            Study(20_000, 0, competing_rate=2, competing_effect=1.5), id="competing cause"
        ),
        pytest.param(Study(20_000, 0, strata=5), id="the strata's confounding"),
        pytest.param(Study(40_000, 0, sampling="case-cohort", end=0.2), id="case-cohort"),
    ],
)
def test_a_marker_that_does_not_drive_the_event_reads_one(study):
    subjects, times = study.sample(0), study.times
    curve = hw.SmoothHDS().fit(subjects).curve(times)
    assert_allclose([curve.estimate, curve.lower], 1, atol=0.01)
    assert hw.MutualInformation().fit(subjects).estimate_ < 0.002


def test_pooling_the_strata_credits_the_marker_with_their_differences():
    pooled = cohort(Study(20_000, 0, strata=5).frame(0), strata=None)
    assert (hw.SmoothHDS().fit(pooled).curve([0.2]).lower > 1.02).all()


def test_tiny_strata_give_the_slope_of_the_stratified_cox_model():
    subjects = Study(1000, strata=200).sample(0)
    surface = surface_for(subjects, 100, 100)
    levels = surface.table.levels
    slope = np.polyfit(levels.values, surface.fit.effect[0], 1, w=np.sqrt(levels.weight))[0]
    assert_allclose(slope, hw.hazard_ratios(subjects)["coefficient"], rtol=0.04)
    assert "merge small strata" in repr(subjects.audit)


def test_a_design_that_says_nothing_changes_nothing():
    frame = Study(300).frame(0).assign(weight=7.5, group="all")
    plain = hw.Cohort(frame, time="time", event="status", markers=["marker"], allow="times")
    described = cohort(frame, group="group")
    assert_allclose(results(described), results(plain), rtol=0)
    assert_allclose(results(described.groups()["all"]), results(plain), rtol=0)


def test_the_order_of_rows_the_scale_of_weights_and_the_names_of_strata_do_not_matter():
    frame = MIXED.frame(0)
    frame["time"] = np.ceil(frame["time"] * 40) / 40
    changed = frame.sample(frac=1, random_state=0)
    changed = changed.assign(weight=10 * changed["weight"], stratum=-changed["stratum"])
    assert_allclose(results(cohort(changed)), results(cohort(frame)), rtol=1e-6)


def test_integer_weights_give_the_estimates_of_repeated_rows():
    # Repeated rows pass for more evidence, so any smoothing (of the strata's shares too) would differ.
    widest = {"marker_bandwidth": 100, "time_bandwidth": 100}
    frame = replace(MIXED, sampling="", strata=1).frame(0, 60_000)
    frame["weight"] = np.random.default_rng(1).integers(1, 4, len(frame)) + (frame["marker"] > 0)
    repeated = frame.loc[frame.index.repeat(frame["weight"])].reset_index(drop=True)
    weighted, counted = (
        results(cohort(frame), **widest),
        results(cohort(repeated, weight=None), **widest),
    )
    estimates = [0, 3, 6, 7]
    assert_allclose(weighted[estimates], counted[estimates], rtol=0.002)
    assert (weighted[2] - weighted[1] > 1.3 * (counted[2] - counted[1])).all()


def test_the_causes_informations_and_incidences_add_up():
    law = hw.scenarios.EventSeverity(censoring=0)
    subjects = law.sample(50_000)
    fits = [hw.MutualInformation().fit(subjects.for_cause(cause)) for cause in subjects.causes]
    assert_allclose(sum(fitted.incidence_ for fitted in fits), 1, atol=0.003)
    truth = [law.for_cause(cause).information() for cause in subjects.causes]
    assert_allclose([fitted.estimate_ for fitted in fits], truth, atol=0.003)


def test_grouped_times_keep_the_chance_of_being_free_of_every_cause():
    frame = Study(100_000, competing_rate=2, competing_effect=-0.8, censoring_rate=1e-9).frame(0)
    frame = frame.assign(time=np.ceil(frame["time"] * 4) / 4, marker=frame["marker"] > 0)
    at_risk = frame[frame["time"] > 0.5]
    shares = surface_for(cohort(frame), "auto", "auto").at(np.array([0.5])).shares
    assert_allclose(shares[0, 0, 1], at_risk["marker"].mean(), atol=0.005)
    fitted = hw.MutualInformation().fit(cohort(frame))
    assert_allclose(fitted.incidence_, (frame["status"] == 1).mean(), atol=0.003)


def with_visits(frame):
    """Half of the subjects get a second row, with another marker."""
    frame = frame.assign(id=np.arange(len(frame)), start=0.0)
    later = frame[::2].assign(start=frame["time"][::2] / 2, marker=frame["marker"][::2] + 0.3)
    frame.loc[later.index, ["time", "status"]] = np.c_[later["start"], np.zeros(len(later))]
    return cohort(pd.concat([frame, later], ignore_index=True), start="start", subject="id")


@pytest.mark.parametrize("build", [cohort, with_visits])
def test_the_sandwich_is_the_sum_of_each_subjects_squared_score(build):
    subjects = build(MIXED.frame(1, 150))
    table, rows = life_table(subjects), subjects.rows
    columns, at = basis(table).columns, automatic_fit(table)[1]
    times, scores = table.sets.times, np.zeros((subjects.n_subjects, columns.shape[2]))
    reached, periods = np.cumsum(table.steps), table.periods.of_values()
    for row in range(len(rows)):
        stratum, level, last = rows.stratum[row], table.level_of_row[row], 0.0
        for k in np.searchsorted(
            times, np.unique(rows.stop[rows.event & (rows.stratum == stratum)])
        ):
            period = periods[k]
            since, last = max(last, table.edges[period]), reached[k]
            if not (
                rows.start[row] < times[k] <= rows.stop[row] and table.is_live[period, stratum]
            ):
                continue
            hazard = at.hazard[period, stratum, level]
            residual = -hazard * (reached[k] - since)
            if rows.event[row] and rows.stop[row] == times[k] and table.steps[k]:
                rise = hazard * table.event_steps[period, stratum, level]
                residual += hazard * table.steps[k] + rise / np.expm1(rise)
            centred = columns[period, level] - at.centres[period, stratum]
            scores[rows.subject[row]] += rows.weight[row] * residual * centred / table.design_effect
    assert_allclose(
        scores.sum(axis=0),
        expand(table, basis(table), at.coefficients, at.baseline).gradient,
        atol=2e-3,
    )
    assert_allclose(score_variance(table, basis(table), at), scores.T @ scores, atol=1e-8)


def test_the_errors_follow_both_causes_coefficients():
    subjects, times = MIXED.sample(2), np.array(TIMES)
    fitted = hw.SmoothHDS().fit(subjects)
    surface, errors, first = fitted._surface, fitted._log_hds(times).errors, 0
    for fit in surface.causes:
        effect, hazard, count = fit.effect, fit.hazard, len(fit.root)

        def log_hds(nudge, fit=fit, effect=effect, hazard=hazard):
            change = fit.root @ nudge
            fit.effect = effect + fit.design.columns @ change
            fit.hazard = hazard * np.exp(
                (fit.design.columns @ change)[:, None] - (fit.mode.centres @ change)[..., None]
            )
            return np.log(_hds(surface.at(times))[1])

        slopes = approx_fprime(np.zeros(count), log_hds, 1e-6)
        fit.effect, fit.hazard = effect, hazard
        assert_allclose(errors[:, first : first + count], slopes, atol=1e-6)
        assert np.abs(slopes).max() > 1e-3
        first += count + fit.table.is_live.size


def test_with_visits_the_survivors_are_each_stratums_risk_set():
    study = replace(MIXED, size=100_000)
    frame = study.frame(0)
    entry = np.random.default_rng(1).uniform(-0.3, 0.3, len(frame)).clip(0)
    late = cohort(frame.assign(start=entry)[entry < frame["time"]], start="start")
    assert_allclose(hw.SmoothHDS().fit(late).values(study.times), study.hds(study.times), rtol=0.04)


def test_a_stratum_without_events_and_a_single_competing_event_do_no_harm():
    frame = Study(300).frame(0)
    extra = frame[frame["status"] == 0][:20].assign(stratum=1)
    extra.iloc[0, extra.columns.get_loc("status")] = 2
    both = cohort(pd.concat([frame, extra], ignore_index=True))
    alone = hw.SmoothHDS().fit(cohort(frame)).values(TIMES)
    assert_allclose(hw.SmoothHDS().fit(both).values(TIMES), alone, rtol=0.03)
    assert np.isfinite(results(both)).all()
