"""Screening by cause, within strata and under sampling weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.strata import stratified_risk_sets
from hds_widgets.inference.screening import ranking
from hds_widgets.inference.screening.quantile_groups import GroupedModel
from hds_widgets.inference.screening.score_test import _sandwich
from tests import samples

FIGURES = ["information", "p_value", "hds", "cox_z"]


@pytest.fixture(autouse=True)
def few_noise_markers(monkeypatch):
    monkeypatch.setattr(ranking, "NOISE_MARKERS", 200)


def screened(frame, **options):
    return hw.screen(frame, time="time", event="event", progress=False, workers=1, **options)


def test_a_design_that_says_nothing_changes_nothing():
    frame = samples.table(n=200)
    found = screened(frame.assign(w=7.0, s="a"), weight="w", strata="s", competing_value=[])
    assert found.equals(screened(frame))


def test_the_scale_of_weights_and_the_order_of_rows_change_nothing():
    frame = samples.table(n=300, tied=True).assign(w=np.arange(300) % 3 + 1, s=np.arange(300) % 4)
    found = screened(frame, weight="w", strata="s")
    scaled = screened(frame.assign(w=frame["w"] * 10), weight="w", strata="s")
    assert_allclose(scaled[FIGURES], found[FIGURES])
    # The noise markers that calibrate the other figures are dealt out by position.
    assert_allclose(screened(frame[::-1], weight="w", strata="s")["cox_z"], found["cox_z"])
    assert list(found.index) == ["m", "z"] and (found["events"] == frame["event"].sum()).all()
    assert found.attrs["definition"] == "weighted by w; within strata of s"


def test_each_cause_finds_its_own_marker():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 1500))
    times = random.exponential([np.full(1500, 3.0), np.exp(-a), np.exp(-b)])
    frame = pd.DataFrame({"time": times.min(axis=0), "event": times.argmin(axis=0), "a": a, "b": b})
    for cause, (own, other) in ((None, "ab"), (2, "ba")):
        found = screened(frame, event_value=1, competing_value=2, cause=cause)
        assert found.loc[own, "p_value"] < 1e-20 and found.loc[other, "p_value"] > 0.01
        assert found.loc[other, "hds"] == pytest.approx(1, abs=0.03)
    assert found.equals(screened(frame, event_value=2, competing_value=1))


def test_the_information_of_a_cause_is_over_its_cumulative_incidence():
    cohort = hw.datasets.pbc().with_competing("transplant")
    alive, incidence = 1.0, 0.0
    table = cohort.to_frame()
    for time, ending in table.groupby("stop"):
        at_risk = (table["stop"] >= time).sum()
        incidence += alive * ending["event"].sum() / at_risk
        alive *= 1 - (ending["cause"] != "").sum() / at_risk
    assert GroupedModel(cohort).fit(cohort.rows.markers.T).shares.sum(axis=1) == pytest.approx(
        incidence
    )


def test_a_marker_that_only_tells_the_strata_apart_is_useless_within_them():
    random, site = np.random.default_rng(1), np.arange(900) % 3
    frame = pd.DataFrame({"time": random.exponential(np.exp(-site)), "event": True, "site": site})
    frame = frame.assign(proxy=site + random.normal(0, 0.5, 900), copy=site)
    assert screened(frame).loc["proxy", "p_value"] < 1e-20
    within = screened(frame, strata="site")
    assert (within.loc["proxy", ["p_value", "cox_p_value"]] > 0.01).all()
    assert within.loc["copy", "note"] == "constant within strata" and "site" not in within.index


def test_the_cox_tests_are_those_of_r():
    table = hw.datasets.table("veteran").rename(columns={"status": "event"})
    table["w"] = np.where(table["trt"] == 1, 1, 3)
    # survdiff(Surv(time, status) ~ trt + strata(celltype))
    z = screened(table, markers=["trt"], strata="celltype")["cox_z"].item()
    assert z**2 == pytest.approx(0.701743347, rel=1e-6)
    # The summed squares of the weighted score residuals of karno at zero, with Breslow's ties.
    cohort = samples.cohort(table, ["karno"], weight="w", strata="celltype")
    sets = stratified_risk_sets(cohort)
    variance = _sandwich(sets, cohort.rows.markers.T, sets.weight[None]) / sets.weight.min() ** 2
    assert variance[0] == pytest.approx(188271.578, rel=1e-6)


@pytest.mark.slow
def test_useless_markers_keep_their_level_in_a_case_cohort_sample():
    found = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        time = random.exponential(10, 2000)
        weight = np.where(time < 1, 1, (random.random(2000) < 0.15) / 0.15)
        frame = pd.DataFrame(random.normal(size=(2000, 250))).add_prefix("g")
        frame = frame.assign(time=np.minimum(time, 1), event=time < 1, w=weight)[weight > 0]
        found.append(screened(frame, weight="w"))
    table = pd.concat(found)
    assert (table[["p_value", "cox_p_value"]] < 0.05).mean().between(0.025, 0.07).all()
    assert table["hds"].mean() == pytest.approx(1, abs=0.01)


def test_carriers_who_all_stay_well_are_no_discovery_under_weights():
    frame = samples.table(n=600).assign(w=np.arange(600) % 3 + 1)
    frame["event"] &= frame["time"] < 0.1
    frame["rare"] = frame.index.isin(frame.index[~frame["event"]][:15])
    assert (screened(frame, weight="w").loc["rare", ["p_value", "cox_p_value"]] > 0.02).all()


def test_what_has_no_meaning_is_refused():
    frame = samples.table().assign(s=np.arange(70) % 2)
    with pytest.raises(hw.DataError, match=r"no group=.*strata="):
        screened(frame, group="s")
    with pytest.raises(hw.DataError, match=r"the strata\. Check: 's'"):
        screened(frame, markers=["m", "s"], strata="s")
    with pytest.raises(hw.DataError, match="no cause 2"):
        screened(frame, cause=2)
