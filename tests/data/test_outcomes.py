"""Times and statuses as registries and statistical packages hold them."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw

from ..samples import cohort, data_a
from .test_doubts import AWKWARD, refusal

REGISTRY = pd.read_csv(AWKWARD / "death_date_only.csv")
DEATHS = {"time": "death_date", "origin": "entry", "markers": ["x"]}
REDCAP = {"subject": "record_id", "origin": "enrol_date", "time": "end_date", "event": "dead"}
DATED = {"origin": "in", "time": "out", "event": "dead", "markers": ["m"]}


def days(first, last):
    return (datetime.date.fromisoformat(last) - datetime.date.fromisoformat(first)).days


def dated(entries, exits):
    return pd.DataFrame({"in": entries, "out": exits, "dead": 1, "m": range(len(exits))})


def stops(*table, **arguments):
    return hw.Cohort(*table, **arguments).to_frame()["stop"].tolist()


def test_two_time_columns():
    found = hw.Cohort(
        AWKWARD / "two_time_columns.tsv", time=["days_to_death", "days_to_last_follow_up"],
        event="vital_status", event_value="Dead", markers=["x"],
    )  # fmt: skip
    assert (found.n_subjects, found.n_events) == (40, 34)
    assert found.to_frame()["stop"].tolist()[4:7] == [718, 421, 170]


def test_the_first_of_two_dates_wins():
    frame = REGISTRY.assign(seen="2019-10-01", dead=REGISTRY["death_date"].notna())
    found = stops(frame, **{**DEATHS, "time": ["death_date", "seen"]}, event="dead")
    assert found[:2] == [days("2019-01-15", "2020-03-20"), days("2019-02-15", "2019-10-01")]


@pytest.mark.parametrize(
    "closing",
    ["2021-12-31", "31/12/2021", datetime.date(2021, 12, 31), pd.Timestamp("2021-12-31"), "end"],
)
@pytest.mark.parametrize("event", [None, "death_date", "dead"])
def test_an_event_date_with_a_closing_date(closing, event):
    frame = REGISTRY.assign(end="2021-12-31", dead=REGISTRY["death_date"].notna())
    found = hw.Cohort(frame, **DEATHS, event=event, closing=closing).to_frame()
    assert found["event"].tolist() == [True, False, True, False, True]
    assert found["stop"][:2].tolist() == [430, days("2019-02-15", "2021-12-31")]


def test_an_event_without_a_date_is_not_put_on_the_closing_date():
    with pytest.warns(hw.DataWarning, match="hold 1 event"):
        frame = REGISTRY.assign(dead=[1, 1, 1, 0, 1])
        assert hw.Cohort(frame, **DEATHS, event="dead", closing="2021-12-31").n_events == 3


def test_an_unknown_date_is_not_taken_for_no_event():
    frame = REGISTRY.assign(death_date=REGISTRY["death_date"].replace("2019-11-02", "unknown"))
    refusal(frame, "'unknown' in row 2.*event=.*having no event", **DEATHS, closing="2021-12-31")


def test_two_time_columns_are_checked_against_the_status():
    frame = data_a().assign(died=[1, None, 3, 4, None, 6], seen=[1, 2, 1, 1, 5, 1])
    columns = {"event": "event", "markers": ["m"]}
    doubt = refusal(frame, "rows 2, 3, 5 an earlier", time=["seen", "died"], **columns)
    assert stops(frame, **columns, **doubt.answers["Take died first"]) == [1, 2, 3, 4, 5, 6]
    with pytest.warns(hw.DataWarning, match="in 1 row with an event, 'died' is missing"):
        hw.Cohort(frame.assign(died=[1, None, 3, 4, None, None]), time=["died", "seen"], **columns)


def test_an_event_after_closing_is_doubted_and_can_be_censored():
    (answer,) = refusal(
        REGISTRY, "rows 4 is after", **DEATHS, closing="2020-12-31"
    ).answers.values()
    found = hw.Cohort(REGISTRY, **DEATHS, closing="2020-12-31", **answer).to_frame()
    assert found.loc[4, ["stop", "event"]].tolist() == [days("2019-05-15", "2020-12-31"), False]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({}, "closing="),
        ({"event": "death_date"}, "both time and status"),
        ({"closing": "last_sen"}, "no column 'last_sen' for the closing date"),
        ({"closing": "03/04/2022"}, "day-first or month-first"),
        ({"closing": 2021}, "closing=2021 is neither"),
        ({"closing": "seen2"}, "neither a column"),
    ],
)
def test_a_faulty_closing_date_is_named(more, message):
    refusal(REGISTRY, message, **DEATHS, **more)


@pytest.mark.parametrize("seed", range(3))
def test_entry_and_outcome_on_different_rows(seed):
    frame = hw.read_table(AWKWARD / "redcap_events.csv").sample(frac=1, random_state=seed)
    found = hw.Cohort(frame, **REDCAP, markers=["age"])
    assert (found.n_subjects, found.n_events) == (6, 3)
    expected = [days("2019-02-15", "2021-08-20"), True, 57]
    assert found.to_frame().loc[1, ["stop", "event", "age"]].tolist() == expected
    refusal(frame, "subject='record_id'", **{**REDCAP, "subject": None}, markers=["age"])


def test_visits_with_entry_and_outcome_on_rows_of_their_own():
    frame = pd.read_csv(AWKWARD / "redcap_events.csv").assign(seen=lambda rows: rows["enrol_date"])
    with pytest.warns(hw.DataWarning, match="visit 'seen' is missing"):
        found = hw.Cohort.from_visits(frame, **REDCAP, visit="seen", markers=["age"])
    joined = hw.Cohort(frame, **REDCAP, markers=["age"])
    assert_allclose(found.rows.stop, joined.rows.stop)
    assert found.n_events == 3


def test_rows_that_contradict_each_other_are_not_joined():
    frame = pd.read_csv(AWKWARD / "redcap_events.csv")
    frame.loc[3, "age"] = 58
    refusal(frame, "subject 1, and they differ in 'age'", **REDCAP, markers=["age"])


@pytest.mark.parametrize(
    ("name", "time", "values", "events"),
    [
        ("zero_is_dead.sav", "time", [0, "Dead"], 66),
        ("labelled_status.dta", "months", [1, "died of disease"], 26),
        ("labelled_01.sav", "months", [None, 1, "Relapse"], 34),
    ],
)
def test_a_code_and_its_label_are_the_same(name, time, values, events):
    frame = hw.read_table(AWKWARD / name).assign(m=lambda rows: rows.index)
    for value in values:
        found = hw.Cohort(frame, time=time, event="status", event_value=value, markers=["m"])
        assert found.n_events == events


def test_zero_is_dead_is_asked_about_even_after_a_merge():
    frame = hw.read_table(AWKWARD / "zero_is_dead.sav")
    for table in (frame, frame.merge(pd.DataFrame({"id": list(frame["id"]), "more": 1}))):
        refusal(table, "(?i)'dead'.*event_value=", time="time", event="status", markers=["karno"])


def test_labels_that_are_not_understood_are_asked_about(tmp_path):
    labels = {"event": {0: "Kuollut", 1: "Elossa"}}
    pyreadstat.write_sav(data_a(), str(tmp_path / "a.sav"), variable_value_labels=labels)
    with pytest.raises(hw.DataError, match="0 = 'Kuollut'"):
        cohort(tmp_path / "a.sav")


@pytest.mark.parametrize(
    "name", ["event_free", "Disease-free", "survivor", "no_relapse", "censflag", "survival"]
)
def test_a_name_that_reverses_the_status_is_asked_about(name):
    frame = data_a().rename(columns={"event": name})
    refusal(frame, "event_value=", time="time", event=name, markers=["m"])


def test_registry_blanks_and_labelled_codes_are_missing():
    with pytest.warns(hw.DataWarning, match="14 rows read, 11 used"):
        found = hw.Cohort(
            AWKWARD / "registry_blanks.csv", time="Survival months", event="Vital status",
            event_value="Dead", markers=["Tumor size", "Stage"],
        )  # fmt: skip
    assert found.marker_names == ("Tumor size", "Stage[II]")


def test_codes_in_markers_can_be_declared_missing():
    frame = data_a().assign(m=[5, 2, 6, 1, -99, 3])
    with pytest.warns(hw.DataWarning, match="marker 'm' is missing: 4"):
        cohort(frame, missing={"m": "-99"})
    assert frame["m"][4] == -99
    single = frame.assign(m=np.float32([5, 2, 6, 1, 99.9, 3]))
    with pytest.warns(hw.DataWarning, match="marker 'm' is missing: 4"):
        cohort(single, missing={"m": 99.9})


@pytest.mark.parametrize("kind", [int, float, str])
def test_compact_dates_with_a_code(kind):
    frame = dated([20200101] * 4, [20200410, 20210101, 20200301, 99999999])
    frame = frame.astype({"in": kind, "out": kind})
    (answer,) = refusal(frame, "whole dates.*99999999 in row 3", **DATED).answers.values()
    with pytest.warns(hw.DataWarning):
        assert stops(frame, **DATED, **answer) == [100, 366, 60]


@pytest.mark.parametrize(
    ("entries", "exits", "message"),
    [
        ([201901, 201903], [202002, 202111], "a year and a month"),
        ([2010, 2011], [2015, 2019], "years, not whole dates"),
        ([1.8e12, 1.9e12], [1.85e12, 1.95e12], "or seconds"),
        (["2019-01", "2019-03"], ["2020-02", "2021-11"], "whole dates"),
        (["1900-01-01", "2019-03-01", "2019-04-01"], ["2020-02-01"] * 3, "'1900-01-01' in row 0"),
        (["1900-01-01", "1899-12-30", "2019-03-01", "2019-04-01"], ["2020-02-01"] * 4, "of 'in'"),
        (["2019-01-01"] * 3, ["2020-02-01", "2020-03-01", "9999-12-31"], "'9999-12-31' in row 2"),
        (["01/15/25", "01/20/26"], ["06/20/09", "01/14/12"], "century"),
    ],
)
def test_what_is_not_a_true_date_is_refused(entries, exits, message):
    refusal(dated(entries, exits), message, **DATED)


def test_a_date_for_never_can_be_a_blank_to_close():
    exits = np.array(["2020-04-10", "2020-03-01", "9999-12-31"], dtype="datetime64[s]")
    frame, columns = dated(pd.to_datetime(["2020-01-01"] * 3), exits), {**DATED, "event": None}
    doubt = refusal(frame, "unknown date", **columns, closing="2021-01-01")
    answer = doubt.answers["Count them as having no event"]
    assert stops(frame, **columns, closing="2021-01-01", **answer) == [100, 60, 366]


def test_plain_numbers_are_subtracted_and_called_days_only_if_they_are():
    years = hw.Cohort(dated([2010, 2011], [2015, 2019]), **DATED, time_unit="years")
    assert (years.rows.stop.tolist(), years.time_unit) == ([5, 8], "years")
    refusal(dated([7000, 8000], [8400, 9000]), "too long for 'years'", **DATED, time_unit="years")
    assert hw.Cohort(dated([50, 60], [55, 68]), **DATED).time_unit == ""
    assert hw.Cohort(dated([43831, 43900], [43931, 44100]), **DATED).time_unit == "days"


def test_compact_dates_are_not_times():
    refusal(dated([0, 0], [20200410, 20210101]), "origin=", **{**DATED, "origin": None})
    refusal(dated(0, range(202001, 202008)), "year and a month", **{**DATED, "origin": None})


def test_two_digit_years_name_the_century():
    columns = {"origin": "born", "time": "last_seen", "event": "dead", "markers": ["x"]}
    refusal(AWKWARD / "two_digit_years.csv", "'born' has two-digit years.*century", **columns)


@pytest.mark.parametrize("form", [lambda dates: dates, lambda dates: dates.astype(str)])
def test_a_change_of_the_clocks(form):
    def local(*stamps):
        return form(pd.Series(pd.to_datetime(list(stamps)).tz_localize("Europe/Paris")))

    calendar = dated(local("2020-01-01", "2020-09-01"), local("2020-04-10", "2020-12-10"))
    assert stops(calendar, **DATED) == [100, 100]
    night = dated(local(*["2020-03-28 22:00"] * 2), local("2020-03-29 08:00", "2020-03-28 23:00"))
    assert stops(night, **DATED, time_unit="hours") == [9, 1]


@pytest.mark.parametrize(
    "time",
    [
        pd.to_timedelta([12, 36, 48, 60, 72, 96], unit="h"),
        pd.to_timedelta([12, 36, 48, 60, 72, 96], unit="h").astype(str),
        pd.Series([datetime.timedelta(hours=h) for h in (12, 36, 48, 60, 72, 96)], dtype=object),
        [f"{hours}:00:00" for hours in (12, 36, 48, 60, 72, 96)],
    ],
)
def test_durations_are_in_the_unit_that_they_are_labelled_with(time):
    frame = data_a().assign(time=time)
    assert cohort(frame, time_unit="hours").rows.stop.tolist() == [12, 36, 48, 60, 72, 96]
    assert (cohort(frame).rows.stop[1], cohort(frame).time_unit) == (1.5, "days")


def test_dates_are_in_the_unit_that_they_are_labelled_with():
    frame = dated(["2020-01-01"] * 2, ["2024-01-01", "2028-01-01"])
    assert stops(frame, **DATED, time_unit="Years since surgery") == [4, 8]
    refusal(frame, "names no unit", **DATED, time_unit="cycles")


def test_messages_give_the_row_that_excel_shows(tmp_path):
    frame = pd.concat([data_a()] * 4, ignore_index=True).astype({"time": object})
    frame.loc[16, "time"] = "soon"
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, index=False)
    table = hw.read_table(tmp_path / "a.xlsx")
    for given, row in ((tmp_path / "a.xlsx", 20), (table, 20), (table[::-1].reset_index(), 7)):
        with pytest.raises(hw.DataError, match=f"'soon' in row {row}\\."):
            cohort(given)
