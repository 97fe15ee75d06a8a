"""Resamples, shuffles and permutations under competing causes, strata and sampling weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets.core.resampling import resample
from hds_widgets.core.risk_sets import RiskSets, risk_sets
from hds_widgets.inference.outcome_shuffle import OutcomeShuffle
from tests import samples

QUICK = {"replicates": 20, "progress": False, "workers": 1}
DESIGN = {"event_value": 1, "competing_value": 2, "strata": "site"}


def table(n=300):
    """``m`` raises the event's hazard and lowers the other cause's; ``z`` drives censoring."""
    random, site = np.random.default_rng(0), np.arange(n) % 2
    m, z = random.normal(size=(2, n)) + site
    times = random.exponential(np.exp([1 - z, 1 - m - site, m - 0.5]))
    columns = {"time": times.min(axis=0), "event": times.argmin(axis=0), "m": m, "z": z}
    return pd.DataFrame(columns).assign(site=site, w=np.arange(n) % 3 + 1)


def test_a_resample_is_the_table_with_rows_repeated():
    frame = table()
    cohort = samples.cohort(frame, weight="w", **DESIGN)
    drawn = np.random.default_rng(1).poisson(1, len(frame))
    again = resample(cohort, drawn * 1.0)
    repeated = frame.loc[cohort.subject_labels.repeat(drawn)].reset_index(drop=True)
    expected = samples.cohort(repeated, weight="w", **DESIGN)
    times = np.array([0.2, 0.6])
    assert_allclose(risk_sets(again).incidence(times), risk_sets(expected).incidence(times))
    assert_allclose(
        risk_sets(again).effective_size(times), risk_sets(expected).effective_size(times)
    )
    assert_array_equal(again.rows.stratum, frame["site"].to_numpy()[again.rows.source])


def test_results_keep_the_remarks_and_ignore_the_scale_of_the_weights():
    frame = table()
    cohort, scaled = (
        samples.cohort(frame.assign(w=frame["w"] * by), weight="w", **DESIGN) for by in (1, 10)
    )
    estimator, times = hw.RiskSetHDS(), [0.2, 0.4]
    curve = hw.bootstrap(estimator, cohort, times, **QUICK)
    assert_allclose(hw.bootstrap(estimator, scaled, times, **QUICK).upper, curve.upper)
    assert all(word in curve.definition for word in ("competes", "weighted by w", "strata of site"))
    assert hw.summarize(estimator, cohort, times, **QUICK).attrs["definition"] == curve.definition
    assert hw.compare(estimator, cohort, scaled, times, **QUICK).definition == curve.definition
    causes = hw.compare(estimator, cohort, cohort.for_cause(2), times, **QUICK)
    assert "unpaired" not in causes.interval and (causes.se > 0).all()


def test_a_shuffle_stays_within_strata_and_leaves_the_outcomes():
    cohort = samples.cohort(table(), weight="w", **DESIGN)
    before, after = cohort.to_frame(), hw.shuffled(cohort).to_frame()
    assert after.iloc[:, :-1].equals(before.iloc[:, :-1])
    assert (after["m (shuffled)"] != before["m"]).mean() > 0.9
    for _, stratum in after.groupby("stratum", observed=True):
        assert sorted(stratum["m (shuffled)"]) == sorted(before.loc[stratum.index, "m"])


def test_the_null_frees_the_event_alone():
    cohort = samples.cohort(table(6000), ["m", "z"], **DESIGN)
    rows = OutcomeShuffle.of(cohort)(np.random.default_rng(0))
    frame = pd.DataFrame(rows.markers, columns=["m", "z"]).assign(time=rows.stop, site=rows.stratum)

    def slopes(code):
        ended = samples.cohort(frame.assign(event=rows.cause == code), ["m", "z", "site"])
        return hw.hazard_ratios(ended)["coefficient"].to_numpy()

    assert_allclose(slopes(1)[:2], 0, atol=0.1)
    assert slopes(1)[2] > 1
    assert_allclose(slopes(2)[:2], [-1, 0], atol=0.15)
    assert_allclose(slopes(0)[:2], [0, 1], atol=0.15)


def test_with_updated_markers_events_stay_in_their_stratum_and_other_causes_in_place():
    frame = samples.visit_rows(n=120).assign(site=lambda rows: rows["id"] % 3)
    frame["event"] = frame["event"] * (1 + frame["id"] % 2)
    frame["time"] -= (frame["event"] == 2) / 64
    cohort = samples.cohort(frame, start="start", subject="id", **DESIGN)
    old, new = cohort.rows, OutcomeShuffle.of(cohort)(np.random.default_rng(0))
    assert_array_equal(new.stop[new.event], old.stop[old.event])
    assert_array_equal(new.stratum[new.event], old.stratum[old.event])
    assert (new.subject[new.event] != old.subject[old.event]).mean() > 0.5
    assert sorted(new.source[new.cause == 2]) == sorted(old.source[old.cause == 2])
    assert_array_equal(RiskSets(new).at_risk, risk_sets(cohort).at_risk)


def test_sampling_weights_refuse_the_permutation_test():
    cohort = samples.cohort(table(), weight="w", **DESIGN)
    with pytest.raises(hw.DataError, match=r"exchangeable.*SmoothHDS.*p_value_"):
        hw.permutation_test(hw.CoxHDS(), cohort, **QUICK)
