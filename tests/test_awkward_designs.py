"""Small strata and very uneven weights: tests keep their level, and estimates say what ails them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hds_widgets as hw
from hds_widgets.core.folds import folds_with_rivals
from hds_widgets.hazard.surface.dependence import _within_strata, dependence_p_value
from hds_widgets.hazard.surface.life_table import life_table
from hds_widgets.survival.predictions.cox_risks import FLATTERED
from tests.designs import Study, cohort


def test_strata_of_five_with_one_event_time_lose_a_fifth_as_in_the_log_rank_test():
    frame = Study(100).frame(0)
    frame = frame.assign(stratum=frame.index // 5, status=(frame.index % 5 < 2) * 1)
    frame["time"] = 2 - frame["status"]
    assert _within_strata(life_table(cohort(frame))) == pytest.approx(4 / 5)


@pytest.mark.slow
@pytest.mark.parametrize("awkward", ["grouped times", "weights"])
def test_p_values_of_a_useless_marker_are_not_small_in_small_strata(awkward):
    """The mean of uniform p-values, within three standard errors."""
    p_values = []
    for seed in range(60):
        frame = Study(90, effect=0).frame(seed)
        frame["stratum"] = frame.index // 3
        if awkward == "weights":
            frame["weight"] = np.random.default_rng(seed).choice([1, 2], len(frame))
        else:
            frame["time"] = np.ceil(frame["time"] * 2)
        p_values.append(dependence_p_value(cohort(frame)))
    assert np.mean(p_values) == pytest.approx(0.5, abs=3 * np.sqrt(1 / 12 / 60))


@pytest.mark.parametrize("kind", [hw.BrierScore, hw.ExplainedVariation, hw.DiscriminationSlope])
def test_baselines_of_small_strata_are_said_to_flatter(kind):
    few, many = (kind().fit(Study(200, strata=n).sample(0)).curve([0.3]) for n in (2, 40))
    assert FLATTERED in many.note[0]
    assert FLATTERED not in few.note[0]


@pytest.mark.parametrize("strata", [3, 12])
def test_folds_do_not_depend_on_the_names_of_the_strata(strata):
    frame = Study(200, strata=strata).frame(0)
    folds = []
    for named in cohort(frame), cohort(frame.assign(stratum=-frame["stratum"])):
        by_marker = named.rows.subject[np.argsort(named.rows.markers[:, 0])]
        folds.append(folds_with_rivals(named, 5)[by_marker])
    assert_array_equal(*folds)


def with_one_heavy(status):
    frame = Study(200).frame(0)
    frame.loc[frame.index[frame["status"] == status][0], "weight"] = 1800 if status == 0 else 40
    return frame


@pytest.mark.parametrize(("status", "words"), [(0, "one subject has 90%"), (1, "one case has")])
def test_the_audit_names_a_weight_that_rules_the_estimates(status, words):
    assert words in " ".join(cohort(with_one_heavy(status)).audit.notes)


@pytest.mark.parametrize("sampling", ["case-cohort", "survey"])
def test_ordinary_weights_pass_the_audit(sampling):
    assert "of the weight" not in " ".join(Study(300, sampling=sampling).sample(0).audit.notes)


def test_one_case_that_outweighs_all_others_is_too_few_events():
    frame = with_one_heavy(1)
    curve = hw.SmoothHDS().fit(cohort(frame.assign(weight=frame["weight"] ** 3))).curve([0.3])
    assert np.isnan(curve.estimate[0])
    assert curve.note[0] == "too few events"
