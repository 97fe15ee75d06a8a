"""Competing causes, as users give them."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hds_widgets as hw
from hds_widgets.data.file_notes import note_labels
from hds_widgets.data.recipe import Source

LABELS = {0: "alive", 1: "Transplant", 2: "Death"}
PBC = hw.datasets.table("pbc")[:312].assign(w=lambda table: 1 + table["id"] % 3)
VISITS = hw.datasets.table("pbcseq").query("id <= 160").assign(w=lambda table: 1 + table["id"] % 3)
COMMON = {"event": "status", "event_value": 2, "markers": ["bili", "albumin"]}


def labelled(table, as_words):
    table = (
        table.assign(status=table["status"].map(LABELS).astype("category"))
        if as_words
        else table.copy()
    )
    note_labels(table, {"status": LABELS})
    return table


def intervals():
    stop = VISITS.groupby("id")["day"].shift(-1)
    return VISITS.assign(stop=stop.fillna(VISITS["futime"]), status=VISITS["status"] * stop.isna())


def dated():
    entry = pd.Timestamp("2000-01-01") + pd.to_timedelta(PBC["id"], "D")
    end = (entry + pd.to_timedelta(PBC["time"], "D")).where(PBC["status"] > 0)
    return PBC.assign(entry=entry, end=end)


def two_times():
    died = PBC["status"] == 2
    return PBC.assign(death=PBC["time"].where(died), contact=PBC["time"].mask(died))


BY_VISIT = {"time": "futime", "subject": "id", "visit": "day"}
LAYOUTS = {
    "plain": (PBC, {"time": "time"}),
    "repeated index": (PBC.set_axis(PBC["id"] % 7), {"time": "time", "subject": False}),
    "designed": (PBC, {"time": "time", "weight": "w", "strata": "sex", "group": "trt"}),
    "labelled codes": (labelled(PBC, False), {"time": "time"}),
    "labels": (labelled(PBC, True), {"time": "time"}),
    "missing codes": (
        PBC.assign(status=PBC["status"].mask(PBC["id"] % 50 == 0, 9)),
        {"time": "time", "missing": {"status": [9]}},
    ),
    "joined": (
        pd.concat([PBC[["id", "bili", "albumin", "w"]], PBC[["id", "time", "status"]]], ignore_index=True),
        {"time": "time", "subject": "id", "weight": "w"},
    ),
    "closing": (dated(), {"time": "end", "origin": "entry", "closing": "2011-01-01", "allow": "late_events"}),
    "two times": (two_times(), {"time": ["death", "contact"]}),
    "intervals": (intervals(), {"time": "stop", "start": "day", "subject": "id", "weight": "w"}),
    "visits": (VISITS, {**BY_VISIT, "strata": "sex"}),
    "interpolated": (VISITS[VISITS["id"] <= 120], {**BY_VISIT, "interpolate": True}),
}  # fmt: skip


def build(table, **arguments):
    with warnings.catch_warnings(action="ignore", category=hw.DataWarning):
        return Source(table).cohort(**{**COMMON, **arguments})


def assert_same(one, other):
    for name in ("start", "stop", "cause", "markers", "weight", "subject", "stratum"):
        np.testing.assert_array_equal(getattr(one.rows, name), getattr(other.rows, name), name)
    assert repr(one) == repr(other) and one.statuses == other.statuses


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "interpolated"])
def test_with_competing_is_building_with_it(layout):
    table, arguments = LAYOUTS[layout]
    unsaid, built = build(table, **arguments), build(table, competing_value=1, **arguments)
    assert unsaid.statuses.question and built.rows.has_competing
    for step in (
        lambda cohort: cohort,
        lambda cohort: cohort.select(["bili"], log=["bili"]).landmark(700),
        lambda cohort: cohort.baseline().subset(table["id"] % 4 > 0),
    ):
        assert_same(step(unsaid).with_competing(1), step(built))
    assert_same(built.for_cause(1).with_competing(None), unsaid)
    assert sorted(unsaid.with_competing(1).audit.lines()) == sorted(built.audit.lines())
    assert sorted(built.with_competing([]).audit.lines()) == sorted(unsaid.audit.lines())


def test_with_competing_interpolates_again_or_refuses():
    table, arguments = LAYOUTS["interpolated"]
    unsaid, built = build(table, **arguments), build(table, competing_value=1, **arguments)
    assert_same(unsaid.with_competing([]).with_competing(1), built)
    assert unsaid.with_competing(1).to_frame().equals(built.to_frame())
    assert_same(built.with_competing(None), unsaid)
    assert unsaid.select(["bili"]).with_competing([]).statuses.is_settled
    for derived in (unsaid.select(["bili"]), hw.fixed_score(unsaid)):
        with pytest.raises(hw.DataError, match="name the causes first"):
            derived.with_competing(1)


@pytest.mark.parametrize("layout", ["designed", "labels", "closing", "visits"])
def test_the_source_and_a_pickle_give_the_same_cohort(layout):
    table, arguments = LAYOUTS[layout]
    cohort = build(table, **arguments).with_competing(np.int64(1)).for_cause(1).landmark(100)
    assert_same(eval(cohort.source, {"hw": hw, "frame": table}), cohort)
    assert_same(pickle.loads(pickle.dumps(cohort)).for_cause(2), cohort.for_cause(2))


@pytest.mark.parametrize("layout", ["designed", "joined", "intervals", "visits", "interpolated"])
def test_for_cause_is_building_with_the_causes_exchanged(layout):
    table, arguments = LAYOUTS[layout]
    exchanged = build(table, event_value=1, competing_value=2, **arguments)
    taken = build(table, competing_value=1, **arguments).for_cause(1)
    assert_frame_equal(taken.to_frame(), exchanged.to_frame())
    np.testing.assert_array_equal(taken.rows.weight, exchanged.rows.weight)


@pytest.mark.parametrize("as_words", [False, True])
def test_a_code_and_its_label_name_the_same_cause(as_words):
    cohort = build(labelled(PBC, as_words), time="time")
    for value in (1, "1", 1.0, " transplant "):
        competing = cohort.with_competing(value)
        assert competing.causes == ("Death", "Transplant")
        assert competing.for_cause(value).n_events == 19


def test_row_order_changes_neither_the_rows_nor_the_names():
    words = PBC["status"].map(LABELS)
    table = PBC.assign(
        status=words.mask(PBC["id"] > 150, words.str.upper()), time=PBC["time"] // 400
    )
    arguments = {"time": "time", "event_value": "death", "competing_value": "transplant"}
    arguments |= {"weight": "w", "strata": "sex", "markers": ["edema"]}
    assert_same(build(table, **arguments), build(table[::-1], **arguments))


def test_a_competing_event_without_a_date_is_not_put_at_the_closing_date():
    table = dated()
    table.loc[table["status"] == 1, "end"] = pd.NaT
    arguments = {"time": "end", "origin": "entry", "closing": "2020-01-01"}
    built = build(table, competing_value=1, **arguments)
    assert built.n_subjects == 312 - 19
    for cohort, values in ((build(table, **arguments), 1), (built, [])):
        with pytest.raises(hw.DataError, match="changes which rows can be used"):
            cohort.with_competing(values)


def test_with_competing_doubts_what_building_would():
    cohort = build(PBC.replace({"status": {1: 9}}), time="time", competing_value=9)
    with pytest.raises(hw.DataError, match="unknown status"):
        cohort.with_competing([])


def test_with_competing_needs_the_first_event_among_the_subjects():
    cohort = build(PBC, time="time", competing_value=1, weight="w")
    with pytest.raises(hw.DataError, match="None of these subjects has the cause 'status 2'"):
        cohort.for_cause(1).subset(PBC["status"] < 2).with_competing([])


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda cohort: cohort.with_competing(2), "both the event and a competing event"),
        (lambda cohort: cohort.with_competing("transplnat"), "No subject has the status"),
        (lambda cohort: cohort.for_cause("transplant"), "no cause 'transplant'"),
    ],
)
def test_slips_are_refused(act, message):
    with pytest.raises(hw.DataError, match=message):
        act(hw.datasets.pbc())


def test_a_misspelt_competing_value_settles_nothing():
    with pytest.warns(hw.DataWarning, match="competing value 3 never occurs"):
        cohort = hw.Cohort(PBC, time="time", competing_value=3, **COMMON)
    assert cohort.statuses.question
    assert "never occurs" not in repr(cohort.with_competing(1).audit)


def test_a_competing_event_ends_a_subjects_intervals():
    table, arguments = LAYOUTS["intervals"]
    table = table.assign(status=table["status"].mask(table.index == 3, 1))
    with pytest.raises(hw.DataError, match="subject 2 has an event but is followed"):
        build(table, competing_value=1, **arguments)


def test_free_text_among_the_statuses_is_in_nothing_that_is_saved():
    table = PBC.assign(status=PBC["status"].map(LABELS).mask(PBC["id"] == 2, "moved, says Jones"))
    unsaid = build(table, time="time", event_value="death")
    for cohort in (unsaid, unsaid.with_competing("transplant").subset(table["id"] > 1)):
        texts = [repr(cohort), cohort._repr_html_(), cohort.source, cohort.statuses.question]
        texts += [*cohort.design_remarks(True), repr(cohort.statuses)]
        assert "jones" not in " ".join(texts).lower()


def test_the_audit_says_which_cause_the_lost_events_are_of():
    with pytest.warns(hw.DataWarning):
        cohort = hw.Cohort(PBC, time="time", event="status", event_value=2, markers="chol")
    lost = (PBC["chol"].isna() & (PBC["status"] == 2)).sum()
    assert f"hold {lost} events (status 2)" in repr(cohort.with_competing(1).for_cause(1).audit)
