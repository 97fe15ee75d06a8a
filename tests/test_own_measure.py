"""A class that declares itself reaches the explorer, the figures and the report."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from traitlets import TraitError

import hds_widgets as hw
from hds_widgets.analysis import cases_and_controls, methods_text
from hds_widgets.analysis.scene import scene_of
from hds_widgets.core.risk_sets import risk_sets
from hds_widgets.measures.catalog import other_measures
from hds_widgets.measures.registry import NAMED
from hds_widgets.survival.score import score

from . import samples

COHORT = samples.cohort(samples.table(n=120))


@pytest.fixture
def mean_score():
    class MeanScore(hw.Estimator):
        name = "mean_score"
        label = measure = "Mean <score>"
        methods = "as a plain mean"
        references = ("A textbook.",)

        def refusal(self, cohort):
            return "It needs baseline markers." * cohort.has_updates

        def _fit(self, cohort):
            self._sums = risk_sets(cohort).sum_of(np.array([score(cohort), score(cohort) ** 0]))

        def _estimate(self, times, with_se):
            return hw.Estimate(np.divide(*self._sums(times)))

    yield MeanScore
    NAMED.remove(MeanScore)


@pytest.fixture
def window_hds():
    class WindowHDS(hw.HDSEstimator):
        name, label = "window", "Window"

        def __init__(self, time_bandwidth="auto"):
            self.time_bandwidth = time_bandwidth

        def automatic_bandwidths(self, cohort):
            return {"time_bandwidth": 0.25}

        def _fit(self, cohort):
            self.time_bandwidth_ = 0.25 if self.time_bandwidth == "auto" else self.time_bandwidth

        def _estimate(self, times, with_se):
            return hw.Estimate(np.full(len(times), 1 + self.time_bandwidth_))

    yield WindowHDS
    NAMED.remove(WindowHDS)


def test_a_measure_is_offered_under_every_definition(mean_score):
    explorer = hw.explore(COHORT, measure="mean_score", band="none")
    for definition in ("cumulative/dynamic", "incident/dynamic"):
        explorer.definition = definition
        (curve,) = cases_and_controls.measure_curves(explorer.scene)
        assert_array_equal(curve.estimate, mean_score().fit(COHORT).curve().estimate)
    with pytest.raises(TraitError, match="auc, slope, brier, hds, mean_score"):
        explorer.measure = "median_score"
    explorer.close()
    assert hw.figure(COHORT, "measure", measure="mean_score").axes[0].get_ylabel() == "Mean <score>"


def test_its_methods_text_and_its_refusal_are_its_own(mean_score):
    scene = scene_of(COHORT, measure="mean_score")
    assert "Mean <score>, was estimated as a plain mean." in methods_text.paragraph(scene)
    assert methods_text.references(scene)[-1] == "A textbook."
    visits = samples.row_cohort(samples.visit_rows())
    with pytest.raises(hw.DataError, match="It needs baseline markers"):
        hw.figure(visits, "measure", measure="mean_score")


def test_an_hds_estimator_gets_the_sliders_that_it_takes(window_hds):
    explorer = hw.explore(COHORT, estimator="window", band="none")
    assert explorer.time_bandwidth == 0.25
    explorer.time_bandwidth, explorer.marker_bandwidth = 0.5, 0.3
    assert set(explorer.curve.estimate) == {1.5}
    assert "estimator = WindowHDS(time_bandwidth=0.5)" in explorer.code()
    explorer.close()


@pytest.mark.slow
def test_both_reach_the_report(mean_score, window_hds, tmp_path):
    page = hw.report(COHORT, tmp_path / "a.html", estimator="window", measure="mean_score")
    text = page.read_text("utf-8")
    assert "carry 1.25 times" in text and "Mean &lt;score&gt;" in text
    assert "Not available" not in text


def define(**members):
    return type("Mine", (hw.Estimator,), {"_fit": lambda self, cohort: None, **members})


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"name": "mine"}, "Add label"),
        ({"name": "smooth", "label": "Mine"}, "is SmoothHDS's. Give Mine another"),
        ({"name": "auc", "label": "Mine"}, "Give Mine another"),
        ({"name": "mine", "label": "Mine", "__init__": lambda self, w: None}, "Give w a default"),
    ],
)
def test_a_faulty_declaration_is_refused_at_once(members, message):
    before = list(NAMED)
    with pytest.raises(TypeError, match=message):
        define(**members)
    assert before == NAMED


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, r"Write Mine._estimate"),
        ({"_estimate": lambda self, times, with_se: times}, r"must return Estimate\(values\)"),
        ({"_estimate": lambda self, times, with_se: hw.Estimate(times[1:])}, "one value for each"),
        ({"__init__": lambda self, w=1: None}, "Add self.w = w"),
    ],
)
def test_a_slip_in_its_methods_names_the_remedy(members, message):
    with pytest.raises((TypeError, NotImplementedError), match=message):
        define(**members)().clone().fit(COHORT).curve()


def test_a_class_defined_again_replaces_itself():
    define(name="mine", label="First")
    second = define(name="mine", label="Second", menu_order=5)
    assert other_measures()["mine"] is second
    NAMED.remove(second)
    assert "mine" not in other_measures()


def test_a_measure_may_take_its_sums_from_the_rows(mean_score):
    # The first release's guide showed this way, and a class without a name.
    class FromRows(hw.Estimator):
        def _fit(self, cohort):
            self._total = cohort.rows.risk_sum(cohort.rows.weight * score(cohort))

        def _estimate(self, times, with_se):
            return hw.Estimate(self._total(times) / self.cohort_.rows.at_risk(times))

    one, other = (
        hw.bootstrap(kind(), COHORT, [0.5], replicates=9) for kind in (FromRows, mean_score)
    )
    assert_array_equal([one.estimate, one.se], [other.estimate, other.se])
