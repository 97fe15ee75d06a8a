import threading

import numpy as np
import pytest
import traitlets
from ipywidgets.widgets.widget import _instances
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.analysis.repeated_samples import SCENARIOS
from hds_widgets.widgets.tabs import PANELS

from .. import samples


@pytest.fixture(autouse=True)
def nothing_is_left():
    before = set(_instances), threading.active_count()
    yield
    assert [type(_instances[key]) for key in set(_instances) - before[0]] == []
    assert threading.active_count() <= before[1]


@pytest.mark.parametrize("name", PANELS)
def test_every_panel_works_alone(pbc, name):
    board = hw.panels(pbc, name, estimator="cox", band="none")
    board.time, board.time_bandwidth = 2000, 500
    board.wait()
    (panel,) = board.panels
    assert panel.error is None
    assert all(
        plot.layer.message == ""
        and (plot.layer.points or any(len(mark.y) for mark in plot.figure.marks))
        for plot in panel.plots
    )
    assert ("image/png" in board._repr_mimebundle_()) == bool(panel.plots)
    board.close()


def test_a_panel_in_another_cell_follows_the_explorer(pbc):
    explorer = hw.explore(pbc)
    group = explorer.panel("sentence")
    explorer.time = 500
    assert "At 500 days" in group.panels[0].heading.value
    explorer.close()


def test_unknown_panels_and_controls(pbc):
    with pytest.raises(ValueError, match="Choose from hds"):
        hw.panels(pbc, "pie")
    with pytest.raises(ValueError, match="Choose controls"):
        hw.panels(pbc, "hds", controls=["volume"])


def test_the_steps_end_in_the_estimators(pbc):
    board = hw.panels(
        pbc,
        "hds_steps",
        "information_steps",
        marker_bandwidth=0.5,
        time_bandwidth=400,
        kernel="box",
        bias_correction=False,
    )
    for panel in board.panels:
        for index in (1, 2):
            panel.step.index = index
            assert panel.error is None
    assert_allclose(
        board.panels[0].curve.y, hw.GraphicalHDS(0.5, 400, "box", False).fit(pbc).curve().estimate
    )
    area = board.panels[1].area
    assert np.trapezoid(area.y.sum(axis=0), area.x) == pytest.approx(0.497, abs=5e-4)
    board.close()


def test_the_sampling_lab_counts_coverage():
    lab = hw.SamplingLab(scenario="proportional", estimator="cox", n=200)
    lab.draw(99)
    lab.wait()
    scenario, times = hw.scenarios.ProportionalHazards(), lab.pile.experiment.times
    curves = [hw.CoxHDS().fit(scenario.sample(200, seed)).curve(times) for seed in range(100)]
    covered = np.mean(
        [
            (curve.lower <= scenario.hds(times)) & (scenario.hds(times) <= curve.upper)
            for curve in curves
        ],
        axis=0,
    )
    assert_allclose(lab.pile.coverage(), covered)
    assert "of 100 intervals hold the truth" in lab.verdict.value
    lab.n = 400
    assert lab.pile.draws == []
    lab.close()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_sampling_lab_at_its_extremes(scenario):
    lab = hw.SamplingLab(scenario=scenario, n=50, censoring=0.8, smoothing=0.25, correlation=-0.9)
    lab.wait()
    assert len(lab.pile.draws) == 1 and lab._repr_mimebundle_()["image/png"]
    lab.close()


def test_the_toy_cohort_follows_its_table():
    toy = hw.ToyCohort()
    toy.change(3, marker=1.5, event=False)
    line = toy.hds.figure.marks[-1]
    expected = hw.CoxHDS().fit(samples.cohort(toy.frame, ["marker"])).curve(line.x[:150]).estimate
    assert_allclose(line.y[0, :150], expected)
    assert "11 events" in toy.verdict.value
    for subject in range(1, 21):
        toy.change(subject, event=False)
    assert "no events" in toy.verdict.value
    toy.close()


def test_the_censoring_lab():
    lab = hw.CensoringLab(dependence=0.5)
    assert "<b>0.657</b>" in lab.tables.value
    errors = lab.drift[1].figure.marks[-1].y[:, -1]
    assert abs(errors[-1]) < 0.01 < abs(errors[0])
    for horizon in (0.1, 12, 17):
        lab.horizon = horizon
    lab.close()


def test_a_screened_marker_opens_in_the_explorer():
    screen = hw.MarkerScreen(samples.panel(0, 200), time="time", event="event")
    for place in (0, 1):
        screen.ranking.index = place
        assert screen.explorer.cohort.marker_names == (screen.results.index[place],)
    screen.close()


def test_a_marker_that_cannot_be_screened_is_listed_with_the_reason():
    frame = samples.table().assign(flat=1.0, lab=lambda f: ["haemolysed", *f["z"][1:]])
    screen = hw.MarkerScreen(frame, time="time", event="event", progress=False)
    labels = {name: label for label, name in screen.ranking.options}
    assert "constant" in labels["flat"] and "text in 1 row" in labels["lab"]
    screen.marker = "m"
    screen.ranking.value = "lab"
    assert "haemolysed" in screen.notice.value and screen.explorer is None
    with pytest.raises(traitlets.TraitError, match="Choose from"):
        screen.marker = "height"
    screen.marker = None
    assert screen.notice.value == "" and screen.ranking.value is None
    screen.close()


def test_a_screened_marker_opens_with_the_same_outcome():
    frame = samples.table()
    frame = frame.assign(
        died=frame["time"].where(frame["event"]), seen=frame.pop("time"), id=frame.index // 2
    )
    frame.loc[:2, "m"] = -99
    screen = hw.MarkerScreen(
        frame, time=["died", "seen"], event="event", subject=False, missing={"m": [-99]},
        markers=["m", "z"], seed=1, progress=False,
    )  # fmt: skip
    screen.marker = "m"
    assert screen.explorer.cohort.n_subjects == screen.results.loc["m", "subjects"] == 67
    screen.close()


def test_the_ranking_follows_the_open_marker():
    screen = hw.MarkerScreen(samples.panel(0, 400), time="time", event="event")
    screen.marker = last = screen.results.index[-1]
    opened = screen.explorer
    assert screen.ranking.value is None
    screen.search.value = last.upper()
    assert screen.ranking.value == last and screen.ranking.label.startswith(f"400 {last}")
    screen.search.value, screen.marker = "", screen.results.index[3]
    assert screen.ranking.index == 3 and screen.explorer is not opened
    opened = screen.explorer
    for _, order in screen.order.options:
        screen.order.value = order
        assert screen.explorer is opened and screen.ranking.value in (screen.marker, None)
    screen.search.value = "no such marker"
    assert screen.ranking.options == ()
    screen.close()
