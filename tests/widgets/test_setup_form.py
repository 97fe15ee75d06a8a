"""The form's tick boxes, and what it says of choices that cannot be right."""

import html

import numpy as np
import pandas as pd
import pytest

import hds_widgets as hw
from hds_widgets.data.recipe import Source
from hds_widgets.widgets.parts import close_all
from hds_widgets.widgets.setup.step import SetUp
from hds_widgets.widgets.setup.ticks import MOST_SHOWN

from .. import samples
from ..data.test_reading import STUDY
from ..data.test_wording import PYTHON

TABLE = samples.table().astype({"event": int})


@pytest.fixture
def form():
    made = []

    def make(table=TABLE, **arguments):
        made.append(SetUp(Source.of(table), arguments, lambda *_: None))
        return made[-1]

    yield make
    close_all(made)


def test_a_column_among_thousands_is_searched_for_and_stays_ticked(form):
    genes = pd.DataFrame(np.random.default_rng(0).random((70, 3000))).add_prefix("Gene <")
    setup = form(TABLE.join(genes), time="time", event="event")
    ticks = setup.markers
    assert ticks.answer(0).count("checkbox") == MOST_SHOWN
    ticks.receive(["search", "2999 gene"], [])
    assert ticks.answer(0).count("checkbox") == 1
    for trait in ("value", "logged"):
        ticks.receive([trait, repr("Gene <2999"), "on"], [])
    ticks.receive(["search", ""], [])
    assert ticks.answer(0).count(" checked") == 2 and "Gene <" not in ticks.answer(0)
    assert setup.cohort.marker_names == ("log(Gene <2999)",)
    ticks.receive(["value", repr("Gene <2999"), ""], [])
    assert setup.arguments.keys() == {"time", "event", "event_value"}


def test_strata_and_groups_take_several_columns(form):
    setup = form(hw.datasets.table("veteran"), time="time", event="status", markers=["karno"])
    for role in ("strata", "group"):
        setup.columns.design[role].value = ["trt", "prior"]
    assert setup.arguments["group"] == ["trt", "prior"] and "4 strata" in setup.audit.value


def test_only_an_event_column_that_python_gave_needs_no_tick(form):
    setup = form(time="time", event="event", markers=["m"])
    assert setup.event_values.value == [1] and not setup.go.disabled
    assert form(TABLE.assign(alive=TABLE["event"]), event="alive").event_values.value == []
    setup = form(time="time", markers=["m"])
    setup.columns.menus["event"].value = "event"
    assert setup.go.disabled and "“The event”" in setup.audit.value


def test_a_status_of_all_zeros(form):
    setup = form(TABLE.assign(event=0), time="time", event="event")
    assert "holds nothing but 0" in setup.audit.value
    setup.event_values.value, setup.markers.value = [0], ["m"]
    assert "Nobody is censored" in setup.audit.value


def test_dates_ask_for_their_start_and_take_the_unit(form):
    setup = form(STUDY / "dates.csv", time="last_seen", event="status", markers=["age"])
    assert "Still to choose: “Start date”" in setup.audit.value
    assert "hds-hidden" not in setup.columns.boxes["origin"]._dom_classes
    setup.columns.menus["origin"].value = "enrolled"
    days = setup.cohort.rows.stop
    setup.columns.unit.value = "weeks"
    np.testing.assert_allclose(setup.cohort.rows.stop, days / 7)
    assert setup.check.card.description.x.label == "Time (weeks)"
    setup.columns.menus["time"].value = "karno"
    assert "time_unit" not in setup.arguments


@pytest.mark.parametrize(
    ("table", "changes", "words"),
    [
        (TABLE, {"event": "time", "markers": None}, "cannot be both time and status"),
        (TABLE.assign(event=None), {}, "is empty"),
        (TABLE.assign(m=["refused", *TABLE["m"][1:]]), {}, "under “Codes for missing”"),
        (TABLE.assign(id=TABLE.index // 2), {"subject": "id"}, "choose “Visit time”"),
        (TABLE.assign(event=[[1]] * 70), {}, "holds lists"),
        (TABLE, {"group": "time"}, "cannot be “Groups to compare” too"),
        (TABLE, {"closing": "soon"}, "for the closing date"),
    ],
)
def test_errors_are_in_the_forms_words(form, table, changes, words):
    setup = form(table, **{"time": "time", "event": "event", "markers": ["m"], **changes})
    message = html.unescape(setup.audit.value.split('role="alert">')[1].split("</div>")[0])
    assert setup.go.disabled and words in message and not PYTHON.search(message)


def test_an_unused_column_of_bytes_does_no_harm(form):
    setup = form(TABLE.assign(scan=b"\xff"), time="time", event="event", markers=["m"])
    assert setup.cohort.n_subjects == 70 and "\\xff (70)" in setup.markers.answer(0)
