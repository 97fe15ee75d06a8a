"""Whether a conclusion survives other choices: the numbers, and each answer."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.analysis.robustness import Robustness, answer
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts.catalog import PICTURES, finished

from .. import samples

COHORT = samples.cohort(samples.table(n=150))
TIME = 0.4


def at(estimator):
    return estimator.fit(COHORT).values([TIME])[0]


def test_each_dot_is_the_estimate_of_its_own_choice():
    scene = scene_of(COHORT, time=TIME, time_bandwidth=0.1)
    chart = finished(scene, "robustness")
    own, widths, others, _, theirs, _, interval, _ = chart.marks
    here = hw.SmoothHDS("auto", 0.1).fit(COHORT).curve([TIME])
    assert_allclose([*own.x, *interval.x], [*here.estimate, *here.lower, *here.upper])
    automatic = hw.SmoothHDS().fit(COHORT)
    pairs = product(
        *np.outer([automatic.marker_bandwidth_, automatic.time_bandwidth_], [0.5, 1, 2])
    )
    assert_allclose(widths.x, [at(hw.SmoothHDS(*pair)) for pair in pairs])
    named = {chart.y.names[line]: value for line, value in zip(others.y, others.x, strict=True)}
    assert len(named) == 6
    assert_allclose([named["Cox"], named["Graphical"]], [at(hw.CoxHDS()), at(hw.GraphicalHDS())])
    assert hw.CoxHDS().fit(COHORT).curve([TIME]).lower[0] in theirs.x
    assert f"{widths.x.min():.2f} to" in chart.caption


@pytest.mark.parametrize(("estimator", "count"), [("cox", 0), ("local_cox", 3)])
def test_only_the_bandwidths_that_an_estimator_has_are_varied(estimator, count):
    chart = finished(scene_of(COHORT, time=TIME, estimator=estimator), "robustness")
    assert len(chart.marks[1].x) == count
    assert (
        ("Other bandwidths" in chart.y.names) == ("half to twice" in chart.caption) == bool(count)
    )


@pytest.mark.slow
def test_a_resampled_interval_is_waited_for():
    scene = scene_of(COHORT, time=TIME, estimator="risk_set")
    scene.view.replicates = 40
    band = hw.bootstrap(scene.view.estimator(), COHORT, [TIME], replicates=40, progress=False)
    assert f"(95% CI {band.lower[0]:.2f}" in finished(scene, "answer").text
    assert PICTURES["answer"].describe(replace(scene, time=0.3)).lead == "Resampling…"


def interval(estimate, lower=np.nan, upper=np.nan):
    parts = {"estimate": estimate, "lower": lower, "upper": upper}
    curve = hw.SmoothHDS().fit(COHORT).curve([TIME])
    return replace(curve, **{name: np.array([value]) for name, value in parts.items()})


SHOWN, NOT_SHOWN, NEAR = (2, 1.5, 3), (2, 0.9, 3), [1.8, 2.2]


@pytest.mark.parametrize(
    ("own", "contrary", "widths", "cox", "words"),
    [
        (SHOWN, SHOWN, NEAR, (2.5,), "Yes. At time 0.4 every estimate is above 1 and inside"),
        (SHOWN, SHOWN, NEAR, (4, 3, 5), "size depends on the estimator:"),
        (SHOWN, SHOWN, [1.4, 2.2], (np.nan,), "size depends on the bandwidths:"),
        (SHOWN, SHOWN, NEAR, (np.nan,), "Left out as without an estimate there: Cox."),
        (SHOWN, NOT_SHOWN, NEAR, SHOWN, "but with some other bandwidths it does not"),
        (SHOWN, SHOWN, NEAR, (1.4, 1.004, 3), "No. At time 0.4 your interval lies above 1, but with Cox it"),
        (SHOWN, SHOWN, NEAR, (1.6, 0.9, 1.9), "No. At time 0.4 your interval lies above 1, but with Cox it"),
        (SHOWN, SHOWN, NEAR, (2, 0.9, 4), "inside your interval, although with Cox the interval reaches 1"),
        (NOT_SHOWN, SHOWN, NEAR, SHOWN, "but with some other bandwidths and Cox it lies above"),
        (SHOWN, SHOWN, NEAR, (1.004,), "No. At time 0.4 not every choice"),
        (NOT_SHOWN, NOT_SHOWN, NEAR, (2.5,), "No discrimination is shown."),
        ((2,), (2,), NEAR, (2.5,), "It cannot be told."),
        (SHOWN, SHOWN, [], (np.nan,), "no other choice gives an estimate"),
    ],
)  # fmt: skip
def test_each_answer(own, contrary, widths, cox, words):
    found = Robustness(
        interval(*own), np.array(widths), interval(*contrary), {"Cox": interval(*cox)}
    )
    assert words in " ".join(answer(scene_of(COHORT).view, TIME, found))


def test_a_real_marker_survives_and_noise_shows_nothing(pbc):
    assert finished(scene_of(pbc), "answer").lead == "Yes."
    assert finished(scene_of(pbc, shuffle=True), "answer").lead == "No discrimination is shown."
    assert "only 13 at risk" in finished(scene_of(pbc, time=4191), "answer").text


@pytest.mark.slow
def test_an_estimator_that_agrees_but_is_less_sure_does_not_overturn_the_conclusion():
    from lifelines.datasets import load_rossi

    found = finished(
        scene_of(hw.Cohort(load_rossi(), time="week", event="arrest", markers="prio")), "answer"
    )
    assert found.lead == "Yes." and "Local Cox the interval reaches 1" in found.text


def test_what_a_cox_model_misses_does_not_survive_and_does_not_count_against_the_default():
    random = np.random.default_rng(0)
    marker = random.normal(size=500)
    frame = {"m": marker, "time": random.exponential(np.exp(-np.abs(1.5 * marker))), "event": 1}
    u_shaped = samples.cohort(pd.DataFrame(frame))
    cox = finished(scene_of(u_shaped, estimator="cox"), "answer")
    assert (
        cox.lead == "No." and "with Smooth it lies above" in cox.text and "SmoothHDS" in cox.warning
    )
    smooth = finished(scene_of(u_shaped), "answer")
    assert smooth.lead in ("Yes.", "Partly.") and "in doubt for these data: Cox" in smooth.text
