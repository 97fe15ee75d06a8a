"""Automatic strips see only the marker's ranks."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm, rankdata

import hds_widgets as hw
from hds_widgets.core.bandwidths import Normalised
from hds_widgets.core.resampling import resample
from hds_widgets.hazard.strips import bandwidth_selection
from hds_widgets.hazard.strips.kernel_hazard import hazard_map, strip_at
from hds_widgets.measures.information.hazard_ratios import terms_by_box
from hds_widgets.survival.normal_scores import normal_scores, normalised
from hds_widgets.survival.score import marker_axis, score

from .. import samples, slow

KINDS = [hw.NonparametricHDS, hw.GraphicalHDS]
TIMES = np.array([0.25, 0.5, 0.9])


def plain_and_skewed(frame, build=samples.cohort):
    return build(frame), build(frame.assign(m=np.exp(2 * frame["m"])))


def strips_of(cohort, width="auto"):
    return bandwidth_selection.strips_for(cohort, width, "auto", "epanechnikov")


def test_normal_scores_are_those_of_weighted_mid_ranks():
    cohort = samples.cohort(samples.table(tied=True))
    cohort = resample(cohort, np.random.default_rng(0).integers(3, size=70).astype(float))
    repeated = np.sort(np.repeat(score(cohort), cohort.rows.weight.astype(int)))
    expected = norm.ppf((np.unique(rankdata(repeated)) - 0.5) / len(repeated))
    assert_allclose(normal_scores(cohort), expected, atol=1e-12)


def test_negating_the_marker_negates_its_normal_scores():
    frame = samples.table(tied=True)
    up, down = (normal_scores(samples.cohort(frame.assign(m=s * frame["m"]))) for s in (1, -1))
    assert_array_equal(up, -down[::-1])


@pytest.mark.parametrize("kind", KINDS)
def test_bilirubin_reads_as_its_logarithm(kind):
    raw, logged = (kind().fit(hw.datasets.pbc(one)) for one in (["bili"], "log(bili)"))
    assert_allclose(raw.curve().estimate, logged.curve().estimate, rtol=1e-9)
    assert raw.curve([1100]).estimate.item() > 2.6


@pytest.mark.parametrize(
    ("frame", "build"),
    [
        (samples.table(n=200, tied=True), samples.cohort),
        (samples.visit_rows(n=100), samples.row_cohort),
        pytest.param(samples.table(n=4000), samples.cohort, marks=pytest.mark.slow),
    ],
    ids=["tied", "visits", "large"],
)
def test_an_increasing_transformation_changes_nothing(frame, build):
    cohorts = plain_and_skewed(frame, build)
    for kind in KINDS:
        assert_allclose(*(kind().fit(one).values(TIMES) for one in cohorts), rtol=1e-6)
    assert_allclose(*(terms_by_box(strips_of(one), 0) for one in cohorts), atol=1e-6)
    assert_allclose(
        *(bandwidth_selection.surrounding_scores(one, "epanechnikov").likelihood for one in cohorts)
    )
    blind = (
        hw.NonparametricHDS(*bandwidth_selection.blind_bandwidths(one)).fit(one) for one in cohorts
    )
    assert_allclose(*(fitted.values(TIMES) for fitted in blind), rtol=1e-6)


def test_normalised_strips_by_definition():
    frame = samples.table(seed=3)
    scores = norm.ppf((rankdata(frame["m"]) - 0.5) / len(frame))
    _, cohort = plain_and_skewed(frame)
    spread = np.ptp(score(normalised(cohort))) / np.ptp(scores)
    assert_allclose(
        hw.NonparametricHDS(Normalised(0.5 * spread), 0.4).fit(cohort).values(TIMES),
        slow.nonparametric_hds(slow.Data.of(frame.assign(m=scores)), TIMES, 0.5, 0.4),
    )


def test_a_normal_marker_keeps_its_units_despite_an_outlier():
    frame = samples.table(n=2000)
    frame["m"] = 10 * frame["m"] + 100
    frame.loc[0, "m"] = 1e9
    assert_allclose(strips_of(samples.cohort(frame), Normalised(5)).edges(100), [95, 105], atol=1)


@pytest.mark.parametrize("cut", [0, 1.5], ids=["common", "rare"])
def test_a_binary_marker_keeps_its_gap(cut):
    frame = samples.table(n=200)
    cohort = samples.cohort(frame.assign(m=3.0 * (frame["m"] > cut)))
    assert np.diff(marker_axis(normalised(cohort)).values) == pytest.approx(3)


def test_a_resample_may_hold_one_marker_value():
    cohort = samples.cohort(samples.table().assign(m=lambda frame: 1.0 * (frame.index == 0)))
    drawn = resample(cohort, 1.0 * (cohort.subject_labels != 0))
    assert_allclose(hw.NonparametricHDS(Normalised(0.5), 0.4).fit(drawn).values(TIMES), 1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_chosen_bandwidths_reproduce_the_fit(kind):
    _, cohort = plain_and_skewed(samples.table(n=200))
    fitted = kind().fit(cohort)
    for again in (
        kind(fitted.marker_bandwidth_, fitted.time_bandwidth_),
        pickle.loads(pickle.dumps(fitted.frozen())),
        eval(repr(fitted.frozen()), {**vars(hw), "Normalised": Normalised}),
    ):
        assert_array_equal(again.fit(cohort).values(TIMES), fitted.values(TIMES))
    assert all(isinstance(probe.marker_bandwidth, Normalised) for probe, _ in fitted.bias_probes())


def test_intervals_hardly_depend_on_the_markers_scale():
    raw, logged = (
        hw.bootstrap(hw.NonparametricHDS(), hw.datasets.pbc(one), [1100], replicates=60, workers=1)
        for one in (["bili"], "log(bili)")
    )
    assert_allclose([raw.lower, raw.upper], [logged.lower, logged.upper], rtol=0.05)


@pytest.mark.parametrize("rule", ["likelihood", "schoenfeld"])
def test_the_dissertations_rules_stay_on_the_raw_scale(rule):
    cohort = hw.datasets.pbc(["bili"])
    width = hw.NonparametricHDS(rule).fit(cohort).marker_bandwidth_
    assert type(width) is float and width in bandwidth_selection.candidates(cohort)[0]


def test_strips_take_their_centres_in_the_datas_units():
    cohorts = plain_and_skewed(samples.table(n=300))
    centres = [marker_axis(one).values[[20, 150, 280]] for one in cohorts]
    surfaces = [
        hw.ConditionalHazard().fit(one).surface(at, TIMES).to_numpy()
        for one, at in zip(cohorts, centres, strict=True)
    ]
    assert_allclose(*surfaces)
    assert_allclose(hazard_map(strips_of(cohorts[1]), centres[1], TIMES), surfaces[0])
    assert_allclose(
        hw.ConditionalHazard(centres[1][1]).fit(cohorts[1]).values(TIMES), surfaces[0][1]
    )


@pytest.mark.parametrize("width", ["auto", 0.7, hw.Nearest(40)], ids=repr)
def test_a_strip_holds_those_between_its_edges(width):
    _, cohort = plain_and_skewed(samples.table(n=300))
    strips, marker = strips_of(cohort, width), score(cohort)
    for centre in (-50, 0, 0.3, marker[7], 12, marker.max(), 1e6):
        low, high = strips.edges(centre)
        inside = (low - 1e-9 <= marker) & (marker <= high + 1e-9)
        assert low < centre < high
        assert strip_at(strips, centre).size == inside.sum()


def test_a_strip_far_outside_the_data_is_empty(pbc):
    assert set(hw.ConditionalHazard(50).fit(pbc).curve([100]).note) == {
        "nobody in the strip is at risk"
    }


def test_a_scaled_bandwidth_stays_normalised():
    width = Normalised(0.5)
    assert {repr(one) for one in (width * 2, 2 * width, width / 0.5)} == {"Normalised(1.0)"}
    assert_array_equal(width * np.array([1, 2]), [0.5, 1])


def test_bad_normalised_bandwidths_are_refused(pbc):
    with pytest.raises(ValueError, match="positive number"):
        hw.NonparametricHDS(Normalised(0)).fit(pbc)
    with pytest.raises(ValueError, match="only a marker bandwidth"):
        hw.NonparametricHDS(0.5, Normalised(400)).fit(pbc)
