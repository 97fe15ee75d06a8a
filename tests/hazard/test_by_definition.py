"""The surface against a slow twin: one line for each subject at each event time, and no algebra.

The twin takes the model's definition (bins, columns, priors) and does its own fit and derivatives.
"""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, minimize
from scipy.stats import chi2, norm, rankdata

import hds_widgets as hw
from hds_widgets.hazard.surface.basis import basis
from hds_widgets.hazard.surface.intervals import SquaredMeasure
from hds_widgets.hazard.surface.life_table import life_table
from hds_widgets.hazard.surface.smoothing import automatic_bandwidths, prior_spread

from .. import laws, samples


class Twin:
    def __init__(self, cohort, widths):
        rows, table = cohort.rows, life_table(cohort)
        self.rows, self.baseline, self.level = rows, rows.is_baseline, table.level_of_row
        self.design = basis(table).columns * prior_spread(cohort, *widths)
        self.times, self.period = np.unique(rows.stop[rows.event]), table.periods.of_values()
        self.at_risk = (rows.start < self.times[:, None]) & (self.times[:, None] <= rows.stop)
        self.case = rows.event & (rows.stop == self.times[:, None])
        self.step = -np.log(1 - self.case.sum(axis=1) / self.at_risk.sum(axis=1))
        self.count = self.design.shape[2]
        self.scores = norm.ppf((rankdata(rows.stop[rows.event]) - 0.5) / rows.n_events)
        self.scores = np.unique(self.scores)
        start = np.zeros(self.count + len(self.design))
        self.mode = minimize(self.loss, start, jac=self.slope, options={"gtol": 1e-8}).x
        self.covariance = np.linalg.inv(approx_fprime(self.mode, self.slope, 1e-6))

    def log_hazard(self, parameters):
        """By period and row."""
        cells = self.design @ parameters[: self.count] + parameters[self.count :, None]
        return cells[:, self.level]

    def rises(self, parameters):
        return np.exp(self.log_hazard(parameters))[self.period] * self.step[:, None]

    def loss(self, parameters):
        rises, prior = self.rises(parameters), parameters[: self.count]
        fit = np.log(1 - np.exp(-rises[self.case])).sum() - rises[self.at_risk & ~self.case].sum()
        return prior @ prior / 2 - fit

    def slope(self, parameters):
        nudges = 1e-20j * np.eye(len(parameters))
        return np.array([self.loss(parameters + nudge).imag for nudge in nudges]) / 1e-20

    def log_hds(self, parameters, weights, k):
        """Halfway from one event time to the next, which is number k."""
        events = self.case.sum(axis=1)
        middles = np.bincount(self.period, self.scores * events) / np.bincount(self.period, events)
        blend = np.array([np.interp(self.scores[k], middles, one) for one in np.eye(len(middles))])
        hazard, rises = np.exp(blend @ self.log_hazard(parameters)), self.rises(parameters)
        if self.baseline:
            alive = weights * np.exp(-rises[:k].sum(axis=0) - rises[k] / 2)
        else:
            exposure = np.eye(len(middles))[self.period].T @ (self.at_risk * self.step[:, None])
            alive = 1000 * blend @ (exposure / exposure.sum(axis=1, keepdims=True))
            time = self.times[k - 1 : k + 1].mean()
            alive += (self.rows.start < time) & (time <= self.rows.stop)
        return np.log(alive @ hazard**2 * alive.sum() / (alive @ hazard) ** 2)

    def information(self, parameters, weights):
        """From the joint law of the subject and the recorded time, or surviving them all."""
        alive = np.exp(-np.cumsum(np.pad(self.rises(parameters), ((1, 0), (0, 0))), axis=0))
        joint = np.vstack([-np.diff(alive, axis=0), alive[-1]]) * weights / weights.sum()
        return (joint * np.log(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))).sum()

    def with_error(self, measure):
        """A function of the parameters and the subjects' weights, and its standard error."""
        ones = np.ones(len(self.level))
        by_parameter = approx_fprime(self.mode, lambda at: measure(at, ones), 1e-7)
        by_weight = approx_fprime(ones, lambda at: measure(self.mode, at), 1e-6)
        variance = by_parameter @ self.covariance @ by_parameter + by_weight @ by_weight
        return measure(self.mode, ones), np.sqrt(variance)


def grouped():
    return laws.DESIGNS["eight periods"].sample(90, 1)


def continuous():
    frame = laws.SIGNALS["fading"].frame(90, 2)
    return samples.cohort(frame.assign(event=frame["event"] & (frame["time"] < 1.2)))


def visits():
    frame = samples.visit_rows(n=60)
    return samples.row_cohort(frame.assign(event=frame["event"] & (frame["time"] < 1)))


# Within a cell the fast fit gives all cases their mean step, which is exact if times are grouped.
@pytest.mark.parametrize(
    ("make", "tolerance"), [(grouped, 1e-4), (continuous, 1e-3), (visits, 1e-3)]
)
@pytest.mark.parametrize("factor", [1, 0.5])
def test_hds_and_its_standard_error(make, tolerance, factor):
    cohort = make()
    widths = [factor * width for width in automatic_bandwidths(cohort)]
    twin = Twin(cohort, widths)
    for k in (1, len(twin.times) // 2, len(twin.times) - 2):
        curve = hw.SmoothHDS(*widths).fit(cohort).curve([twin.times[k - 1 : k + 1].mean()])
        value, se = twin.with_error(lambda at, weights, k=k: twin.log_hds(at, weights, k))
        assert curve.estimate[0] == pytest.approx(np.exp(value), rel=tolerance)
        if twin.baseline:
            assert curve.se[0] / curve.estimate[0] == pytest.approx(se, rel=10 * tolerance)


@pytest.mark.parametrize(("make", "tolerance"), [(grouped, 1e-4), (continuous, 0.02)])
def test_information_and_its_standard_error(make, tolerance):
    cohort = make()
    twin = Twin(cohort, automatic_bandwidths(cohort))
    value, se = twin.with_error(twin.information)
    total = hw.MutualInformation().fit(cohort).total()
    assert total.estimate[0] == pytest.approx(value, rel=tolerance)
    assert total.se[0] == pytest.approx(se, rel=2 * tolerance)


def test_one_period_of_a_binary_marker_by_hand():
    """4,000 of 10,000 carriers die, and 1,000 of 10,000 others."""
    frame = pd.DataFrame({"m": np.repeat([1, 1, 0, 0], [4000, 6000, 1000, 9000]), "time": 1})
    frame["event"] = np.repeat([True, False, True, False], [4000, 6000, 1000, 9000])
    fitted = hw.SmoothHDS().fit(samples.cohort(frame))
    hazard = -np.log([0.6, 0.9])
    expected = [w @ hazard**2 / (w @ hazard) ** 2 for w in np.array([[0.5, 0.5], [0.4, 0.6]])]
    assert_allclose(fitted.curve([0, 1]).estimate, expected, rtol=1e-3)


def test_the_test_of_a_binary_marker_in_one_period_is_a_chi_squared_test():
    counts = np.array([[40, 60], [25, 75]])
    frame = pd.DataFrame({"m": np.repeat([1, 0], 100), "time": 1})
    frame["event"] = np.repeat([True, False, True, False], counts.ravel())
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / 200
    pearson = ((counts - expected) ** 2 / expected).sum()
    p_value = hw.SmoothHDS().fit(samples.cohort(frame)).p_value_
    assert p_value == pytest.approx(chi2.sf(pearson * 199 / 200, 1), rel=0.02)


def test_the_band_holds_95_in_100_of_a_gaussian_curve():
    angles = np.linspace(0, 2, 100)[:, None] * np.arange(1, 4)
    errors = np.hstack([np.cos(angles), np.sin(angles)])
    measure = SquaredMeasure(np.ones(100), errors, 0, np.zeros(100))
    largest = np.abs(np.random.default_rng(0).normal(size=(40_000, 6)) @ errors.T / measure.se).max(
        1
    )
    assert 0.95 <= (largest < measure.simultaneous_critical()).mean() < 0.96
