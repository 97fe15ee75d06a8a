"""Coefficients and standard errors under weights, strata and causes, against R's ``coxph``."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw


def check(cohort, coefficients, standard_errors, tolerance=1e-7):
    found = hw.hazard_ratios(cohort)
    assert_allclose(found["coefficient"], coefficients, rtol=0, atol=tolerance)
    assert_allclose(found["se"], standard_errors, rtol=0, atol=tolerance)


def veteran(time="time", scale=1, **design):
    table = hw.datasets.table("veteran")
    table = table.assign(
        w=scale * np.where(table["trt"] == 1, 1, 3),
        month=np.ceil(table["time"] / 30),
        entry=table["time"] * (np.arange(1, len(table) + 1) % 3) // 4,
    )
    return hw.Cohort(table, time=time, event="status", markers=["karno", "age"], **design)


def test_strata():
    check(veteran(strata="celltype"), [-0.036812, -0.008599], [0.005723, 0.009488], 5e-7)


@pytest.mark.parametrize("scale", [1, 0.001, 70])
def test_weights_of_any_scale(scale):
    check(veteran(scale=scale, weight="w"), [-0.038153, -0.004531], [0.004854, 0.010162], 5e-7)


@pytest.mark.parametrize(
    ("times", "coefficients", "standard_errors"),
    [
        ({}, [-0.04087536, -0.01268578], [0.00527669, 0.01055153]),
        ({"time": "month"}, [-0.03773842, -0.00861850], [0.00464625, 0.00946971]),
        ({"start": "entry"}, [-0.03467330, -0.00947032], [0.00521722, 0.00963241]),
    ],
    ids=["days", "heavy ties", "late entry"],
)
def test_weights_with_strata(times, coefficients, standard_errors):
    check(veteran(weight="w", strata="celltype", **times), coefficients, standard_errors)


def test_each_of_two_causes_with_weights_and_strata():
    table = hw.datasets.table("pbc")[:312].assign(w=lambda table: 1 + table["id"] % 4)
    cohort = hw.Cohort(
        table, time="time", event="status", event_value=2, competing_value=1,
        markers="log(bili) + age", weight="w", strata="sex",
    )  # fmt: skip
    check(cohort, [1.0484313, 0.03853440], [0.1027809, 0.01016937], 1e-6)
    check(cohort.for_cause(1), [0.6944654, -0.09788613], [0.2342096, 0.01967574], 1e-6)


@pytest.mark.parametrize(
    ("strata", "coefficients", "standard_errors"),
    [
        (None, [1.0841793, -1.9018961], [0.1157147, 0.2163471]),
        ("sex", [1.0476078, -1.9082233], [0.1110098, 0.2204606]),
    ],
)
def test_visits_are_clustered_by_subject(strata, coefficients, standard_errors):
    table = hw.datasets.table("pbcseq").assign(w=lambda table: 1 + table["id"] % 4)
    cohort = hw.Cohort.from_visits(
        table, subject="id", visit="day", time="futime", event="status", event_value=2,
        competing_value=1, markers="log(bili) + albumin", weight="w", strata=strata,
    )  # fmt: skip
    check(cohort, coefficients, standard_errors, 1e-6)
