import ipywidgets
import numpy as np
import pandas as pd
import pytest
import traitlets
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.analysis.teaching.repeated_samples import SCENARIOS, Experiment

from .. import samples

pytestmark = pytest.mark.usefixtures("nothing_is_left")


def press(widget, label):
    if isinstance(widget, ipywidgets.Button) and widget.description == label:
        widget.click()
    for child in getattr(widget, "children", ()):
        press(child, label)


@pytest.mark.slow
def test_the_sampling_lab_counts_coverage():
    lab = hw.SamplingLab(scenario="proportional", estimator="cox", n=200)
    press(lab, "Draw 100")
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
    assert_allclose(lab.cards[1].description.marks[0].y, covered)
    assert "of 100 intervals hold the truth" in lab.verdict.heading.value
    lab.n = 400
    assert lab.pile.draws == []
    lab.close()


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_sampling_lab_at_its_extremes(scenario):
    lab = hw.SamplingLab(scenario=scenario, n=50, censoring=0.8, smoothing=0.25, correlation=-0.9)
    lab.wait()
    assert 0 < lab.pile.experiment.times[0] < lab.time
    assert len(lab.pile.draws) == 1 and lab._repr_mimebundle_()["image/png"]
    lab.close()


@pytest.mark.parametrize("scenario", ["u_shaped", "time_varying"])
def test_the_true_auc_is_that_of_the_score_that_is_estimated(scenario):
    experiment = Experiment(scenario, -0.7, 100_000, 0, "cox", 1)
    assert_allclose(experiment.draw(1).auc[3:], experiment.truths[1][3:], atol=0.008)


def test_the_sampling_lab_opens_where_a_wrong_model_misses():
    lab = hw.SamplingLab(estimator="cox")
    lab.draw(9)
    lab.wait()
    assert " 0 of 10 intervals" in lab.verdict.heading.value
    lab.close()
    lab = hw.SamplingLab(["n", "resample"], estimator="nonparametric", time=0.3)
    lab.wait()
    assert "At time 0.3 " in lab.verdict.heading.value and np.isnan(lab.pile.draws[0].lower).all()
    lab.resample = True
    lab.wait()
    assert np.isfinite(lab.pile.draws[0].lower).any()
    lab.close()
    with pytest.raises(ValueError, match="Choose controls"):
        hw.SamplingLab(["size"])


def test_the_toy_cohort_follows_its_table():
    toy = hw.ToyCohort()
    toy.change(3, marker=1.5, event=False)
    assert 1.5 in toy.people.description.marks[-1].y
    assert "11 events" in toy.verdict.heading.value
    toy.frame["event"] = False
    toy.change(1, event=False)
    assert "no events" in toy.verdict.heading.value
    toy.close()


def test_the_toy_cohorts_axes_hold_its_curves_and_its_aucs_survive_a_perfect_order():
    toy = hw.ToyCohort()
    press(toy, "Perfect order")
    assert "incident 1.00, cumulative 1.00" in toy.verdict.heading.value
    assert "Cox none" in toy.verdict.heading.value and "no finite fit" in toy.verdict.heading.value
    for move in (lambda: toy.change(2, marker=9.1), lambda: press(toy, "Shuffle markers")):
        move()
        chart = toy.hds.plots[0].chart
        heights = [line.y for line in chart.marks]
        assert chart.y.limits[0] <= np.nanmin(heights) < np.nanmax(heights) < chart.y.limits[1]
    press(toy, "Reset")
    press(toy, "Shuffle markers")
    first = toy.frame.copy()
    press(toy, "Reset")
    press(toy, "Shuffle markers")
    assert toy.frame.equals(first) and not first["marker"].is_monotonic_decreasing
    toy.close()


def written_weights(lab):
    """The positive subjects' and then the negative's, from the top down."""
    return [[text for *_, text in plot.layer.texts] for plot in lab.lives.plots]


def test_the_censoring_lab_reproduces_an_example_worked_by_hand():
    table = pd.DataFrame(
        {"t": [1, 2, 3, 4, 6, 7], "e": [1, 0, 1, 1, 0, 1], "m": [1, 1, 0, 1, 1, 0]}
    )
    six = hw.Cohort(table, time="t", event="e", markers="m")
    lab = hw.CensoringLab(six, horizon=5)
    for lab.weighting, positive, negative, tpf in [
        ("complete_case", "1.00", "1.00", "2.00 / 3.00 = 0.667"),
        ("overall_weights", "1.25", "1.25", "2.25 / 3.50 = 0.643"),
        ("conditional_weights", "1.50", "1.00", "2.50 / 3.50 = 0.714"),
    ]:
        assert written_weights(lab) == [["1.00", "0", positive, positive], [negative] * 2]
        assert tpf in lab.verdict.heading.value and tpf[-5:] in lab.tables.below.value
    with pytest.raises(traitlets.TraitError, match=r"from 0\.1 to 6\.9"):
        lab.horizon = 8
    lab.close()
    for cohort, reason in [
        (hw.datasets.pbc(), "room for 30"),
        (hw.Cohort(table.assign(m=range(6)), time="t", event="e", markers="m"), "two values"),
        (
            hw.Cohort(table.assign(w=[1, 2] * 3), time="t", event="e", markers="m", weight="w"),
            "plain",
        ),
    ]:
        with pytest.raises(hw.DataError, match=reason):
            hw.CensoringLab(cohort)


def test_the_censoring_lab_says_where_weight_is_lost_and_how_far_methods_err():
    lab = hw.CensoringLab(dependence=1)
    assert "= 0.657" in lab.verdict.heading.value and "add up to 20." in lab.verdict.heading.value
    ahead = [one for one in lab.lives.plots[0].chart.marks[4:-2] if one.x[0] > 8]
    assert [one.shape for one in ahead] == ["ring", "ring"]
    slider = lab._controls["horizon"]
    slider.value = 13.799999999999999  # as a browser may send it: just short of a censoring
    assert lab.horizon == 13.8
    assert "17.33, not 20: nobody with the same marker outlasts Q" in lab.verdict.heading.value
    for lab.horizon in (0.1, 17.3):
        assert sum(map(len, written_weights(lab))) == 20
    lab.show = "simulation"
    errors = {line[0]: line[2].replace("−", "-") for line in lab.estimates.description.lines}
    assert float(errors["Overall weights"]) < -0.1 and abs(float(errors["Full Bayes"])) < 0.01
    assert errors["Full Bayes"] == errors["Conditional weights"] == errors["Imputation"]
    assert lab._repr_mimebundle_()["image/png"]
    lab.close()


def test_a_screened_marker_opens_in_the_explorer():
    screen = hw.MarkerScreen(samples.panel(0, 200), time="time", event="event")
    for place in (0, 1):
        screen.ranking.index = place
        assert screen.explorer.cohort.marker_names == (screen.results.index[place],)
    screen.close()


def test_an_identifier_is_ranked_only_if_it_is_asked_for():
    frame = samples.table().assign(Patient_ID=lambda table: table.index + 100)
    for options, is_ranked in [({}, False), ({"markers": ["m", "Patient_ID"]}, True)]:
        screen = hw.MarkerScreen(frame, time="time", event="event", progress=False, **options)
        assert ("Patient_ID" in screen.results.index) == is_ranked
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
