import random
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ..data.test_reading import STUDY
from ..widgets.test_setup import repeated
from .form import box, fill, tick

pytestmark = pytest.mark.slow

COLUMN = "<img src=x onerror=alert(1)>"
FILE = 'a"); print(" ' + COLUMN + ".csv"


def finish_set_up(page, marker):
    page.get_by_role("button", name="Use “time” and “status”").click()
    expect(page.get_by_text("Still to choose: “Markers”.")).to_be_visible()
    tick(page, "Markers", marker)
    expect(page.get_by_text("69 subjects · 66 events")).to_be_visible()
    page.get_by_role("button", name="Explore", exact=True).click()
    expect(page.locator(".hds-sentence")).to_contain_text("times the hazard")


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return Path(started.value.path()).read_bytes()


def test_from_a_right_click_to_a_figure(screen):
    page = screen.page
    page.on(
        "dialog", lambda dialog: screen.errors.append("a name ran as a script") or dialog.dismiss()
    )
    (screen.server.folder / FILE).write_text(
        (STUDY / "clean.csv").read_text().replace("karno", COLUMN)
    )
    page.goto(screen.server.url("lab/workspaces/files"))
    page.wait_for_selector(".jp-LauncherCard")
    page.wait_for_selector("#jupyterlab-splash", state="detached")
    page.locator(".jp-DirListing-item", has_text="onerror").click(button="right")
    page.locator(".lm-Menu").get_by_text("Open With").click()
    page.locator(".lm-Menu").get_by_text("HDS Explorer").click()
    finish_set_up(page, COLUMN)
    expect(page.get_by_text(f"marker: {COLUMN}")).to_be_visible()
    for tab in ("Cases", "Model", "Data", "Export"):
        screen.tab(tab)
        page.wait_for_timeout(400)
    assert download(page, "PDF").startswith(b"%PDF")
    assert download(page, "CSV").startswith(b"time,estimate,se")
    assert b"&lt;img src=x" in download(page, "HTML report")
    page.get_by_role("button", name="Copy code").click()
    assert f'markers=["{COLUMN}"]' in page.evaluate("navigator.clipboard.readText()")
    assert page.locator("img[src=x]").count() == 0


def test_a_doubt_is_answered_and_taken_back_by_keyboard(screen):
    page = screen.page
    repeated(screen.server.folder)
    screen.run(
        "import hds_widgets as hw; hw.explore(time='time', event='event', event_value=1, markers=['m'])"
    )
    page.get_by_label("File", exact=True).fill("repeated.csv")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="The rows are independent").press("Enter")
    expect(page.get_by_text("140 subjects")).to_be_visible()
    page.get_by_role("button", name="Rows are independent ✕").press("Enter")
    page.get_by_role("button", name="patient_id is the subject").click()
    expect(page.get_by_text("70 subjects ·")).to_be_visible()
    expect(page.get_by_label("Subject", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Explore", exact=True)).to_be_in_viewport(ratio=1)


def test_from_the_launcher_with_an_upload(screen, tmp_path):
    page = screen.page
    page.goto(screen.server.url("lab/workspaces/launcher"))
    page.locator(".jp-LauncherCard", has_text="HDS Explorer").click()
    with page.expect_file_chooser() as chooser:
        page.locator(".hds .widget-upload").click(timeout=60_000)
    # It is too long for one message to the kernel.
    content = (STUDY / "spreadsheet_de.csv").read_bytes()
    with zipfile.ZipFile(archive := tmp_path / "large.zip", "w") as packed:
        packed.writestr("study.csv", content)
        packed.writestr(".DS_Store", random.Random(0).randbytes(11_000_000))
    chooser.value.set_files(archive)
    expect(page.get_by_text("saved beside the notebook as large.zip")).to_be_visible()
    assert (screen.server.folder / "large.zip").read_bytes() == archive.read_bytes()

    page.get_by_label("Search Markers").press_sequentially("karn")
    expect(box(page, "Markers", "age")).to_have_count(0)
    expect(page.get_by_label("Search Markers")).to_have_value("karn")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    expect(page.get_by_text("Ticked: karno")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_text("Ticked: log(karno)")).to_be_visible()
    fill(screen, time="time", event="status", event_values=[1], markers=["karno"])
    expect(page.locator(".hds-sentence")).to_contain_text("times the hazard")
