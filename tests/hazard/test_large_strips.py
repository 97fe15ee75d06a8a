"""Hazard strips against their definitions, at the limit of exactness and beyond it."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.resampling import resample
from hds_widgets.core.time_grid import default_times, time_range

from .. import exact, samples, slow

DEFINITIONS = {hw.NonparametricHDS: exact.nonparametric_hds, hw.GraphicalHDS: exact.graphical_hds}
KINDS = pytest.mark.parametrize("kind", DEFINITIONS)


def drawn_again(cohort, seed):
    return resample(cohort, np.random.default_rng(seed).poisson(1, cohort.n_subjects) * 1.0)


def assert_as_promised(kind, cohort, *settings):
    """Within 1% or a quarter of a standard error, which is the bootstrap's."""
    times = default_times(cohort)[4::10]
    true = DEFINITIONS[kind](exact.data_of(cohort), times, *settings)
    found = kind(*settings).fit(cohort).values(times)
    assert (np.isnan(found) == np.isnan(true)).all() and np.isfinite(true).sum() > 2
    errors, allowed = np.nan_to_num(np.abs(found - true)), np.nan_to_num(true) / 100
    if (errors > allowed).any():
        again = [kind(*settings).fit(drawn_again(cohort, seed)).values(times) for seed in range(12)]
        allowed = np.maximum(allowed, np.ma.masked_invalid(again).std(axis=0).filled(0) / 4)
    assert (errors <= allowed).all()


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize("frame", [samples.table(tied=True), samples.visit_rows()])
def test_the_two_references_agree(frame, corrected):
    weight = np.random.default_rng(0).integers(1, 4, len(frame))
    data, times = slow.Data.of(frame, weight=weight), np.array([0.25, 0.5])
    settings = 0.5, 0.375, "box", corrected
    assert_allclose(
        exact.nonparametric_hds(data, times, *settings),
        slow.nonparametric_hds(data, times, *settings),
    )
    assert_allclose(
        exact.graphical_hds(data, times, *settings),
        slow.smooth(data, slow.graphical_ratios(data, *settings), times, 0.375, "box"),
    )


@KINDS
@pytest.mark.parametrize("case", ["all have the event", "resampled", "visits"])
def test_two_thousand_subjects_stay_exact(kind, case):
    cohort = samples.cohort(samples.table(n=2000).assign(event=True))
    if case == "resampled":
        cohort = drawn_again(cohort, 0)
    elif case == "visits":
        cohort = samples.row_cohort(samples.visit_rows(n=2000))
    times = [0.1, 0.5, 1.0]
    assert_allclose(
        kind(0.1, 0.3).fit(cohort).values(times),
        DEFINITIONS[kind](exact.data_of(cohort), times, 0.1, 0.3),
        rtol=1e-9,
    )


@KINDS
@pytest.mark.parametrize(
    "name", ["skewed", "discrete", "half zero", "rounded", "visits", "late entry"]
)
def test_a_large_cohort_is_as_promised(kind, name):
    cohort = samples.large(name, 4000, seed=7)
    assert_as_promised(kind, cohort, 0.2, np.ptp(time_range(cohort)) / 12)


@KINDS
@pytest.mark.parametrize(
    "settings",
    [
        (0.03, 0.05),
        (1.0, 2.0, "epanechnikov", False),
        (0.3, 0.3, "box"),
        (hw.Nearest(300), hw.Nearest(600)),
    ],
    ids=repr,
)
def test_other_settings_are_too(kind, settings):
    assert_as_promised(kind, samples.large("proportional", 3000), *settings)


@KINDS
@pytest.mark.parametrize("name", ["proportional", "late entry"])
def test_a_resample_is_too(kind, name):
    assert_as_promised(kind, drawn_again(samples.large(name, 5000), 99), 0.3, 0.4)


@KINDS
def test_windows_that_end_on_heaps_of_tied_events(kind):
    frame = samples.heavy_tails(5, 4000)
    months = samples.cohort(frame.assign(time=np.floor(frame["time"] * 12)), ["z"])
    assert_as_promised(kind, months, 0.2, hw.Nearest(50), "box")


def test_the_bins_suit_a_smoother_that_is_narrower_than_the_strips():
    cohort, times = samples.large("proportional", 4000), np.linspace(0.05, 2, 20)
    assert_allclose(
        hw.GraphicalHDS(0.3, 0.6, smoother_bandwidth=0.03).fit(cohort).values(times),
        exact.graphical_hds(exact.data_of(cohort), times, 0.3, 0.6, smoother=0.03),
        rtol=0.01,
    )


@KINDS
def test_one_marker_value_in_a_large_resample_reads_as_no_discrimination(kind):
    frame = samples.table(n=3000)
    cohort = samples.cohort(frame.assign(m=1.0 * (frame.index == 0)))
    drawn = resample(cohort, 1.0 * (cohort.subject_labels != 0))
    assert_allclose(kind(0.5, 0.4).fit(drawn).values([0.2, 1.0]), 1)


def test_a_long_strip_is_smoothed_as_its_events_are():
    frame = samples.table(n=20_000).sort_values("time")
    cohort, strip = samples.cohort(frame), frame[frame["m"].abs() <= 1]
    steps = (strip["event"] / np.arange(len(strip), 0, -1)).to_numpy()
    times = np.array([0.5, 2.0, 4.0])
    gaps = strip["time"].to_numpy() - times[:, None]
    for name in ("epanechnikov", "box"):
        weights = slow.kernel(gaps / 0.4, name) / 0.4
        curve = hw.ConditionalHazard(0, 1, 0.4, name).fit(cohort).curve(times)
        assert_allclose(
            [curve.estimate, curve.se], [weights @ steps, np.sqrt(weights**2 @ steps**2)], rtol=1e-3
        )
    cumulative = hw.ConditionalHazard(0, 1, 0.4, cumulative=True).fit(cohort)
    assert_allclose(cumulative.values(times), (gaps <= 0) @ steps)


@pytest.mark.parametrize("name", ["U-shaped", "late entry"])
def test_patils_score_is_that_of_the_exact_times(name):
    cohort = samples.large(name, 3500)
    scores, data = hw.patil_scores(cohort), exact.data_of(cohort)
    assert len(data.event_times) > 2000
    limits = *time_range(cohort), cohort.rows.origin
    true = [exact.patil_score(data, width, *limits) for width in scores.index[::13]]
    assert_allclose(scores.iloc[::13], true, atol=0.01 * np.ptp(true), rtol=0)


@pytest.mark.slow
@KINDS
@pytest.mark.parametrize("widths", [(0.5, 0.0002), (1e-6, 1e-6)], ids=repr)
def test_tiny_bandwidths_take_little_memory(kind, widths):
    cohort = samples.cohort(samples.table(n=12_000).round({"m": 1 if widths[0] > 0.1 else 9}))
    tracemalloc.start()
    kind(*widths).fit(cohort).curve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
