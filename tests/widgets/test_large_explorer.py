"""The explorer on a cohort too large for a slider to wait for its curve."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hds_widgets as hw
from hds_widgets.analysis import bandwidth_grid
from hds_widgets.charts import geometry

from .. import samples


@pytest.fixture
def explorer():
    opened = hw.explore(samples.cohort(samples.table(n=25_000)), band="none")
    yield opened
    opened.close()


def panel(explorer, kind):
    panels = explorer.tabs.children[explorer.tabs.selected_index].children
    return next(one for one in panels if type(one).__name__ == f"{kind}Panel")


def test_subjects_are_drawn_as_a_small_image(explorer):
    layer = panel(explorer, "Subjects").main.layer
    assert len(layer.points) <= 30 * 16 and 0 < len(layer.image) < 100_000


def test_a_biobank_with_rare_events_reads_well():
    frame = samples.table(n=20_000)
    frame = frame.assign(event=frame["event"] & (frame["time"] < 0.05), smoker=frame["m"] > 1.2)
    frame.loc[0, "z"], frame.loc[1:10, "z"] = 200, np.nan
    with pytest.warns(hw.DataWarning):
        cohort = samples.cohort(frame, "z")
    outlying = hw.explore(cohort)
    assert "0" in [
        name.split(":")[0] for name in panel(outlying, "Subjects").main.layer.names.values()
    ]
    assert "10 rows left out" in outlying.children[1].heading.value
    outlying.close()

    binary = hw.explore(samples.cohort(frame, ["smoker"]))
    assert binary.marker_value == 1
    assert f"{binary.information.estimate_:.4f} nats" in panel(binary, "Information").heading.value
    assert panel(binary, "Subjects").main.axes["y"].label.endswith("jittered")
    assert (geometry.subjects(binary.cohort).density.sum(axis=(0, 2)) > 0).sum() >= 12
    binary.close()


@pytest.mark.parametrize("kind", [hw.SmoothHDS, hw.NonparametricHDS, hw.LocalCoxHDS])
def test_what_is_drawn_is_the_true_curve(explorer, kind):
    explorer.estimator, explorer.time_bandwidth = kind.name, 0.31
    fitted = kind(time_bandwidth=0.31).fit(explorer.cohort)
    assert_array_equal(panel(explorer, "HDS").curve.y, fitted.curve().estimate)
    here = fitted.values([explorer.time])[0]
    assert f"carry {here:.2f} times" in panel(explorer, "Sentence").heading.value


def test_the_verdict_follows_the_cursor_in_the_background():
    cohort = samples.cohort(samples.table(n=700))
    explorer, grid = hw.explore(cohort, band="none"), hw.sensitivity(cohort)
    explorer.tabs.selected_index = explorer.tabs.titles.index("Bandwidths")
    for time in (0.3, 0.77):
        explorer.time = time
        assert "Trying" in panel(explorer, "Verdict").heading.value
        explorer.wait()
        assert grid.sentence(time) in panel(explorer, "Verdict").heading.value
    assert_array_equal(bandwidth_grid.grid(explorer.view).result.hds, grid.hds)
    assert np.isfinite(panel(explorer, "Fan").rest.y).any()
    explorer.close()


def test_a_long_wait_shows_its_progress(pbc, monkeypatch):
    monkeypatch.setattr("hds_widgets.widgets.redraws.LONG_SECONDS", 0)
    board, seen = hw.panels(pbc, "hds", estimator="risk_set"), []
    board.panels[0].observe(lambda change: seen.append(set(change["new"])), "_dom_classes")
    board.wait()
    assert any({"hds-busy", "hds-mark-50"} <= classes for classes in seen)
    assert "hds-busy" not in seen[-1]
    board.close()
