"""Contrasts between different subjects, and how ``compare`` tells who is in both cohorts."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw
from hds_widgets.data.pairing import find_pairing
from hds_widgets.inference.unpaired import unpaired_contrast
from tests import samples

QUICK = {"replicates": 20, "progress": False}
TABLE = samples.table(n=300).assign(arm=np.arange(300) % 2, w=1 + np.arange(300) % 3)
COHORT = samples.cohort(TABLE, ["m", "z"], group="arm")


def curve(estimate, lower, upper):
    made = hw.CoxHDS().fit(COHORT).curve([0.5])
    values = {"estimate": estimate, "lower": lower, "upper": upper}
    return replace(made, **{name: np.array([float(value)]) for name, value in values.items()})


def test_the_limits_of_a_difference_by_hand():
    found = unpaired_contrast(hw.CumulativeAUC(), curve(0.8, 0.77, 0.85), curve(0.7, 0.58, 0.74))
    assert_allclose([found.estimate, found.lower, found.upper], [[0.1], [0.05], [0.23]])
    assert found.reference == 0


def test_the_limits_of_a_ratio_by_hand():
    new, old = curve(*np.exp([2, 1.7, 2.5])), curve(*np.exp([1.5, 0.3, 1.9]))
    found = unpaired_contrast(hw.CoxHDS(), new, old)
    assert_allclose(
        np.log([found.estimate, found.lower, found.upper]), [[0.5], [0], [1.8]], atol=1e-12
    )
    assert unpaired_contrast(hw.CoxHDS(), curve(2, 0, 3), old).lower[0] == 0
    lacking = unpaired_contrast(hw.CoxHDS(), curve(2, 0, 3), curve(2, np.nan, np.nan))
    assert lacking.estimate[0] == 1 and np.isnan([lacking.lower, lacking.upper]).all()


def test_groups_are_compared_by_their_own_intervals():
    groups = COHORT.groups().values()
    found = hw.compare(hw.SmoothHDS(), *groups)
    fits = [hw.SmoothHDS().fit(group) for group in groups]
    expected = unpaired_contrast(hw.SmoothHDS(), *(fit.curve(found.times) for fit in fits))
    assert found.to_frame().equals(expected.to_frame()) and found.replicates == 0
    assert found.times[0] == max(fit.times(None)[0] for fit in fits)
    assert found.times[-1] == min(fit.times(None)[-1] for fit in fits)
    assert (found.band_lower <= found.lower).all() and (found.lower < found.estimate).all()
    assert found.definition.endswith("unpaired; the score is refitted in each cohort")
    fixed = hw.compare(hw.SmoothHDS(), *hw.fixed_score(COHORT).groups().values(), [0.5])
    assert fixed.definition.endswith("not refitted in either cohort")


def test_without_a_formula_each_cohort_is_resampled_with_its_own_seed():
    found = hw.compare(hw.RiskSetHDS(), COHORT, COHORT, [0.5], paired=False, **QUICK)
    curves = [hw.bootstrap(hw.RiskSetHDS(), COHORT, [0.5], seed=seed, **QUICK) for seed in (0, 1)]
    assert_array_equal(found.upper, unpaired_contrast(hw.RiskSetHDS(), *curves).upper)
    assert found.lower[0] < 1 < found.upper[0] and "bootstrap of 20" in found.interval


@pytest.mark.parametrize("tied", [False, True])
def test_tables_that_only_reuse_numbers_are_unpaired(tied):
    for seed, size in enumerate([30, 70, 70, 400, 3000], start=1):
        other = samples.cohort(samples.table(seed, size, tied))
        assert find_pairing(samples.cohort(samples.table(tied=tied)), other) is None


def test_two_bundled_studies_are_unpaired():
    assert find_pairing(hw.datasets.rotterdam(), hw.datasets.gbsg()) is None


@pytest.mark.parametrize(
    "other",
    [
        TABLE[100:],
        TABLE[1:].reset_index(drop=True),
        TABLE.sample(frac=1, random_state=0).reset_index(drop=True),
        TABLE.set_axis(TABLE.index + 1000),
        TABLE.assign(time=TABLE["time"] * 12),
    ],
    ids=["some", "renumbered", "reordered", "renamed", "other times"],
)
def test_subjects_in_common_are_noticed(other):
    with pytest.raises(hw.DataError, match=r"same subjects.*paired=False"):
        hw.compare(hw.CoxHDS(), COHORT, samples.cohort(other))


def test_two_outcomes_are_paired_on_request():
    later = samples.cohort(TABLE.assign(time=TABLE["time"] * (1 + 1e-9)), ["m", "z"])
    assert hw.compare(hw.CoxHDS(), COHORT, later, [0.5], paired=True, **QUICK).se[0] < 1e-6
    with pytest.raises(hw.DataError, match="only one holds"):
        hw.compare(hw.CoxHDS(), *COHORT.groups().values(), paired=True)
    with pytest.raises(ValueError, match="paired is 'no'"):
        hw.compare(hw.CoxHDS(), COHORT, COHORT, paired="no")


def test_two_causes_are_paired():
    death = hw.datasets.pbc("log(bili)").with_competing("transplant")
    found = hw.compare(hw.CoxHDS(), death, death.for_cause("transplant"), [1500], **QUICK)
    assert "unpaired" not in found.interval and found.se[0] > 0
    assert "new: the event is death" in found.definition
    assert "old: the event is transplant" in found.definition


def test_other_units_other_weights_and_other_times_are_refused():
    days = samples.cohort(TABLE, time_unit="days")
    with pytest.raises(hw.DataError, match=r"days.*years"):
        hw.compare(hw.CoxHDS(), days, samples.cohort(samples.table(1), time_unit="years"))
    with pytest.raises(hw.DataError, match="same weight="):
        hw.compare(hw.CoxHDS(), days, samples.cohort(TABLE, weight="w"))
    late = samples.table(1).assign(time=lambda frame: frame["time"] + 100)
    with pytest.raises(hw.DataError, match="well followed at different times"):
        hw.compare(hw.CoxHDS(), days, samples.cohort(late))
