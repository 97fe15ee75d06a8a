"""Figures as a journal gets them. ``benchmarks/figures.py`` tries many more."""

import pickle
import re
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import hds_widgets as hw
from benchmarks import figures
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts.catalog import PICTURES
from hds_widgets.charts.describing import describe
from hds_widgets.core import advice

from .. import samples
from .print_faults import drawn_texts, faults

TABLE = hw.datasets.table("veteran")
VETERAN = hw.datasets.veteran(["karno", "age"])
CURVE = hw.CoxHDS().fit(VETERAN).curve()


def legend(holder):
    return [text.get_text().replace("\n", " ") for text in holder.get_texts()]


def numbers_at_risk(figure, ax):
    """Each line's numbers by the ticks above them, read from the page."""
    texts, lines = drawn_texts(figure), {}
    top = next(box for text, box, _ in texts if text == "Number at risk" and box.y1 < ax.bbox.y0).y0
    for text, box, _ in texts:
        for tick in ax.get_xticks():
            across = ax.get_xaxis_transform().transform((tick, 0))[0]
            if box.y0 < top and text.isdigit() and abs(box.intervalx.mean() - across) < 2:
                lines.setdefault(round(box.y0 / 6), {})[tick] = int(text)
    return [lines[height] for height in sorted(lines, reverse=True)]


def counted(times, ticks):
    return {tick: int((times >= tick).sum()) for tick in ticks}


@pytest.mark.slow
def test_every_picture_and_result_is_fit_for_print():
    """With the longest names and every design at once. The widths take turns."""
    cohort = figures.long_names(160)
    scene = scene_of(cohort, estimator="smooth")
    scene.view.replicates = 20
    slow = {"robustness", "answer", "fan", "information_grid", "verdict", "sensitivity"}
    # Weights cannot be permuted.
    makers = {name: lambda name=name: describe(scene, name) for name in PICTURES}
    makers |= figures.results(cohort) | {"permutation": figures.results(VETERAN)["permutation"]}
    found = {
        name: faults(hw.figure(make(), width=("single", None, "double")[place % 3]))
        for place, (name, make) in enumerate(makers.items())
        if name not in slow
    }
    assert {name: some for name, some in found.items() if some} == {}


def test_the_check_sees_what_is_unfit():
    figure = hw.figure(CURVE)
    (ax,) = figure.axes
    ax.legend(loc="center")
    ax.set_title("A title " * 30, size=5)
    figure.text(*figure.transFigure.inverted().transform(ax.bbox.p0) - (0, 0.04), "upon", size=8)
    found = " ".join(faults(figure))
    assert all(map(found.count, ["leaves", "is 5.0 pt", "overlaps", "legend is over"]))


def test_files_have_the_width_asked_for_and_what_journals_require(tmp_path):
    def saved(name, **options):
        with matplotlib.rc_context({"savefig.bbox": "tight", "savefig.transparent": True}):
            return hw.save_figure(CURVE, tmp_path / name, **options)

    pdf = saved("a.pdf", width=89, height=70).read_bytes()
    size = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", pdf).groups()
    assert np.array(size, float) * 25.4 / 72 == pytest.approx([89, 70])
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    svg = saved("a.svg", width="double").read_text("utf-8")
    assert float(re.search(r'width="(\S+)pt"', svg)[1]) * 25.4 / 72 == pytest.approx(175)
    assert ">Number at risk</text>" in svg
    with Image.open(saved("a.TIF")) as tiff, Image.open(saved("a.png", dpi=100)) as png:
        assert (tiff.mode, tiff.info["compression"]) == ("RGB", "tiff_lzw")
        assert (tiff.info["dpi"], tiff.getpixel((0, 0))) == ((600, 600), (255, 255, 255))
        assert [tiff.width, png.width] == pytest.approx([85 / 25.4 * 600, 85 / 25.4 * 100], abs=1)


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (CURVE, {"width": 3.5}, "from 50 to 500 millimetres"),
        (CURVE, {"width": "wide"}, '"single", "double"'),
        (CURVE, {"height": np.nan}, "height is nan"),
        (CURVE, {"height": 25}, "Give at least"),
        (CURVE, {"dpi": 1e5}, "dots per inch"),
        (CURVE, {"width": 500, "dpi": 2400}, "million pixels"),
        (CURVE, {"note": 1}, "Give True, False"),
        (CURVE, {"time": 30}, "no panels or settings"),
        ({}, {}, "has 0 items"),
        ({"a": CURVE, "b": VETERAN}, {}, "Cohort and Curve"),
        (
            {"a": CURVE, "b": replace(CURVE, time_unit="years")},
            {},
            "in days and the other's in years",
        ),
        (TABLE, {}, "make a Cohort"),
        ("hds", {}, "This str cannot be drawn"),
    ],
)
def test_refusals(tmp_path, source, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        hw.save_figure(source, tmp_path / "a.png", **options)
    assert not list(tmp_path.iterdir())


def test_the_numbers_at_risk_of_each_third():
    figure = hw.figure(VETERAN.select(["age"]), "kaplan_meier")
    (ax,) = figure.axes
    low, _, high = legend(ax.get_legend())
    third = np.digitize(TABLE["age"], [float(low.split()[-1]) + 0.5, float(high.split()[0])])
    expected = [counted(TABLE["time"][third == one], ax.get_xticks()) for one in range(3)]
    assert numbers_at_risk(figure, ax) == expected


@pytest.mark.parametrize("layout", [None, "tight", "constrained"])
def test_overlays_in_a_users_subplots(layout):
    figure = Figure(figsize=(8, 4.5), layout=None if layout == "tight" else layout)
    same, arms = figure.subplots(1, 2, sharey=True)
    for name in ("karno", "age"):
        hw.CumulativeAUC().fit(VETERAN.select([name])).curve([30, 90, 180]).plot(same)
    for arm in (1, 2):
        cohort = VETERAN.subset(TABLE["trt"] == arm)
        hw.CumulativeAUC().fit(cohort).curve([30, 90]).plot(arms, label=f"Arm {arm}")
    same.set(xticks=[0, 73, 146], title="A title that comes later")
    if layout == "tight":
        figure.tight_layout()
    assert legend(same.get_legend()) == ["karno: Conditional weights", "age: Conditional weights"]
    assert numbers_at_risk(figure, same) == [counted(TABLE["time"], [0, 73, 146])]
    assert numbers_at_risk(figure, arms) == [
        counted(TABLE["time"][TABLE["trt"] == arm], arms.get_xticks()) for arm in (1, 2)
    ]
    assert faults(figure, sizes=(7, 12)) == []


def test_an_unpaired_contrast_counts_each_cohort():
    arms = [VETERAN.subset(TABLE["trt"] == arm) for arm in (2, 1)]
    figure = hw.figure(hw.compare(hw.CoxHDS(), *arms))
    assert [line[0] for line in numbers_at_risk(figure, figure.axes[0])] == [68, 69]


def test_a_changed_figure_is_fitted_again_and_saved(tmp_path):
    figure = hw.figure(CURVE)
    figure.axes[0].set(title="My title", ylabel="My own long words for this axis " * 2)
    hw.save_figure(figure.axes[0], tmp_path / "a.pdf", width=60, note="My note")
    words = [text for text, *_ in drawn_texts(figure)]
    assert {"My title", "My note."} & set(words) and "Shading" not in " ".join(words)
    assert figure.get_figwidth() == pytest.approx(60 / 25.4)
    assert faults(figure, sizes=(7, 12)) == []


def test_panels_are_lettered_and_share_a_legend_and_a_footnote():
    cohorts = {"Both": VETERAN, "Age": VETERAN.select(["age"])}
    panels = [
        {name: kind().fit(one) for name, one in cohorts.items()}
        for kind in (hw.SmoothHDS, hw.BrierScore)
    ]
    figure = hw.figure(panels)
    assert {"A", "B"} <= {text for text, *_ in drawn_texts(figure)}
    assert legend(*figure.legends)[0] == "Both (apparent)"
    assert figure.caption.count("hading") == 1 and "(B) " in figure.caption
    solid, dashed = figure.axes[0].lines[:2]
    assert dashed.is_dashed() and not solid.is_dashed()
    with pytest.raises(ValueError, match="a list of 2 axes"):
        hw.figure(panels, ax=Figure().subplots())


def test_a_table_of_contrasts_is_a_forest_plot():
    card = hw.scorecard(VETERAN, {"Old": "karno", "New": ["karno", "age"]}, [30, 90])
    with pytest.raises(ValueError, match="several measures"):
        hw.figure(card.contrasts())
    rows = card.contrasts().query("measure == 'hds'")
    chart = describe(rows)
    assert chart.y.names == ("New, time 90", "New, time 30")
    assert (chart.x.label, chart.x.log) == ("HDS, ratio (95% CI)", True)
    assert chart.marks[0].x.tolist() == rows["estimate"].tolist()[::-1]


def test_the_axis_holds_a_finite_band():
    wide = replace(CURVE, upper=CURVE.upper * 15, lower=CURVE.lower / 30)
    low, high = (figure := hw.figure(wide)).axes[0].get_ylim()
    assert low < np.nanmin(wide.lower) and np.nanmax(wide.upper) < high
    assert "beyond" not in figure.caption


def test_residual_plots_leave_out_no_point():
    cohort = samples.cohort(samples.table(n=4500))
    martingale, schoenfeld = (describe(cohort, name) for name in ("martingale", "schoenfeld"))
    assert sum(len(mark.x) for mark in martingale.marks[:-1]) == 4500
    assert len(schoenfeld.marks[0].x) == cohort.n_events > 600
    screen = PICTURES["martingale"].describe(replace(scene_of(cohort), interactive=True))
    worst = hw.diagnostics(cohort).martingale["residual"].nsmallest(20)
    assert np.isin(worst, np.concatenate([mark.y for mark in screen.marks])).all()


def test_a_marker_with_no_fit_is_named(monkeypatch):
    monkeypatch.setattr(hw.CoxHDS, "refusal", lambda _, one: "No." * (one.marker_names == ("age",)))
    (ax,) = hw.figure(hw.datasets.veteran(["karno", "age"]), "markers", estimator="cox").axes
    assert "age (no fit)" in legend(ax.get_legend())


def test_a_saved_curve_has_its_numbers_at_risk_but_no_subjects_time():
    frame = samples.table(n=50)
    saved = pickle.dumps(hw.CoxHDS().fit(samples.cohort(frame)).curve([0.3, 0.6, 1.2]))
    assert not any(time.tobytes() in saved for time in frame["time"].to_numpy())
    figure = hw.figure(pickle.loads(pickle.dumps(pickle.loads(saved))))
    (ax,) = figure.axes
    assert numbers_at_risk(figure, ax) == [counted(frame["time"], ax.get_xticks())]


def test_a_footnote_keeps_a_caution_and_drops_the_advice_to_the_analyst():
    first, second = "The Cox model fails: p = 0.01.", "It rests on 2 subjects."
    warning = (
        f"{first} {advice.remedy('CumulativeAUC', 'needs none')} {second} {advice.remedy('', '')}"
    )
    assert advice.without_advice(warning) == f"{first} {second}"
    assert advice.without_advice(f"the model fails{advice.USE}SmoothHDS") == "the model fails"
    assert advice.without_advice(f"at some times, {advice.REVERSED}") == ""
    assert advice.without_advice("group: use of statins.") == "group: use of statins."
