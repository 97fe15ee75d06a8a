import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import softmax

import hds_widgets as hw

from .. import samples
from . import by_definition


def rough_table(seed, n):
    """A marker whose top values dwarf the rest, and times with a long tail."""
    random = np.random.default_rng(seed)
    z = random.normal(size=n)
    time, lost = random.exponential(10 * np.exp(-0.8 * z)), random.exponential(30, n)
    return pd.DataFrame(
        {"time": np.minimum(time, lost), "event": time <= lost, "m": np.exp(1.5 * z)}
    )


def entering_late(frame, latest):
    start = np.random.default_rng(9).uniform(0, latest, len(frame))
    return frame.assign(start=start, time=frame["time"] + start)


def with_fewer_events(frame):
    """The definition makes a fit at every event time."""
    return frame.assign(event=frame["event"] & (np.arange(len(frame)) % 5 < 2))


def cohort_of(frame, markers="m"):
    columns = {"start": "start", "subject": "id"}
    given = {name: column for name, column in columns.items() if column in frame}
    return samples.cohort(frame, markers, **given)


def curve_and_definition(frame, markers, bandwidth, every=1):
    fitted = hw.LocalCoxHDS(bandwidth).fit(cohort_of(frame, markers))
    curve = fitted.curve(fitted.times(None)[::every])
    return curve, by_definition.LocalCox(frame, markers, bandwidth).hds(curve.times)


def baseline_table(kind):
    if kind == "outliers":
        return with_fewer_events(rough_table(11, 2100)), "m", 6
    frame = with_fewer_events(samples.table(4, 2100))
    if kind == "ties":
        return frame.assign(time=np.ceil(frame["time"] * 365)), "m", 200
    if kind == "skewed":
        return frame.assign(m=np.exp(frame["m"])), "m", 0.5
    return frame, "mz", 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["two markers", "ties", "skewed", pytest.param("outliers", marks=pytest.mark.slow)]
)
def test_a_large_cohort_keeps_the_promise(kind):
    curve, (exact, se) = curve_and_definition(*baseline_table(kind), every=3)
    assert (np.isnan(curve.estimate) == np.isnan(exact)).all()
    assert np.nanmax(by_definition.share_of_promise(curve.estimate, exact, se)) < 1
    assert_allclose(curve.se, se, rtol=0.1)


def test_two_thousand_subjects_are_exact():
    curve, exact = curve_and_definition(with_fewer_events(samples.table(5, 2000)), "m", 0.5, 9)
    assert_allclose([curve.estimate, curve.se], exact, rtol=1e-5)


@pytest.mark.parametrize("kind", ["visits", "late entry", "late outliers"])
def test_updated_markers_and_late_entry_are_exact_at_any_size(kind):
    frame, markers, bandwidth = {
        "visits": lambda: (samples.visit_rows(1, 2500), "mz", 0.3),
        "late entry": lambda: (entering_late(samples.table(6, 2500), 1.5), "mz", 0.2),
        "late outliers": lambda: (entering_late(rough_table(11, 2500), 60), "m", 3),
    }[kind]()
    curve, exact = curve_and_definition(frame, markers, bandwidth, every=12)
    assert np.isfinite(exact[0]).sum() > 6
    assert_allclose([curve.estimate, curve.se], exact, rtol=1e-4)


def test_the_coefficients_of_a_large_cohort_are_exact():
    frame, times = samples.table(7, 50_000), [2.0, 0.01, 0.7]
    frame["time"] = frame["time"].round(3) + 0.001
    definition = by_definition.LocalCox(frame, "mz", 0.1)
    beta = np.array([definition.beta(t) for t in times])
    variance = [np.diag(definition.covariance(*pair)) for pair in zip(times, beta, strict=True)]
    found = hw.LocalCoxHDS(0.1).fit(cohort_of(frame, "mz")).coefficients(times)
    assert_allclose(found["estimate"], (beta / definition.scale).T.ravel(), rtol=1e-7)
    assert_allclose(found["se"], (np.sqrt(variance) / definition.scale).T.ravel(), rtol=1e-4)


@pytest.mark.parametrize("late", [False, True], ids=["from the start", "late entry"])
def test_outliers_who_are_not_at_risk_leave_the_local_fit_alone(late):
    frame = entering_late(rough_table(3, 2000), 60 * late)
    start, stop, marker = frame[["start", "time", "m"]].to_numpy().T

    def score(beta, time):
        total = 0
        for case in np.flatnonzero(frame["event"] & (np.abs(stop - time) < 3)):
            at_risk = marker[(start < stop[case]) & (stop[case] <= stop)]
            weight = 1 - ((stop[case] - time) / 3) ** 2
            total += weight * (marker[case] - softmax(beta * at_risk) @ at_risk)
        return total

    times = np.linspace(5, 80 if late else 35, 6)
    expected = [brentq(score, -50, 50, args=(time,)) for time in times]
    found = hw.LocalCoxHDS(3).fit(cohort_of(frame)).coefficients(times)
    assert_allclose(found["estimate"], expected, rtol=1e-5)


@pytest.mark.parametrize("time", [1e-9, 0.02], ids=["before any event", "early"])
def test_a_code_for_missing_among_the_markers_leaves_later_coefficients_alone(time):
    frame = samples.table(n=1500)
    coded = frame.copy()
    coded.loc[0, ["time", "event", "m"]] = time, False, 9999.0
    without, with_code = (
        hw.LocalCoxHDS(0.3).fit(cohort_of(one)).coefficients([0.5, 1])
        for one in (frame.drop(0), coded)
    )
    assert_allclose(with_code, without, rtol=1e-6)


def test_a_code_for_missing_makes_no_fit_diverge_while_it_is_at_risk():
    frame, times = samples.table(2, 400), np.linspace(0.01, 1, 100)
    frame.loc[0, ["time", "event", "m"]] = 0.3, False, 9999.0
    exact = by_definition.LocalCox(frame, "m", 0.15).hds(times)[0]
    assert np.isfinite(exact).all()
    assert_allclose(hw.LocalCoxHDS(0.15).fit(cohort_of(frame)).values(times), exact, rtol=1e-5)


def test_a_very_steep_fit_still_tells_its_risk_set_apart():
    frame = samples.table(2, 300)
    late = frame["time"] > 0.5
    frame["m"] = np.where(late, 1 + frame["m"] / 2000, frame["m"] / 5)
    curve = hw.LocalCoxHDS(0.3).fit(cohort_of(entering_late(frame, 0.01))).curve([0.9, 1.2])
    exact = by_definition.LocalCox(entering_late(frame, 0.01), "m", 0.3).hds(curve.times)
    assert (exact[0] > 1.1).all()
    assert_allclose([curve.estimate, curve.se], exact, rtol=1e-3)


def test_a_value_does_not_depend_on_other_times_row_order_or_units():
    frame = samples.table(n=6000)
    rescaled = frame.assign(time=frame["time"] * 365, m=frame["m"] * 10 + 3)
    curve = hw.LocalCoxHDS(0.3).fit(cohort_of(frame)).curve()
    other = hw.LocalCoxHDS(0.3 * 365).fit(cohort_of(rescaled.sample(frac=1, random_state=0)))
    assert_allclose(other.values(curve.times[[70, 5]] * 365), curve.estimate[[70, 5]], rtol=1e-5)


@pytest.mark.slow
def test_memory_grows_with_the_rows_alone():
    cohort = cohort_of(samples.table(n=100_000), "mz")
    tracemalloc.start()
    values = hw.LocalCoxHDS(0.2).fit(cohort).values([0.2, 0.5, 1.0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(values).all() and peak < 100e6
