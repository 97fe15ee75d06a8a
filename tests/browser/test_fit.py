"""The screen on a 1366 by 768 laptop with the side bar open, as it is and at 150% zoom."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from ..charts import clinic
from .test_explorer import HDS, OPEN, more, sentence

pytestmark = pytest.mark.slow

SIZES = {"laptop": (1366, 768), "zoomed": (911, 512)}
NOTEBOOK = ".jp-WindowedPanel-outer"
SCROLL_THROUGH = """async (box, pause) => {
    const bottom = box.querySelector(".hds").offsetHeight;
    for (let screens = Math.floor(bottom / box.clientHeight); screens >= 0; screens--) {
        box.scrollTo(0, screens * box.clientHeight);
        await new Promise((done) => setTimeout(done, pause));
    }
}"""
LONG_NAMES = {"m": "serum_creatinine_umol_l", "age": "Age at diagnosis (years)"}
EVERY_DESIGN = (
    "import hds_widgets as hw; ex = hw.explore('registry export.csv', time='years', event='ending', "
    "event_value='relapse', competing_value='other death', time_unit='years', weight='w', strata='site', "
    f"group='arm', markers={[*LONG_NAMES.values(), *'abcdef']}); ex.view.replicates = 20; ex"
)


def watch_text(screen):
    screen.page.add_init_script(path=Path(__file__).with_name("text_faults.js"))


def resize(screen, size):
    screen.page.evaluate("jupyterapp.shell.expandLeft()")
    screen.page.set_viewport_size(dict(zip(("width", "height"), SIZES[size], strict=True)))


def text_faults(screen):
    """bqplot follows a new size only once a plot has been in view, and after a pause."""
    for pause in (50, 350, 700):
        screen.page.locator(NOTEBOOK).evaluate(SCROLL_THROUGH, pause)
        if not (faults := screen.page.evaluate("textFaults()")):
            break
    return faults


def faults_at_both_sizes(screen, place):
    faults = []
    for size in SIZES:
        resize(screen, size)
        faults += [f"{place}, {size}: {fault}" for fault in text_faults(screen)]
    return faults


def test_no_text_is_cut_off_in_any_tab(screen):
    frame = clinic.table().rename(columns=LONG_NAMES)
    frame[list("abcdef")] = np.random.default_rng(0).normal(size=(len(frame), 6))
    frame.to_csv(screen.server.folder / "registry export.csv", index=False)
    watch_text(screen)
    screen.run(EVERY_DESIGN)
    faults = []
    for theme in ("Dark", "Light"):
        screen.theme(theme)
        for title in screen.page.locator(".hds .lm-TabBar-tab").all_inner_texts():
            screen.tab(title)
            screen.eventually(f"ex.tabs.titles[ex.tabs.selected_index] == {title!r}")
            screen.evaluate("ex.wait()")
            faults += faults_at_both_sizes(screen, f"{title}, {theme}")
    screen.tab("Explore")
    more(screen)
    for view in ("Cumulative", "Heat map", "Kaplan-Meier"):
        with screen.changes(screen.page.locator(".hds-is-hazard").inner_text):
            screen.page.get_by_role("button", name=view).click()
        faults += faults_at_both_sizes(screen, view)
    assert not faults, "\n".join(faults)


def test_the_sliders_and_the_curve_are_in_view_together(screen):
    page = screen.page
    watch_text(screen)
    screen.run(OPEN)
    expect(sentence(screen)).to_contain_text("95% CI")
    handles = [screen.handle(label) for label in ("Marker bandwidth", "Time bandwidth", "Time \\(")]

    def in_view(*parts):
        for part in parts:
            expect(part).to_be_in_viewport(ratio=0.99)

    resize(screen, "laptop")
    assert text_faults(screen) == []
    others = [screen.plot(label) for label in ("Mutual information", "Hazard in")]
    in_view(*handles, screen.plot(HDS), sentence(screen), *others)
    area = [
        box["width"] * box["height"]
        for box in (one.bounding_box() for one in (screen.plot(HDS), *others))
    ]
    assert area[0] > sum(area[1:])

    resize(screen, "zoomed")
    assert text_faults(screen) == []
    for plot in (screen.plot(HDS), *others, screen.plot("Subjects")):
        plot.evaluate("plot => plot.scrollIntoView({block: 'end'})")
        in_view(*handles, plot)
        bar = page.locator(".hds-bar").bounding_box()
        assert bar["y"] + bar["height"] <= plot.bounding_box()["y"]

    page.locator(".hds-bar summary").click()
    in_view(explanation := page.locator(".hds-bar .hds-help > p"))
    assert explanation.bounding_box()["width"] > 300

    # The check itself finds each kind of fault.
    page.add_style_tag(
        content=".hds-sentence {height: 9px; min-height: 0 !important} .hds-name {translate: 99px 99px !important}"
    )
    page.locator(NOTEBOOK).evaluate("box => box.scrollTo(0, 0)")
    planted = " ".join(page.evaluate("textFaults()"))
    assert "cut off" in planted and "overlaps" in planted
