"""The words beside the plots are true of what is drawn."""

import re

import numpy as np
import pytest

import hds_widgets as hw
from hds_widgets.analysis import sentences
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts.catalog import PICTURES
from hds_widgets.charts.explanations import EXPLANATIONS
from hds_widgets.core.formatting import is_above_one, number, ratio_range, ratio_text

from .. import samples

pytestmark = pytest.mark.usefixtures("nothing_is_left")

FRAME = samples.table(n=200)
TWO = samples.cohort(FRAME, ["m", "z"])


@pytest.fixture
def panels(nothing_is_left):
    opened = []

    def open_one(*arguments, **traits):
        opened.append(hw.panels(*arguments, **traits))
        return opened[-1], opened[-1].panels[0]

    yield open_one
    for board in opened:
        board.close()


@pytest.mark.parametrize(
    ("estimate", "limits", "text", "is_shown"),
    [
        (2.806, (1.894, 4.322), "2.81 (1.89 to 4.32)", True),
        (1.1, (1.004, 1.33), "1.10 (1.00 to 1.33)", False),
        (1.0031, (1.0022, 1.0044), "1.003 (1.002 to 1.004)", True),
        (12.52, (12.49, 12.54), "12.52 (12.49 to 12.54)", True),
        (1, (1, 1), "1.00 (1.00 to 1.00)", False),
    ],
)
def test_a_narrow_interval_gets_more_digits(estimate, limits, text, is_shown):
    assert f"{ratio_text(estimate, *limits)} ({ratio_range(*limits)})" == text
    assert is_above_one(limits[0], *limits) == is_shown


def test_the_ends_of_a_large_cohorts_intervals_read_differently():
    random = np.random.default_rng(0)
    marker = random.normal(size=100_000)
    time = random.exponential(np.exp(-0.08 * marker))
    scene = scene_of(hw.Cohort(time=time, event=time > 0, markers=marker))
    for text in sentences.information_summary(scene.view), sentences.sentence(scene.view, 0.5):
        lower, upper = re.search(r"(\d\.\d+) to (\d\.\d+)", text).groups()
        assert float(lower) < float(upper), text


def test_every_plot_and_table_is_explained_in_two_sentences():
    assert set(PICTURES) - set(EXPLANATIONS) == {
        "overview",
        "sentence",
        "definition",
        "verdict",
        "answer",
    }
    assert {len(re.findall(r"\.(?: [A-Z]|$)", words)) for words in EXPLANATIONS.values()} == {2}


def test_the_value_at_the_cursor_is_pythons(panels):
    board, panel = panels(TWO, "hds", score="apparent")
    for board.time, board.estimator in ((0.3, "smooth"), (0.31, "cox")):
        value = board.view.estimator().fit(TWO).values([board.time])[0]
        digits = 2 if value < 10 else 1
        expected = [
            board.time,
            pytest.approx(np.log10(value)),
            f"HDS {value:.{digits}f} at time {board.time}",
        ]
        assert panel.plots[0].layer.reading == expected
    board.time = 1e6
    assert panel.plots[0].layer.reading[2].startswith("No estimate")


def test_axes_grow_once_a_slider_rests(panels):
    board, panel = panels(TWO, "hazard", estimator="nonparametric")
    before = panel.plots[0].chart.y
    board.marker_value = FRAME["m"].quantile(0.98)
    board.time_bandwidth = 0.02
    assert panel.plots[0].chart.y == before
    board.wait()
    assert panel.plots[0].chart.y.limits[1] > before.limits[1]


def test_the_roc_point_of_a_binary_marker_is_its_only_corner(panels):
    cohort = samples.cohort(FRAME.assign(m=FRAME["m"] > 0))
    board, panel = panels(cohort, "roc")
    corner, point = hw.roc(cohort, board.time).at(0), panel.plots[1].chart.marks[0]
    assert (*point.x, *point.y) == (corner.fpf, corner.tpf) and corner.tpf > 0.5
    assert "Positive at 1:" in panel.below.value


def test_a_dragged_roc_point_prints_the_fractions_of_the_threshold_that_it_prints(panels):
    cohort = samples.cohort(FRAME.assign(m=1000 + FRAME["m"]))
    board, panel = panels(cohort, "roc")
    for fpf in np.linspace(0.02, 0.9, 12):
        panel.plots[1].layer.pointer = [fpf, min(fpf + 0.3, 1), -1]
        threshold, tpf = re.search(
            r"above (\S+): sensitivity \(TPF\) (\S+),", panel.below.value
        ).groups()
        assert float(threshold.replace(",", "")) == board.marker_value
        assert tpf == f"{hw.roc(cohort, board.time).at(board.marker_value).tpf:.2f}"


def test_a_protective_marker_gets_a_hint_and_is_not_flipped(panels):
    board, panel = panels(samples.cohort(FRAME.assign(m=-FRAME["m"])), "roc")
    auc = hw.roc(samples.cohort(FRAME), board.time).auc
    assert f"area {1 - auc:.2f}" in panel.heading.value
    flipped = hw.roc(samples.cohort(FRAME), board.time).at(-board.marker_value)
    assert f"would be {auc:.2f}, the sensitivity {flipped.tpf:.2f} and" in panel.below.value


def test_cross_validating_keeps_the_strip_among_the_subjects(panels, pbc):
    board, _ = panels(pbc, "hazard")
    board.score = "cross-validated"
    assert np.mean(board.view.cohort.rows.markers < board.marker_value) == pytest.approx(
        0.8, abs=0.02
    )


def test_comparisons_say_what_they_share_and_need_two_markers(panels):
    for name in ("markers", "ratio"):
        assert (
            "one time bandwidth, 0.25, for all"
            in panels(TWO, name, time_bandwidth=0.25)[1].heading.value
        )
        assert "bandwidth" not in panels(TWO, name, estimator="cox")[1].heading.value
    assert "only one marker" in panels(samples.cohort(FRAME), "ratio")[1].plots[0].layer.message


def test_the_values_at_the_cursor_are_those_that_python_gives():
    cohort, names = (
        samples.cohort(FRAME, ["m"]),
        ("strips", "measure", "coefficient", "kaplan_meier"),
    )
    board = hw.panels(
        cohort, *names, estimator="nonparametric", marker_bandwidth=0.5, marker_value=0
    )
    board.wait()
    drawn = [panel.description for panel in board.panels]
    board.time = time = float(FRAME["time"].median())
    strips, measure, coefficient, thirds = (panel.below.value for panel in board.panels)
    assert [panel.description for panel in board.panels] == drawn  # no curve was drawn again

    def steps(table):
        table = table.sort_values("time")
        return (table["event"] / np.arange(len(table), 0, -1))[table["time"] <= time]

    own, everyone = steps(FRAME[FRAME["m"].abs() <= 0.5]).sum(), steps(FRAME).sum()
    assert f"strip {number(own)}, everyone {number(everyone)}, ratio {own / everyone:.2f}" in strips
    assert f"AUC {hw.roc(cohort, time).auc:.2f} at" in measure
    beta = hw.LocalCoxHDS().fit(cohort).coefficients([time])["estimate"].item()
    assert f": {number(beta)} (95% CI" in coefficient
    assert f": {(1 - steps(FRAME.nsmallest(67, 'm'))).prod():.2f} (up to" in thirds
    board.panels[0].views.value = "kaplan_meier"
    assert board.panels[0].below.value == thirds
    board.close()


def test_the_steps_of_the_information_multiply_out(panels):
    _, panel = panels(TWO, "information_steps")
    panel.step.index = 1
    points = hw.MutualInformation().fit(TWO).points()
    mean = f"{np.average(points['log_ratio'], weights=points['weight']):.3f}"
    assert f"it is {mean}" in panel.below.value
    panel.step.index = 2
    first, share, total = re.findall(r"\d[\d.]*", panel.description.caption)
    assert first == mean and float(first) * float(share) == pytest.approx(float(total), abs=0.006)


def test_incident_cases_are_said_to_be_modelled(panels):
    board, roles = panels(TWO, "roles", "roc", definition="incident/dynamic")
    assert (
        "come from a Cox model" in roles.below.value and "modelled" in board.panels[1].below.value
    )
    board.definition = "cumulative/dynamic"
    assert "model" not in roles.below.value + board.panels[1].below.value


def test_a_p_value_is_not_rounded_up_to_five_per_cent(panels, monkeypatch):
    monkeypatch.setattr("hds_widgets.analysis.sentences.dependence_p_value", lambda _: 0.0496)
    assert "p = 0.0496" in panels(TWO, "sentence")[1].heading.value
