import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets import scenarios
from hds_widgets.core.resampling import resample

from .. import samples

TIMES = [365, 1100, 2500]
QUIET = {"progress": False, "workers": 1}


def test_cox_bootstrap_agrees_with_the_analytic_errors():
    cohort, times = scenarios.ProportionalHazards().sample(1000), [0.1, 0.3, 0.6]
    analytic, resampled = (
        hw.CoxHDS().fit(cohort).curve(times),
        hw.bootstrap(hw.CoxHDS(), cohort, times, **QUIET),
    )
    assert_array_equal(resampled.estimate, analytic.estimate)
    assert_allclose(resampled.se, analytic.se, rtol=0.12)


def test_a_weighted_replicate_is_a_table_of_copies(pbc):
    """Copies of an event would be tied, so here only the censored are drawn more than once."""
    frame = samples.table()
    copies = np.where(frame["event"], np.arange(70) % 5 > 0, np.arange(70) % 3)
    cohort = samples.cohort(frame, "mz")
    weighted = resample(cohort, copies[cohort.subject_labels].astype(float))
    copied = samples.cohort(frame.loc[frame.index.repeat(copies)], "mz")
    for estimator in hw.CoxHDS(), hw.RiskSetHDS(), hw.NonparametricHDS(0.5, 0.4):
        assert_allclose(
            estimator.fit(weighted).curve([0.3, 0.8]).estimate,
            estimator.fit(copied).curve([0.3, 0.8]).estimate,
        )


@pytest.mark.slow
@pytest.mark.parametrize("kind", [hw.NonparametricHDS, hw.GraphicalHDS])
def test_a_subject_drawn_twice_is_not_its_own_neighbour(kind):
    """If it were, replicates of noise would sit well above 1."""
    middles = []
    for seed in range(8):
        cohort = scenarios.Noise().sample(300, seed)
        curve = hw.bootstrap(
            kind(0.3, 0.3), cohort, [0.3, 0.6], replicates=40, method="percentile", **QUIET
        )
        middles.append((curve.lower + curve.upper) / 2 - curve.estimate)
    assert abs(np.mean(middles)) < 0.06


@pytest.mark.slow
def test_seed_alone_decides_the_result(pbc):
    def run(**options):
        return hw.bootstrap(
            hw.NonparametricHDS(), pbc, TIMES, replicates=24, progress=False, **options
        ).to_frame()

    pd.testing.assert_frame_equal(run(workers=1), run(workers=2), check_exact=True)
    assert not run(workers=1, seed=1).equals(run(workers=1))


def test_row_order_does_not_change_the_interval():
    frame = samples.table(tied=True)
    first, second = (
        hw.bootstrap(hw.CoxHDS(), samples.cohort(table, "mz"), [0.5], replicates=20, **QUIET)
        for table in (frame, frame.sample(frac=1, random_state=1).reset_index(drop=True))
    )
    assert_allclose(first.upper, second.upper)


def test_the_band_contains_the_interval(pbc):
    curve = hw.bootstrap(
        hw.NonparametricHDS(), pbc, np.linspace(300, 3000, 20), replicates=100, **QUIET
    )
    band = curve.to_frame(simultaneous=True)
    assert np.isfinite(band["upper"]).all()
    assert ((band["lower"] <= curve.lower) & (curve.lower <= curve.estimate)).all()
    assert ((curve.estimate < curve.upper) & (curve.upper < band["upper"])).all()


@pytest.mark.slow
def test_intervals_and_bands_cover():
    scenario, times = scenarios.ProportionalHazards(), [0.05, 0.2, 0.5]
    truth, pointwise, throughout = scenario.hds(times), [], []
    for seed in range(60):
        curve = hw.bootstrap(
            hw.CoxHDS(), scenario.sample(200, seed), times, replicates=50, seed=seed, **QUIET
        )
        pointwise.append((curve.lower < truth) & (truth < curve.upper))
        throughout.append(((curve.band_lower < truth) & (truth < curve.band_upper)).all())
    assert np.mean(pointwise) >= 0.88 and np.mean(throughout) >= 0.88


def test_failed_replicates_are_counted():
    frame = samples.table(n=60)
    frame["rare"] = frame.index.isin(frame.index[frame["event"]][:2]) | frame.index.isin(
        frame.index[~frame["event"]][:3]
    )
    curve = hw.bootstrap(
        hw.CoxHDS(), samples.cohort(frame, ["m", "rare"]), [0.3], replicates=100, **QUIET
    )
    assert 0 < curve.failed < 50
    assert f"{curve.failed} failed" in curve.interval


@pytest.mark.slow
def test_an_interruption_leaves_everything_usable(pbc):
    def interrupt(done, total):
        assert total == 500
        if done >= 5:
            raise KeyboardInterrupt

    estimator = hw.CoxHDS()
    for workers in (1, 2):
        with pytest.raises(KeyboardInterrupt):
            hw.bootstrap(estimator, pbc, TIMES, workers=workers, progress=interrupt)
    assert not hasattr(estimator, "cohort_")
    assert np.isfinite(hw.bootstrap(estimator, pbc, TIMES, replicates=16, workers=2).se).all()


@pytest.mark.parametrize(
    "options",
    [{"replicates": 1}, {"replicates": 10**9}, {"seed": -1}, {"method": "bca"}, {"workers": 0}],
)
def test_bad_options(pbc, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        hw.bootstrap(hw.CoxHDS(), pbc, **options)


def test_single_numbers(pbc):
    information = hw.summarize(hw.MutualInformation(), pbc, replicates=50, **QUIET)
    assert information.loc["information", "estimate"] == hw.MutualInformation().fit(pbc).estimate_
    assert (information["lower"] > 0).all() and (
        information["upper"] > information["estimate"]
    ).all()
    average = hw.summarize(hw.CoxHDS(), pbc, [100, 200, 400], replicates=50, **QUIET)
    a, b, c = hw.CoxHDS().fit(pbc).curve([100, 200, 400]).estimate
    assert average.loc["time average", "estimate"] == pytest.approx(((a + b) / 2 + (b + c)) / 3)


@pytest.mark.parametrize("kind", [hw.CoxHDS, hw.NonparametricHDS])
def test_a_marker_against_itself_is_exactly_one(kind, pbc):
    frame = hw.compare(kind(), pbc, hw.datasets.pbc(), TIMES[:2], replicates=20, **QUIET).to_frame()
    assert (frame[["estimate", "lower", "upper"]] == 1).all(axis=None)


def test_bilirubin_adds_to_the_other_markers(pbc):
    old = hw.datasets.pbc("log(protime) + edema + albumin + age")
    ratio = hw.compare(hw.CoxHDS(), pbc, old, TIMES, replicates=100, **QUIET)
    new_curve, old_curve = (hw.CoxHDS().fit(cohort).curve(TIMES) for cohort in (pbc, old))
    assert_allclose(ratio.estimate, new_curve.estimate / old_curve.estimate)
    assert (ratio.lower[1:] > 1).all()


def test_pairing_follows_subjects_not_positions():
    frame = samples.table(tied=True).assign(minus=lambda f: -f["m"])
    ratio = hw.compare(
        hw.CoxHDS(),
        samples.cohort(frame),
        samples.cohort(frame[::-1], ["minus"]),
        [0.5],
        replicates=20,
        **QUIET,
    )
    assert ratio.se[0] < 1e-9


def test_different_subjects_are_refused():
    frame = samples.table()
    with pytest.raises(hw.DataError, match=r"same subjects.*\(0\).*select"):
        hw.compare(hw.CoxHDS(), samples.cohort(frame), samples.cohort(frame[1:]))
    with pytest.raises(hw.DataError, match=r"same subjects.*subject="):
        hw.compare(hw.CoxHDS(), samples.cohort(frame), samples.cohort(frame.assign(event=True)))


def test_the_band_holds_skewed_percentiles_too_and_says_that_it_is_normal():
    cohort, options = hw.datasets.pbc("log(bili)"), {"replicates": 200, "progress": False}
    curve = hw.bootstrap(hw.CoxHDS(), cohort, [365, 1100, 2000], method="percentile", **options)
    assert (curve.band_lower <= curve.lower).all() and (curve.upper <= curve.band_upper).all()
    assert curve.simultaneous().interval.startswith("simultaneous 95%, normal bootstrap")


@pytest.mark.slow
@pytest.mark.parametrize("kind", [hw.SmoothHDS, hw.MutualInformation])
def test_the_surfaces_contrast_is_analytic_and_agrees_with_the_bootstrap(kind):
    frame, times = samples.table(n=600), [0.3, 0.6]
    frame["blurred"] = frame["m"] + np.random.default_rng(7).normal(0, 0.6, len(frame))
    new, old = samples.cohort(frame), samples.cohort(frame[::-1], ["blurred"])
    found = hw.compare(kind(), new, old, times)
    resampled = hw.compare(kind(), new, old, times, replicates=60, **QUIET)
    assert found.interval == "pointwise 95%, paired, analytic" and resampled.replicates == 60
    assert_array_equal(found.estimate, resampled.estimate)
    assert_allclose(found.se, resampled.se, rtol=0.25)
    assert (found.se < 0.7 * hw.compare(kind(), new, old, times, paired=False).se).all()
    assert (found.band_lower < found.lower).all() and (found.upper < found.band_upper).all()
    assert_allclose(
        hw.compare(kind(), new, old, np.linspace(0.3, 0.6, 40)).upper[-1], found.upper[1]
    )
    same = hw.compare(kind(), new, samples.cohort(frame[::-1]), times).to_frame()
    assert (same[["estimate", "lower", "upper"]] == found.reference).all(axis=None)
    assert np.isnan(hw.compare(kind(), new, old, [1e6]).simultaneous().lower).all()


def test_a_default_curve_is_printed_without_resampling_again(monkeypatch):
    curve = hw.bootstrap(hw.RiskSetHDS(), samples.cohort(samples.table()), replicates=10, **QUIET)
    monkeypatch.setattr(hw.RiskSetHDS, "_fit", None)
    assert "simultaneous" in str(hw.table(curve.simultaneous())) != str(hw.table(curve))
