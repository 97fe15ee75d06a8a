"""Cohorts from (start, stop] rows and from visits."""

import numpy as np
import pandas as pd
import pytest

import hds_widgets as hw

from .. import samples

OTHERS = [("b", 0, 7, 1, 2.0), ("c", 0, 20, 0, 0.0)]


def from_visits(rows, **options):
    frame = pd.DataFrame([*rows, *OTHERS], columns=["id", "day", "end", "dead", "m"])
    return hw.Cohort.from_visits(
        frame, subject="id", visit="day", time="end", event="dead", markers=["m"], **options
    )


def rows_of(cohort, subject="a"):
    return cohort.to_frame().loc[[subject]].to_numpy().tolist()


def test_visits_at_and_after_a_death_are_unused():
    with pytest.warns(hw.DataWarning, match="2 rows left out, the visit is at or after"):
        cohort = from_visits([("a", day, 10, 1, float(day)) for day in (12, 0, 10, 4)])
    assert rows_of(cohort) == [[0, 4, False, 0], [4, 10, True, 4]]
    assert cohort.audit.to_frame()["row"].tolist() == [0, 2]


def test_values_are_carried_forward_and_never_back():
    with pytest.warns(hw.DataWarning, match="has not been measured yet"):
        cohort = from_visits(
            [("a", 0, 10, 1, None), ("a", 2, 10, 1, 5), ("a", 4, 10, 1, None), ("a", 6, 10, 1, 7)]
        )
    assert rows_of(cohort) == [[2, 6, False, 5], [6, 10, True, 7]]


def test_a_screening_visit_adds_no_follow_up():
    assert rows_of(from_visits([("a", -5, 10, 1, 3)])) == [[0, 10, True, 3]]


def test_a_lost_event_is_reported():
    with pytest.warns(hw.DataWarning, match="hold 1 event"):
        from_visits([("a", 0, 10, 1, None)])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", 0, 0, 1, 1)], "event of subject a is on or before"),
        ([("a", 0, 9, 1, 1), ("a", 2, 10, 1, 1)], "'end' differs between the visits of subject a"),
        ([("a", 0, 9, 0, 1), ("a", 2, 9, 1, 1)], "'dead' differs between the visits of subject a"),
        ([("a", 2, 9, 1, 1), ("a", 2, 9, 1, 3)], "Two visits of subject a"),
    ],
)
def test_faulty_visits_name_the_subject(rows, message):
    with pytest.raises(hw.DataError, match=message):
        from_visits(rows)


def test_interpolation_is_exact_at_event_times_and_says_that_it_looks_ahead():
    cohort = from_visits([("a", 0, 15, 1, 0.0), ("a", 10, 15, 1, 5.0)], interpolate=True)
    assert rows_of(cohort) == [[0, 7, False, 3.5], [7, 15, True, 5]]
    assert "looks ahead" in repr(cohort.audit)


@pytest.mark.parametrize("interpolate", [False, True])
def test_pbc_events_and_person_time_are_conserved(interpolate):
    table, rows = (
        hw.datasets.table("pbcseq"),
        hw.datasets.pbc_longitudinal(interpolate=interpolate).to_frame(),
    )
    assert rows["event"].sum() == 140
    assert (rows["stop"] - rows["start"]).sum() == table.groupby("id")["futime"].first().sum()


@pytest.mark.parametrize(
    ("intervals", "message"),
    [
        ([(0, 3, 0), (3, 3, 1)], "is empty"),
        ([(0, 3, 0), (5, 4, 0)], "ends before it starts"),
        ([(0, 3, 0), (2, 5, 1)], "overlaps"),
        ([(0, 3, 1), (3, 5, 1)], "has an event but is followed"),
    ],
)
def test_faulty_intervals_name_the_subject(intervals, message):
    faulty = pd.DataFrame(intervals, columns=["start", "time", "event"]).assign(id=999, m=1.0)
    with pytest.raises(hw.DataError, match=f"subject 999 {message}"):
        samples.row_cohort(
            pd.concat([samples.visit_rows().astype({"event": int}), faulty], ignore_index=True)
        )


def test_baseline_and_landmark_versions():
    cohort = from_visits([("a", 0, 10, 1, 1.0), ("a", 4, 10, 1, 3.0), ("a", 8, 10, 1, 9.0)])
    assert rows_of(cohort.baseline()) == [[0, 10, True, 1]]
    assert cohort.baseline().rows.is_baseline
    assert rows_of(cohort.landmark(4)) == [[4, 10, True, 3]]
    assert sorted(cohort.landmark(7).subject_labels) == ["a", "c"]
    with pytest.raises(hw.DataError, match="another landmark"):
        cohort.landmark(10)


def test_age_as_the_time_scale():
    frame = hw.datasets.table("pbc")[:312].assign(exit=lambda f: f["age"] + f["time"] / 365.25)
    cohort = hw.Cohort(
        frame, start="age", time="exit", event="status", event_value=2, markers="log(bili)"
    )
    curve = hw.RiskSetHDS().fit(cohort).curve([20, 50])
    assert curve.at_risk.tolist() == [0, ((frame["age"] < 50) & (frame["exit"] >= 50)).sum()]
    assert np.isnan(curve.estimate[0]) and curve.estimate[1] > 1
