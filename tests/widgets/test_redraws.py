"""An estimator that cannot keep up dims, and follows with its true result."""

import threading

import numpy as np
import pytest

import hds_widgets as hw
from hds_widgets.charts import hazard_strips
from hds_widgets.data import progress
from hds_widgets.measures.registry import NAMED
from hds_widgets.widgets import redraws
from hds_widgets.widgets.panels import strips

from .. import samples


@pytest.fixture
def gate():
    """The estimator "gated" answers only while this is set."""
    opened = threading.Event()

    class Gated(hw.HDSEstimator):
        name = label = "gated"
        is_costly = True

        def __init__(self, time_bandwidth="auto"):
            self.time_bandwidth = time_bandwidth

        def _fit(self, cohort):
            pass

        def _estimate(self, times, with_se):
            assert opened.wait(20)
            return hw.Estimate(self.time_bandwidth + times)

    opened.set()
    yield opened
    NAMED.remove(Gated)


@pytest.fixture
def board(gate, nothing_is_left):
    cohort = samples.cohort(samples.table())
    traits = {"estimator": "gated", "time_bandwidth": 1, "time": 0.1, "band": "none"}
    made = hw.panels(cohort, "hds", "sentence", **traits)
    made.redraws.go_live()
    made.wait()
    yield made
    gate.set()
    made.close()


def dimmed(board):
    return ["hds-stale" in panel._dom_classes for panel in board.panels]


def test_a_slow_curve_is_dimmed_until_it_is_the_true_one(board, gate):
    hds, sentence = board.panels
    seen = []

    def record(_):
        line = hds.plots[0].chart.marks[0]
        if not dimmed(board)[0]:
            seen.append(np.allclose(line.y, board.time_bandwidth + line.x))

    hds.observe(record, "_dom_classes")
    gate.clear()
    board.time_bandwidth, board.time, board.time_bandwidth = 1.2, 0.2, 1.5
    assert dimmed(board) == [True, True] and "1.10 times" in sentence.heading.value
    gate.set()
    board.wait()
    assert dimmed(board) == [False, False] and "1.70 times" in sentence.heading.value
    assert seen and all(seen)


def test_a_slow_cursor_dims_the_sentence_alone(board, gate):
    gate.clear()
    board.time = 0.3
    assert dimmed(board) == [False, True]
    gate.set()
    board.wait()
    assert dimmed(board) == [False, False] and "1.30 times" in board.panels[1].heading.value


@pytest.mark.parametrize(("limit", "waits"), [(np.inf, False), (0, True)])
def test_what_a_move_took_decides_where_the_next_is_computed(
    board, gate, monkeypatch, limit, waits
):
    monkeypatch.setattr("hds_widgets.widgets.redraws.SLOW_SECONDS", limit)
    board.time_bandwidth = 1.2
    board.wait()
    with board.redraws._lock:  # which keeps the other thread from drawing
        board.time_bandwidth = 1.3
        assert dimmed(board) == [waits, waits]


def test_a_long_wait_shows_its_progress(monkeypatch):
    monkeypatch.setattr("hds_widgets.widgets.redraws.LONG_SECONDS", 0)
    board, seen = hw.panels(samples.cohort(samples.table()), "hds", estimator="risk_set"), []
    board.panels[0].observe(lambda change: seen.append(set(change["new"])), "_dom_classes")
    board.wait()
    assert any({"hds-busy", "hds-mark-50"} <= classes for classes in seen)
    assert "hds-busy" not in seen[-1]
    board.close()


def test_the_verdict_follows_the_cursor_in_the_background():
    board = hw.panels(samples.cohort(samples.table()), "verdict")
    for board.time in (0.3, 0.77):
        assert "Trying" in board.panels[0].heading.value
        board.wait()
        assert f"HDS at time {board.time}" in board.panels[0].heading.value
    board.close()


def test_a_large_strip_follows_the_curve_and_is_the_true_one(monkeypatch, nothing_is_left):
    monkeypatch.setattr(strips, "PROMPT_ROWS", 5)
    cohort, opened, counted = (
        samples.cohort(samples.table()),
        threading.Event(),
        hazard_strips.strips,
    )
    board = hw.panels(cohort, "hds", "cumulative_hazard", band="none", marker_value=0)
    board.redraws.go_live()
    board.wait()
    monkeypatch.setattr(
        hazard_strips, "strips", lambda *args, **more: opened.wait(20) and counted(*args, **more)
    )
    board.marker_bandwidth = 0.9
    assert dimmed(board) == [False, True]
    opened.set()
    board.wait()
    assert dimmed(board) == [False, False]
    observed = board.panels[1].plots[0].chart.marks[1]
    truth = hw.ConditionalHazard(0, 0.9, cumulative=True).fit(cohort).values(observed.x)
    assert np.allclose(observed.y, truth, equal_nan=True)
    board.close()


@pytest.mark.parametrize(("trait", "is_abandoned"), [("time_bandwidth", True), ("time", False)])
def test_a_long_fit_shows_progress_and_gives_way_to_new_settings(
    board, monkeypatch, trait, is_abandoned
):
    hds, begun, moved, finished = board.panels[0], threading.Event(), threading.Event(), []

    def fit(estimator, cohort):
        for step in progress.steps(range(4)):
            if step == 2:
                begun.set()
                assert moved.wait(20)
        finished.append(estimator.time_bandwidth)

    monkeypatch.setattr(redraws, "LONG_SECONDS", 0)
    monkeypatch.setattr(board.view.settings.kind, "_fit", fit)
    board.time_bandwidth = 1.2
    assert begun.wait(20) and {"hds-busy", "hds-mark-50"} <= set(hds._dom_classes)
    setattr(board, trait, 0.7)
    moved.set()
    board.wait()
    assert finished == [0.7 if is_abandoned else 1.2]
    assert hds.error is None and not {"hds-busy", "hds-stale"} & set(hds._dom_classes)
