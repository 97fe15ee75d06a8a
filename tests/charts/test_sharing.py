"""What the page to send holds. tests/browser/test_shared_page.py reads it off the screen."""

import json
import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets import commands
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts.sharing import discretion
from hds_widgets.charts.sharing import page as sharing
from hds_widgets.data import progress
from hds_widgets.measures.catalog import hds_estimators

from .. import samples
from ..designs import STUDIES
from ..test_leaks import SECRETS
from ..widgets.test_causes_and_groups import open_tab
from .shared_page import MARKER, UNIT, clinic, clinic_page, contents_of, position

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def contents():
    return contents_of(clinic_page())


def floats(values):
    return np.array(values, dtype=float)


def assert_same(values, expected):
    """To the four digits that the page keeps."""
    assert np.isfinite(expected).any()
    assert_allclose(floats(values), expected, rtol=5e-4)


def widths_of(slider):
    """As the page tells its reader to give them."""
    return [eval(f"dict({text})", {"hw": hw}) for text in slider["arguments"]]


def test_every_curve_of_every_estimator_is_pythons(contents):
    kinds = hds_estimators()
    assert len(contents["estimators"]) == 7
    for estimator in contents["estimators"]:
        kind, (markers, times) = kinds[estimator["name"]], map(widths_of, estimator["sliders"])
        pairs = [marker | time for marker in markers for time in times]
        for given, (lead, _) in list(zip(pairs, estimator["cells"], strict=True))[3::7]:
            taken = {name: given[name] for name in kind().bandwidths if name in given}
            curve = kind(**taken).fit(clinic()).curve(contents["times"])
            line, *band = contents["leads"][lead]["chart"]["marks"]
            assert_allclose(floats(line["y"]), curve.estimate, rtol=5e-4)
            if curve.interval:
                assert_same([band[0]["lower"], band[0]["upper"]], [curve.lower, curve.upper])
        ignored = [slider["isIgnored"] for slider in estimator["sliders"]]
        assert 2 - sum(ignored) == len(kind().bandwidths)


def test_a_bootstrap_interval_is_there_only_where_it_was_computed(contents):
    lead, _ = position(contents, "partial_likelihood")
    curve = hw.bootstrap(hw.PartialLikelihoodHDS(234), clinic(), [333], progress=False)
    at, band = contents["times"].index(333), lead["chart"]["marks"][1]
    assert_same([band["lower"][at], band["upper"][at]], [curve.lower[0], curve.upper[0]])
    for name in ("partial_likelihood", "nonparametric", "graphical"):
        assert "95% CI" in position(contents, name)[0]["sentences"][at]
        lead, sides = position(contents, name, time=f"±500 {UNIT}")
        assert lead["lacksInterval"] and len(lead["chart"]["marks"]) == 1
        assert "CI" not in " ".join(lead["sentences"])
        assert sides["lacksInterval"] == (name != "partial_likelihood")


@pytest.mark.parametrize(("name", "method"), [("smooth", "surface"), ("graphical", "strips")])
def test_the_hazards_and_the_information_are_pythons(contents, name, method):
    marker, label = (1, "±1") if name == "smooth" else (hw.Normalised(1), "±1, normalised")
    times, (_, sides) = contents["times"], position(contents, name, label, f"±500 {UNIT}")
    *_, observed, everyone = sides["hazards"][2]["marks"]
    centre = float(contents["strips"][2].replace("−", "-"))
    for line, value in ((observed, centre), (everyone, None)):
        shown = np.isfinite(floats(line["y"]))
        hazard = hw.ConditionalHazard(value, marker, 500).fit(clinic()).values(times)
        assert_same(floats(line["y"])[shown], hazard[shown])
    fitted = hw.MutualInformation(marker, 500, method=method).fit(clinic())
    totals = [text.split()[0] for text in sides["readouts"]]
    assert totals == [f"{value:z.2f}" for value in fitted.values(times)]
    bars = sides["information"]["marks"]
    area = sum(np.trapezoid(bar["y"], bar["x"]) for bar in bars)
    assert area == pytest.approx(fitted.estimate_, abs=5e-4)


def numbers_in(item):
    if isinstance(item, dict | list):
        for part in item.values() if isinstance(item, dict) else item:
            yield from numbers_in(part)
    elif isinstance(item, float | int):
        yield item


def test_it_holds_no_subjects_label_time_or_marker(contents):
    words = re.sub(r"[\w+/=]{200,}", "", clinic_page()) + json.dumps(contents)
    assert SECRETS.findall(words) == []
    assert contents["subjects"] is None
    # Whatever is on the axis of time is round, or is the sender's cursor.
    charts = [lead["chart"] for lead in contents["leads"]]
    charts += [chart for sides in contents["sides"] for chart in sides["hazards"]]
    times = {*numbers_in([[one["x"]["limits"], one["thin"], one["atRisk"]] for one in charts])}
    step = contents["times"][1] - contents["times"][0]
    assert {time for time in (*times, *contents["times"]) if time % step} == {333}
    assert not any("x" in mark for chart in charts for mark in chart["marks"])
    # No other number has the digits to be anyone's.
    assert all(float(f"{value:.4g}") == value for value in {*numbers_in(contents)})
    assert all(len(text) <= 5 for text in contents["strips"])


def test_nothing_drawn_rests_on_a_few_events(contents):
    rows, times = clinic().rows, floats(contents["times"])
    events = clinic().table.query("status == 'dead'")
    estimator, checked = contents["estimators"][0], 0
    markers, reaches = (slider["values"] for slider in estimator["sliders"])
    pairs = [(marker, reach) for marker in markers for reach in reaches]
    for (marker, reach), (_, sides) in zip(pairs, estimator["cells"], strict=True):
        for centre, chart in zip(
            contents["strips"], contents["sides"][sides]["hazards"], strict=True
        ):
            # The labels are rounded, so the strip and the window are taken a little wider.
            centre, reach_out = float(centre.replace("−", "-")), 1.005 * marker + 0.005
            own = events["time"][abs(events[MARKER] - centre) <= reach_out].to_numpy()
            counts = (abs(own[:, None] - times) <= 1.005 * reach).sum(axis=0)
            shown = np.isfinite(floats(chart["marks"][-2]["y"]))
            assert (counts[shown] >= 5).all()
            assert not re.search(r"\d", "".join(mark["label"] for mark in chart["marks"]))
            checked += shown.sum()
        edges = np.unique(contents["sides"][sides]["information"]["marks"][0]["x"])
        assert np.diff(edges).min() >= 5 / len(rows) - 1e-4
    assert checked > 1000


def test_a_thin_strip_is_neither_drawn_nor_counted():
    scene = scene_of(clinic(), marker_value=2.0, marker_bandwidth=0.2, time_bandwidth=5000)
    size = (abs(clinic().rows.markers - 2) <= 0.2).sum()
    whole, hidden = (discretion.hazard(scene, row_level) for row_level in (True, False))
    assert 0 < size < 10 and str(size) in whole.note and np.isfinite(whole.marks[1].y).any()
    assert hidden.note == "" and "Too few" in hidden.message
    assert [np.isfinite(line.y).any() for line in hidden.marks] == [False, False, True]


def test_a_handful_of_events_is_refused(tmp_path):
    with pytest.raises(hw.DataError, match=r"under 5 events.*row_level=True"):
        hw.share(samples.cohort(samples.data_a()), tmp_path / "a.html")


def test_the_users_text_stays_text():
    page = BeautifulSoup(clinic_page(), "html.parser")
    assert MARKER in page.h1.text and page.title.text.startswith('A & B <!-- "trial"')
    assert len(page.find_all("script")) == 2 and len(page.find_all("img")) == 1
    assert page.find("b") is None


def test_causes_weights_and_strata_with_every_subject(tmp_path):
    cohort = replace(STUDIES["all three"], size=30_000).sample(0)
    path = hw.share(cohort, tmp_path / "a.html", row_level=True, show_causes=True, time=0.0123)
    contents = contents_of(path.read_text("utf-8"))
    lead, sides = position(contents, "smooth")
    curve = hw.SmoothHDS().fit(cohort).curve(contents["times"])
    own, band, other = lead["chart"]["marks"]
    assert_same(
        [own["y"], band["lower"], band["upper"]], [curve.estimate, curve.lower, curve.upper]
    )
    competing = cohort.for_cause(cohort.causes[1])
    assert_same(other["y"], hw.SmoothHDS().fit(competing).values(contents["times"]))
    assert "in their stratum" in lead["sentences"][contents["opening"]["time"]]
    assert contents["subjects"]["marks"] and len(sides["strips"]) == len(contents["strips"])
    # In a cohort this large, the other estimators are not resampled.
    assert position(contents, "risk_set")[0]["lacksInterval"]


def test_a_failure_leaves_the_old_page(tmp_path, monkeypatch):
    def fail(*_):
        raise MemoryError

    (path := tmp_path / "a.html").write_text("mine")
    with pytest.raises(ValueError, match=r"must end in \.html"):
        hw.share(clinic(), tmp_path / "a.pdf")
    monkeypatch.setattr(sharing.Contents, "compute", fail)
    with pytest.raises(MemoryError):
        hw.share(clinic(), path)
    assert path.read_text() == "mine" and list(tmp_path.iterdir()) == [path]


def test_the_command(tmp_path, capsys):
    samples.table(n=5001).to_csv(data := tmp_path / "study.csv", index=False)
    arguments = ["share", str(data), "--time", "time", "--event", "event", "--markers", "m"]
    arguments += ["--at", "0.567", "--estimator", "cox", "-o", str(path := tmp_path / "a.html")]
    assert commands.main(arguments) == 0
    contents = contents_of(path.read_text("utf-8"))
    assert contents["times"][contents["opening"]["time"]] == 0.567
    assert contents["estimators"][contents["opening"]["estimator"]]["name"] == "cox"
    assert contents["subjects"] is None
    assert commands.main(arguments) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_the_button_sends_the_present_settings_and_shows_progress(monkeypatch):
    def page_html(scene, row_level):
        with progress.reporter(True, 2, "Page") as report:
            report(1)
            export.sent.observe(lambda change: "50%" in change["new"] and seen.set(), "value")
            assert "50%" in export.sent.value or seen.wait(10)
        return f"{scene.time} {row_level} {export.sent.value}"

    explorer, files = hw.explore(clinic(), time_bandwidth=300), {}
    explorer.time, seen = 123, threading.Event()
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    (export,) = open_tab(explorer, "Export")
    monkeypatch.setattr(sharing, "page_html", page_html)
    monkeypatch.setattr(export.courier, "download", files.__setitem__)
    export.page.click()
    assert re.match(rb"123(\.0)? False .* 50%", files["page.html"])
    assert "page.html is in your downloads" in export.sent.value
    explorer.close()


@pytest.mark.parametrize("write", [hw.share, hw.report])
def test_mistakes_are_refused_before_any_work(write, tmp_path):
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(FileNotFoundError, match="no folder"):
        write(None, tmp_path / "nowhere" / "page.html")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        write(None, tmp_path / "folder.html")
    with pytest.raises(TypeError, match="True or False"):
        write(hw.datasets.veteran(), tmp_path / "page.html", row_level="False")
