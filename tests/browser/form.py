"""The set-up step, completed with the mouse."""

import re

from playwright.sync_api import expect


def _choose(box, patterns):
    options = [box.locator("option", has_text=re.compile(pattern)) for pattern in patterns]
    box.select_option([option.get_attribute("value") for option in options])


def fill(screen, *, time, event, event_values, markers):
    """Choose columns by name and event values as the form spells them, and press Explore."""
    form = screen.page.locator(".hds-setup:visible")
    form.get_by_label("Time", exact=True).select_option(label=time)
    form.get_by_label("Event column").select_option(label=event)
    _choose(
        form.get_by_label("Values that are the event"),
        [rf"^{re.escape(str(value))}\s" for value in event_values],
    )
    expect(form.get_by_text("Still to choose: markers.")).to_be_visible()
    form.get_by_label("Markers", exact=True).select_option(label=markers)
    form.get_by_role("button", name="Explore", exact=True).click()
