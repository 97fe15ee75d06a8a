"""The incident AUC under competing causes, sampling weights and strata."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.strata import case_shares

from . import designs
from .designs import ALONE_AND_TOGETHER, as_designed, cohort, pairs_won, table

METHODS = ("cox", "local_cox", "mean_rank")
each_design = pytest.mark.parametrize("design", ALONE_AND_TOGETHER.values(), ids=ALONE_AND_TOGETHER)


def model_cases(frame, t, w, stratum, shares):
    slope = designs.coefficients(frame, ["m"], 1, w, stratum)[0]
    risk = (w * np.exp(slope * frame["m"]) * (frame["time"] >= t)).to_numpy()
    parts = [risk * (stratum == one) for one in np.unique(stratum)]
    return sum(
        share * part / part.sum() for share, part in zip(shares, parts, strict=True) if share
    )


@each_design
def test_the_cox_method_follows_the_definition(design):
    frame, w, stratum = as_designed(table(), design)
    built = cohort(table(), **design)
    fitted, cases = hw.IncidentAUC().fit(built), frame[frame["status"] == 1]
    # One of these times is a case's own, whose weight must not read as a tie.
    for t in (0.3, cases.query("w == 4")["time"].min()):
        expected = model_cases(frame, t, w, stratum, case_shares(built).at(np.array([t]))[0][0])
        controls = w * (frame["time"] > t).to_numpy()
        assert_allclose(fitted.values([t]), pairs_won(frame["m"], expected, controls), rtol=1e-6)
    areas, weights, before = [], [], 0
    for line, t in cases["time"].sort_values().items():
        if t < frame["time"].max():
            own = model_cases(frame, t, w, stratum, np.unique(stratum) == stratum[line])
            areas.append(pairs_won(frame["m"], own, w * (frame["time"] > t).to_numpy()))
            incidence, free = designs.aalen_johansen(frame, t, w)
            weights.append((incidence - before) * free)
            before = incidence
    assert_allclose(fitted.concordance_, np.average(areas, weights=weights), rtol=1e-6)


@pytest.mark.parametrize("controls", ["non_cases", "event_free"])
def test_static_controls_are_of_either_kind(controls):
    frame = table().assign(m=lambda frame: frame["flag"])
    w = frame["w"].to_numpy(float)
    weight = (
        designs.censoring_weights(frame, 1, w, frame["m"]) * designs.roles(frame, 1, controls)[1]
    )
    expected = pairs_won(frame["m"], model_cases(frame, 0.3, w, np.ones(len(w)), [1]), weight)
    fitted = hw.IncidentAUC(static_horizon=1, controls=controls).fit(cohort(frame, weight="w"))
    assert_allclose(fitted.values([0.3]), expected, rtol=1e-6)


def test_a_competing_event_at_the_same_time_is_no_control():
    frame = table(ties=True)
    time, w, built = frame["time"].to_numpy(), frame["w"].to_numpy(), cohort(frame, weight="w")
    cases = w * ((time == 0.5) & (frame["status"] == 1)).to_numpy()
    controls = w * ((time > 0.5) | ((time == 0.5) & (frame["status"] == 0))).to_numpy()
    ranks = hw.IncidentAUC("mean_rank", 0.1).fit(built)
    assert_allclose(ranks.values([0.5]), pairs_won(frame["m"], cases, controls))
    fitted = hw.IncidentAUC().fit(built)
    seen = fitted.groups(0.5).controls
    assert_allclose(
        seen / seen.sum(), controls[np.argsort(frame["m"])] / controls.sum(), atol=1e-12
    )
    assert np.ptp(fitted.values([0.5, 0.5])) < 1e-12
    assert "free of every cause" in fitted.curve([0.5]).definition


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_the_methods_agree_when_the_marker_differs_between_strata(method, ties):
    """The strata's baselines then carry part of what the marker tells across them."""
    frame = table(6000, ties=ties)
    frame["m"] -= 2 * frame["site"]
    built = cohort(frame, weight="w", strata="site")
    near = frame[(frame["status"] == 1) & frame["time"].between(0.26, 0.74)]
    at_risk = frame[frame["time"] > 0.5]
    expected = np.mean(near["m"].to_numpy()[:, None] > at_risk["m"].to_numpy())
    assert_allclose(hw.IncidentAUC(method, 0.24).fit(built).values([0.5]), expected, atol=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_a_marker_of_the_competing_cause_alone_is_useless(method):
    fitted = hw.IncidentAUC(method, 0.5).fit(cohort(table(6000), "z"))
    assert_allclose(fitted.values([0.2, 0.6]), 0.5, atol=0.025)


def test_unsettled_statuses_count_as_censoring_and_it_says_so():
    unsettled, censored = (
        hw.IncidentAUC().fit(cohort(table(), competing_value=given)).curve([0.5])
        for given in (None, [])
    )
    assert unsettled.estimate == censored.estimate
    assert "count as censoring" in unsettled.definition
