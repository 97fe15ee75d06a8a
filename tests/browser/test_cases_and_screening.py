"""The cases tab, the ranking of markers, and several explorers at once."""

import pytest
from playwright.sync_api import expect

from .test_explorer import CURVE, OPEN, PANELS, number

pytestmark = pytest.mark.slow


def test_cases_and_controls(screen):
    page = screen.page
    screen.run(OPEN)
    screen.tab("Cases and controls")
    expect(page.get_by_text("ROC, area 0.91")).to_be_visible()
    with screen.changes(screen.shapes, "ROC"), screen.changes(screen.pixels, "Roles"):
        screen.drag(screen.handle("Time \\("), (60, 0))
    with screen.changes(screen.pixels, "Marker distributions"):
        screen.drag(screen.point("ROC", f"{PANELS}[2].plots[1].layer", 0.3, 0.9), (20, -3))
    screen.eventually("0.3 < hw.roc(ex.cohort, ex.time).at(ex.marker_value).fpf < 0.5")
    with screen.changes(screen.shapes, "The measure"):
        page.get_by_label("Measure", exact=True).select_option(label="Brier score")
    for definition in ("Interval/dynamic", "Incident/dynamic", "Incident/static"):
        with screen.changes(screen.shapes, "ROC"):
            page.get_by_label("Cases/controls").select_option(label=definition)
    measure = page.get_by_label("Measure", exact=True)
    expect(measure).to_have_value("AUC")
    with screen.changes(screen.shapes, "The measure"):
        screen.drag(screen.handle("Controls at"), (-15, 0))
    page.get_by_label("Cases/controls").select_option(label="Cumulative/dynamic")
    expect(measure).to_have_value("Brier score")


def test_a_click_opens_a_screened_marker(screen):
    table = "hw.datasets.table('pbc')[['time', 'status', 'bili', 'age', 'chol']]"
    screen.run(
        f"import hds_widgets as hw; ex = hw.MarkerScreen({table}, time='time', event='status', event_value=2); ex"
    )
    screen.page.locator(".hds-ranking option").first.click()
    expect(screen.page.get_by_text("marker: bili")).to_be_visible()


def test_wild_use_of_five_explorers_and_a_restart(screen):
    page = screen.page
    screen.run(
        "import hds_widgets as hw\nfrom hds_widgets.core.cache import known\n"
        "ex, others = hw.explore(hw.datasets.pbc()), "
        "[hw.explore(hw.datasets.veteran()) for _ in range(4)]\ndisplay(ex, *others)"
    )
    for step, (tab, estimator) in enumerate(
        [
            ("Bandwidths", "Local Cox"),
            ("Compare", "Graphical"),
            ("Model", "Cox"),
            ("Explore", "Nonparametric"),
        ]
    ):
        screen.drag(screen.handle("Time bandwidth"), (400 * (-1) ** step, 0), steps=15)
        screen.tab(tab)
        page.get_by_label("Estimator").first.select_option(label=estimator)
        screen.drag(screen.handle("Marker bandwidth"), (-400 * (-1) ** step, 0), steps=15)
    page.get_by_role("button", name="Auto").first.click()
    screen.eventually(
        f"ex.estimator == 'nonparametric' and known(ex.view.hds.band) "
        f"and {CURVE}.y[9] == hw.NonparametricHDS().fit(ex.cohort).curve().estimate[9]"
    )
    assert number(screen, "others[0].time_bandwidth - others[3].time_bandwidth") == 0

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    screen.wait_until_idle()
    screen.command("notebook:run-all-cells")
    # The curves of the other estimators come only once a browser shows the new explorer.
    screen.eventually(f"'others' in dir() and len({PANELS}[0].description.marks[-1].y)")
    with screen.changes(screen.shapes, "HDS against"):
        screen.drag(screen.handle("Time bandwidth"), (30, 0))
