import numpy as np
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import proportional_hazard_test
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.inference.sensitivity import SensitivityRun

from .. import samples, slow


@pytest.mark.slow
@pytest.mark.parametrize("strips", [False, True])
def test_each_line_of_the_grid_is_the_estimator_at_those_bandwidths(pbc, strips):
    result = hw.sensitivity(pbc, [365, 1100], estimator=hw.NonparametricHDS() if strips else None)
    table = result.to_frame()
    assert len(table) == 144
    marker, time = table["likelihood_score"].idxmin()
    assert (marker, time) == result.scores.best("likelihood")
    width = hw.Normalised(marker) if strips else marker
    chosen = (hw.NonparametricHDS if strips else hw.SmoothHDS)(width, time).fit(pbc)
    assert table.loc[(marker, time), 1100] == pytest.approx(chosen.curve([1100]).estimate[0])
    information = hw.MutualInformation(width, time, method="strips" if strips else "surface")
    assert table.loc[(marker, time), "information"] == information.fit(pbc).estimate_
    plausible, sentence = table.loc[table["plausible"], 1100], result.sentence(1100)
    assert f"{plausible.min():.2f} to {plausible.max():.2f}" in sentence
    assert "Sampling error matters more" in sentence and "stays above 1" in sentence


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "time"), [(hw.SmoothHDS(), 3500), (hw.NonparametricHDS(), 600)]
)
def test_steady_estimates_above_one_are_no_verdict_if_the_interval_includes_it(estimator, time):
    result = hw.sensitivity(hw.datasets.pbc(["age"]), [time], estimator=estimator)
    assert result.plausible_values(time).min() > 1.01
    assert "includes 1, so the data do not show" in result.sentence(time)


def test_a_grid_of_ones_own(pbc):
    table = hw.sensitivity(
        pbc,
        [1100],
        estimator=hw.GraphicalHDS(),
        marker_bandwidths=[0.5],
        time_bandwidths=[400, 800],
    ).to_frame()
    assert table.loc[(0.5, 800), 1100] == pytest.approx(
        hw.GraphicalHDS(0.5, 800).fit(pbc).curve([1100]).estimate[0]
    )


def test_patils_score_by_definition():
    frame = samples.table(n=80)
    data, cohort = slow.Data.of(frame), samples.cohort(frame)
    steps, when = slow.steps(data, np.ones(80, bool)), data.stop[data.cases]
    first, last = hw.CoxHDS().fit(cohort).curve().times[[0, -1]]
    whole = np.linspace(0, data.stop.max(), 20_001)

    def hazard(t, weights):
        return (
            weights
            @ slow.kernel((when - t) / 0.3)
            / np.trapezoid(slow.kernel((whole - t) / 0.3), whole)
        )

    grid = np.linspace(first, last, 500)
    cross = sum(steps[e] * hazard(t, steps * (when != t)) for e, t in enumerate(when) if t <= last)
    expected = np.trapezoid([hazard(t, steps) ** 2 for t in grid], grid) - 2 * cross
    assert hw.patil_scores(cohort, [0.3]).item() == pytest.approx(expected, rel=1e-3)
    assert (
        hw.ConditionalHazard(time_bandwidth="patil").fit(cohort).time_bandwidth_
        == hw.patil_scores(cohort).idxmin()
    )


def test_nearest_neighbour_strips_hold_that_many():
    cohort = samples.cohort(samples.table(n=200))
    for centre in (-2, 0, 0.7, 5):
        assert (
            hw.ConditionalHazard(centre, hw.Nearest(30), 0.5).fit(cohort).curve([0]).at_risk[0]
            == 30
        )


def test_diagnostics_agree_with_lifelines():
    frame = samples.table(n=150)
    peer, ours = (
        CoxPHFitter().fit(frame, "time", "event"),
        hw.diagnostics(samples.cohort(frame, "mz")),
    )
    scaled = peer.compute_residuals(frame, "scaled_schoenfeld") + peer.params_
    assert_allclose(
        ours.schoenfeld, scaled.loc[frame["time"][scaled.index].sort_values().index], atol=1e-3
    )
    assert_allclose(
        ours.martingale["residual"].sort_index(),
        peer.compute_residuals(frame, "martingale")["martingale"].sort_index(),
        atol=1e-3,
    )
    assert_allclose(
        ours.table["ph_p_value"],
        proportional_hazard_test(peer, frame, time_transform="km").p_value,
        atol=1e-3,
    )


def test_the_karnofsky_effect_fades():
    cohort = hw.datasets.veteran()
    assert hw.diagnostics(cohort).table["ph_p_value"].item() < 0.01
    beta = hw.LocalCoxHDS(60).fit(cohort).coefficients([10, 150]).loc["karno"]
    assert beta.loc[10, "upper"] < -0.03 < beta.loc[150, "estimate"]


@pytest.mark.slow
def test_an_interrupted_grid_carries_on(pbc):
    def give_up(done, total):
        if done == 50:
            raise KeyboardInterrupt

    run = SensitivityRun(pbc, hw.NonparametricHDS(), [365, 1100])
    with pytest.raises(KeyboardInterrupt):
        run.reach_verdict(give_up)
    assert run.has_information.sum() == 50 and not run.has_verdict
    run.reach_verdict(lambda done, total: None)
    whole = hw.sensitivity(pbc, [365, 1100], estimator=hw.NonparametricHDS())
    assert run.sentence(365) == whole.sentence(365) and not run.has_curve.all()
    list(run.add_curves(lambda done, total: None))
    assert run.result.to_frame().equals(whole.to_frame())
