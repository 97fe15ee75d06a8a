"""What must hold for every estimator."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw

from .. import samples

HDS = [
    hw.SmoothHDS,
    hw.CoxHDS,
    hw.LocalCoxHDS,
    hw.RiskSetHDS,
    hw.PartialLikelihoodHDS,
    hw.NonparametricHDS,
    hw.GraphicalHDS,
]
STRIP_INFORMATION = partial(hw.MutualInformation, method="strips")
ALL = [*HDS, hw.MutualInformation, STRIP_INFORMATION]
TIMES = np.array([0.25, 0.5, 1.0])


def estimates(kind, frame, times=TIMES, markers="mz"):
    return kind().fit(samples.cohort(frame, markers)).curve(times).estimate


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("kind", ALL)
class TestInvariance:
    def test_row_order(self, kind, tied):
        frame = samples.table(1, 150, tied)
        shuffled = frame.sample(frac=1, random_state=2).reset_index(drop=True)
        assert np.isfinite(estimates(kind, frame)).all()
        assert_allclose(estimates(kind, shuffled), estimates(kind, frame), rtol=1e-9)

    def test_units(self, kind, tied):
        frame = samples.table(2, 500, tied)
        rescaled = frame.assign(time=frame["time"] * 365.25, m=frame["m"] * 1000 + 7)
        assert_allclose(
            estimates(kind, rescaled, TIMES * 365.25, "m"),
            estimates(kind, frame, TIMES, "m"),
            rtol=1e-6,
        )

    def test_other_times_do_not_matter(self, kind, tied):
        fitted = kind().fit(samples.cohort(samples.table(3, 150, tied), "mz"))
        together = fitted.curve([1.0, 99, 0.25, 0.5, 0.25]).to_frame()
        assert together.index.tolist() == [1.0, 99, 0.25, 0.5, 0.25]
        alone = pd.concat([fitted.curve(t).to_frame() for t in together.index])
        pd.testing.assert_frame_equal(together, alone, rtol=1e-9)


@pytest.mark.parametrize("kind", ALL)
def test_a_time_out_of_reach_is_nan_with_a_reason(kind, pbc):
    frame = kind().fit(pbc).curve([1000, 9999]).to_frame()
    assert list(frame) == ["estimate", "se", "lower", "upper", "at_risk", "note"]
    assert frame["estimate"].isna().tolist() == [False, True]
    assert frame["note"].map(bool).tolist() == [False, True]


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize(
    "frame",
    [
        samples.data_a(),
        samples.data_a().assign(event=[0, 0, 0, 0, 1, 0]),
        samples.data_a().assign(time=3),
        samples.data_a().assign(time=[0, 0, 1, 2, 2, 3]),
        samples.data_a().assign(time=[-3, -2, -1, 0, 1, 2]),
    ],
    ids=["six subjects", "one event", "all tied", "time zero", "negative"],
)
def test_tiny_cohorts_give_a_number_or_a_reason(kind, frame):
    try:
        curve = kind().fit(samples.cohort(frame)).curve()
    except hw.FitError as error:
        assert "'m'" in str(error)
    else:
        assert (np.isfinite(curve.estimate) == (curve.note == "")).all()


@pytest.mark.parametrize("kind", [hw.NonparametricHDS, hw.GraphicalHDS, STRIP_INFORMATION])
@pytest.mark.parametrize("corrected", [True, False])
def test_extreme_bandwidths(kind, corrected, pbc):
    everyone = kind(1e9, 400, bias_correction=corrected).fit(pbc).curve([500, 2000])
    assert_allclose(everyone.estimate, everyone.reference, atol=1e-9)
    for widths in [(1e-9, 1e-9), (1e-9, 1e9), (1e9, 1e9), (hw.Nearest(2), hw.Nearest(10**6))]:
        curve = kind(*widths, bias_correction=corrected).fit(pbc).curve()
        assert (np.isfinite(curve.estimate) == (curve.note == "")).all()


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf, "wide", None, True])
def test_bad_bandwidths_are_refused(bad, pbc):
    with pytest.raises(ValueError, match=r"marker_bandwidth.*positive number"):
        hw.NonparametricHDS(bad).fit(pbc)


def test_misuse_is_explained(pbc):
    with pytest.raises(ValueError, match="fit"):
        hw.CoxHDS().curve()
    with pytest.raises(TypeError, match="Cohort"):
        hw.CoxHDS().fit(samples.data_a())
    with pytest.raises(ValueError, match="finite"):
        hw.CoxHDS().fit(pbc).curve([1, np.nan])
    with pytest.raises(ValueError, match="limit"):
        hw.CoxHDS().fit(pbc).curve(np.arange(200_000))
    with pytest.raises(ValueError, match="epanechnikov"):
        hw.NonparametricHDS(kernel="gauss").fit(pbc)


def test_a_separating_marker_is_named():
    frame = samples.table(n=40).assign(perfect=lambda f: -f["time"].rank())
    with pytest.raises(hw.DataError, match="'perfect' separates"):
        hw.CoxHDS().fit(samples.cohort(frame, ["z", "perfect"]))
    frame["never"] = ~frame["event"] & (frame["z"] > 0)
    with pytest.raises(hw.DataError, match="'never' separates"):
        hw.CoxHDS().fit(samples.cohort(frame, ["m", "never", "z"]))


def test_a_diverging_local_fit_spoils_only_its_own_time(pbc):
    frame = hw.LocalCoxHDS(150).fit(pbc).curve(np.arange(100, 4000, 50)).to_frame()
    diverged = frame.index[frame["note"] == "the local fit diverges"]
    assert len(diverged) and frame.loc[diverged, ["estimate", "lower"]].isna().all(axis=None)
    assert frame.loc[diverged[0] :, "estimate"].notna().any()


def test_numbers_at_risk():
    frame = pd.DataFrame({"time": [1, 1, 2, 3], "event": [1, 0, 1, 1], "m": [2, 1, 0, 3]})
    assert hw.RiskSetHDS().fit(samples.cohort(frame)).curve([0, 1, 2]).at_risk.tolist() == [4, 4, 2]


def test_curves_are_immutable_and_draw_their_numbers(pbc):
    curve = hw.CoxHDS().fit(pbc).curve([730, 365])
    with pytest.raises(ValueError, match="read-only"):
        curve.estimate[0] = 1
    assert curve._repr_png_().startswith(b"\x89PNG")
    assert_allclose(curve.plot().lines[0].get_xydata(), np.c_[[365, 730], curve.estimate[::-1]])


@pytest.mark.parametrize("kind", ALL)
def test_fitted_estimators_pickle(kind, pbc):
    fitted = kind().fit(pbc)
    assert_allclose(pickle.loads(pickle.dumps(fitted)).curve().estimate, fitted.curve().estimate)
