"""What happens while the kernel is busy, and what arrives once it is free."""

from playwright.sync_api import expect

from .test_explorer import HDS, PANELS, sentence

STALLING = """
import time, hds_widgets as hw
ex, stalls = hw.explore(hw.datasets.pbc(), band='none'), []
automatic = ex.marker_bandwidth, ex.time_bandwidth
ex.observe(lambda _: stalls and time.sleep(stalls.pop()), 'time_bandwidth')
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


def test_a_sketch_gives_way_when_the_slider_rests(screen):
    screen.run(
        "import hds_widgets as hw\n"
        "ex, headings = hw.explore(hw.scenarios.UShaped().sample(30_000), band='none', "
        "estimator='nonparametric'), []\n"
        f"{PANELS}[0].heading.observe(lambda change: headings.append(change.new), 'value')\nex"
    )
    with screen.changes(screen.shapes, HDS):
        screen.drag(screen.handle("Time bandwidth"), (-30, 0))
    screen.eventually(
        "'sketched' in str(headings) and 'sketched' not in headings[-1] and "
        f"({PANELS}[0].curve.y == hw.NonparametricHDS('auto', ex.time_bandwidth).fit(ex.cohort).curve().estimate).all()"
    )
    expect(screen.page.get_by_text("sketched", exact=False)).to_have_count(0)
    expect(sentence(screen)).not_to_contain_text("about")


def test_panels_without_a_plot_get_their_results(screen):
    screen.run("import hds_widgets as hw; hw.panels(hw.datasets.pbc(), 'verdict')")
    verdict = screen.page.get_by_text("plausible pairs of bandwidths")
    expect(verdict).to_be_visible()
    with screen.changes(verdict.inner_text):
        screen.drag(screen.handle("Time \\("), (60, 0))
    screen.drag(screen.handle("Time bandwidth"), (30, 0))
    expect(verdict).to_be_visible()
