"""Coarse times, thin entry, rare markers and other data on which a plain formula goes wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import hds_widgets as hw

from .. import samples
from ..data.test_reading import read
from ..data.test_visits import from_visits, rows_of


def test_one_early_entrant_does_not_take_all_the_weight():
    frame = samples.table(n=600).assign(start=np.random.default_rng(1).uniform(50, 52, 600))
    frame["time"] += frame["start"]
    with_early = pd.concat(
        [frame, pd.DataFrame([{"start": 40, "time": 41, "event": True, "m": 0}])], ignore_index=True
    )
    plain, early = (samples.cohort(table, start="start") for table in (frame, with_early))
    information = [hw.MutualInformation(0.5, 0.5).fit(cohort) for cohort in (plain, early)]
    assert information[1].estimate_ == pytest.approx(information[0].estimate_, abs=0.01)
    assert np.isfinite(information[1].steps()[2]).all()
    assert hw.IncidentAUC().fit(early).concordance_ == pytest.approx(
        hw.IncidentAUC().fit(plain).concordance_, abs=0.01
    )


def test_whole_years():
    random = np.random.default_rng(0)
    m = random.normal(size=20_000)
    years = np.ceil(random.exponential(2 * np.exp(-m)))
    cohort = samples.cohort(
        pd.DataFrame({"time": np.minimum(years, 6), "event": years <= 6, "m": m})
    )
    by_counting = (
        mannwhitneyu(m[years == 1], m[years > 1]).statistic / (years == 1).sum() / (years > 1).sum()
    )
    assert hw.IncidentAUC().fit(cohort).curve([1]).estimate[0] == pytest.approx(
        by_counting, abs=0.01
    )
    assert "times are coarse" in repr(cohort.audit)

    positive = m > 0
    years = np.ceil(random.exponential(np.where(positive, 1, 4)))
    joint = pd.crosstab(positive, years, normalize=True)
    plug_in = (
        (joint * np.log((joint / np.outer(joint.sum(axis=1), joint.sum())).where(joint > 0)))
        .sum()
        .sum()
    )
    cohort = samples.cohort(pd.DataFrame({"time": years, "event": True, "m": positive}))
    assert hw.MutualInformation().fit(cohort).estimate_ == pytest.approx(plug_in, rel=0.05)


def test_noise_in_whole_years_reads_as_noise():
    frames = [
        samples.table(seed, 500).assign(
            time=lambda f: np.ceil(2 * f["time"]),
            m=np.random.default_rng(seed + 99).normal(size=500),
        )
        for seed in range(15)
    ]
    assert (
        abs(
            np.mean(
                [
                    hw.MutualInformation().fit(samples.cohort(frame)).extrapolated_
                    for frame in frames
                ]
            )
        )
        < 0.03
    )


def test_rare_mutations_make_no_false_cox_discoveries():
    mutations = pd.DataFrame(np.random.default_rng(3).random((300, 3000)) < 0.01)
    results = hw.screen(
        mutations.join(samples.table(n=300)[["time", "event"]]), time="time", event="event"
    )
    assert (results[["q_value", "cox_q_value"]] < 0.05).sum().max() <= 1


def test_censoring_weights_condition_on_given_risks():
    random = np.random.default_rng(0)
    m = random.normal(size=20_000)
    time, lost, risks = (
        random.exponential(np.exp(-m)),
        random.exponential(np.exp(-m)),
        1 - np.exp(-0.6 * np.exp(m)),
    )
    cohort = samples.cohort(
        pd.DataFrame(
            {"time": np.minimum(time, lost), "event": time <= lost, "m": random.random(20_000)}
        )
    )
    fitted = hw.BrierScore(risks=risks).fit(cohort)
    assert fitted.curve([0.6]).estimate[0] == pytest.approx(
        np.mean(((time <= 0.6) - risks) ** 2), abs=0.004
    )
    with pytest.raises(ValueError, match="serves one time"):
        fitted.curve([0.6, 1])


def test_what_resampling_could_not_repeat_is_refused(pbc):
    with pytest.raises(hw.DataError, match="cross-validate that"):
        hw.cross_validated(pbc).landmark(365)
    with pytest.raises(hw.DataError, match=r"cohort\.landmark"):
        hw.permutation_test(hw.CumulativeAUC(landmark=365), hw.datasets.pbc_longitudinal())
    veteran = hw.datasets.veteran()
    assert hw.cross_validated(veteran) is veteran


def test_a_landmark_neither_fills_gaps_nor_scores_earlier_times():
    rows = [
        ("a", 0, 2, 0, 1),
        ("a", 8, 10, 1, 2),
        ("b", 0, 3, 0, 3),
        ("b", 3, 5, 1, 4),
        ("c", 0, 9, 0, 0),
    ]
    cohort = samples.row_cohort(pd.DataFrame(rows, columns=["id", "start", "time", "event", "m"]))
    assert cohort.landmark(1).to_frame()[["stop", "event"]].to_numpy().tolist() == [
        [2, False],
        [5, True],
        [9, False],
    ]
    assert (
        hw.BrierScore(landmark=1, risks=0.5).fit(cohort).curve([0.5]).note[0]
        == "before follow-up begins"
    )


def test_someone_never_followed_moves_nobodys_start():
    with pytest.warns(hw.DataWarning):
        assert rows_of(from_visits([("a", -5, 10, 1, 3), ("d", -2, 0, 0, 1)])) == [[0, 10, True, 3]]


def test_an_unknown_status_is_not_censoring():
    frame = samples.data_a().assign(event=["Dead", "Alive", "Not Reported", "-", "n.d.", "Dead"])
    with pytest.warns(hw.DataWarning, match="3 used"):
        samples.cohort(frame, event_value="Dead")
    assert samples.cohort(frame.assign(event=list("+-++-+")), event_value="+").n_subjects == 6


def test_rows_and_numbers_that_only_look_odd(tmp_path):
    table = read(
        tmp_path,
        'surgery,t,m,sites,a,b,c\nTotal,5,1.234,"1,2"\n#3,6,2.500,3\nTotal hip,7,3.125,"2,3"\nTotal,8,1,1\n',
    )
    assert table["m"].tolist() == [1.234, 2.5, 3.125, 1]
    assert list(read(tmp_path, ",in,status\nx,2020-01-01,dead\ny,2020-02-01,alive\n")) == [
        "column 1",
        "in",
        "status",
    ]


def test_a_very_skewed_marker_is_pointed_out():
    assert "very skewed" in repr(
        samples.cohort(samples.table(n=300).assign(m=lambda f: np.exp(2 * f["m"]))).audit
    )


def test_six_events_in_one_group_are_not_a_certainty():
    frame = pd.DataFrame({"m": np.arange(400) % 2, "time": np.linspace(10, 50, 400), "event": True})
    frame.loc[0:10:2, "time"] = np.linspace(0.9, 1.1, 6)
    curve = hw.bootstrap(hw.NonparametricHDS(0.4, 2), samples.cohort(frame), [1], replicates=50)
    lowest_share = 0.025 ** (1 / 6)  # Clopper and Pearson's limit for 6 of 6
    assert curve.lower[0] == pytest.approx(1 + (2 * lowest_share - 1) ** 2, abs=0.1)
