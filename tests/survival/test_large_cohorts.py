import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.survival import local_cox
from hds_widgets.survival.table import marker_time_table

from .. import samples

TIMES = [0.2, 0.5, 1.0]


def test_two_thousand_subjects_stay_exact():
    table = marker_time_table(samples.cohort(samples.table(n=2000).assign(event=True)))
    assert table.shape == (2000, 2000) and table.itemised


@pytest.mark.parametrize(
    "shape",
    [lambda m: m, np.exp, np.round, lambda m: np.maximum(m, 0)],
    ids=["normal", "skewed", "discrete", "half zero"],
)
def test_bins_are_within_one_percent_where_windows_are_full(shape):
    cohort = samples.cohort(samples.table(n=4000).assign(m=lambda f: shape(f["m"])))
    exact = samples.unbinned(cohort)
    assert not marker_time_table(cohort).itemised
    estimators = [
        kind(0.4, 0.3, bias_correction=corrected)
        for kind in (hw.NonparametricHDS, hw.GraphicalHDS, hw.MutualInformation)
        for corrected in (True, False)
    ]
    for estimator in [
        *estimators,
        hw.IncidentAUC(),
        hw.IncidentAUC("mean_rank", 0.3),
        hw.ConditionalHazard(None, 0.4, 0.3),
    ]:
        binned, expected = (estimator.fit(one).curve(TIMES).estimate for one in (cohort, exact))
        if isinstance(estimator, hw.MutualInformation):  # a running integral starts at zero
            assert_allclose(binned, expected, atol=0.01 * estimator.estimate_, rtol=0)
        else:
            assert_allclose(binned, expected, rtol=0.01, err_msg=repr(estimator))


def test_the_local_fit_on_knots_is_within_one_percent(monkeypatch):
    cohort = hw.scenarios.TimeVaryingEffect().sample(3000)

    def curve():
        return hw.LocalCoxHDS(0.3).fit(cohort).curve(TIMES[:2])

    on_knots = curve()
    monkeypatch.setattr(local_cox, "MOST_ROWS_FITTED_DIRECTLY", 0)
    interpolated = curve()
    monkeypatch.setattr(local_cox, "EXACT_VALUES", 3000)
    exact = curve()
    for approximate in (on_knots, interpolated):
        assert_allclose(
            [approximate.estimate, approximate.se], [exact.estimate, exact.se], rtol=0.01
        )


def test_no_estimator_makes_an_n_by_n_array():
    cohort = samples.cohort(samples.table(n=100_000), "mz")
    tracemalloc.start()
    for estimator in (
        hw.CoxHDS(),
        hw.LocalCoxHDS(2.0),
        hw.NonparametricHDS(),
        hw.GraphicalHDS(),
        hw.MutualInformation(),
        hw.CumulativeAUC(),
        hw.BrierScore(),
    ):
        assert np.isfinite(estimator.fit(cohort).curve(TIMES).estimate).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


def test_a_large_cohort_is_drawn_as_a_small_image():
    explorer = hw.explore(samples.cohort(samples.table(n=50_000)))
    layer = explorer.tabs.children[0].children[1].main.layer
    assert layer.points == b"" and 0 < len(layer.image) < 100_000
    explorer.close()
