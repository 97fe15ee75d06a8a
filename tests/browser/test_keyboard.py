"""Keys and typed numbers; and the buttons that every card has."""

import pytest
from playwright.sync_api import expect

from .test_explorer import HDS, OPEN, sentence

pytestmark = pytest.mark.slow

NOTEBOOK = "jupyterapp.shell.currentWidget"


def test_keys_numbers_and_the_buttons_of_a_card(screen):
    page = screen.page
    screen.run(OPEN)
    expect(sentence(screen)).to_contain_text("95% CI")
    canvas = screen.plot(HDS).locator(".hds-layer canvas")

    readout = page.locator(".hds-for-time .widget-readout")
    for typed, key, time in [
        ("1,100", "Enter", 1100),
        ("2,500", "Tab", 2500),
        ("3 weeks", "Enter", 2500),
        ("900,0", "Enter", 900),
    ]:
        readout.fill(typed)
        readout.press(key)
        expect(readout).to_have_text(f"{time:,}")
        screen.eventually(f"ex.time == {time}")
    value = float(screen.evaluate("float(hw.SmoothHDS().fit(ex.cohort).values([900])[0])"))
    expect(canvas).to_have_attribute("data-reading", f"HDS {value:.2f} at 900 days")

    page.get_by_label("Estimator").press("r")
    screen.eventually("ex.estimator == 'risk_set'")
    for control in (canvas, screen.handle("Time \\("), page.get_by_role("button", name="More")):
        control.press("x")
    assert page.evaluate(f"[...{NOTEBOOK}.model.cells].map(cell => cell.type)") == ["code"]
    canvas.press("Control+b")
    page.wait_for_function("!jupyterapp.shell.leftCollapsed")
    canvas.press("Control+s")
    page.wait_for_function(f"!{NOTEBOOK}.model.dirty")

    card, plot = page.locator(".hds-is-information"), screen.plot("Mutual information")
    card.locator("summary").press("Enter")
    expect(card.get_by_text("0 for a useless marker")).to_be_visible()
    card.locator("summary").press("Escape")
    expect(card.get_by_text("0 for a useless marker")).to_be_hidden()
    card.locator("summary").click()
    small = plot.bounding_box()
    with screen.changes(screen.shapes, "Mutual information"):
        card.get_by_label("Enlarge").press("Space")
    expect(card.get_by_text("0 for a useless marker")).to_be_hidden()
    assert all(plot.bounding_box()[side] > 2 * small[side] for side in ("width", "height"))
    expect(plot).to_be_in_viewport(ratio=0.99)

    page.locator(".hds .lm-TabBar-tab").first.press("ArrowRight")
    page.keyboard.press("Enter")
    screen.eventually("ex.tabs.selected_index == 1")
