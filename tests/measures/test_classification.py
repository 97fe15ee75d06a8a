import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets import scenarios
from hds_widgets.core.resampling import resample
from hds_widgets.measures.horizon.classification import METHODS

from .. import samples

ANTOLINI = {
    "complete_case": (0.700, 0.333), "censored_as_controls": (0.700, 0.300), "partial_bayes": (0.635, 0.315),
    "overall_weights": (0.693, 0.333), "full_bayes": (0.657, 0.302), "conditional_weights": (0.657, 0.302),
    "imputation": (0.657, 0.302),
}  # fmt: skip


@pytest.mark.parametrize("method", METHODS)
def test_antolinis_twenty_subjects(method):
    result = hw.classification(hw.datasets.antolini(), 8, method=method)
    assert (round(result.tpf, 3), round(result.fpf, 3)) == ANTOLINI[method]
    assert "by 8" in result.definition


def test_the_tables_of_the_slides():
    cohort = hw.datasets.antolini()
    assert_allclose(hw.classification(cohort, 8).table, [[3.829, 7.333], [6.171, 2.667]], atol=5e-4)
    assert_allclose(
        hw.classification(cohort, 8, method="partial_bayes").table,
        [[4.214, 7.333], [5.786, 2.667]],
        atol=5e-4,
    )
    assert hw.classification(cohort, 8).tpf_naive_se == pytest.approx(
        np.sqrt(0.657 * 0.343 / 11.162), abs=1e-4
    )
    assert hw.CumulativeAUC().fit(cohort).curve([8]).estimate[0] == pytest.approx(
        (0.657 + 1 - 0.302) / 2, abs=1e-3
    )


@pytest.mark.parametrize("seed", range(12))
def test_three_methods_coincide(seed):
    frame = samples.table(seed, 60, tied=seed % 2)
    cohort = samples.cohort(frame if seed % 3 else frame.assign(m=frame["m"] > 0))
    first, *others = (
        hw.classification(cohort, 0.75, method=method, threshold=0.1).table
        for method in METHODS[4:]
    )
    for table in others:
        assert_allclose(table, first, atol=1e-10)


def test_the_delta_method_with_greenwoods_variances():
    frame = scenarios.BinaryMarker().frame(200)
    share, (s0, v0), (s1, v1) = frame["marker"].mean(), *[
        (fit.predict(8), fit.predict(8) ** 2 * fit._cumulative_sq_.loc[:8].iloc[-1])
        for fit in (KaplanMeierFitter().fit(group["time"], group["event"]) for _, group in frame.groupby("marker"))
    ]  # fmt: skip
    fpf = share * s1 / (share * s1 + (1 - share) * s0)
    variance = (fpf * (1 - fpf)) ** 2 * (v1 / s1**2 + v0 / s0**2 + 1 / (200 * share * (1 - share)))
    result = hw.classification(samples.cohort(frame, ["marker"]), 8)
    assert (result.fpf, result.fpf_se) == pytest.approx((fpf, np.sqrt(variance)))


@pytest.mark.parametrize("method", METHODS)
def test_influence_is_the_derivative_by_a_subjects_weight(method):
    cohort = samples.cohort(samples.table(n=30, tied=True).assign(m=lambda f: f["m"] > 0))
    result = hw.classification(cohort, 0.75, method=method)
    nudged = [
        hw.classification(resample(cohort, 1 + 1e-6 * unit), 0.75, method=method)
        for unit in np.eye(30)
    ]
    assert_allclose(
        result.influence.T,
        [[(one.tpf - result.tpf) / 1e-6, (one.fpf - result.fpf) / 1e-6] for one in nudged],
        atol=1e-6,
    )


def test_without_censoring_the_paired_test_is_mcnemars():
    frame = samples.table(n=200).assign(event=True, a=lambda f: f["m"] > 0, b=lambda f: f["z"] > 0)
    new, old = (
        hw.classification(samples.cohort(frame, "a"), 0.5),
        hw.classification(samples.cohort(frame[::-1], "b"), 0.5),
    )
    gaps = (frame["a"] * 1 - frame["b"])[frame["time"] <= 0.5]
    assert_allclose(
        new.compare(old).loc["tpf", ["difference", "se"]],
        [gaps.mean(), gaps.std(ddof=0) / np.sqrt(len(gaps))],
    )
    assert (new.compare(new)["p_value"] == 1).all()


def test_only_the_conditional_methods_survive_dependent_censoring():
    scenario = scenarios.BinaryMarker(censoring=0.4, censoring_by_marker=0.6)
    cohort, truth = scenario.sample(60_000), scenario.classification(8, 0.5)
    for method in METHODS:
        result = hw.classification(cohort, 8, method=method)
        assert (np.abs(np.subtract([result.tpf, result.fpf], truth)).max() < 0.008) == (
            method in METHODS[4:]
        ), method


def test_what_cannot_be_classified():
    with pytest.raises(hw.DataError, match="threshold="):
        hw.classification(samples.cohort(samples.data_a()), 3)
    with pytest.raises(hw.DataError, match=r"horizons from 0\.1 to before 17\.4"):
        hw.classification(hw.datasets.antolini(), 30)
    with pytest.raises(ValueError, match="full_bayes"):
        hw.classification(hw.datasets.antolini(), 8, method="bayes")
