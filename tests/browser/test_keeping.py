"""The analysis is kept in its cell, and comes back on another day."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from ..data.test_reading import STUDY
from .form import fill
from .lab import Screen, Server
from .test_explorer import HOST_NOISE

pytestmark = pytest.mark.slow

NOTEBOOK = "jupyterapp.shell.currentWidget"
NUMBERS = (
    "str([explorer.time, explorer.time_bandwidth, explorer.information.estimate_, "
    "explorer.curve.to_frame().to_csv()])"
)


def cells(screen):
    return screen.page.evaluate(
        f"{NOTEBOOK}.content.widgets.map(cell => cell.model.sharedModel.getSource())"
    )


def keep(screen, words, which=0):
    screen.page.get_by_role("button", name="Keep settings").nth(which).press("Enter")
    expect(screen.page.locator(".hds-keeper").nth(which)).to_contain_text(words)


def forgive_the_host(screen):
    screen.errors[:] = [
        text for text in screen.errors if not any(noise in text for noise in HOST_NOISE)
    ]


def test_the_same_numbers_on_the_next_day(browser, tmp_path):
    with Server(tmp_path) as server:
        shutil.copy(STUDY / "status_1_2.csv", server.folder / "study.csv")
        screen = Screen(browser, server)
        page = screen.page
        page.goto(server.url("lab"))
        page.wait_for_selector(".jp-LauncherCard")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        page.locator(".jp-DirListing-item", has_text="study.csv").click(button="right")
        page.locator(".lm-Menu").get_by_text("Open With").click()
        page.locator(".lm-Menu").get_by_text("HDS Explorer").click()
        page.wait_for_selector(".hds-form", timeout=60_000)
        fill(screen, time="time", event="status", event_values=[2], markers=["karno", "age"])
        expect(page.locator(".hds-keeper")).to_contain_text("now has these settings")
        (set_up,) = cells(screen)
        assert '"study.csv"' in set_up and "event_value=[2]" in set_up and "cursor" not in set_up
        opening = screen.evaluate(NUMBERS)
        for label in ("^Time bandwidth", "^Time(?! b)"):
            screen.drag(screen.handle(label), (-12, 0))
        expect(page.locator(".hds-keeper")).to_contain_text("not kept yet")
        expect(page.get_by_role("button", name="Undo")).to_be_hidden()
        keep(screen, "now has these settings")
        (kept,) = cells(screen)
        assert "cursor=" in kept and "time_bandwidth=" in kept and "marker_bandwidth" not in kept
        numbers = screen.evaluate(NUMBERS)
        assert numbers != opening and "estimate,se" in numbers
        page.evaluate(f"{NOTEBOOK}.context.save()")
        errors = list(screen.errors)
        screen.context.close()
    (notebook,) = server.folder.glob("*.ipynb")
    assert "".join(json.loads(notebook.read_text())["cells"][0]["source"]) == kept
    with Server(tmp_path) as server:
        screen = Screen(browser, server)
        screen.open(notebook.name)
        screen.command("notebook:run-all-cells")
        expect(screen.page.locator(".hds-sentence").first).to_contain_text("times the hazard")
        assert screen.evaluate(NUMBERS) == numbers
        keep(screen, "already has these settings")
        screen.context.close()
    assert errors == []


def test_only_the_cell_in_use_is_written_and_that_can_be_undone(screen):
    given = [
        "import hds_widgets as hw\nex = hw.explore(hw.datasets.veteran())  # 😀\nex",
        "ex.seed = 3\nex",
    ]
    screen.run(*given, app="notebook")
    keep(screen, "is in another cell", which=1)
    expect(screen.page.locator(".hds-keeper pre")).to_contain_text("veteran(), seed=3)")
    assert cells(screen) == given
    keep(screen, "now has these settings")
    assert cells(screen) == [given[0].replace("())", "(), seed=3)"), given[1]]
    screen.page.get_by_role("button", name="Undo").click()
    assert cells(screen) == given
    keep(screen, "now has these settings")
    screen.page.locator(".jp-Cell .cm-content").first.click()
    screen.page.keyboard.press("ControlOrMeta+z")
    assert cells(screen) == given
    forgive_the_host(screen)


def test_voila_shows_the_call_to_copy(screen):
    screen.run("import hds_widgets as hw; hw.explore(hw.datasets.veteran(), time=30)", app="voila")
    keep(screen, "cannot write into a cell")
    screen.page.get_by_role("button", name="Copy", exact=True).click()
    copied = screen.page.evaluate("navigator.clipboard.readText()")
    assert copied == "hw.explore(hw.datasets.veteran(), time=30)"
    forgive_the_host(screen)
