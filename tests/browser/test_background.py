"""What happens while the kernel is busy, and what arrives once it is free."""

import pytest
from playwright.sync_api import expect

from .test_explorer import CURVE, HDS, sentence

pytestmark = pytest.mark.slow

STALLING = """
import time, hds_widgets as hw
ex, stalls = hw.explore(hw.datasets.pbc(), band='none'), []
automatic = ex.marker_bandwidth, ex.time_bandwidth
ex.observe(lambda _: stalls and time.sleep(stalls.pop()), 'time_bandwidth')
ex
"""
GATED = """
import threading, hds_widgets as hw
gate = threading.Event()
class Gated(hw.NonparametricHDS):
    name, label, is_costly = 'gated', 'Gated', True
    def _estimate(self, times, with_se):
        gate.wait()
        return super()._estimate(times, with_se)
gate.set()
ex = hw.explore(hw.datasets.pbc(), band='none', estimator='gated')
ex
"""


def test_auto_keeps_its_turn_among_the_sliders(screen):
    auto = screen.page.get_by_role("button", name="Auto")
    screen.run(STALLING)

    screen.evaluate("stalls.append(2)")
    screen.drag(screen.handle("Time bandwidth"), (40, 0))
    auto.click()
    screen.eventually("not stalls")
    screen.page.wait_for_timeout(1000)  # for any value that a slider still holds
    screen.eventually("(ex.marker_bandwidth, ex.time_bandwidth) == automatic")

    screen.evaluate("stalls.append(2)")
    screen.drag(screen.handle("Time bandwidth"), (40, 0))
    auto.click()
    screen.drag(screen.handle("Marker bandwidth"), (40, 0))
    screen.eventually(
        "not stalls and ex.marker_bandwidth > automatic[0] and ex.time_bandwidth == automatic[1]"
    )


def test_a_slow_estimator_dims_and_follows(screen):
    screen.run(GATED)
    plot, words = screen.plot(HDS), sentence(screen).locator(".widget-html")
    expect(words).to_contain_text("times the hazard")
    true = "hw.NonparametricHDS('auto', ex.time_bandwidth).fit(ex.cohort)"

    screen.evaluate("gate.clear()")
    with screen.changes(screen.shapes, HDS):
        screen.drag(screen.handle("Time bandwidth"), (-30, 0))
        expect(plot).to_have_css("opacity", "0.3")
        expect(words).to_have_css("opacity", "0.3")
        screen.evaluate("gate.set()")
        expect(plot).to_have_css("opacity", "1")
    screen.eventually(f"({CURVE}.y[:50] == {true}.curve().estimate[:50]).all()")

    screen.evaluate("gate.clear()")
    screen.drag(screen.handle("Time \\("), (40, 0))
    expect(words).to_have_css("opacity", "0.3")
    expect(plot).to_have_css("opacity", "1")
    screen.evaluate("gate.set()")
    expect(words).to_have_css("opacity", "1")
    here = float(screen.evaluate(f"float({true}.values([ex.time])[0])"))
    expect(words).to_contain_text(f"carry {here:.{1 if here >= 2 else 2}f} times")


def test_panels_without_a_plot_get_their_results(screen):
    screen.run("import hds_widgets as hw; hw.panels(hw.datasets.pbc(), 'verdict')")
    verdict = screen.page.get_by_text("plausible pairs of bandwidths")
    expect(verdict).to_be_visible()
    with screen.changes(verdict.inner_text):
        screen.drag(screen.handle("Time \\("), (60, 0))
    screen.drag(screen.handle("Time bandwidth"), (30, 0))
    expect(verdict).to_be_visible()
