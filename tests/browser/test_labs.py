"""The teaching widgets: their gestures work, and a control and its result are in view together."""

import pytest
from playwright.sync_api import expect

from .test_fit import NOTEBOOK, SIZES, resize, text_faults, watch_text

pytestmark = pytest.mark.slow


def fits(screen, lab, *parts):
    """On the laptop all of it is in view; zoomed, the controls and these parts, none under them."""
    for size in SIZES:
        resize(screen, size)
        lab.evaluate("lab => lab.scrollIntoView({block: 'start'})")
        screen.page.wait_for_timeout(300)
        assert text_faults(screen) == []
        lab.evaluate("lab => lab.scrollIntoView({block: 'start'})")
        room = screen.page.locator(NOTEBOOK).bounding_box()
        for part in [lab] if size == "laptop" else [lab.locator(".hds-bar"), *parts]:
            box = part.bounding_box()
            assert (
                room["y"] - 1 <= box["y"] < box["y"] + box["height"] <= room["y"] + room["height"]
            )


def test_the_three_labs_work_and_fit(screen):
    page = screen.page
    watch_text(screen)
    screen.run("import hds_widgets as hw; ex = hw.CensoringLab(); ex")
    lab, words = page.locator(".hds"), page.locator(".hds-sentence")

    def press(label):
        page.get_by_role("button", name=label).click()

    def replace_with(name):
        cell = "jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel"
        page.evaluate(f"{cell}.setSource('ex = hw.{name}; ex')")
        screen.command("notebook:run-all-cells")

    page.get_by_label("Weight passes to").select_option(label="everyone")
    expect(words).to_contain_text("= 0.693")
    with screen.changes(words.inner_text), screen.changes(screen.handle("Horizon").bounding_box):
        screen.drag(screen.plot("Positive"), (-60, 0))
    fits(screen, lab, screen.plot("Negative"), words)
    press("Seven methods")
    expect(page.locator(".hds-methods")).to_contain_text("Imputation")
    fits(screen, lab, page.locator(".hds-methods"))
    press("Large simulation")
    with screen.changes(screen.shapes, "Each method"):
        screen.drag(screen.handle("Censoring depends"), (200, 0))
    fits(screen, lab, screen.plot("Each method"), words)

    replace_with('SamplingLab(estimator="cox", n=100)')
    page.get_by_label("Scenario").select_option(label="Pure noise")
    press("Draw 100")
    expect(words).to_contain_text("of 100 intervals hold the truth")
    expect(words).to_contain_text(
        "At time 1.45 "
    )  # whatever the last scenario's slider could reach
    with screen.changes(words.inner_text), screen.changes(screen.handle("Time").bounding_box):
        screen.drag(screen.plot("HDS of each"), (-40, 0))
    fits(screen, lab, screen.plot("HDS of each"), words)

    replace_with("ToyCohort()")
    expect(words).to_contain_text("12 events")
    fits(screen, lab, screen.plot("Twenty"), screen.plot("HDS of the toy"), words)
    layer = "ex.people.plots[0].layer"
    with screen.changes(screen.shapes, "HDS of the toy"):
        screen.drag(screen.point("Twenty", layer, 4.4, 7), (0, 70))
    screen.eventually("ex.subject == 10 and ex.frame.marker[9] < 4")
    page.mouse.dblclick(*screen.point("Twenty", layer, 1.1, 7.1))  # a little off its middle
    expect(words).to_contain_text("11 events")
    assert screen.evaluate("ex.frame.loc[1].tolist() == [0.9, False, 7.4]") == "True"
    screen.evaluate("ex.change(3, time=2.718, marker=12.5)")
    expect(page.locator(".widget-readout").first).to_have_text("2.7")
    page.wait_for_timeout(500)  # for what the sliders send back
    assert screen.evaluate("ex.frame.loc[2].tolist() == [2.718, True, 12.5]") == "True"

    replace_with(
        "WorkedExample(dict(time=[1, 2], event=[1, 1], marker=[1, 0]), hazard_ratio=2.718)"
    )
    expect(page.locator(".widget-readout").last).to_have_text("2.72")
    page.wait_for_timeout(500)  # a slider with steps would now have sent back the nearest
    assert screen.evaluate("ex.hazard_ratio") == "2.718"
