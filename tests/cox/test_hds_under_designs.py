"""The four Cox-based estimators of HDS under competing causes, sampling weights and strata."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.strata import CaseShares, case_shares
from hds_widgets.measures.hds import survivors

from . import designs

TIMES = np.array([0.125, 0.3, 0.6])
ESTIMATORS = [hw.CoxHDS(), hw.RiskSetHDS(), hw.LocalCoxHDS(0.7), hw.PartialLikelihoodHDS(0.7)]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda one: one.name)


def values(estimator, cohort, times=TIMES):
    return estimator.clone().fit(cohort).values(times)


def lines(estimator, cohort):
    curve = estimator.clone().fit(cohort).curve(TIMES)
    assert np.isfinite(curve.estimate).all()
    return curve.estimate, curve.se


@pytest.mark.parametrize("kind", ["baseline", "ties", "visits"])
@pytest.mark.parametrize("design", designs.DESIGNS)
def test_by_definition(design, kind):
    frame = designs.table(1, 120, tied=kind != "baseline")
    frame = designs.with_visits(frame) if kind == "visits" else frame
    cohort, definition = designs.cohort(frame, design), designs.Definition(frame, design)
    for estimator in ESTIMATORS[kind == "visits" :]:
        bandwidth = [0.7] * len(estimator.bandwidths)
        expected = getattr(definition, estimator.name)(TIMES, *bandwidth)
        assert_allclose(values(estimator, cohort), expected, rtol=1e-5, err_msg=estimator.name)


@pytest.mark.slow
def test_the_closed_form_of_cause_specific_hds():
    random, n = np.random.default_rng(0), 200_000
    m = np.arange(n) % 2
    times = random.exponential(1 / np.array([0.2 + 0.6 * m, 0.1 + 0.9 * m]))
    frame = pd.DataFrame({"time": times.min(axis=0), "status": times.argmin(axis=0) + 1, "m": m})
    frame = frame.assign(id=frame.index, status=frame["status"] * (frame["time"] < 3))
    frame["time"] = frame["time"].clip(upper=3)
    competing, censored = (designs.cohort(frame, {"competing_value": v}, "m") for v in (2, []))
    at, specific = [0.5, 1, 2], [1.509, 1.561, 1.312]
    for estimator in (hw.CoxHDS(), hw.RiskSetHDS(), hw.PartialLikelihoodHDS(0.3)):
        assert_allclose(values(estimator, competing, at), specific, rtol=0.015)
    assert_allclose(values(hw.CoxHDS(), censored, at), [1.424, 1.484, 1.558], rtol=0.015)
    assert_allclose(values(hw.LocalCoxHDS(1), competing, at), specific, rtol=0.015)


def sandwich(cohort, statistic):
    """The root of the summed squares of the derivatives by the logarithm of each subject's weight."""
    rows, step = cohort.rows, 1e-5
    moved = [
        statistic(cohort.derive(rows=replace(rows, weight=rows.weight * (1 + step * own))))
        for own in rows.subject == np.arange(cohort.n_subjects)[:, None]
    ]
    return np.linalg.norm((np.array(moved) - statistic(cohort)) / step, axis=0)


def with_shares_known(monkeypatch, cohort):
    shares = case_shares(cohort).at(TIMES)[0]
    monkeypatch.setattr(CaseShares, "at", lambda *_: (shares, np.full(len(TIMES), np.inf)))


@pytest.mark.parametrize("tied", [False, True])
def test_the_weighted_errors_of_cox_hds_are_the_infinitesimal_jackknife(tied, monkeypatch):
    cohort = designs.cohort(designs.table(2, 70, tied), "all")
    with_shares_known(monkeypatch, cohort)
    expected = sandwich(cohort, lambda one: values(hw.CoxHDS(), one))
    assert_allclose(lines(hw.CoxHDS(), cohort)[1], expected, rtol=1e-3)


@pytest.mark.slow
def test_the_weighted_errors_of_the_local_fit_are_the_infinitesimal_jackknife(monkeypatch):
    cohort = designs.cohort(designs.with_visits(designs.table(2, 70, tied=True)), "all")
    with_shares_known(monkeypatch, cohort)

    def both(one, column="estimate"):
        fitted = hw.LocalCoxHDS(0.7).fit(one)
        hds = fitted.curve(TIMES).se if column == "se" else fitted.values(TIMES)
        return np.append(hds, fitted.coefficients(TIMES)[column])

    assert_allclose(both(cohort, "se"), sandwich(cohort, both), rtol=1e-3)


@pytest.mark.parametrize("estimator", [hw.CoxHDS(), hw.LocalCoxHDS(0.7)], ids=["cox", "local"])
def test_under_a_true_model_the_errors_without_weights_are_near_the_sandwich(estimator):
    frame = designs.table(5, 6000).assign(w=lambda f: 1 + 1e-9 * f["w"])
    weighted = designs.DESIGNS["all"]
    counted = {name: value for name, value in weighted.items() if name != "weight"}
    model, robust = (lines(estimator, designs.cohort(frame, one)) for one in (counted, weighted))
    assert_allclose(model, robust, rtol=0.06)


@each_estimator
def test_an_empty_design_changes_nothing(estimator):
    frame = designs.table().assign(status=lambda f: (f["status"] == 1) * 1, w=7.5, s="all")
    plain = lines(estimator, designs.cohort(frame, {}))
    design = {"competing_value": [], "weight": "w", "strata": "s"}
    assert_allclose(lines(estimator, designs.cohort(frame, design)), plain, rtol=1e-12)


@each_estimator
def test_the_scale_of_the_weights_and_the_order_of_the_rows_change_nothing(estimator):
    frame = designs.table(tied=True)
    other = frame.assign(w=frame["w"] * 123.4).sample(frac=1, random_state=0)
    first, second = (lines(estimator, designs.cohort(one, "all")) for one in (frame, other))
    assert_allclose(first, second, rtol=1e-8)


@each_estimator
def test_a_shift_of_one_stratum_s_markers_changes_nothing(estimator):
    frame = designs.table()
    other = frame.assign(m=frame["m"] + 6 * (frame["s"] == 1))
    first, second = (lines(estimator, designs.cohort(one, "all")) for one in (frame, other))
    assert_allclose(first, second, rtol=1e-4)
    assert (
        "within strata of s"
        in estimator.clone().fit(designs.cohort(frame, "all")).curve(TIMES).definition
    )


@each_estimator
def test_whole_weights_are_repeated_rows(estimator):
    """Only the censored are repeated, so that no tie between events arises."""
    frame = designs.table().assign(w=lambda f: f["w"].where(f["status"] == 0, 1))
    repeated = frame.loc[frame.index.repeat(frame["w"])].assign(id=lambda f: np.arange(len(f)))
    expected = values(estimator, designs.cohort(repeated.assign(w=1), "all"))
    assert_allclose(values(estimator, designs.cohort(frame, "all")), expected, rtol=1e-6)


@each_estimator
def test_a_marker_that_drives_only_a_competing_cause_is_useless(estimator):
    cohort = designs.cohort(designs.table(3, 3000, effect=0), "all", "m")
    assert_allclose(values(estimator, cohort), 1, atol=0.02)
    assert (values(estimator, cohort.for_cause(2)) > 1.3).all()


@each_estimator
def test_a_stratum_without_events_counts_for_nothing(estimator):
    frame = designs.table()
    idle = frame[:20].assign(s=-1, status=0, id=lambda f: f["id"] + 1000)
    wider = designs.cohort(pd.concat([frame, idle], ignore_index=True), "all")
    assert_allclose(lines(estimator, wider), lines(estimator, designs.cohort(frame, "all")), 1e-4)


@pytest.mark.parametrize("estimator", [hw.RiskSetHDS(), hw.LocalCoxHDS(0.7)], ids=["set", "local"])
def test_a_stratum_that_is_empty_for_a_while_is_left_out_then(estimator):
    frame = designs.table(n=300).query("s < 2")
    early, late = frame["s"].eq(1) & (frame["time"] < 0.3), frame["s"].eq(1) & (frame["time"] > 0.5)
    frame = frame.assign(start=0.5 * late, w=frame["w"] / 7)[frame["s"].eq(0) | early | late]
    fitted = estimator.clone().fit(designs.cohort(frame, "all"))
    definition = designs.Definition(frame, "all")
    beta = definition.local_beta(0.4, 0.7) if estimator.bandwidths else definition.beta()
    risk, w = np.exp(definition.x @ beta), definition.w * definition.at_risk(0.4)
    assert fitted.values([0.4])[0] == pytest.approx(w.sum() * (w @ risk**2) / (w @ risk) ** 2)


@pytest.mark.parametrize("design", ["causes", "all"])
def test_a_cause_too_rare_to_fit_still_gives_intervals(design):
    frame = designs.table().assign(status=lambda f: f["status"].replace(3, 0))
    frame.loc[frame["z"].idxmax(), ["status", "time"]] = 3, 0.01
    for estimator in (hw.CoxHDS(), hw.LocalCoxHDS(0.7)):
        found = lines(estimator, designs.cohort(frame, design))
        without = designs.DESIGNS[design] | {"competing_value": 2}
        assert_allclose(found, lines(estimator, designs.cohort(frame, without)), rtol=0.02)


@pytest.mark.parametrize("estimator", [hw.CoxHDS(), hw.LocalCoxHDS(0.7)], ids=["cox", "local"])
def test_taking_a_few_times_at_once_changes_nothing(estimator, monkeypatch):
    cohort = designs.cohort(designs.table(), "all")
    together = lines(estimator, cohort)
    monkeypatch.setattr(survivors, "INFLUENCE_CELLS", 1)
    assert_allclose(lines(estimator, cohort), together, rtol=1e-5)


@each_estimator
def test_small_strata_get_a_note(estimator):
    frame = designs.table(n=300)
    for strata, is_noted in ((frame["s"], False), (frame["id"] % 20 * 3 + frame["s"], True)):
        curve = (
            estimator.clone().fit(designs.cohort(frame.assign(s=strata), "all")).curve(TIMES[:2])
        )
        assert ["few at risk within strata" in note for note in curve.note] == [is_noted] * 2


@each_estimator
def test_resamples_may_lose_a_stratum_or_a_cause(estimator):
    frame = designs.table().assign(status=lambda f: f["status"].replace(3, 0))
    frame.loc[0, ["status", "s"]], frame.loc[1, ["status", "s"]] = (3, -1), (1, 9)
    curve = hw.bootstrap(
        estimator, designs.cohort(frame, "all"), TIMES, replicates=12, workers=1, progress=False
    )
    assert curve.failed == 0 and (curve.lower < curve.estimate).all()
