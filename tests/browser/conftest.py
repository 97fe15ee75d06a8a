import pytest

from .lab import Screen, Server, chromium


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def screen(browser, server):
    """A page that must end with a clean console."""
    opened = Screen(browser, server)
    yield opened
    errors = list(opened.errors)
    opened.close()
    assert errors == []
