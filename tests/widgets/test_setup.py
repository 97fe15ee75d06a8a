import numpy as np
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
    assert setup.arguments == {} and "time: time, event: status" in setup.hint.value
    with pytest.raises(hw.DataError, match="no cohort yet"):
        _ = explorer.curve
    setup.accept.click()
    setup.markers.value = ["karno"]
    assert setup.go.disabled and "values that are the event" in setup.audit.value
    assert [label for label, _ in setup.event_values.options] == ["1  (3 rows)", "2  (66 rows)"]
    setup.event_values.value = [2]
    assert "69 subjects · 66 events" in setup.audit.value
    setup.go.click()
    assert explorer.cohort.marker_names == ("karno",)

    again = chooser(explorer)
    again.markers.value = ["karno", "age"]
    again.logged.value = ["age"]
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
        choice.logged.value = log
        choice.go.click()
        assert explorer.cohort.marker_names == (("log(age)",) if log else pbc.marker_names)
    choice = chooser(explorer)
    choice.logged.value = ["edema"]
    choice.go.click()
    assert (
        "zero or negative" in choice.audit.value
        and explorer.cohort.marker_names == pbc.marker_names
    )
    explorer.close()


def test_visits_from_a_bare_frame():
    explorer = hw.explore(hw.datasets.table("pbcseq"), time="futime", event="status", event_value=2)
    explorer.setup.choose(visit="day", markers=["bili"])
    assert "subject" in explorer.setup.audit.value
    explorer.setup.choose(subject="id")
    explorer.setup.go.click()
    assert explorer.cohort.has_updates and explorer.cohort.n_events == 140
    explorer.close()


def test_faults_are_shown_and_nothing_is_lost(tmp_path):
    explorer = hw.explore()
    explorer.setup.path.value = str(tmp_path / "absent.csv")
    assert "There is no file" in explorer.setup.audit.value
    samples.table().assign(perfect=lambda f: -f["time"].rank()).to_csv(tmp_path / "a.csv")
    explorer.setup.path.value = str(tmp_path / "a.csv")
    explorer.setup.choose(time="time", event="event", event_value=True, markers=["m", "perfect"])
    explorer.setup.go.click()
    assert "separates" in explorer.setup.audit.value
    explorer.setup.markers.value = ["m"]
    explorer.setup.go.click()
    assert explorer.cohort.n_subjects == 70
    explorer.close()
