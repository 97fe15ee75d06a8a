"""The strip estimators under competing causes, sampling weights and strata: against the truth."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core import thresholds

from .test_strip_designs import ALL, cohort, table

KINDS = hw.NonparametricHDS, hw.GraphicalHDS


def draw(random, first, second, end, **columns):
    """From each subject's two constant hazards."""
    times = np.array([*random.exponential([1 / first, 1 / second]), np.full(len(first), end)])
    status = (times.argmin(axis=0) + 1) % 3
    return pd.DataFrame({"time": times.min(axis=0), "status": status, **columns})


def readings(data, widths, times):
    """Each estimator's mean HDS, and the extrapolated information."""
    total = hw.MutualInformation(*widths, method="strips").fit(data).extrapolated_
    return np.array([*(kind(*widths).fit(data).values(times).mean() for kind in KINDS), total])


@pytest.fixture(scope="module")
def binary():
    """Times at their quantiles and causes spread evenly, so that there is no sampling error."""
    place, m = np.divmod(np.arange(40_000), 2)
    first, second = 0.2 + 0.6 * m, 0.1 + 0.9 * m
    time = -np.log((place + 0.5) / 20_000) / (first + second)
    cause = 1 + (place * 0.618034 % 1 > first / (first + second))
    return pd.DataFrame({"time": np.minimum(time, 4), "status": cause * (time < 4), "m": m})


@pytest.mark.slow
@pytest.mark.parametrize("corrected", [True, False])
def test_cause_specific_hds_of_a_binary_marker(binary, corrected):
    times, competing = [0.5, 1, 2], cohort(binary, 2)
    for kind in KINDS:
        values = kind(0.3, 0.25, bias_correction=corrected).fit(competing).values(times)
        assert_allclose(values, [1.509, 1.561, 1.312], rtol=0.01)
    as_censoring = hw.NonparametricHDS(0.3, 0.25, bias_correction=corrected).fit(cohort(binary))
    assert_allclose(as_censoring.values(times), [1.424, 1.484, 1.558], rtol=0.01)


@pytest.mark.slow
def test_the_causes_parts_add_up_to_the_information_on_time_and_cause(binary):
    rates, step = np.array([[0.2, 0.8], [0.1, 1.0]]), 0.001
    survival = np.exp(-np.arange(step / 2, 4, step)[:, None, None] * rates.sum(axis=0))
    density, left = rates * survival, survival[-1, 0]
    truth = step * (density * np.log(density / density.mean(axis=2, keepdims=True))).sum(axis=0)
    whole = truth.mean(axis=1).sum() + np.mean(left * np.log(left / left.mean()))
    data = cohort(binary, 2)
    parts = [hw.MutualInformation(0.3, 0.1, method="strips").fit(data.for_cause(c)) for c in (1, 2)]
    assert sum(part.estimate_ for part in parts) == pytest.approx(whole, rel=0.02)
    assert_allclose([part.support_ for part in parts], 1 - left.mean(), rtol=0.005)


@pytest.mark.slow
def test_a_marker_of_the_competing_cause_alone_is_useless():
    random = np.random.default_rng(0)
    m = random.normal(size=20_000)
    data = cohort(draw(random, np.ones(len(m)), np.exp(m), 2.0, m=m), 2)
    assert_allclose(readings(data, (0.3, 0.3), [0.2, 0.5, 1]), [1, 1, 0], atol=0.01)


def test_a_marker_of_the_stratum_alone_is_useless_within_strata():
    random = np.random.default_rng(0)
    s = random.integers(0, 3, 4000)
    frame = draw(
        random, np.exp(s - 1.0), np.ones(4000), 2.0, m=s + random.normal(0, 0.5, 4000), s=s
    )
    within, across = (
        readings(cohort(frame, 2, strata=by), (0.4, 0.3), [0.3]) for by in ("s", None)
    )
    assert_allclose(within, [1, 1, 0], atol=0.02)
    assert (across > [1.2, 1.2, 0.08]).all()


@pytest.mark.slow
@pytest.mark.parametrize(("design", "samples"), [("case-cohort", 20), ("survey", 80)])
def test_a_useless_marker_reads_as_useless_in_a_sample(design, samples):
    values, n = [], 2000
    for seed in range(samples):
        random = np.random.default_rng(seed)
        frame = draw(random, np.full(n, 0.3), np.full(n, 0.3), 1.5, m=random.normal(size=n))
        chance = np.where(
            frame["status"] == 1 if design == "case-cohort" else frame["m"] > 0, 1, 0.15
        )
        data = cohort(frame.assign(w=1 / chance)[random.random(n) < chance], 2, weight="w")
        values.append(readings(data, (0.35, 0.4), [0.3, 0.7, 1.1]))
    assert (np.abs(np.mean(values, axis=0) - [1, 1, 0]) < [0.015, 0.02, 0.008]).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "design", [{"competing_value": 2, "weight": "w"}, ALL], ids=["pooled", "strata"]
)
def test_binning_keeps_its_promise(design, monkeypatch):
    frame, times, values = table(n=3000), [0.1, 0.5, 1, 1.5], []
    for most in (2000, 3000):
        monkeypatch.setattr(thresholds, "EXACT_SUBJECTS", most)
        values.append(
            [kind(0.3, 0.35).fit(cohort(frame, **design)).values(times) for kind in KINDS]
        )
    assert_allclose(*values, rtol=0.01)


def test_small_strata_bring_a_caution():
    frame = table(n=300).assign(many=np.arange(300) % 12)
    few, many = (hw.GraphicalHDS(1, 0.5).fit(cohort(frame, 2, strata=by)) for by in ("s", "many"))
    assert few.cautions() == ()
    assert "Merge some strata" in many.cautions()[0]
    assert many.curve([0.2]).note[0] == "runs low in strata this small"
