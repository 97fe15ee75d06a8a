"""The widget that shows its arithmetic, against fractions worked on paper and against the estimators."""

from math import log

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter

import hds_widgets as hw
from hds_widgets.analysis.teaching.worked_example import (
    Events,
    Instant,
    KernelStrips,
    Model,
    Subjects,
)

SIX = {"time": [1, 2, 3, 4, 5, 6], "event": [1, 0, 1, 1, 0, 1], "marker": [5, 2, 6, 1, 4, 3]}
VISITS = {
    "subject": list("ABBC"),
    "start": [0, 0, 1, 0],
    "time": [3, 1, 2, 4],
    "event": [1, 0, 1, 0],
    "marker": [0, 0, 2, 0],
}


def cohort_of(table):
    frame = pd.DataFrame(table)
    return hw.Cohort(frame, time="time", event="event", markers=["marker"], allow="times")


def test_hds_and_the_information_as_worked_on_paper():
    model = Model(Subjects(SIX), 2)  # hazards 32, 4, 64, 2, 16 and 8
    assert Instant.of(model, 3.5).hds == pytest.approx(3 * (4 + 256 + 64) / 26**2)
    assert Instant.of(model, 3).at_risk == 4
    areas = log(32 / 21) / 6 + 5 / 24 * (log(64 / 22.5) + log(6 / 26)) + 5 / 12 * log(1)
    assert Events.of(model).information == pytest.approx(areas)


def test_under_the_fitted_hazard_ratio_it_is_the_risk_set_estimator():
    cohort, times = cohort_of(SIX), [0.5, 1, 2.5, 4]
    model = Model(Subjects(SIX), hw.hazard_ratios(cohort)["hazard_ratio"].item())
    expected = hw.RiskSetHDS().fit(cohort).values(times)
    assert [Instant.of(model, time).hds for time in times] == pytest.approx(expected)


@pytest.mark.parametrize("kernel", ["box", "epanechnikov", "biweight"])
def test_inside_its_follow_up_a_strip_has_the_estimators_hazard(kernel):
    fitted = hw.ConditionalHazard(4, marker_bandwidth=2, time_bandwidth=1.2, kernel=kernel).fit(
        cohort_of(SIX)
    )
    times = np.array([1.5, 2.5, 3.7])
    mine = KernelStrips(Subjects(SIX), 2, 1.2, kernel).hazard(4, times)
    assert mine.min() > 0 and mine == pytest.approx(fitted.values(times))


def test_the_widths_are_the_steps_of_the_cumulative_incidence():
    event = [1, 2, 2, 1, 0, 1]
    peer = AalenJohansenFitter(calculate_variance=False).fit(SIX["time"], event, 1)
    widths = Subjects(SIX | {"event": event}).shares_of_events()
    assert np.nancumsum(widths) == pytest.approx(peer.cumulative_density_.to_numpy()[1:, 0])


def test_a_thin_risk_set_before_late_entries_still_takes_its_step():
    table = {"time": range(1, 9), "event": [1] * 8, "marker": [0] * 8, "start": [0, 0] + [1.5] * 6}
    assert Subjects(table).shares_of_events()[:2] == pytest.approx([1 / 2, 1 / 14])


def test_a_visit_replaces_the_marker():
    model = Model(Subjects(VISITS), 2)
    assert [Instant.of(model, time).hds for time in (1, 1.5)] == pytest.approx([1, 1.5])


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_lines_and_the_unit_of_time_do_not_matter_even_with_ties(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({name: random.integers(1, 5, 9) for name in ("time", "marker")})
    table["event"] = [1, *random.integers(0, 3, 8)]

    def results(frame, unit):
        strips = KernelStrips(Subjects(frame.assign(time=frame.time * unit)), 1, 2 * unit, "box")
        return Instant.of(strips, 1.5 * unit).hds, Events.of(strips).information

    assert results(table.sample(frac=1, random_state=seed), 365) == pytest.approx(results(table, 1))


@pytest.mark.parametrize("hazards", ["model", "strips"])
@pytest.mark.parametrize("show", ["hds", "strip", "information", "incidence"])
def test_every_slider_can_go_to_both_ends(show, hazards):
    example = hw.WorkedExample(VISITS, show, hazards)
    for slider in example.children[1].children[0].children:
        for end in (slider.min, slider.max) if isinstance(slider, ipywidgets.FloatSlider) else ():
            slider.value = end
            assert example.result and "nan" not in example.verdict.heading.value
    example.close()


def test_the_screen_gives_the_working_and_names_stay_text():
    example = hw.WorkedExample(SIX | {"subject": ["<b>", *"UVWXY"]}, time=3.5)
    assert example.result == "HDS 1.44" and "<b>" not in example.table.below.value
    assert example.table.description.lines[2] == ("Hazard", "", "", "", "2", "16", "8", "8.67")
    example.time = 7
    assert example.result == "There is no HDS, since nobody is at risk."
    example.close()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": [1, 2]}, "lists of one length"),
        ({"age": range(6)}, "must be time, event and marker"),
        ({"event": [1, 3, 0, 0, 0, 0]}, "1 for the event"),
        ({"event": [0] * 6}, "at least one 1"),
        ({"marker": [1, 2, None, 4, "high", 6]}, "Every marker must be a number"),
        ({"time": range(6)}, "after its start"),
        ({"subject": list("AABCDE")}, "must not overlap"),
        ({"subject": list("AABCDE"), "start": [0, 1, 0, 0, 0, 0]}, "only the last"),
        ({"marker": range(100, 106)}, "rescale the marker"),
        ({name: [1] * 13 for name in SIX}, "from 2 to 12 lines"),
    ],
)
def test_a_table_that_cannot_be_worked_is_refused_and_leaves_nothing_open(change, message):
    before = len(ipywidgets.widgets.widget._instances)
    with pytest.raises(hw.DataError, match=message):
        hw.WorkedExample(SIX | change)
    assert len(ipywidgets.widgets.widget._instances) == before
