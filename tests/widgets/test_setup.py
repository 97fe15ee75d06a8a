import html
import re
import warnings

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from ipywidgets.widgets.widget import _instances

import hds_widgets as hw

from .. import samples
from ..data.test_reading import STUDY


def chooser(explorer):
    explorer.tabs.selected_index = explorer.tabs.titles.index("Data")
    return explorer.tabs.children[-1].children[0]


def test_suggestions_wait_for_confirmation_and_markers_can_change_later():
    before = set(_instances)
    explorer = hw.explore(STUDY / "status_1_2.csv")
    setup = explorer.setup
    assert setup.arguments == {} and "“time” and “status”" in setup.hint.value
    with pytest.raises(hw.DataError, match="no cohort yet"):
        _ = explorer.curve
    press(setup.hint, "status")
    setup.markers.value = ["karno"]
    assert setup.go.disabled and "“The event”" in setup.audit.value
    assert [label for label, _ in setup.event_values.options] == ["1 (3 rows)", "2 (66 rows)"]
    setup.event_values.value = [2]
    assert "69 subjects · 66 events" in setup.audit.value
    setup.go.click()
    assert explorer.cohort.marker_names == ("karno",)

    again = chooser(explorer)
    again.markers.value = ["karno", "age"]
    again.markers.logged = ["age"]
    again.go.click()
    assert explorer.cohort.marker_names == ("karno", "log(age)") and explorer.cohort.n_events == 66
    exec(explorer.code(), results := {})
    np.testing.assert_array_equal(results["curve"].estimate, explorer.curve.estimate)
    explorer.close()
    assert set(_instances) <= before


def test_markers_of_a_ready_cohort_can_be_dropped_and_taken_back(pbc):
    explorer = hw.explore(pbc)
    for markers, log in ((["age"], ["age"]), (list(pbc.marker_names), [])):
        choice = chooser(explorer)
        choice.markers.value = markers
        choice.markers.logged = log
        choice.go.click()
        assert explorer.cohort.marker_names == (("log(age)",) if log else pbc.marker_names)
    choice = chooser(explorer)
    choice.markers.logged = ["edema"]
    choice.go.click()
    assert (
        "zero or negative" in choice.audit.value
        and explorer.cohort.marker_names == pbc.marker_names
    )
    explorer.close()


def test_there_is_nothing_to_wait_for_during_set_up():
    explorer = hw.explore(hw.datasets.table("veteran"))
    assert explorer.wait() is None
    explorer.close()


def test_visits_from_a_bare_frame():
    explorer = hw.explore(hw.datasets.table("pbcseq"), time="futime", event="status", event_value=2)
    explorer.setup.choose(visit="day", markers=["bili"])
    assert "Subject" in explorer.setup.audit.value
    explorer.setup.choose(subject="id")
    explorer.setup.go.click()
    assert explorer.cohort.has_updates and explorer.cohort.n_events == 140
    explorer.close()


def test_faults_are_shown_and_nothing_is_lost(tmp_path):
    explorer = hw.explore()
    explorer.setup.path.value = str(tmp_path / "absent.csv")
    assert "There is no file" in explorer.setup.preview.value
    samples.table().assign(perfect=lambda f: -f["time"].rank()).to_csv(tmp_path / "a.csv")
    explorer.setup.path.value = str(tmp_path / "a.csv")
    explorer.setup.choose(time="time", event="event", event_value=True, markers=["m", "perfect"])
    explorer.setup.go.click()
    assert "separates" in explorer.setup.audit.value
    explorer.setup.markers.value = ["m"]
    explorer.setup.go.click()
    assert explorer.cohort.n_subjects == 70
    explorer.close()


def repeated(folder):
    frame = samples.table().rename_axis("patient_id")
    pd.concat([frame, frame]).to_csv(folder / "repeated.csv")
    return folder / "repeated.csv"


def press(panel, words):
    """As the browser reports a click on the button whose label has these words."""
    (label,) = [
        one for one in re.findall('<button [^>]*value="(.*?)"', panel.value) if words in one
    ]
    panel.receive([html.unescape(label)], [])


def explored(explorer):
    """The cohort that the copied code builds, once Explore has been pressed."""
    explorer.setup.go.click()
    with warnings.catch_warnings(action="ignore", category=hw.DataWarning):
        exec(explorer.code(), results := {})
    pd.testing.assert_frame_equal(results["cohort"].to_frame(), explorer.cohort.to_frame())
    return results["cohort"]


def test_answers_to_doubts_reach_the_code_and_can_be_taken_back_one_by_one(tmp_path):
    frame = samples.table().assign(time=lambda f: (100 * f["time"]).round() + 1)
    frame = frame.astype({"event": int})
    frame.loc[0, "time"], frame.loc[1, "event"] = -400, 9
    frame.to_csv(tmp_path / "a.csv", index=False)
    explorer = hw.explore(tmp_path / "a.csv", time="time", event="event", event_value=1)
    setup = explorer.setup
    setup.markers.value = ["m"]
    for _ in range(2):
        assert setup.go.disabled
        press(setup.audit, "as they are" if "negative" in setup.audit.value else "as missing")
    setup.answer("Treat them as missing")  # a second click, on a button that has gone
    assert explored(explorer).n_subjects == 69
    assert 'allow=["times"]' in explorer.code() and 'missing={"event": [9]}' in explorer.code()

    again = chooser(explorer)
    press(again.settled, "Missing in event: 9")
    assert "unknown status" in again.audit.value and again.arguments["allow"] == ["times"]
    press(again.audit, "Count them as censored")
    press(again.settled, "Allowed: times")
    assert "negative" in again.audit.value and again.arguments["allow"] == ["status"]
    again.columns.menus["time"].value = "z"
    assert "allow" not in again.arguments
    explorer.close()


def test_a_repeating_identifier(tmp_path):
    arguments = {"time": "time", "event": "event", "markers": ["m"]}
    with pytest.raises(hw.DataError, match="subject=False"):
        hw.explore(repeated(tmp_path), **arguments)
    explorer = hw.explore(repeated(tmp_path), **arguments, subject=False)
    assert explorer.cohort.n_subjects == 140
    again = chooser(explorer)
    again.event_values.value = [1]
    press(again.settled, "independent")
    press(again.audit, "patient_id is the subject")
    assert again.columns.menus["subject"].value == "patient_id" and again.cohort.n_subjects == 70
    explorer.close()


def test_two_time_columns_and_codes_for_missing(tmp_path):
    frame = samples.table()
    times = {"died": frame["time"].where(frame["event"]), "seen": frame.pop("time")}
    frame.assign(**times, m=[-99, *frame["m"][1:]]).to_csv(tmp_path / "a.csv", index=False)
    explorer = hw.explore(tmp_path / "a.csv", time="died", event="event", event_value=1)
    setup, fields = explorer.setup, explorer.setup.columns
    setup.markers.value = ["m"]
    assert "without the event" in setup.audit.value and fields.topics.is_open("other_time")
    fields.menus["other_time"].value = "seen"
    fields.codes.value = "-99, refused"
    fields.coded.value = "m"
    fields.coded.value = "z"
    assert setup.arguments["missing"] == {"m": [-99, "refused"]} and fields.codes.value == ""
    assert explored(explorer).n_subjects == 69
    explorer.close()


def test_a_closing_date_in_a_file_without_a_header(tmp_path):
    frame = samples.table()
    entry = pd.Timestamp("2015-01-01") + pd.to_timedelta(frame.index, "D")
    death = (entry + pd.to_timedelta((300 * frame["time"]).round() + 1, "D")).where(frame["event"])
    table = pd.DataFrame({"entry": entry, "death": death, "m": frame["m"]})
    table.to_csv(tmp_path / "a.txt", sep="|", header=False, index=False)
    explorer = hw.explore(tmp_path / "a.txt", separator="|")
    setup = explorer.setup
    assert "“Header”" in setup.preview.value and setup.options.value
    setup.file.fields["header"].label = "none"
    assert setup.file.options == {"separator": "|", "header": None}
    setup.choose(origin=0, time=1, markers=[2])
    assert "Still to choose: “Status”" in setup.audit.value
    setup.columns.closing.value = "2021-12-31"
    cohort = explored(explorer)
    assert (cohort.n_subjects, cohort.n_events) == (70, frame["event"].sum())
    explorer.close()
    explorer = hw.explore(
        tmp_path / "a.txt", header=None, origin=0, time=1, markers=[2], closing="2021-12-31"
    )
    assert explorer.cohort.n_events == cohort.n_events and not chooser(explorer).go.disabled
    explorer.close()


@pytest.mark.parametrize("given", [0, "Dead"])
def test_codes_are_shown_with_their_labels(tmp_path, given):
    frame = samples.table().assign(event=lambda f: 1.0 - f["event"])
    labels = {"event": {0: "Dead", 1: "Alive"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    explorer = hw.explore(tmp_path / "a.sav", time="time", event="event", event_value=given)
    statuses = explorer.setup.event_values
    chosen = [label for label, value in statuses.options if value in statuses.value]
    assert chosen == [f"0 = Dead ({(frame['event'] == 0).sum()} rows)"]
    explorer.close()


def test_arrays_and_a_misspelt_argument():
    frame = samples.table()
    outcome = np.rec.fromarrays([frame["event"], frame["time"]], names="dead,days")
    arrays = {name: frame[name].to_numpy() for name in ("time", "event")}
    for explorer in (hw.explore((frame[["m"]], outcome)), hw.explore(**arrays, markers=frame["m"])):
        assert explorer.cohort.n_events == frame["event"].sum()
        explorer.close()
    with pytest.raises(TypeError, match=r"no argument \['closng'\].*closing"):
        hw.explore(frame, closng="2021-12-31")


def test_reading_options_outlast_a_mistyped_path_but_not_their_file(tmp_path):
    explorer = hw.explore(tmp_path / "absent.csv", separator=",", encoding="cp1251")
    explorer.setup.path.value = str(STUDY / "clean.csv")
    assert 'separator=",", encoding="cp1251"' in explorer.setup.source.code
    explorer.setup.path.value = str(STUDY / "spreadsheet_de.csv")
    assert explorer.setup.file.options == {} and len(explorer.setup.source.frame) == 69
    explorer.close()
