"""Panels by name, through both doors; and what their own controls do."""

import logging
import re
from pathlib import Path

import numpy as np
import pytest

import hds_widgets as hw
from hds_widgets.analysis.results import results
from hds_widgets.charts.catalog import PICTURES
from hds_widgets.drawing.description import charts_in
from hds_widgets.drawing.matplotlib_renderer import figure_bytes
from hds_widgets.measures.registry import NAMED
from hds_widgets.widgets.panels.catalog import PANELS

from .. import samples
from ..charts.made_up import HOSTILE

pytestmark = pytest.mark.usefixtures("nothing_is_left")


@pytest.fixture(autouse=True)
def few_replicates(monkeypatch):
    monkeypatch.setattr(
        "hds_widgets.analysis.view.results",
        lambda cohort, estimator, _, seed: results(cohort, estimator, 20, seed),
    )


FRAME = samples.table(n=80).rename(columns={"z": HOSTILE})
FRAME["arm"] = [HOSTILE, "b"] * 40
COHORT = samples.cohort(FRAME, [HOSTILE, "m"], name=HOSTILE, time_unit=HOSTILE, group="arm")


@pytest.mark.slow
@pytest.mark.parametrize("name", PICTURES)
def test_every_name_is_a_panel_and_a_figure(name):
    board = hw.panels(COHORT, name, estimator="cox", band="none", score="apparent")
    board.wait()
    for panel in board.panels:
        assert panel.error is None and panel.description is not None
        assert [plot.layer.message for plot in panel.plots] == [""] * len(panel.plots)
        assert HOSTILE not in panel.heading.value + panel.below.value
    assert (board.picture() is not None) == bool(charts_in(board.panels[0].description))
    assert figure_bytes(hw.figure(board, name), "png", dpi=20).startswith(b"\x89PNG")
    board.close()


def test_the_docs_name_the_pictures_that_there_are():
    page = (Path(__file__).parents[2] / "docs" / "explorer.md").read_text("utf-8")
    table = page.split("## Panels and figures")[1].split("\n## ")[0]
    assert set(re.findall(r'`"(\w+)"`', table)) == set(PICTURES)
    assert set(PANELS) ^ set(PICTURES) == {"export", "overview"}


def test_unknown_panels_and_controls():
    for door in (hw.panels, hw.figure):
        with pytest.raises(ValueError, match="Choose from hds"):
            door(COHORT, "pie")
    with pytest.raises(ValueError, match="Choose controls"):
        hw.panels(COHORT, "hds", controls=["volume"])


def test_a_panel_in_another_cell_follows_the_explorer(pbc):
    explorer = hw.explore(pbc)
    group = explorer.panel("sentence")
    explorer.time = 500
    assert "At 500 days" in group.panels[0].heading.value
    explorer.close()


def test_the_menu_names_the_measure_that_is_drawn():
    board = hw.panels(COHORT, "measure")
    (panel,) = board.panels
    panel.choice.value = "brier"
    assert board.measure == "brier" and panel.choice.label == panel.description.title
    board.definition = "incident/dynamic"
    assert panel.choice.label == panel.description.title == "AUC"
    board.definition = "cumulative/dynamic"
    assert panel.choice.label == panel.description.title == "Brier score"
    board.close()


def test_the_model_of_a_shuffled_score_follows_how_it_is_fitted():
    board = hw.panels(COHORT, "hazard_ratios", shuffle=True)
    board.score = "cross-validated"
    fresh = hw.panels(COHORT, "hazard_ratios", shuffle=True, score="cross-validated")
    assert board.panels[0].description == fresh.panels[0].description
    board.close(), fresh.close()


def test_the_comparison_and_its_menus_follow_each_other():
    board = hw.panels(COHORT, "ratio", estimator="cox")
    (panel,) = board.panels
    board.compared = ["m"], ["m"]
    assert panel.new.label == "m alone" and set(panel.description.marks[0].y) == {1}
    panel.old.label = "All markers"
    assert board.compared == (("m",), COHORT.marker_names)
    board.close()


def test_a_panels_own_controls_redraw_it():
    board = hw.panels(COHORT, "information_steps", "hazard")
    steps, strips = board.panels
    steps.step.index, strips.views.value = 2, "hazard_map"
    assert steps.plots[0].chart.y.label == "Log hazard ratio" and strips.plots[0].layer.image
    steps.step.index, strips.views.value = 0, "hazard"
    assert steps.plots[0].chart.y.label == strips.plots[0].chart.y.label == "Hazard"
    assert not strips.plots[0].layer.image
    board.close()


@pytest.fixture
def faulty():
    class Faulty(hw.HDSEstimator):
        name = label = "faulty"
        error = None

        def _fit(self, cohort):
            if Faulty.error:
                raise Faulty.error

        def _estimate(self, times, with_se):
            return hw.Estimate(np.full(len(times), 2.0))

    yield Faulty
    NAMED.remove(Faulty)


def test_a_users_estimator_works_in_every_tab(faulty):
    explorer = hw.explore(COHORT, band="none")
    explorer.estimator = "faulty"
    assert explorer.children[1].estimator.label == "faulty"
    for index, page in enumerate(explorer.tabs.children[:-1]):
        explorer.tabs.selected_index = index
        explorer.wait()
        assert [panel.error for panel in page.children if panel.error] == []
    explorer.close()


@pytest.mark.parametrize(("error", "records"), [(hw.DataError("why"), 0), (KeyError("why"), 1)])
def test_an_error_is_shown_and_an_unexpected_one_logged(faulty, caplog, error, records):
    board = hw.panels(COHORT, "hds")
    faulty.error = error
    with caplog.at_level(logging.ERROR):
        board.estimator = "faulty"
    assert "why" in board.panels[0].plots[0].layer.message
    assert [record.exc_info[1] for record in caplog.records] == [error] * records
    board.close()


def test_an_error_in_slow_work_is_written_beside_what_is_known(faulty, caplog):
    board = hw.panels(COHORT, "hds", "sentence", estimator="faulty")
    faulty.error = KeyError("why")
    board.wait()
    hds, sentence = board.panels
    assert "why" in hds.plots[0].layer.message and hds.plots[0].chart.marks[0].y[0] == 2
    assert "why" in sentence.heading.value and "2.00 times" in sentence.heading.value
    assert "Traceback" in caplog.text
    board.close()
