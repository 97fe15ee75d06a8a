"""A time window needs five events."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.resampling import resample

from .. import samples, slow

TIMES = [10, 20, 30, 40, 50, 60]
TOO_FEW = "too few events in the time window"
ESTIMATORS = [
    hw.NonparametricHDS(1.0, 2.0),
    hw.GraphicalHDS(1.0, 2.0),
    hw.GraphicalHDS(1.0, 30.0, smoother_bandwidth=2.0),
    hw.PartialLikelihoodHDS(2.0),
]


@pytest.fixture
def frame():
    """0, 1, 2, 3, 4 and 5 events around ``TIMES``, and 100 subjects who outlive them."""
    events = np.concatenate([time + np.linspace(-1, 1, count) for count, time in enumerate(TIMES)])
    time = np.append(events, np.full(100, 70))
    marker = np.random.default_rng(0).normal(size=len(time))
    return pd.DataFrame({"time": time, "event": time < 70, "m": marker})


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_fewer_than_five_events_give_a_reason(estimator, frame):
    curve = estimator.clone().fit(samples.cohort(frame)).curve(TIMES)
    assert curve.note.tolist() == ["no events in the time window", *[TOO_FEW] * 4, ""]
    assert np.isfinite(curve.estimate).tolist() == [False] * 5 + [True]


def test_the_printed_estimators_keep_their_numbers(frame):
    cohort, data, times = samples.cohort(frame), slow.Data.of(frame), TIMES[1:]
    nonparametric, graphical = (
        kind(1.0, 2.0, bias_correction=False).fit(cohort).curve(times).estimate
        for kind in (hw.NonparametricHDS, hw.GraphicalHDS)
    )
    assert_allclose(nonparametric, slow.nonparametric_hds(data, times, 1, 2, corrected=False))
    ratios = slow.graphical_ratios(data, 1, 2, leave_out=False)
    assert_allclose(graphical, slow.smooth(data, ratios, times, 2, "epanechnikov"))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_just_enough_events_have_an_interval(estimator, frame):
    cohort = samples.cohort(frame)
    curve = hw.bootstrap(estimator, cohort, TIMES[-2:], replicates=60, workers=1)
    assert np.isnan([curve.lower[0], curve.upper[0]]).all()
    assert curve.lower[1] <= curve.estimate[1] < curve.upper[1]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_resample_that_lost_events_still_counts(estimator, frame):
    cohort = samples.cohort(frame)
    drawn = np.ones(len(frame))
    drawn[[13, 14, 15]] = 0, 0, 3
    fitted = estimator.clone().fit(resample(cohort, drawn[cohort.subject_labels]))
    assert np.isfinite(fitted.curve([60]).estimate).all()
