"""Each chart's numbers, against what the estimators give a user."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import CensoredData, logrank

import hds_widgets as hw
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts import screening, toy_cohort
from hds_widgets.charts.catalog import PICTURES, finished
from hds_widgets.charts.subjects import last_seen
from hds_widgets.drawing.description import Points, charts_in
from hds_widgets.measures.catalog import hds_estimators
from hds_widgets.measures.registry import NAMED

from .. import laws, samples

FRAME = samples.table(n=150).sort_values("time")  # the order in which subjects are numbered
COHORT = samples.cohort(FRAME, ["m", "z"])
SINGLE = samples.cohort(FRAME)
WIDTHS = {"marker_bandwidth": 0.6, "time_bandwidth": 0.5}


def described(name, cohort=COHORT, interactive=False, **traits):
    """With its slow results, if it is for paper."""
    scene = scene_of(cohort, **traits)
    scene.view.replicates = 40
    if interactive:
        return PICTURES[name].describe(replace(scene, interactive=True))
    return finished(scene, name)


def marked(chart, label):
    (mark,) = (one for one in chart.marks if (one.long_label or one.label).startswith(label))
    return mark


def assert_shows(chart, curve):
    line, band = chart.marks[:2]
    assert_array_equal([line.x, line.y], [curve.times, curve.estimate])
    assert_array_equal([band.lower, band.upper], [curve.lower, curve.upper])


def assert_holds(axis, *values):
    assert axis.limits[0] <= np.nanmin(values) and np.nanmax(values) <= axis.limits[1]


@pytest.mark.parametrize("kind", hds_estimators().values())
def test_hds_of_each_estimator(kind):
    estimator = kind(**{name: WIDTHS[name] for name in kind().bandwidths})
    line = described("hds", estimator=kind.name, band="none", **WIDTHS).marks[0]
    assert_array_equal(line.y, estimator.fit(COHORT).curve().estimate)


@pytest.mark.slow
def test_hds_with_each_band():
    curve, options = (
        hw.SmoothHDS(0.6, 0.5).fit(COHORT).curve(),
        {"replicates": 40, "progress": False},
    )
    assert_shows(described("hds", **WIDTHS), curve)
    assert_shows(described("hds", band="simultaneous", **WIDTHS), curve.simultaneous())
    resampled = hw.bootstrap(hw.RiskSetHDS(), COHORT, **options)
    assert_shows(described("hds", estimator="risk_set"), resampled)
    noise = hw.permutation_test(hw.RiskSetHDS(), COHORT, **options).envelope
    assert_shows(described("hds", estimator="risk_set", band="noise"), noise)
    pending = described("hds", samples.cohort(FRAME), True, estimator="risk_set").marks[1]
    assert pending.label == "Resampling…" and np.isnan(pending.lower).all()


@pytest.mark.parametrize("name", ["pbc", "pbc_longitudinal", "veteran", "antolini"])
def test_the_hds_axis_is_logarithmic_and_holds_the_interval(name):
    chart = described("hds", getattr(hw.datasets, name)())
    assert chart.y.log
    assert_holds(chart.y, chart.marks[1].lower, chart.marks[1].upper)


def test_numbers_at_risk():
    chart = described("hds")
    assert [count for _, count in chart.at_risk] == [
        (FRAME["time"] >= time).sum() for time, _ in chart.at_risk
    ]
    assert chart.thin[-1][0] == pytest.approx(np.sort(FRAME["time"])[-30], abs=0.02)


def test_hds_overlays():
    visits = samples.row_cohort(samples.visit_rows(n=80))
    chart = described("hds", visits, estimator="risk_set", band="none", show_baseline=True)
    line = marked(chart, "Baseline")
    assert_allclose(line.y, hw.RiskSetHDS().fit(visits.baseline()).values(line.x))
    events = marked(described("hds", show_events=True), "Events")
    assert_array_equal(events.x, np.sort(FRAME["time"][FRAME["event"]]))
    assert_array_equal(events.y, hw.SmoothHDS().fit(COHORT).event_values(np.arange(len(events.x))))
    on_screen = finished(replace(scene_of(COHORT), interactive=True), "hds")
    other = marked(on_screen, "Cross-validated")
    assert_allclose(other.y, hw.SmoothHDS().fit(hw.cross_validated(COHORT)).values(other.x))
    assert_allclose(
        marked(on_screen, "Other estimators").y[:100],
        hw.NonparametricHDS().fit(COHORT).values(other.x),
    )


@pytest.mark.parametrize("name", ["hds", "fan", "cross_validation", "measure", "information"])
def test_figures_of_estimates_hold_no_subjects_points(name):
    marks = [mark for chart in charts_in(described(name)) for mark in chart.marks]
    assert all(len(mark.x) == 1 for mark in marks if isinstance(mark, Points))


def test_a_cox_curve_that_fails_its_checks_points_to_the_default():
    cohort = samples.cohort(samples.table(n=600).assign(m=lambda f: np.exp(1.5 * f["m"])))
    assert described("sentence", cohort).warning == described("hds", cohort, True).warning == ""
    assert "SmoothHDS" in described("sentence", cohort, estimator="cox").warning
    assert "Use Smooth, which" in described("sentence", cohort, True, estimator="cox").warning
    assert "in doubt" in described("hds", cohort, True, estimator="cox").warning
    assert "in doubt" in described("hds", cohort, estimator="cox").marks[0].long_label


def test_the_sentence():
    here = hw.SmoothHDS(0.6, 0.5).fit(SINGLE).curve([0.4])
    text = described("sentence", SINGLE, time=0.4, **WIDTHS).text
    assert f"carry {here.estimate[0]:.2f} times" in text
    assert f"95% CI {here.lower[0]:.2f} to" in text


def test_subjects():
    chart = described("subjects", SINGLE, marker_value=0.5, **WIDTHS)
    for label, own in (("Event", FRAME["event"]), ("Censored", ~FRAME["event"])):
        points = marked(chart, label)
        assert_array_equal(points.subject, np.flatnonzero(own))
        assert_array_equal([points.x, points.y], FRAME.loc[own, ["time", "m"]].T)
    strip = described("overview", SINGLE, marker_value=0.5, **WIDTHS).charts[1].marks[-1]
    assert "Strip" not in [mark.label for mark in chart.marks]
    assert (strip.low, strip.high) == pytest.approx((-0.1, 1.1))


def test_a_crowd_is_a_density_with_its_outliers():
    frame = samples.table(n=5000).assign(smoker=lambda f: f["m"] > 1.2)
    frame.loc[0, "z"] = 200
    cohort = samples.cohort(frame, "z")
    events, censored, *outliers, _ = described("subjects", cohort).marks
    far = np.concatenate([points.subject for points in outliers])
    assert "0" in [last_seen(cohort, subject).split(":")[0] for subject in far] and len(far) <= 30
    assert np.isfinite(events.shade).sum() > np.isfinite(censored.shade).sum() > 0
    binary = described("subjects", samples.cohort(frame, ["smoker"]))
    assert binary.y.label.endswith("jittered")
    assert np.isfinite(binary.marks[0].shade).any(axis=1).sum() >= 12


def test_the_information_is_the_signed_area():
    fitted, chart = hw.MutualInformation(0.6, 0.5).fit(COHORT), described("information", **WIDTHS)
    _, above, below = chart.marks
    assert np.trapezoid(above.y + below.y, above.x) == pytest.approx(fitted.estimate_)
    assert above.x[-1] == pytest.approx(fitted.support_)
    assert_allclose(chart.running.totals[:, -1], [fitted.estimate_, fitted.lower_, fitted.upper_])
    assert f"({fitted.lower_:.2f} to {fitted.upper_:.2f})" in chart.note


def test_the_steps_end_in_the_estimators(pbc):
    printed = {
        "marker_bandwidth": 0.5,
        "time_bandwidth": 400,
        "kernel": "box",
        "bias_correction": False,
    }
    hazards, ratios, average = described("hds_steps", pbc, **printed).charts
    assert_allclose(average.marks[0].y, hw.GraphicalHDS(**printed).fit(pbc).curve().estimate)
    links = hazards.marks[-1]
    assert_allclose(np.sort(links.y1 / links.y0), np.sort(np.hstack([m.y for m in ratios.marks])))
    above, below, _ = described("information_steps", pbc, **printed).charts[-1].marks
    assert np.trapezoid(above.y + below.y, above.x) == pytest.approx(0.497, abs=5e-4)


def test_a_strips_cumulative_hazard_is_nelson_and_aalens():
    chart = described("cumulative_hazard", SINGLE, marker_value=0.5, **WIDTHS)
    for label, rows in (
        ("Everyone", FRAME),
        ("Strip, obs", FRAME[(FRAME["m"] - 0.5).abs() <= 0.6]),
    ):
        line, times = marked(chart, label), rows["time"][rows["event"]].to_numpy()
        steps = 1 / (rows["time"].to_numpy() >= times[:, None]).sum(axis=1)
        expected = (times <= line.x[:, None]) @ steps
        assert_allclose(line.y[line.x < rows["time"].max()], expected[line.x < rows["time"].max()])


@pytest.mark.parametrize("name", ["U-shaped", "eight periods", "visits"])
def test_the_fitted_hazard_of_a_strip_meets_its_own_data(name):
    scene = scene_of(laws.LAWS[name].sample(40_000, 0), marker_bandwidth=0.2, time_bandwidth=0.3)
    for chart in finished(replace(scene, marker_value=scene.marker_value + 0.2), "strips").charts:
        busy = np.abs(chart.marks[0].x - 0.5) < 0.2
        fitted, observed, everyone = (line.y[busy] for line in chart.marks)
        assert_allclose(fitted, observed, rtol=0.12)
        assert (observed > 1.2 * everyone).all()


def test_the_heat_map_is_each_strips_hazard_over_everyones():
    traits = {"estimator": "nonparametric", **WIDTHS}
    (heat,) = described("hazard_map", SINGLE, **traits).marks
    centre = heat.y[0] + (heat.y[1] - heat.y[0]) * 40.5 / 64
    strip, everyone = described("hazard", SINGLE, marker_value=centre, **traits).marks
    assert_allclose(8 ** heat.shade[40, :30], (strip.y / everyone.y)[:30], rtol=0.02)


def test_roles():
    chart, passed = described("roles", SINGLE, time=0.5), FRAME["time"] <= 0.5
    expected = {
        "Case": passed & FRAME["event"],
        "Control": ~passed,
        "Cens": passed & ~FRAME["event"],
    }
    for label, own in expected.items():
        assert_array_equal(marked(chart, label).y, FRAME["m"][own])


def test_the_roc_curve_and_its_distributions():
    curve = hw.roc(SINGLE, 0.5)
    (line,) = described("roc", SINGLE, time=0.5).marks
    assert_array_equal([line.x, line.y], [curve.fpf, curve.tpf])
    point, _ = described("roc", SINGLE, True, time=0.5, marker_value=0.2).marks
    assert [*point.x, *point.y] == curve.at(0.2)[["fpf", "tpf"]].tolist()
    cases, controls, *_ = described("distributions", SINGLE, time=0.5).marks
    for shape, fraction in ((cases, "tpf"), (controls, "fpf")):
        above = shape.y[shape.x > 0.2].sum() / shape.y.sum()
        assert above == pytest.approx(curve.at(0.2)[fraction], abs=0.05)


@pytest.mark.parametrize("kind", [hw.CumulativeAUC, hw.DiscriminationSlope, hw.BrierScore])
def test_measures(kind):
    fitted, chart = kind().fit(COHORT), described("measure", measure=kind.name)
    assert_shows(chart, fitted.curve())
    null = fitted.null_curve()
    assert_allclose(chart.marks[2].y, fitted.reference if null is None else null.estimate)
    assert_holds(chart.y, *kind.usual_range, *fitted.curve().estimate)


@pytest.mark.parametrize(
    ("usual", "level"), [(None, None), ((0, 1), None), (None, 900), ((0, 1), 0)]
)
def test_the_axis_holds_whatever_a_measure_declares(usual, level):
    class Clock(hw.Estimator):
        name = label = measure = "clock"
        usual_range, reference = usual, level

        def _fit(self, cohort):
            pass

        def _estimate(self, times, with_se):
            return hw.Estimate(100 * times - 50)

    chart = described("measure", measure="clock")
    NAMED.remove(Clock)
    assert_holds(chart.y, *chart.marks[0].y, *(usual or ()), level or 0)
    assert ("No marker" in [mark.label for mark in chart.marks]) == (level is not None)


def test_the_grid_of_bandwidths():
    grid = hw.sensitivity(SINGLE)
    _, plausible, others = described("fan", SINGLE).marks
    assert_array_equal(plausible.y.reshape(-1, 101)[:, :-1], grid.hds[grid.plausible])
    assert_array_equal(others.y.reshape(-1, 101)[:, :-1], grid.hds[~grid.plausible])
    in_use, heat = described("information_grid", SINGLE, **WIDTHS).marks
    assert_allclose(
        grid.information.min() + heat.shade * np.ptp(grid.information), grid.information
    )
    assert (*in_use.x, *in_use.y) == (0.5, 0.6)
    assert_allclose(np.geomspace(*heat.x, 25)[1::2], grid.scores.time_bandwidths)
    _, automatic, best, heat = described("cross_validation", SINGLE).marks
    fitted = hw.SmoothHDS().fit(SINGLE)
    assert (*automatic.y, *automatic.x) == (fitted.marker_bandwidth_, fitted.time_bandwidth_)
    assert (*best.y, *best.x) == grid.scores.best("likelihood")
    assert_array_equal(np.argsort(-heat.shade, None), np.argsort(grid.scores.likelihood, None))
    assert described("verdict", SINGLE, time=0.3).text == grid.sentence(0.3)


def test_patils_score():
    scores, (line, best, _) = hw.patil_scores(COHORT), described("patil").marks
    assert_allclose([line.x, line.y], [scores.index, scores - scores.min()])
    assert best.x[0] == scores.idxmin()


def test_each_marker_has_its_own_bandwidths():
    together, *alone = described("markers").marks
    assert_allclose(together.y, hw.SmoothHDS().fit(COHORT).values(together.x))
    for line in alone:
        assert_allclose(line.y, hw.SmoothHDS().fit(COHORT.select([line.label])).values(line.x))
    assert len({line.dashes for line in (together, *alone)}) == 3


def test_a_marker_without_a_fit_is_named(monkeypatch):
    monkeypatch.setattr(
        hw.CoxHDS, "refusal", lambda _, cohort: "No." * (cohort.marker_names == ("z",))
    )
    _, fitted, failed = described(
        "markers", samples.cohort(FRAME, ["m", "z"]), estimator="cox"
    ).marks
    assert (fitted.label, failed.label) == ("m", "z (no fit)") and np.isnan(failed.y).all()


def test_the_ratio():
    line, band = described("ratio", estimator="cox").marks
    paired = hw.compare(hw.CoxHDS(), COHORT, COHORT.select(["z"]), replicates=40, progress=False)
    assert_allclose([line.y, band.lower, band.upper], [paired.estimate, paired.lower, paired.upper])


def test_the_cox_model():
    model, path = hw.diagnostics(COHORT), hw.LocalCoxHDS().fit(COHORT).coefficients().loc["z"]
    local, band, constant = described("coefficient", coefficient=1).marks
    assert_allclose([local.y, band.lower, band.upper], path[["estimate", "lower", "upper"]].T)
    assert constant.y[0] == model.table.loc["z", "coefficient"]
    assert_array_equal(described("schoenfeld", coefficient=1).marks[0].y, model.schoenfeld["z"])
    events, _, trend = described("martingale").marks
    assert_array_equal(events.y, model.martingale["residual"].to_numpy()[FRAME["event"]])
    assert trend.y.mean() == pytest.approx(0, abs=1e-9)
    name, ratio, *_ = described("hazard_ratios").lines[2]
    assert float(ratio) == pytest.approx(model.table.loc[name, "hazard_ratio"], rel=1e-3)


def test_calibration():
    result = hw.calibration(COHORT, 0.5, groups=3)
    dots, bars = result.chart().marks
    columns = ["predicted", "observed", "lower", "upper"]
    assert_array_equal([dots.x, dots.y, bars.y0, bars.y1], result.table[columns].T)


def test_the_toy_cohort():
    frame = FRAME.rename(columns={"m": "marker"})
    hds, auc, words = toy_cohort.estimates(frame)
    assert_allclose(hds.marks[0].y, hw.CoxHDS().fit(SINGLE).values(hds.marks[0].x))
    assert_allclose(auc.marks[1].y, hw.CumulativeAUC().fit(SINGLE).values(auc.marks[1].x))
    assert f"HDS: Cox {hw.CoxHDS().fit(SINGLE).values([3])[0]:.2f}," in words.text


def test_the_evidence_for_screened_markers():
    results = hw.screen(FRAME, time="time", event="event", progress=False)
    found, _, opened, _ = screening.evidence(results, "z").marks
    assert list(results.index[found.subject]) == list(results.index[results["q_value"] <= 0.05])
    assert_allclose(
        10 ** -np.append(opened.x, opened.y),
        results.loc["z", ["cox_p_value", "p_value"]].astype(float),
    )


def test_kaplan_meier_curves_of_a_case_worked_by_hand():
    # Markers 1 and 2: times 2+ and 4. Markers 3 and 4: 5+ and 6. Markers 5 and 6: 1 and 3.
    chart = described("kaplan_meier", samples.cohort(samples.data_a()))
    assert [line.label for line in chart.marks] == ["Up to 2", "3 to 4", "5 or more"]
    at = [[np.interp(time, line.x, line.y) for time in (0.5, 2, 3.5)] for line in chart.marks]
    assert_array_equal(at, [[1, 1, 1], [1, 1, 1], [1, 0.5, np.nan]])
    assert np.nanmin(chart.marks[2].y) == 0


def test_the_log_rank_test_is_scipys_and_spares_a_fitted_score():
    table = hw.datasets.table("veteran")
    arms = [
        CensoredData.right_censored(arm["time"], arm["status"] == 0)
        for _, arm in table.groupby("trt")
    ]
    note = described("kaplan_meier", hw.datasets.veteran(["trt"])).note
    assert note == f"by trt; log-rank p = {logrank(*arms).pvalue:.2f}"
    assert described("kaplan_meier").note == "thirds of Cox score (apparent)"
    with pytest.raises(hw.DataError, match="common start"):
        described("kaplan_meier", samples.row_cohort(samples.visit_rows()))
