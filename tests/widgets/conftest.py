import threading

import pytest
from ipywidgets.widgets.widget import _instances


@pytest.fixture(autouse=True)
def no_rest(monkeypatch):
    """Nobody is dragging a slider, so slow work need not wait to see."""
    monkeypatch.setattr("hds_widgets.widgets.worker.REST_SECONDS", 0)


@pytest.fixture
def nothing_is_left():
    before = set(_instances), threading.active_count()
    yield
    assert [type(_instances[key]) for key in set(_instances) - before[0]] == []
    assert threading.active_count() <= before[1]
