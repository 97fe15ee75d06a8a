"""Competing values, weights, strata and groups in the set-up step."""

import json

import pytest

import hds_widgets as hw
from hds_widgets.data.recipe import Source
from hds_widgets.widgets.parts import close_all
from hds_widgets.widgets.setup.step import SetUp

from ..data.test_causes import PBC, assert_same, labelled
from .test_setup import chooser

GIVEN = {"time": "time", "event": "status", "event_value": 2, "markers": ["bili"]}


@pytest.fixture
def form():
    made = []

    def make(table=PBC, **arguments):
        made.append(SetUp(Source(table), {**GIVEN, **arguments}, lambda *_: None))
        return made[-1]

    yield make
    close_all(made)


def is_asked(setup):
    return bool(setup.competing.options)


def test_it_asks_which_values_compete_only_where_several_could(form):
    setup = form()
    assert is_asked(setup) and "Follow-up also ends in other ways" in setup.audit.value
    assert [value for _, value in setup.competing.options] == [0, 1, None]
    assert not setup.go.disabled and "competing_value" not in setup.audit.value
    setup.event_values.value = [1, 2]
    assert not is_asked(setup) and "other ways" not in setup.audit.value


def test_none_and_a_value_exclude_each_other(form):
    setup = form()
    for key, is_on, shown, argument in (
        ("None", "on", [None], []),
        ("1", "on", [1], [1]),
        ("None", "on", [None], []),
        ("None", "", [], None),
    ):
        setup.competing.receive(["value", key, is_on], [])
        assert setup.competing.value == shown and setup.arguments.get("competing_value") == argument
        assert setup.cohort.statuses.is_settled == (argument is not None)


def test_another_event_asks_again_but_the_first_does_not(form):
    setup = form(event_value=None, competing_value=[])
    setup.event_values.value = [2]
    assert setup.cohort.statuses.is_settled
    setup.event_values.value = [1]
    assert not setup.cohort.statuses.is_settled and setup.competing.value == []


@pytest.mark.parametrize("as_words", [False, True])
def test_given_values_are_found_by_code_or_label_and_keep_their_order(form, as_words):
    for given in ([1, 0], ["TRANSPLANT", "alive"]):
        setup = form(labelled(PBC, as_words), competing_value=given)
        assert setup.cohort.causes == ("Death", "Transplant", "alive")


def test_a_misspelt_value_is_not_taken_for_none(form):
    setup = form(competing_value="trnsplant")
    assert is_asked(setup) and not setup.cohort.statuses.is_settled


def test_a_hidden_choice_is_shown_and_can_be_taken_back(form):
    setup = form(strata=["sex", "trt"], weight="nope")
    assert "no column" in setup.audit.value and "Strata: sex, trt ✕" in setup.settled.value
    setup.take_back("Sampling weight: nope ✕")
    assert "4 strata" in setup.audit.value
    setup.columns.design["strata"].value = ["age"]
    assert (
        setup.go.disabled
        and "different values" in setup.audit.value
        and setup.columns.topics.is_open("strata")
    )


def test_the_statuses_are_in_no_saved_state(form):
    table = PBC.assign(status=PBC["status"].astype(object).mask(PBC["id"] == 2, "says Jones"))
    setup = form(table)
    assert "jones" in setup.competing.answer(0)
    state = json.dumps(type(setup).get_manager_state(drop_defaults=True), default=str)
    assert "jones" not in state.lower()


@pytest.mark.slow
def test_the_choices_reach_the_explorer_and_its_code_and_are_kept(tmp_path):
    PBC.to_csv(tmp_path / "study.csv", index=False)
    explorer = hw.explore(tmp_path / "study.csv", time="time", event="status", event_value=2)
    setup, design = explorer.setup, {"weight": "w", "strata": "sex", "group": "trt"}
    setup.markers.value, setup.competing.value = ["bili"], [1]
    setup.columns.menus["weight"].value = "w"
    for role, ticks in setup.columns.design.items():
        ticks.receive(["value", repr(design[role]), "on"], [])
    setup.go.click()
    expected = hw.Cohort(PBC, **GIVEN, competing_value=1, **design, name="study.csv")
    assert_same(explorer.cohort, expected)
    assert explorer.cohort.source in explorer.code()
    assert eval(explorer.cohort.source).to_frame().equals(expected.to_frame())

    again = chooser(explorer)
    assert again.competing.value == [1]
    assert [ticks.value for ticks in again.columns.design.values()] == [["sex"], ["trt"]]
    assert again.columns.menus["weight"].value == "w"
    again.competing.value = [None]
    again.go.click()
    assert "competing_value=[]" in explorer.code() and chooser(explorer).competing.value == [None]
    explorer.close()


@pytest.mark.slow
def test_a_cause_given_beforehand_waits_until_it_competes():
    explorer = hw.explore(PBC, time="time", event="status", event_value=2, cause=1)
    setup = explorer.setup
    setup.markers.value = ["bili"]
    setup.go.click()
    assert "first tick it under “Competing events”" in setup.audit.value
    setup.competing.value = [1]
    setup.go.click()
    assert explorer.cause == "status 1"
    explorer.close()
