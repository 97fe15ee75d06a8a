"""HDS for interval cases and for static controls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw

from ..designs import Study, cohort

PBC = hw.datasets.pbc()


def test_a_binary_marker_worked_by_hand():
    marker, quantile = np.arange(20_000) % 2, (np.arange(20_000) + 0.5) / 20_000
    hazard = np.array([0.2, 0.8])
    time = -np.log(quantile) / hazard[marker]
    subjects = hw.Cohort(time=time, event=np.ones(len(time)), markers=marker)
    at_one, at_two, risk = np.exp(-hazard), np.exp(-2 * hazard), 1 - np.exp(-hazard)
    interval = np.average(risk, weights=at_one - at_two) / np.average(risk, weights=at_two)
    static = np.average(hazard, weights=at_one * hazard) / np.average(hazard, weights=at_two)
    assert_allclose(hw.IntervalHDS(landmark=1).fit(subjects).values([2]), interval, rtol=0.003)
    assert_allclose(hw.StaticHDS(static_horizon=2).fit(subjects).values([1]), static, rtol=0.003)


def test_both_come_down_to_hds():
    subjects = Study(20_000).sample(0)
    hds = hw.SmoothHDS().fit(subjects).values([0.5])
    assert_allclose(hw.IntervalHDS(0.5).fit(subjects).values([0.502]), hds, rtol=0.01)
    assert_allclose(hw.StaticHDS(0.502).fit(subjects).values([0.5]), hds, rtol=0.01)


def test_without_a_horizon_static_controls_are_the_usual_ones():
    usual, static = (kind().fit(PBC).curve() for kind in (hw.SmoothHDS, hw.StaticHDS))
    assert_array_equal([static.estimate, static.lower], [usual.estimate, usual.lower])


@pytest.mark.parametrize("estimator", [hw.IntervalHDS(365), hw.StaticHDS(3000)], ids=repr)
def test_they_follow_the_bandwidths_and_read_noise_as_one(estimator):
    times = [1100, 2000]
    wide = estimator.clone(marker_bandwidth=50, time_bandwidth=1e5).fit(PBC).values(times)
    assert not np.allclose(wide, estimator.fit(PBC).values(times), rtol=1e-3)
    assert_allclose(estimator.fit(hw.shuffled(PBC)).values(times), 1, atol=0.06)
    assert_allclose(estimator.fit(PBC).values(times[:1]), estimator.values(times)[:1])


def test_static_controls_show_an_effect_that_reverses_as_below_one():
    random = np.random.default_rng(0)
    marker = random.integers(2, size=40_000)
    early = random.exponential(1 / np.array([0.2, 0.4])[marker])
    time = np.where(early < 1, early, 1 + random.exponential(1 / np.array([3, 0.2])[marker]))
    subjects = hw.Cohort(time=time, event=np.ones(len(time)), markers=marker)
    assert hw.StaticHDS(2).fit(subjects).values([0.4]) < 0.95


def test_updated_markers_are_frozen_at_the_landmark():
    visits = hw.datasets.pbc_longitudinal("log(bili)")
    frozen = hw.IntervalHDS().fit(visits.landmark(730)).values([2000])
    assert_array_equal(hw.IntervalHDS(730).fit(visits).values([2000]), frozen)
    with pytest.raises(hw.DataError, match="landmark"):
        hw.IntervalHDS().fit(visits)
    with pytest.raises(hw.DataError, match=r"cohort\.baseline\(\)"):
        hw.StaticHDS(3000).fit(visits)


def test_what_has_no_meaning_is_refused_or_explained():
    unsettled = PBC.with_competing(None)
    for estimator in (hw.IntervalHDS(), hw.StaticHDS(3000)):
        with pytest.raises(hw.DataError, match="competing_value="):
            estimator.fit(unsettled)
    with pytest.raises(hw.DataError, match="no controls"):
        hw.StaticHDS(9000).fit(PBC)
    assert list(hw.IntervalHDS(365).fit(PBC).curve([100, 9000]).note) == [
        "no cases yet",
        "no controls",
    ]
    assert "horizon" in hw.StaticHDS(1000).fit(PBC).curve([2000]).note[0]


def test_a_stratum_whose_follow_up_has_ended_is_noted():
    frame = Study(600, strata=2).frame(0)
    cut = (frame["stratum"] == 0) & (frame["time"] > 0.5)
    frame.loc[cut, ["time", "status"]] = 0.5, 0
    notes = hw.IntervalHDS().fit(cohort(frame)).curve([0.4, 1]).note
    assert list(notes) == ["", "follow-up has ended in some strata"]
