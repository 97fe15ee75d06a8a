"""What is on the screen, or saved, is what the kernel has, however slow the browser is."""

import json
import os

import pytest
from playwright.sync_api import expect

from .form import tick
from .test_explorer import more

OPEN = "import hds_widgets as hw; ex = hw.explore(hw.datasets.pbc()); ex"
LINES = ("HDS against", "Mutual information", "Hazard in")
ALIVE = "len(__import__('ipywidgets').widgets.widget._instances)"
SAVE_AND_STOP = (
    "(async (c) => { await c.save(); await c.sessionContext.shutdown(); "
    "return c.path })(jupyterapp.shell.currentWidget.context)"
)
SLOW_START = "Failed to initialize model"
# anywidget's limit of two seconds, made so short that no model can meet it.
NO_TIME = """{
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (ms) => ms === 2000 ? {addEventListener: (_, expire) => expire()} : timeout(ms);
}"""

pytestmark = pytest.mark.slow


def forgive(screen, *texts):
    screen.errors[:] = [one for one in screen.errors if not any(text in one for text in texts)]


def run_again(screen):
    count = int(screen.evaluate("get_ipython().execution_count"))
    screen.command("notebook:run-all-cells")
    screen.eventually(f"get_ipython().execution_count > {count}")
    screen.wait_until_idle()
    expect(screen.plot("Subjects")).to_be_visible()


def everything_follows(screen):
    """A shuffle changes every line and every canvas, and Auto takes a bandwidth back."""
    page, labels = screen.page, ("Subjects", "Mutual information")
    page.wait_for_selector("canvas[aria-label^='Subjects'][data-time]")
    before = [*map(screen.shapes, LINES), *map(screen.pixels, labels)]
    more(screen)
    page.get_by_label("Shuffle").click()
    for _ in range(200):
        after = [*map(screen.shapes, LINES), *map(screen.pixels, labels)]
        if all(old != new for old, new in zip(before, after, strict=True)):
            break
        page.wait_for_timeout(100)
    else:
        pytest.fail("a plot is stale")
    screen.evaluate("setattr(ex, 'time_bandwidth', 123.0)")
    expect(page.locator(".widget-readout", has_text="123")).to_be_visible(timeout=30_000)
    page.get_by_role("button", name="Auto").click()
    screen.eventually("ex.time_bandwidth != 123")


def test_nothing_depends_on_how_quickly_a_script_starts(screen):
    page = screen.page
    page.add_init_script(NO_TIME)
    screen.run(OPEN)
    everything_follows(screen)
    screen.tab("Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.suggested_filename == "hds.csv"
    assert any(SLOW_START in text for text in screen.errors)
    forgive(screen, SLOW_START)


def test_plots_and_auto_follow_after_slow_reloads(screen):
    page = screen.page
    page.set_default_timeout(120_000)
    screen.run(OPEN)
    run_again(screen)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    throttle = screen.context.new_cdp_session(page)
    for _ in range(int(os.environ.get("RELOADS", "3"))):  # each takes about twenty seconds
        throttle.send("Emulation.setCPUThrottlingRate", {"rate": 6})
        page.reload()
        page.wait_for_selector("canvas[aria-label^='Subjects'][data-time]")
        throttle.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        everything_follows(screen)
    forgive(screen, SLOW_START)


def test_a_cell_run_again_releases_its_explorer_unless_it_is_held(screen):
    screen.run(OPEN)
    screen.evaluate("ex.wait()")
    alive = screen.evaluate(ALIVE)
    run_again(screen)
    assert screen.evaluate(ALIVE) == alive
    screen.evaluate("globals().update(kept={'explorers': [ex]})")
    run_again(screen)
    assert screen.evaluate("kept['explorers'][0].comm is not None") == "True"
    assert int(screen.evaluate(ALIVE)) == 2 * int(alive)
    screen.evaluate("kept.clear()")
    run_again(screen)
    assert screen.evaluate(ALIVE) == alive


def test_an_explorer_stays_while_another_cell_shows_it(screen):
    screen.run(OPEN.removesuffix("; ex"), "ex", "import ipywidgets; ipywidgets.VBox([ex])")
    screen.evaluate("globals().update(first=__import__('weakref').ref(ex))")
    for cell in (0, 1):
        screen.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {cell}")
        count = int(screen.evaluate("get_ipython().execution_count"))
        screen.command("notebook:run-cell")
        screen.eventually(f"get_ipython().execution_count > {count}")
        assert screen.evaluate("first() is not ex and first().comm is not None") == "True"


def test_without_its_kernel_it_says_so_and_shows_the_last_settings(screen):
    page = screen.page
    screen.run(OPEN)
    caption = page.locator(".hds-still figcaption")
    expect(caption).to_contain_text("Smooth estimator")
    screen.evaluate("setattr(ex, 'estimator', 'cox')")
    expect(caption).to_contain_text("Cox estimator", timeout=20_000)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.reload()
    more(screen)
    page.get_by_label("Shuffle").click()
    expect(caption).to_contain_text("shuffled", timeout=20_000)
    expect(caption).to_be_hidden()

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(caption).to_be_visible()
    expect(page.get_by_label("Shuffle")).to_be_hidden()
    notice = page.locator(".hds").evaluate("box => getComputedStyle(box, '::before').content")
    assert "Run the cell again" in notice

    name = page.evaluate(SAVE_AND_STOP)
    outputs = json.loads((screen.server.folder / name).read_text("utf-8"))["cells"][0]["outputs"]
    assert "shuffled; cursor at" in "".join(outputs[-1]["data"]["text/html"])
    screen.open(name)
    expect(caption).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_attached(timeout=20_000)
    expect(page.get_by_text("model not found")).to_be_hidden()
    # JupyterLab itself complains of the restart.
    forgive(screen, "model not found", "debugger state")


def test_finishing_the_set_up_leaves_a_picture(screen):
    screen.run(
        "import hds_widgets as hw; "
        "hw.explore(hw.datasets.table('veteran'), time='time', event='status', event_value=1)"
    )
    tick(screen.page, "Markers", "karno")
    screen.page.get_by_role("button", name="Explore").click()
    caption = screen.page.locator(".hds-still figcaption")
    expect(caption).to_contain_text("Smooth estimator", timeout=20_000)
    expect(caption).to_be_hidden()


def test_it_notices_a_shutdown_and_saved_widget_state_does_not_revive_it(screen):
    page = screen.page
    screen.run(OPEN)
    picture, control = page.locator(".hds-still"), page.get_by_label("Estimator")
    expect(picture).to_be_attached()
    screen.save_widget_state(True)
    try:
        name = page.evaluate(SAVE_AND_STOP)
        expect(picture).to_be_visible()
        expect(control).to_be_hidden()
        assert "widget-state" in (screen.server.folder / name).read_text("utf-8")
        screen.open(name)
        expect(control).to_be_attached(timeout=20_000)
        expect(control).to_be_hidden()
        expect(picture).to_be_visible()
    finally:
        screen.save_widget_state(False)
    forgive(screen, "debugger state")
