"""A long call says that it is working, and leaves nothing behind."""

import inspect
import threading
from unittest.mock import Mock

import pytest

import hds_widgets as hw
from hds_widgets.data import progress, progress_line


@pytest.fixture
def terminal(monkeypatch, capsys):
    """Gives a function that waits until some text has been shown."""
    monkeypatch.setattr(progress, "sys", Mock(platform="linux"))  # whose stderr is a terminal
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.002)
    written, pause = [], threading.Event()

    def shows(text):
        for _ in range(5000):
            written.append(capsys.readouterr().err)
            if text in "".join(written):
                return True
            pause.wait(0.002)
        return False

    return shows


def test_a_call_shows_its_time_and_then_how_far_its_outermost_loop_is(terminal, capsys):
    with progress.waiting("Report"), progress.waiting("Fitting"):
        assert terminal("Report: ")
        with progress.reporter(True, 4, "Bootstrap") as report, progress.reporter(True, 9, "Inner"):
            report(3)
            assert terminal("75% done")
    assert capsys.readouterr().err.split("\r")[-2].isspace()


def test_an_interrupted_fit_leaves_no_thread_and_can_be_made_again(terminal, monkeypatch):
    def interrupted(*_):
        assert terminal("Fitting: ")
        raise KeyboardInterrupt

    cohort, estimator, before = hw.datasets.veteran(), hw.SmoothHDS(), threading.active_count()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("hds_widgets.hazard.surface.life_table.LifeTable._exposures", interrupted)
        estimator.fit(cohort)
    assert threading.active_count() == before
    fresh = hw.SmoothHDS().fit(hw.datasets.veteran().derive())
    assert estimator.fit(cohort).values([60]) == fresh.values([60])


@pytest.mark.parametrize("wanted", [False, lambda done, total: None])
def test_progress_can_be_turned_off_for_all_the_work_inside(terminal, capsys, wanted):
    cohort = hw.datasets.veteran()
    capsys.readouterr()
    hw.bootstrap(hw.CoxHDS(), cohort, replicates=20, workers=1, progress=wanted)
    assert capsys.readouterr().err == ""


def test_a_log_gets_no_line(terminal, capsys):
    progress.sys.stderr.isatty.return_value = False
    hw.bootstrap(hw.CoxHDS(), hw.datasets.veteran(), replicates=20, workers=1)
    assert capsys.readouterr().err == ""


def test_in_a_notebook_it_is_a_display_that_ends_empty(monkeypatch, capsys):
    monkeypatch.setattr(progress_line, "in_notebook", lambda: True)
    monkeypatch.setattr("IPython.display.display", display := Mock())
    with progress_line.status_line() as write:
        write("Half way")
    shown = [call.args[0] for call in display.return_value.update.call_args_list]
    assert shown == [{"text/plain": "Half way"}, {"text/html": ""}]
    assert capsys.readouterr().err == ""


def test_every_public_function_shows_progress():
    functions = [name for name in hw.__all__ if inspect.isfunction(getattr(hw, name))]
    silent = {name for name in functions if not hasattr(getattr(hw, name), "__wrapped__")}
    assert silent == {"scorer", "explore"}  # the first does no work, and the second is Explorer
