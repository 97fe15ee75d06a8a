"""The set-up step, completed with the mouse."""

import re

from playwright.sync_api import expect


def box(page, group, name):
    """A tick box, by the label of its list and its own."""
    found = page.locator(".hds-form:visible").get_by_role("group", name=group, exact=True)
    return found.get_by_role("checkbox", name=name, exact=True)


def status(value):
    """The label of a status, which may go on with the file's word for it, and ends with its count."""
    return re.compile(rf"^{re.escape(str(value))} [=(]")


def tick(page, group, name):
    if not box(page, group, name).is_checked():
        box(page, group, name).click()
    expect(box(page, group, name)).to_be_checked()


def fill(screen, *, time, event, event_values, markers):
    """Choose columns by name and event values as the form spells them, and press Explore."""
    page = screen.page
    form = page.locator(".hds-form:visible")
    form.get_by_label("Follow-up time", exact=True).select_option(label=time.replace(" ", "\xa0"))
    form.get_by_label("Status", exact=True).select_option(label=event.replace(" ", "\xa0"))
    for value in event_values:
        tick(page, "The event", status(value))
    for name in markers:
        tick(page, "Markers", name)
    expect(form.get_by_text("Ticked: ")).to_contain_text(markers[-1])
    form.get_by_role("button", name="Explore", exact=True).click()
