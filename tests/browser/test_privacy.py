"""Subjects are named on screen, and in no file that JupyterLab writes."""

import json
import re

import pytest
from playwright.sync_api import expect

from ..test_leaks import patients, secrets_in
from .form import box, status, tick
from .test_explorer import SUBJECTS, SUBJECTS_LAYER

pytestmark = pytest.mark.slow


def hover_names_the_first_event(screen, frame):
    first = frame.loc[frame["time"].where(frame["status"] == "dead").idxmin()]
    screen.plot(SUBJECTS).scroll_into_view_if_needed()
    screen.page.mouse.move(*screen.point(SUBJECTS, SUBJECTS_LAYER, first["time"], first["z"]))
    canvas = screen.plot(SUBJECTS).locator(".hds-layer canvas")
    expect(canvas).to_have_attribute("data-name", re.compile(r"MRN-\d+: event at"))


def test_names_show_and_are_not_saved_with_the_widget_state(screen, tmp_path):
    page, frame = screen.page, patients()
    frame.to_csv(tmp_path / "upload.csv")
    name = screen.server.write("import hds_widgets as hw; ex = hw.explore(); ex")
    screen.open(name)
    screen.save_widget_state(True)
    screen.command("notebook:run-all-cells")
    page.locator(".hds .widget-upload input").set_input_files(tmp_path / "upload.csv")
    expect(page.locator(".hds-preview")).to_contain_text("MRN-0000")
    page.get_by_label("Follow-up time").select_option(label="time")
    page.get_by_label("Status", exact=True).select_option(label="status")
    page.get_by_role("button", name="Several rows a subject").click()
    page.get_by_label("Subject", exact=True).select_option(label="mrn")
    expect(page.get_by_role("group", name="The event")).to_contain_text("Jones")
    tick(page, "The event", status("dead"))
    tick(page, "Markers", "z")
    page.get_by_role("button", name="Explore", exact=True).click()
    expect(page.locator(".hds-sentence")).to_contain_text("times the hazard")
    hover_names_the_first_event(screen, frame)
    screen.tab("Data")
    expect(page.locator(".hds-preview")).to_contain_text("MRN-0000")

    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    assert secrets_in(json.loads((screen.server.folder / name).read_text())) == []

    page.reload()
    screen.wait_until_idle()
    expect(page.locator(".hds-preview")).to_contain_text("MRN-0000")
    expect(box(page, "The event", status("dead"))).to_be_checked()
    screen.tab("Explore")
    hover_names_the_first_event(screen, frame)
    screen.save_widget_state(False)


def test_open_with_neither_copies_nor_writes_the_file(screen):
    page, folder = screen.page, screen.server.folder / "registry"
    folder.mkdir()
    patients().to_csv(folder / "patients.csv")
    before = (folder / "patients.csv").read_bytes()
    asked = []
    page.on("request", lambda request: asked.append((request.method, request.url)))
    page.goto(screen.server.url("lab/workspaces/registry"))
    page.wait_for_selector(".jp-LauncherCard")
    # Save All at every moment, from the opening until the notebook has run.
    page.evaluate(
        """async () => {
            await jupyterapp.restored;
            const { commands } = jupyterapp;
            const open = commands.execute("docmanager:open", {path: "registry/patients.csv", factory: "HDS Explorer"});
            await open;
            while (!document.querySelector(".hds")) {
                if (commands.isEnabled("docmanager:save-all")) await commands.execute("docmanager:save-all");
                await new Promise((resume) => setTimeout(resume, 200));
            }
        }"""
    )
    expect(page.locator(".hds-preview")).to_contain_text("MRN-0000")
    assert {method for method, url in asked if "patients.csv" in url} == {"GET"}
    assert [path.parent for path in folder.rglob("patients*")] == [folder]
    assert (folder / "patients.csv").read_bytes() == before
    for file in ("a.rds", "a.RData", "a.rda"):
        offered = f"jupyterapp.docRegistry.preferredWidgetFactories({file!r}).map(one => one.name)"
        assert "HDS Explorer" in page.evaluate(offered)
