"""No interval comes from fewer than five cases or controls."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hds_widgets as hw
from hds_widgets.measures.cases_and_controls import TOO_FEW

from .. import samples

QUICK = {"replicates": 20, "workers": 1, "progress": False}
# One subject has the event at each time from 1 to 40: these leave 4 or 5 cases, then controls.
TIMES, WITHHELD = [4, 5, 35, 36], [True, False, False, True]
HORIZON_MEASURES = [
    hw.CumulativeAUC(),
    hw.CumulativeAUC("nearest_neighbour"),
    hw.BrierScore(),
    hw.DiscriminationSlope(),
    hw.ExplainedVariation(),
]


def forty(markers="m"):
    frame = samples.table(n=40).assign(time=lambda f: f["time"].rank(), event=True)
    return samples.cohort(frame, markers)


def assert_withheld(curve, withheld):
    assert np.isfinite(curve.estimate).all()
    for values in (curve.se, curve.lower, curve.upper, curve.band_lower, curve.band_upper):
        assert values is None or np.isnan(values).tolist() == withheld
    assert [note.count(TOO_FEW) for note in curve.note] == withheld


def test_the_one_case_at_gbsgs_first_time():
    curve = hw.CumulativeAUC().fit(hw.datasets.gbsg()).curve()
    assert round(curve.estimate[0], 3) == 0.828 and curve.note[0] == TOO_FEW
    assert np.isnan([curve.se[0], curve.lower[0], curve.upper[0]]).all()
    assert np.isfinite(curve.lower[50])


def test_analytic_intervals():
    brier = hw.BrierScore().fit(forty())
    auc = hw.CumulativeAUC().fit(forty())
    for curve in (auc.curve(TIMES), brier.curve(TIMES), brier.null_curve(TIMES)):
        assert_withheld(curve, WITHHELD)


@pytest.mark.parametrize("method", ["normal", "percentile"])
@pytest.mark.parametrize("estimator", HORIZON_MEASURES, ids=repr)
def test_resampled_intervals(estimator, method):
    assert_withheld(hw.bootstrap(estimator, forty(), TIMES, method=method, **QUICK), WITHHELD)
    contrast = hw.compare(estimator, forty("mz"), forty(), TIMES, method=method, **QUICK)
    assert_withheld(contrast, WITHHELD)


def test_withheld_times_do_not_widen_the_band():
    whole, middle = (
        hw.bootstrap(hw.CumulativeAUC(), forty(), times, **QUICK) for times in (TIMES, TIMES[1:3])
    )
    assert_array_equal(whole.band_lower[1:3], middle.band_lower)


def test_cases_are_counted_from_the_landmark():
    assert_withheld(hw.CumulativeAUC(landmark=10).fit(forty()).curve([14, 15]), [True, False])


def test_a_summary_of_such_times_alone():
    thin, enough = (hw.summarize(hw.CumulativeAUC(), forty(), [t], **QUICK) for t in (4, 5))
    assert thin["lower"].isna().all() and thin.attrs["note"] == TOO_FEW
    assert enough["lower"].notna().all()


@pytest.mark.parametrize(
    ("estimator", "times", "withheld"),
    [
        (hw.IncidentAUC(), [1, 35, 36], [False, False, True]),
        (hw.IncidentAUC("mean_rank", 3.5), [1, 2, 36], [True, False, True]),
        (hw.IncidentAUC(static_horizon=35), [10], [False]),
        (hw.IncidentAUC(static_horizon=36), [10], [True]),
    ],
)
def test_the_incident_auc(estimator, times, withheld):
    assert_withheld(hw.bootstrap(estimator, forty(), times, **QUICK), withheld)


@pytest.mark.parametrize(("horizon", "withheld"), list(zip(TIMES, WITHHELD, strict=True)))
def test_classification(horizon, withheld):
    new, old = (hw.classification(forty(name), horizon, threshold=0) for name in "mz")
    frame, contrast = new.to_frame(), new.compare(old)
    assert frame.pop("estimate").notna().all() and contrast.pop("difference").notna().all()
    assert (frame.isna() == withheld).all(axis=None)
    assert (contrast.isna() == withheld).all(axis=None)
    assert (TOO_FEW in repr(new)) == withheld
