"""A student in JupyterLab, side bar open, who types and clicks, and reads what is painted."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import Screen
from tests.browser.test_fit import SIZES, watch_text

TEXT = """output => [
    output.innerText,
    ...[...output.querySelectorAll("canvas")]
        .filter((one) => one.checkVisibility())
        .flatMap((one) => (one.texts ?? []).map(({ text }) => text)),
].join(" ")"""
# A bar that has stuck lies over other text, as it is meant to.
OWN_FAULTS = """root => {
    const bars = [...root.querySelectorAll(".hds-bar")];
    for (const bar of bars) bar.style.position = "static";
    const faults = textFaults([root]);
    for (const bar of bars) bar.style.position = "";
    return faults;
}"""
WIDE_FORMULAS = """() => [...document.querySelectorAll(".jp-RenderedMarkdown :is(mjx-math, table)")]
    .filter((one) => {
        const [own, cell] = [one, one.closest(".jp-RenderedMarkdown")].map((box) => box.getBoundingClientRect());
        return own.right > cell.right + 1;
    })
    .map((one) => `too wide: ${one.parentElement.textContent}`)"""


class BrowserStudent:
    """``faults`` gathers the text that is cut off or overlaps. ``pictures`` is a folder for screenshots."""

    def __init__(self, browser, server, lesson, size, theme="Light", pictures=None):
        self.screen = screen = Screen(browser, server, *SIZES[size])
        self.page, self.faults, self._runs = screen.page, [], 0
        self._pictures, self._name, self._taken = pictures, f"{lesson.stem}-{size}", 0
        watch_text(screen)
        shutil.copy(lesson, server.folder)
        screen.open(lesson.name)
        screen.theme(theme)
        self.page.evaluate("jupyterapp.shell.expandLeft()")
        screen.command("notebook:run-all-cells")
        expect(self.page.locator(".jp-CodeCell .jp-InputPrompt").last).to_have_text(
            re.compile(r"\d"), timeout=120_000
        )
        self.output = None

    def run(self, place, source):
        self._runs += 1
        self.output = self.page.locator(".jp-Cell").nth(place).locator(".jp-OutputArea")
        self._look()

    def make(self, move):
        words = re.escape(move.label).replace("/", r"\/")  # Playwright would end the pattern there
        label = re.compile(rf"^\s*{words}( \(.*\))?\s*$")
        output = self.output
        if move.verb == "open":
            output.locator(".lm-TabBar-tab", has_text=label).click()
        elif move.verb == "press":
            output.locator("button:visible", has_text=label).click()
        elif move.verb != "set":
            box = output.get_by_role("checkbox", name=label)
            if box.is_checked() != (move.verb == "tick"):
                box.click()
        elif isinstance(move.value, str) and move.value not in ("minimum", "maximum"):
            output.get_by_role("combobox", name=label).select_option(label=move.value)
        else:
            has_label = self.page.locator("label", has_text=label)
            slider = output.locator(".widget-slider:visible", has=has_label)
            if isinstance(move.value, str):
                slider.locator(".noUi-handle").press("End" if move.value == "maximum" else "Home")
            else:
                slider.locator(".widget-readout").fill(f"{move.value:g}")
                slider.locator(".widget-readout").press("Enter")
        self._settle()

    def _settle(self):
        """A move may reach Python after a question about it, so wait until the text stays put."""
        before = None
        while before != (before := self.text()):
            self.page.wait_for_timeout(500)
            self.finds("getattr(w, 'wait', lambda: None)()")
            self.page.wait_for_timeout(200)

    def _look(self):
        """Scroll through the output, since a plot follows its size only once it has been in view."""
        if self.output.bounding_box()["height"] > self.page.viewport_size["height"]:
            for plot in self.output.locator(".hds-plot:visible").all():
                plot.scroll_into_view_if_needed()
                self.page.wait_for_timeout(400)
        for block in ("end", "start"):
            self.output.evaluate("(output, block) => output.scrollIntoView({block})", block)
            self._settle()
            if self._pictures:
                number = f"{self._taken:02}{'a' if block == 'start' else 'b'}"
                self.page.screenshot(path=Path(self._pictures) / f"{self._name}-{number}.png")
        self._taken += 1
        for root in self.output.locator(".hds").all():
            self.faults += [f"widget {self._runs}: {one}" for one in root.evaluate(OWN_FAULTS)]

    has_tried = _look

    def text(self):
        return self.output.evaluate(TEXT) if self.output else ""

    def finds(self, check):
        names = f"Out.get({self._runs}), __import__('numpy')"
        return self.screen.evaluate(f"bool((lambda w, np: {check})({names}))") == "True"

    def close(self):
        self.faults += self.screen.errors + self.page.evaluate(WIDE_FORMULAS)
        self.faults += self.page.locator(
            "mjx-merror, .jp-RenderedText[data-mime-type$=stderr]"
        ).all_inner_texts()
        self.screen.close()
