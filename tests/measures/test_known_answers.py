"""Published figures and values computed elsewhere."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.survival.score import score

from .. import slow


def test_table_1_1(pbc):
    printed = [
        [2.404, 1.981, 2.919],
        [20.352, 2.728, 151.843],
        [2.192, 1.218, 3.944],
        [0.389, 0.244, 0.619],
        [1.034, 1.017, 1.052],
    ]
    table = hw.hazard_ratios(pbc)[["hazard_ratio", "lower", "upper"]]
    assert (pbc.n_subjects, pbc.n_events) == (312, 125)
    assert table["hazard_ratio"].round(3).tolist() == [row[0] for row in printed]
    assert_allclose(table, printed, rtol=1e-4, atol=6e-4)


@pytest.mark.parametrize(
    ("estimator", "column", "tolerance"),
    [
        (hw.CoxHDS(), "cox_hds", 0.002),
        (hw.LocalCoxHDS(730), "local_cox_hds", 0.02),
        (hw.RiskSetHDS(), "risk_set_hds", 0.002),
        (hw.NonparametricHDS(0.5, 400, bias_correction=False), "nonparametric_hds_printed", 0.002),
    ],
)
def test_reference_curves(pbc, reference, estimator, column, tolerance):
    frame = estimator.fit(pbc).curve(reference.index).to_frame()
    assert_allclose(frame["estimate"], reference[column], rtol=tolerance)
    assert frame["at_risk"].tolist() == reference["at_risk"].tolist()


def test_reference_standard_errors(pbc, reference):
    assert_allclose(
        hw.CoxHDS().fit(pbc).curve(reference.index).se, reference["cox_hds_se"], rtol=0.01
    )


def test_corrected_reference_differs_only_by_the_emptied_strips(pbc, reference):
    data = slow.Data.of(
        pd.DataFrame({"time": pbc.rows.stop, "event": pbc.rows.event, "m": score(pbc)})
    )
    keeping = slow.nonparametric_hds(data, reference.index, 0.5, 400, drop_empty=False)
    assert_allclose(keeping, reference["nonparametric_hds_corrected"], rtol=0.002)
    ours = hw.NonparametricHDS(0.5, 400).fit(pbc).curve(reference.index).estimate
    assert_allclose(ours, slow.nonparametric_hds(data, reference.index, 0.5, 400), rtol=1e-9)
    assert_allclose(ours, keeping, rtol=0.013)


def test_printed_mutual_information(pbc):
    information = hw.MutualInformation(0.5, 400, "box", bias_correction=False).fit(pbc)
    assert (round(information.estimate_, 3), round(information.support_, 3)) == (0.497, 0.659)
    assert information.curve().estimate[-1] == pytest.approx(information.estimate_)


def test_pbc_score_is_uncentred_and_apparent(pbc):
    assert_allclose([score(pbc).min(), score(pbc).max()], [3.7, 11.25], atol=0.05)
    assert hw.NonparametricHDS().fit(pbc).curve().score == "apparent"
    assert hw.NonparametricHDS().fit(hw.datasets.veteran()).curve().score == "marker"


def test_cross_validation_supports_the_dissertations_bandwidths(pbc):
    for rule in ("schoenfeld", "auto"):
        fitted = hw.NonparametricHDS(rule, rule).fit(pbc)
        assert_allclose([fitted.marker_bandwidth_, fitted.time_bandwidth_], [0.5, 400], rtol=0.4)
