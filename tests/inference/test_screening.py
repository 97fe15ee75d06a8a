import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import logrank_test
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import chi2, false_discovery_control

import hds_widgets as hw

from .. import samples, slow

OUTCOME = {"time": "time", "event": "event", "progress": False}


@pytest.mark.slow
def test_planted_u_shapes_are_found_and_the_cox_test_misses_them():
    false_shares = []
    for seed in range(5):
        results = hw.screen(samples.panel(seed, 3000), **OUTCOME)
        planted, found = results.index.str.startswith("u"), results["q_value"] <= 0.05
        assert found[planted].mean() >= 0.9 and planted[:15].all()
        assert (results["cox_q_value"][planted] <= 0.05).mean() <= 0.1
        false_shares.append((~planted[found]).mean())
    assert np.mean(false_shares) <= 0.08


@pytest.mark.slow
def test_p_values_are_calibrated_when_markers_drive_the_censoring():
    random = np.random.default_rng(0)
    event_time, lost = random.exponential(size=(2, 300))
    frame = pd.DataFrame(random.normal(size=(300, 20_000)) + np.log(lost)[:, None])
    results = hw.screen(
        frame.assign(time=np.minimum(event_time, lost), event=event_time <= lost), **OUTCOME
    )
    assert (results["p_value"] < 0.05).mean() == pytest.approx(0.05, abs=0.015)
    assert (results["p_value"] < 0.001).mean() < 0.002
    assert results["information"].mean() == pytest.approx(0, abs=0.005)
    assert results["hds"].mean() == pytest.approx(1, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "n"),
    [("complete", 5001), ("most", 800), ("cases", 400), ("controls", 400), ("rare alleles", 800)],
)
def test_p_values_are_calibrated_with_heavy_ties_and_missing_values(kind, n):
    results = hw.screen(samples.null_panel(kind, n, 4000), **OUTCOME)
    assert (results["p_value"] < 0.05).mean() == pytest.approx(0.05, abs=0.012)
    assert results["information"].mean() == pytest.approx(0, abs=0.003)
    assert results["hds"].mean() == pytest.approx(1, abs=0.01)


def test_incomplete_noise_does_not_outrank_a_real_marker():
    random = np.random.default_rng(0)
    values = random.normal(size=(1000, 300))
    event_time = random.exponential(np.exp(-0.3 * values[:, 0]))
    values[:, 1:101][random.random((1000, 100)) < 0.9] = np.nan
    frame = pd.DataFrame(values).assign(time=np.minimum(event_time, 1), event=event_time < 1)
    results = hw.screen(frame, **OUTCOME)
    assert results.index[0] == 0 and results["hds_rank"].iloc[0] == 1
    assert results["information"].idxmax() != 0
    assert results["information"][results["subjects"] == 1000].is_monotonic_decreasing


@pytest.mark.parametrize("tied", [False, True])
def test_against_independent_fits(monkeypatch, tied):
    monkeypatch.setattr("hds_widgets.inference.screening.ranking._inflation", lambda *_: 1.0)
    frame = samples.table(n=50).assign(m=lambda f: (f["m"] > 0) * 1.0)
    frame["time"] = np.ceil(3 * frame["time"]) if tied else frame["time"]
    line = hw.screen(frame, markers=["m"], **OUTCOME).loc["m"]
    low, high = (group for _, group in frame.groupby("m"))
    assert line["cox_p_value"] == pytest.approx(
        logrank_test(low["time"], high["time"], low["event"], high["event"]).p_value
    )

    times = np.unique(frame["time"][frame["event"]])[:, None]
    at_risk = np.array([(one["time"].to_numpy() >= times).sum(axis=1) for one in (low, high)])
    events = np.array(
        [(one["time"][one["event"]].to_numpy() == times).sum(axis=1) for one in (low, high)]
    )
    telling = events.sum(axis=0) < at_risk.sum(axis=0)
    at_risk, events = at_risk[:, telling], events[:, telling]

    def deviance(parameters, effect):
        log_odds = parameters[1:] + effect * parameters[0] * np.array([[0], [1]])
        return 2 * (at_risk * np.logaddexp(0, log_odds) - events * log_odds).sum()

    null, full = (minimize(deviance, np.zeros(1 + telling.sum()), (on,)).fun for on in (0, 1))
    everyone, cases = at_risk.sum(axis=0), events.sum(axis=0)
    share, variance = at_risk / everyone, cases * (1 - cases / everyone)
    contrast = variance * share[0] * share[1]
    sizes = np.append(share @ variance, variance.sum())
    excess = np.minimum((sizes + 1) / (6 * sizes**2), 1 / 6) @ [1, 1, -1]
    statistic = (null - full) / (1 + excess + contrast @ (1 / (everyone - 1)) / contrast.sum())
    assert line["p_value"] == pytest.approx(chi2.sf(statistic, 1), rel=1e-3)
    incidence = slow.kaplan_meier_shares(slow.Data.of(frame)).sum()
    assert line["information"] == pytest.approx(
        (statistic - 1) / (2 * frame["event"].sum()) * incidence, rel=1e-3
    )


@pytest.mark.slow
def test_information_is_near_the_truth():
    scenario = hw.scenarios.BivariateNormal(censoring=0)
    line = hw.screen(scenario.frame(5000), markers=["marker"], **OUTCOME).loc["marker"]
    assert line["information"] == pytest.approx(scenario.information(), rel=0.12)


def test_each_marker_uses_its_own_complete_rows():
    frame = samples.table(n=200)
    frame = frame.assign(
        gaps=frame["m"].where(frame.index % 4 > 0),
        flat=1,
        empty=np.nan,
        words=list("abcd") * 50,
        sex=list("fm") * 100,
    )
    results = hw.screen(frame, **OUTCOME)
    assert results.loc[["m", "gaps"], "subjects"].tolist() == [200, 150]
    alone = hw.screen(frame.dropna(subset="gaps"), markers=["m"], **OUTCOME).loc["m"]
    assert results.loc["gaps", "cox_z"] == pytest.approx(alone["cox_z"])
    assert results.loc["gaps", "information"] == pytest.approx(alone["information"], abs=0.03)
    by_itself = hw.screen(frame, markers=["gaps"], **OUTCOME)
    assert results.loc["gaps", "p_value"] == pytest.approx(by_itself["p_value"].item())
    assert set(results.index[results["q_value"].isna() & (results["note"] != "")]) == {
        "flat",
        "empty",
        "words",
    }


def test_order_units_and_monotone_transforms_change_nothing():
    frame = samples.table(n=200, tied=True)
    changed = frame.sample(frac=1, random_state=0).assign(
        time=lambda f: f["time"] * 365, m=lambda f: np.exp(f["m"])
    )
    first, second = (
        hw.screen(table, **OUTCOME)[["information", "p_value", "hds"]] for table in (frame, changed)
    )
    assert_allclose(first, second)


def test_limits_and_unknown_markers(monkeypatch):
    with pytest.raises(hw.DataError, match="'nope'"):
        hw.screen(samples.table(), markers=["m", "nope"], **OUTCOME)
    with pytest.raises(hw.DataError, match="no marker to screen"):
        hw.screen(samples.table()[["time", "event"]], **OUTCOME)
    monkeypatch.setattr("hds_widgets.inference.screening.ranking.MAX_VALUES", 100)
    with pytest.raises(hw.DataError, match="in parts"):
        hw.screen(samples.table(), **OUTCOME)


def test_the_q_values_are_benjamini_and_hochbergs_among_the_tested():
    results = hw.screen(samples.panel(0, 60, planted=5).assign(flat=1), **OUTCOME)
    assert results.loc["flat", ["q_value", "cox_q_value"]].isna().all()
    for test in ("", "cox_"):
        tested = results.drop("flat")
        assert_allclose(tested[f"{test}q_value"], false_discovery_control(tested[f"{test}p_value"]))


def test_an_identifier_is_left_out_and_the_table_says_so():
    frame = samples.table().assign(Patient_ID=lambda table: table.index + 100)
    results = hw.screen(frame, **OUTCOME)
    assert set(results.index) == {"m", "z"} and results.attrs["identifiers"] == ["Patient_ID"]
    assert "Left out as an identifier: Patient_ID" in hw.table(results).note
