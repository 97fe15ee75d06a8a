import numpy as np
import pandas as pd
import pytest
from lifelines import CoxTimeVaryingFitter
from numpy.testing import assert_allclose
from scipy.optimize import brentq

import hds_widgets as hw
from hds_widgets import scenarios
from hds_widgets.core.resampling import resample

from .. import samples, slow

TIMES = [0.3, 0.5, 0.8]
ESTIMATORS = [
    hw.RiskSetHDS(), hw.PartialLikelihoodHDS(), hw.LocalCoxHDS(), hw.NonparametricHDS(), hw.GraphicalHDS(),
    hw.SmoothHDS(), hw.MutualInformation(), hw.MutualInformation(method="strips"),
    hw.ConditionalHazard(0.2), hw.IncidentAUC(), hw.IncidentAUC("local_cox"),
    hw.IncidentAUC("mean_rank"),
]  # fmt: skip


def estimates(estimator, cohort, times=TIMES):
    return estimator.clone().fit(cohort).curve(times).estimate


def test_pbc_visits(reference, pbc):
    cohort = hw.datasets.pbc_longitudinal()
    assert hw.hazard_ratios(cohort)["hazard_ratio"].round(3).tolist() == [
        2.912,
        17.913,
        2.143,
        0.253,
        1.046,
    ]
    assert_allclose(
        estimates(hw.RiskSetHDS(), cohort, reference.index),
        reference["risk_set_hds_longitudinal"],
        rtol=0.002,
    )
    assert_allclose(
        estimates(hw.IncidentAUC(), pbc, reference.index), reference["incident_auc_cox"], atol=0.005
    )


def test_coefficients_agree_with_lifelines():
    frame = samples.visit_rows(n=120)
    peer = CoxTimeVaryingFitter().fit(
        frame, id_col="id", start_col="start", stop_col="time", event_col="event"
    )
    assert_allclose(
        hw.hazard_ratios(samples.row_cohort(frame, "mz"))[["coefficient", "se"]],
        peer.summary[["coef", "se(coef)"]],
        rtol=1e-5,
    )


def test_against_the_definitions():
    frame = samples.visit_rows()
    cohort, data = samples.row_cohort(frame), slow.Data.of(frame)
    ratios = slow.graphical_ratios(data, 0.6, 0.3)
    expected = {
        hw.RiskSetHDS(): slow.risk_set_hds(data, TIMES),
        hw.LocalCoxHDS(0.5): slow.local_cox_hds(data, TIMES, 0.5),
        hw.PartialLikelihoodHDS(0.3): slow.smooth(
            data, slow.partial_likelihood_ratios(data), TIMES, 0.3, ""
        ),
        hw.NonparametricHDS(0.6, 0.3): slow.nonparametric_hds(data, TIMES, 0.6, 0.3),
        hw.GraphicalHDS(0.6, 0.3): slow.smooth(data, ratios, TIMES, 0.3, ""),
    }
    for estimator, values in expected.items():
        assert_allclose(estimates(estimator, cohort), values, rtol=1e-6, err_msg=repr(estimator))
    total = slow.box_log_ratios(data, 0.6, 0.3) @ slow.kaplan_meier_shares(data)
    assert hw.MutualInformation(0.6, 0.3, method="strips").fit(cohort).estimate_ == pytest.approx(
        total
    )


@pytest.mark.parametrize("updated", [True, False])
def test_incident_auc_by_counting_pairs(updated):
    frame = samples.visit_rows() if updated else samples.table(tied=True)
    cohort, data = (samples.row_cohort if updated else samples.cohort)(frame), slow.Data.of(frame)

    def auc(cases, t):
        controls = data.m[data.at_risk(t) & ~data.dying(t)]
        wins = [
            np.mean((m > controls) + 0.5 * (m == controls)) if len(controls) else np.nan
            for m in data.m
        ]
        return np.average(wins, weights=cases * data.at_risk(t))

    def chance(risk, t):
        others, present = data.dying(t).sum() - 1, risk[data.at_risk(t)]
        if others < 1:
            return risk
        return 1 - np.exp(
            -risk * brentq(lambda h: (1 - np.exp(-h * present)).sum() - others, 0, 1e3)
        )

    def surplus(slope):
        return sum(
            (
                data.m[data.dying(t)]
                - np.average(data.m, weights=chance(np.exp(slope * data.m), t) * data.at_risk(t))
            ).sum()
            for t in np.unique(data.stop[data.cases])
        )

    coarse = not updated
    risk = np.exp(data.m * brentq(surplus, 0.1, 2) if coarse else data.x @ slow.cox(data))
    assert_allclose(
        estimates(hw.IncidentAUC(), cohort), [auc(chance(risk, t), t) for t in TIMES], rtol=1e-6
    )
    local = [auc(chance(slow.local_risk(data, t, 0.5), t), t) for t in TIMES]
    assert_allclose(estimates(hw.IncidentAUC("local_cox", 0.5), cohort), local, rtol=1e-6)
    ranks = np.array([auc(np.arange(len(risk)) == e, data.stop[e]) for e in data.cases])
    smoothed = hw.IncidentAUC("mean_rank", 0.3).fit(cohort)
    assert_allclose(smoothed.curve(TIMES).estimate, slow.smooth(data, ranks, TIMES, 0.3, ""))
    shares = slow.kaplan_meier_shares(data)
    weights = shares * [1 - shares[data.stop[data.cases] <= t].sum() for t in data.stop[data.cases]]
    assert smoothed.concordance_ == pytest.approx(
        np.average(np.nan_to_num(ranks), weights=weights * np.isfinite(ranks))
    )


def split(frame, at):
    cut = (frame["start"] < at) & (at < frame["time"])
    return pd.concat(
        [frame[~cut], frame[cut].assign(time=at, event=False), frame[cut].assign(start=at)],
        ignore_index=True,
    )


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
class TestRows:
    def test_splitting_and_shuffling_change_nothing(self, estimator):
        frame = samples.visit_rows(1, 90)
        mangled = split(split(frame, 0.5), 0.21).sample(frac=1, random_state=0)
        expected = estimates(estimator, samples.row_cohort(frame, "mz"))
        assert np.isfinite(expected).all()
        assert_allclose(
            estimates(estimator, samples.row_cohort(mangled, "mz")), expected, rtol=1e-9
        )

    def test_baseline_data_as_rows_give_the_baseline_result(self, estimator):
        frame = samples.table(n=120, tied=True)
        as_rows = samples.row_cohort(split(frame.assign(start=0.0, id=frame.index), 0.4), "mz")
        assert_allclose(
            estimates(estimator, as_rows),
            estimates(estimator, samples.cohort(frame, "mz")),
            rtol=1e-9,
        )


def test_the_bootstrap_resamples_subjects_not_rows():
    frame = samples.visit_rows()
    first, second = (
        hw.bootstrap(hw.RiskSetHDS(), samples.row_cohort(rows), TIMES, replicates=20)
        for rows in (frame, split(frame, 0.4))
    )
    assert_allclose(first.se, second.se)
    cohort = samples.row_cohort(frame)
    replicate = resample(cohort, np.arange(50.0) % 3).rows
    assert_allclose(replicate.weight, replicate.subject % 3)


def test_cox_hds_refuses_and_names_the_one_to_use():
    with pytest.raises(hw.DataError, match="Use RiskSetHDS"):
        hw.CoxHDS().fit(samples.row_cohort(samples.visit_rows()))


EXTENSIONS = [
    hw.RiskSetHDS(),
    hw.PartialLikelihoodHDS(),
    hw.LocalCoxHDS(0.3),
    hw.NonparametricHDS(),
    hw.GraphicalHDS(),
]


@pytest.mark.slow
def test_every_extension_approaches_the_truth():
    scenario, times = scenarios.UpdatedMarker(), [0.125, 0.325, 0.525]
    truths = (
        [scenario.hds(times)] * 5
        + [scenario.incident_auc(times)] * 2
        + [[scenario.information(t) for t in times]] * 2
    )
    estimators = [
        *EXTENSIONS,
        hw.IncidentAUC(),
        hw.IncidentAUC("mean_rank"),
        hw.MutualInformation(),
        hw.MutualInformation(method="strips"),
    ]

    def errors(n, seeds):
        cohorts = [scenario.sample(n, seed) for seed in range(seeds)]
        found = np.array(
            [
                [estimates(estimator, cohort, times) for estimator in estimators]
                for cohort in cohorts
            ]
        )
        return np.sqrt(((found - truths) ** 2).mean(axis=(0, 2)))

    small, large = errors(150, 6), errors(6000, 2)
    assert (large < small / 2).all() and (large < 0.05).all()
    hazard = estimates(hw.ConditionalHazard(2.5), scenario.sample(6000), times)
    assert_allclose(hazard, 0.5 * np.exp(0.8 * 2.5), rtol=0.15)


@pytest.mark.slow
def test_every_extension_reads_noise_as_noise():
    cohorts = [scenarios.UpdatedMarker(effect=0).sample(150, seed) for seed in range(12)]
    for estimator in [
        *EXTENSIONS[:2],
        hw.LocalCoxHDS(1.0),
        *EXTENSIONS[3:],
        hw.MutualInformation(),
        hw.MutualInformation(method="strips"),
        hw.IncidentAUC("mean_rank"),
    ]:
        mean = np.mean([estimates(estimator, cohort, [0.5, 1, 1.5]) for cohort in cohorts])
        assert mean == pytest.approx(estimator.reference, abs=0.03), estimator


@pytest.mark.parametrize("options", [{}, {"replicates": 5}])
def test_updated_markers_gain_nothing_before_the_first_repeat_visit(options):
    visits = hw.datasets.pbc_longitudinal("log(bili)")  # that visit is on day 108
    ratio = hw.compare(hw.SmoothHDS(), visits, visits.baseline(), [100, 150, 730], **options)
    assert np.isnan([ratio.estimate[0], ratio.lower[0]]).all() and "new value yet" in ratio.note[0]
    assert "under half" in ratio.note[1] and "new value" not in ratio.note[2]
    assert np.isfinite(ratio.lower[1:]).all()
