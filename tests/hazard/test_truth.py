"""The default estimator against known truths; ``benchmarks/surface.py`` has the long studies."""

import numpy as np
import pandas as pd
import pytest

import hds_widgets as hw
from hds_widgets.hazard.surface.dependence import dependence_p_value

from .. import laws, samples

pytestmark = pytest.mark.slow


def errors(law, n, count):
    curves = [hw.SmoothHDS().fit(law.sample(n, seed)).curve(law.times) for seed in range(count)]
    return np.log([[one.estimate, one.lower, one.upper] for one in curves] / law.hds).transpose(
        1, 0, 2
    )


@pytest.mark.parametrize("name", [*laws.SIGNALS, *laws.NOISE, *laws.DESIGNS])
def test_bias_and_coverage(name):
    estimate, lower, upper = errors(laws.LAWS[name], 500, 100)
    allowed = {"step": 0.10, "noise": 0.03}.get(name, 0.06)
    assert np.abs(estimate.mean(axis=0)).max() < allowed
    assert ((lower <= 1e-9) & (upper >= -1e-9)).mean(axis=0).min() >= 0.9
    assert np.median(upper - lower) < 0.5


@pytest.mark.parametrize("name", ["step", "normal", "eight periods"])
def test_it_converges(name):
    assert np.abs(errors(laws.LAWS[name], 100_000, 2)[0].mean(axis=0)).max() < 0.02


@pytest.mark.parametrize("name", ["normal", "U-shaped", "step", "noise"])
def test_information(name):
    law = laws.LAWS[name]
    values = [hw.MutualInformation().fit(law.sample(500, seed)).extrapolated_ for seed in range(60)]
    assert np.mean(values) == pytest.approx(law.information, rel=0.1, abs=0.01)


def test_the_test_keeps_its_level_and_finds_the_u():
    def rejected(name, count):
        cohorts = (laws.LAWS[name].sample(150, seed) for seed in range(count))
        return np.mean([dependence_p_value(cohort) < 0.05 for cohort in cohorts])

    assert 0.03 < rejected("noise", 600) < 0.07
    assert rejected("U-shaped", 30) == 1


def test_twenty_noise_markers_do_not_look_predictive():
    fits = [hw.SmoothHDS().fit(samples.noise_on_pbc(seed)) for seed in range(200)]
    curves = [fitted.curve([500, 1500, 2500]) for fitted in fits]
    assert np.mean([curve.estimate for curve in curves]) < 1.08
    assert np.mean([curve.lower > 1 for curve in curves]) <= 0.05
    assert np.mean([fitted.p_value_ < 0.05 for fitted in fits]) <= 0.1


def test_a_modest_marker_with_few_events_is_not_called_useless():
    law = laws.Law(lambda t, z: 0.035 * np.exp(0.5 * z), lambda z: np.exp(1.3 * z), shares=(0.05,))
    cohort = law.sample(1360, 3)
    fitted = hw.SmoothHDS().fit(cohort)
    assert 100 < cohort.n_events < 130
    assert fitted.values(law.times) == pytest.approx(law.hds, abs=0.15)
    assert fitted.p_value_ < 0.001 and hw.MutualInformation().fit(cohort).lower_ > 0
    test = hw.permutation_test(hw.NonparametricHDS(), cohort, [], replicates=99, progress=False)
    assert test.p_value <= 0.02


def two_groups(time, event):
    return samples.cohort(
        pd.DataFrame({"time": time, "event": event, "m": np.arange(len(time)) % 2})
    )


def test_an_effect_in_one_year_stays_in_that_year():
    chance = np.full((6000, 4), 0.1)
    chance[:, 1] = np.tile([0.05, 0.4], 3000)
    hit = np.random.default_rng(0).random(chance.shape) < chance
    cohort = two_groups(np.where(hit.any(axis=1), hit.argmax(axis=1) + 1, 4), hit.any(axis=1))
    hazard, alive = -np.log([0.95, 0.6]), np.array([0.95, 0.6]) / 1.55
    truth = [1, alive @ hazard**2 / (alive @ hazard) ** 2, 1]
    curve = hw.SmoothHDS().fit(cohort).curve([1, 2, 3])
    assert (curve.lower <= truth).all() and (truth <= curve.upper).all()


def test_a_group_without_events_discriminates():
    time = np.where(np.arange(500) % 2, np.random.default_rng(0).exponential(5, 500), 9)
    curve = hw.SmoothHDS().fit(two_groups(np.minimum(time, 1), time < 1)).curve([0.5])
    assert 1.5 < curve.lower[0] < 1 + np.exp(0.1) < curve.upper[0]


def test_a_common_visit_shows_as_a_jump_in_a_large_cohort():
    random, alive, visits = np.random.default_rng(0), np.arange(30_000), []
    for start in range(3):
        m = random.normal(size=len(alive))
        wait = random.exponential(5 * np.exp(-m))
        columns = {"id": alive, "start": start, "time": start + np.minimum(wait, 1), "m": m}
        visits.append(pd.DataFrame(columns).assign(event=wait < 1))
        alive = alive[wait >= 1]
    hazard = 0.2 * np.exp(laws.Z)
    shares = laws.MASS * np.exp(-np.outer([0.95, 0.05], hazard))
    truth = shares @ hazard**2 * shares.sum(axis=1) / (shares @ hazard) ** 2
    fitted = hw.SmoothHDS().fit(samples.row_cohort(pd.concat(visits, ignore_index=True)))
    assert fitted.values(np.array([0.95, 1.05])) == pytest.approx(truth, rel=0.05)


def test_no_estimate_without_events_to_rest_on():
    frame = samples.table(n=500)
    early = frame.assign(event=frame["event"] & (frame["time"] < 0.2))
    curve = hw.SmoothHDS().fit(samples.cohort(early)).curve([0.2, 2])
    assert curve.note.tolist() == ["", "no events near this time"]
    two = frame.assign(event=frame["time"].rank() <= 2)
    assert set(hw.SmoothHDS().fit(samples.cohort(two)).curve().note) == {"too few events"}
    assert not hw.figure(samples.cohort(two)).axes[0].collections


def test_coarse_times():
    scenario = hw.scenarios.ProportionalHazards(censoring=0)
    frame = scenario.frame(20_000).assign(m=lambda f: f["marker1"] + f["marker2"])
    coarse = samples.cohort(frame.assign(time=np.ceil(frame["time"] * 10) / 10))
    assert hw.SmoothHDS().fit(coarse).values(np.array([0.5])) == pytest.approx(1.416, abs=0.03)
