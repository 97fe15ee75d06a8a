"""What every estimator and entry point does with ordinary slips, and with pickle."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hds_widgets as hw

from .. import samples

FRAME = samples.table(n=150)
COHORT, TIMES = samples.cohort(FRAME, "mz"), [0.3, 0.6]
QUICK = {"replicates": 4, "workers": 1, "progress": False}
PUBLIC = [kind for kind in vars(hw).values() if isinstance(kind, type)]
KINDS = [
    kind
    for kind in PUBLIC
    if issubclass(kind, hw.Estimator) and not kind.__name__.endswith("Estimator")
]


def make(kind):
    return kind(0.0) if kind is hw.ConditionalHazard else kind()


def copied(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("kind", KINDS)
def test_every_estimator_takes_a_list_and_survives_pickle(kind):
    fitted = make(kind).fit(COHORT)
    expected = fitted.curve(TIMES).estimate
    assert np.isfinite(expected).all()
    for other in (fitted, copied(fitted), copied(make(kind)).fit(COHORT)):
        assert_array_equal(other.values(TIMES), expected)
    with pytest.raises(ValueError, match="not fitted"):
        make(kind).values(TIMES)
    with pytest.raises(TypeError, match=r"Cohort\(frame"):
        make(kind).fit(FRAME)


def test_a_fit_does_not_outlive_its_settings():
    fitted = hw.SmoothHDS().fit(COHORT).set_params(time_bandwidth=0.2)
    assigned = hw.CumulativeAUC().fit(COHORT)
    assigned.landmark = 0.1
    for stale in (
        fitted.curve,
        lambda: fitted.p_value_,
        assigned.curve,
        lambda: assigned.groups(1),
    ):
        with pytest.raises(ValueError, match="not fitted"):
            stale()
    assert not hasattr(fitted, "time_bandwidth_")
    for changed, new in [
        (fitted, hw.SmoothHDS(time_bandwidth=0.2)),
        (assigned, hw.CumulativeAUC(landmark=0.1)),
    ]:
        assert_array_equal(changed.fit(COHORT).values(TIMES), new.fit(COHORT).values(TIMES))


RESULTS = {
    "bootstrap": lambda cohort: hw.bootstrap(hw.DiscriminationSlope(), cohort, TIMES, **QUICK),
    "calibration": lambda cohort: hw.calibration(cohort, 0.5),
    "classification": lambda cohort: hw.classification(cohort, 0.5, threshold=0),
    "compare": lambda cohort: hw.compare(hw.CoxHDS(), COHORT, cohort, TIMES, **QUICK),
    "cross_validated": lambda cohort: hw.cross_validated(cohort),
    "diagnostics": lambda cohort: hw.diagnostics(cohort),
    "external_score": lambda cohort: hw.external_score(cohort, risks=FRAME["m"].rank() / 150),
    "hazard_ratios": lambda cohort: hw.hazard_ratios(cohort),
    "patil_scores": lambda cohort: hw.patil_scores(cohort),
    "permutation_test": lambda cohort: hw.permutation_test(hw.CoxHDS(), cohort, TIMES, **QUICK),
    "roc": lambda cohort: hw.roc(cohort, 0.5),
    "sensitivity": lambda cohort: hw.sensitivity(
        cohort, TIMES, marker_bandwidths=[0.5, 1], time_bandwidths=[0.3, 0.6]
    ),
    "shuffled": lambda cohort: hw.shuffled(cohort),
    "summarize": lambda cohort: hw.summarize(hw.CoxHDS(), COHORT, TIMES, old=cohort, **QUICK),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_function_wants_a_cohort_and_gives_what_pickles(name):
    result = RESULTS[name](COHORT)
    assert repr(copied(result)) == repr(result)
    with pytest.raises(TypeError, match=r"Cohort\(frame"):
        RESULTS[name](FRAME)


@pytest.mark.parametrize(
    "call",
    [
        lambda given: hw.bootstrap(given, COHORT),
        lambda given: hw.compare(given, COHORT, COHORT),
        lambda given: hw.summarize(given, COHORT),
        lambda given: hw.permutation_test(given, COHORT),
        lambda given: hw.sensitivity(COHORT, estimator=given),
    ],
)
def test_a_class_or_a_cohort_is_not_an_estimator(call):
    with pytest.raises(TypeError, match=r"parentheses: SmoothHDS\(\)"):
        call(hw.SmoothHDS)
    with pytest.raises(TypeError, match="Expected an estimator"):
        call(COHORT)
