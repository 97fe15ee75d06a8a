import numpy as np
import pytest
import traitlets
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.analysis.teaching.repeated_samples import SCENARIOS

from .. import samples

pytestmark = pytest.mark.usefixtures("nothing_is_left")


@pytest.mark.slow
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
    assert_allclose(lab.cards[2].description.marks[0].y, covered)
    assert "of 100 intervals hold the truth" in lab.verdict.heading.value
    lab.n = 400
    assert lab.pile.draws == []
    lab.close()


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_sampling_lab_at_its_extremes(scenario):
    lab = hw.SamplingLab(scenario=scenario, n=50, censoring=0.8, smoothing=0.25, correlation=-0.9)
    lab.wait()
    assert len(lab.pile.draws) == 1 and lab._repr_mimebundle_()["image/png"]
    lab.close()


def test_the_toy_cohort_follows_its_table():
    toy = hw.ToyCohort()
    toy.change(3, marker=1.5, event=False)
    assert 1.5 in toy.people.description.marks[-1].y
    assert "11 events" in toy.verdict.heading.value
    toy.frame["event"] = False
    toy.change(1, event=False)
    assert "no events" in toy.verdict.heading.value
    toy.close()


def test_the_censoring_lab():
    lab = hw.CensoringLab(dependence=0.5)
    assert "0.657" in lab.tables.below.value
    for lab.horizon in (0.1, 12, 17):
        points = np.frombuffer(lab.lives.plots[0].layer.points, "<f4").reshape(-1, 4)
        assert sorted(points[:, 3]) == list(range(20))
    assert lab._repr_mimebundle_()["image/png"]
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
