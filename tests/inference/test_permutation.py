import numpy as np
import pandas as pd
import pytest

import hds_widgets as hw
from hds_widgets import scenarios
from hds_widgets.inference.outcome_shuffle import OutcomeShuffle

from .. import samples

QUIET = {"progress": False, "workers": 1}


def test_pbc_is_far_outside_the_null(pbc):
    test = hw.permutation_test(hw.NonparametricHDS(), pbc, [365, 1100], replicates=49, **QUIET)
    assert test.p_value == 1 / 50
    assert (test.envelope.lower < 1.05).all() and (test.envelope.upper > 1).all()
    assert (test.envelope.estimate > test.envelope.upper).all()


def test_the_null_keeps_censoring_tied_to_the_marker_and_frees_the_event():
    cohort = scenarios.BivariateNormal(log_time=True, censoring=0.4, censoring_by_marker=1).sample(
        4000
    )
    rows = OutcomeShuffle.of(cohort)(np.random.default_rng(0))
    frame = pd.DataFrame({"time": rows.stop, "event": rows.event, "m": rows.markers[:, 0]})
    of_events, of_censoring = (
        hw.hazard_ratios(samples.cohort(table))["coefficient"].item()
        for table in (frame, frame.assign(event=~rows.event))
    )
    assert abs(of_events) < 0.08
    assert of_censoring == pytest.approx(1, abs=0.15)


def test_with_updated_markers_events_and_follow_up_are_conserved():
    cohort = hw.datasets.pbc_longitudinal()
    rows, times = OutcomeShuffle.of(cohort)(np.random.default_rng(0)), np.arange(0.0, 5000, 7)
    np.testing.assert_array_equal(rows.stop[rows.event], cohort.rows.stop[cohort.rows.event])
    np.testing.assert_array_equal(rows.at_risk(times), cohort.rows.at_risk(times))


@pytest.mark.slow
def test_p_values_of_noise_are_uniform():
    scenario = scenarios.Noise(censoring=0.4, censoring_by_marker=1)
    p_values = [
        hw.permutation_test(
            hw.MutualInformation(), scenario.sample(120, seed), [], replicates=9, seed=seed, **QUIET
        ).p_value
        for seed in range(150)
    ]
    assert np.mean(p_values) == pytest.approx(0.55, abs=0.07)


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [hw.SmoothHDS(), hw.NonparametricHDS(0.5, 600)])
def test_the_noise_band_of_several_markers_is_what_shuffles_give(pbc, estimator):
    times = np.array([600.0, 1200, 2000])
    band = hw.permutation_test(estimator, pbc, times, replicates=200, **QUIET).envelope
    shuffles = np.array(
        [estimator.clone().fit(hw.shuffled(pbc, seed)).values(times) for seed in range(150)]
    )
    assert ((shuffles < band.lower) | (shuffles > band.upper)).mean() < 0.09
    assert (band.upper - 1 < 3 * (np.quantile(shuffles, 0.975, axis=0) - 1)).all()


def test_overfitting_is_part_of_the_null():
    cohort = samples.noise_on_pbc()
    test = hw.permutation_test(hw.CoxHDS(), cohort, [1000], replicates=39, **QUIET)
    assert test.envelope.lower[0] > 1.03
    assert test.envelope.estimate[0] < test.envelope.upper[0]
    honest = hw.permutation_test(
        hw.CoxHDS(), hw.cross_validated(cohort, 3), [1000], replicates=19, **QUIET
    )
    assert test.null_information.mean() > 0.02 > abs(honest.null_information.mean())
