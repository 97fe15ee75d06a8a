import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot

import hds_widgets as hw
from docs import write_api, write_guide

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    page.name: found
    for page in PAGES
    if page not in (write_guide.FIRST, write_guide.SECOND)
    and (found := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, tmp_path):
    result = subprocess.run(
        [sys.executable, "-c", "\n".join(EXAMPLES[page])],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_the_first_analysis_shows_and_quotes_todays_numbers(tmp_path):
    text, names, pictures = write_guide.run(write_guide.FIRST, tmp_path)
    pyplot.close(pictures["pictures/hds.png"].figure)
    assert text == write_guide.FIRST.read_text("utf-8")
    assert zipfile.is_zipfile(tmp_path / "table.docx")
    cohort, curve = names["cohort"], names["curve"]
    hds, ratios = (
        frame[["estimate", "lower", "upper"]].to_numpy()
        for frame in (curve.frame_at([2, 5]), names["ratios"])
    )
    _, five, ten = names["information"].estimate
    for words in (
        f"{cohort.n_subjects:,} women with breast cancer, of whom {cohort.n_events:,} died",
        f"falls from about {curve.estimate[0]:.1f} to",
        f"a hazard {hds[0, 0]:.2f} times",
        f"upper limit is only {hds[1, 2]:.2f}",
        f"bring {five:.3f} nats, and the next five add only {ten - five:.3f}",
        "{:.2f} (95% CI {:.2f} to {:.2f}) at two years".format(*hds[0]),
        "{:.2f} ({:.2f} to {:.2f}) at five".format(*hds[1]),
        "by {:.2f} ({:.2f} to {:.2f}) at two years".format(*ratios[0]),
        "by {:.2f} ({:.2f} to {:.2f}) at five".format(*ratios[1]),
    ):
        assert words in text
    assert names["card"].at([10]).contrasts()["estimate"].item() < 1


@pytest.mark.slow
def test_the_typical_values_are_todays():
    shown = write_guide.READING.read_text("utf-8")
    assert write_guide.typical_values() in shown
    assert write_guide.yardstick() in shown


@pytest.mark.parametrize("ratio", [1.5, 2])
def test_the_yardstick_holds_at_the_start_of_follow_up(ratio):
    beta, size, end = np.log(ratio), 50_000, 0.02
    marker = np.random.default_rng(0).normal(size=size)
    # Evenly spread chances, dealt out in the marker's order, leave little sampling error.
    marker.sort()
    chance = (np.arange(size) * (5**0.5 - 1) / 2 + 0.5) % 1
    time = -np.log(chance) / np.exp(beta * marker)
    cohort = hw.Cohort(time=np.minimum(time, end), event=time < end, markers=marker)
    assert hw.CoxHDS().fit(cohort).values([end / 10]) == pytest.approx(np.exp(beta**2), rel=0.02)
    assert hw.MutualInformation().fit(cohort).extrapolated_ == pytest.approx(beta**2 / 2, rel=0.05)


@pytest.mark.slow
def test_the_second_guide_is_short_and_gives_what_it_says(tmp_path):
    shown, names, _ = write_guide.run(write_guide.SECOND, tmp_path)
    card = names["card"]
    assert len(write_guide.CELL.search(shown)["code"].splitlines()) < 15
    assert zipfile.is_zipfile(tmp_path / "table.docx")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    # The forest's last digits may change with scikit-learn's version; the Cox model's may not.
    assert all(
        "|".join(line.split("|")[:3]) in shown
        for line in write_guide.scorecard_table(card).splitlines()
    )
    gain = card.contrasts().query("measure == 'harrell_c'").iloc[0]
    assert gain["lower"] < 0 < gain["upper"] < 0.01
    late = card.to_frame().query("time == 1825").set_index("measure")
    calibration = late.loc[["observed_expected", "calibration_slope"]]
    assert (calibration["lower"] < 1).all() and (calibration["upper"] > 1).all()
    assert late.loc["ipa", "estimate"].between(0.08, 0.12).all()


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_tables_are_filled(page):
    text = page.read_text("utf-8")
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    assert "-->\n<!-- end" not in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_page_needs_the_dissertation_at_hand(page):
    """A section, table, figure or equation number may stand only in a citation of the source."""
    numbered = r"§|\b(Table|Figure|[Ee]quation|[Ss]ection)s? \(?\d\.\d|(?<= )\([1-5]\.\d\d?\)"
    lines = page.read_text("utf-8").splitlines()
    assert [line for line in lines if re.search(numbered, line) and "*Source:*" not in line] == []


def test_the_api_reference_is_current():
    assert write_api.PAGE.read_text("utf-8") == write_api.page()


def test_a_wheel_carries_what_needs_no_node(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    for ending in (
        "shipped/js/bundles/layer.js",
        "shipped/notebooks/tour.ipynb",
        "bundled/pbc.csv",
        "charts/report.html",
        "labextensions/hds-widgets/package.json",
    ):
        assert any(name.endswith(ending) for name in names), ending
