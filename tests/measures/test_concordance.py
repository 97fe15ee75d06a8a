"""The concordance index against R, lifelines, scikit-survival, and every pair listed by definition."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw

from .. import samples

VETERAN = hw.datasets.table("veteran").assign(
    m=lambda f: -f["karno"],
    w=lambda f: np.where(f["trt"] == 1, 1, 3),
    entry=lambda f: np.floor(f["time"] * (f["age"] % 3) / 4),
)
UNO = {"horizon": 200.5, "method": "uno"}


def pbc_by(*markers):
    return hw.Cohort(
        hw.datasets.table("pbc")[:312],
        time="time",
        event="status",
        event_value=2,
        competing_value=[],
        markers=list(markers),
    )


def values(result):
    return result.estimate, result.se


@pytest.mark.parametrize(
    ("design", "options", "expected"),
    [
        ({}, {}, (0.7092798728, 0.02255871719)),
        ({}, UNO, (0.7046742618, 0.02320493526)),
        ({"weight": "w"}, {}, (0.7299863349, 0.02405938111)),
        ({"weight": "w"}, UNO, (0.7286009133, 0.0248948875)),
        ({"strata": "celltype"}, {}, (0.6949411252, 0.02531737368)),
        ({"strata": "celltype"}, UNO, (0.6919695072, 0.02666157432)),
        ({"start": "entry"}, {}, (0.6516158818, 0.02509937151)),
    ],
)
def test_rs_values_with_many_ties(design, options, expected):
    cohort = hw.Cohort(VETERAN, time="time", event="status", markers=["m"], **design)
    assert_allclose(values(hw.concordance(cohort, **options)), expected, rtol=1e-8)


def test_rs_values_on_pbc():
    bilirubin = pbc_by("bili")
    assert_allclose(values(hw.concordance(bilirubin)), (0.7939552746, 0.01965116693), rtol=1e-8)
    uno = hw.concordance(bilirubin, 3000.5, method="uno")
    assert_allclose(values(uno), (0.7623053998, 0.02383825623), rtol=1e-8)
    gain = hw.concordance(bilirubin, against=pbc_by("age"))
    assert_allclose(values(gain), (0.1685602272, 0.03353800429), rtol=1e-8)
    assert gain.upper - gain.estimate == pytest.approx(1.959964 * gain.se)


@pytest.mark.slow
def test_scikit_survivals_values_for_a_forest():
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.metrics import concordance_index_censored, concordance_index_ipcw
    from sksurv.util import Surv

    old, new = samples.table(1, 200), samples.table(2, 200)
    outcomes = [Surv.from_dataframe("event", "time", one) for one in (old, new)]
    forest = RandomSurvivalForest(10, random_state=0).fit(old[["m", "z"]], outcomes[0])
    cohort = hw.external_score(samples.cohort(new, ["m", "z"]), forest)
    risks = forest.predict(new[["m", "z"]])
    harrell = concordance_index_censored(new["event"], new["time"], risks)[0]
    uno = concordance_index_ipcw(outcomes[1], outcomes[1], risks, tau=1)[0]
    assert hw.concordance(cohort).estimate == pytest.approx(harrell)
    assert hw.concordance(cohort, 1, method="uno").estimate == pytest.approx(uno)


def test_by_hand():
    """The events at 1, 3 and 4 outscore 4 of 5, 3 of 3 and 0 of 2."""
    cohort = samples.cohort(samples.data_a())
    result = hw.concordance(cohort)
    assert (result.estimate, hw.concordance(cohort, 3).estimate) == pytest.approx((7 / 10, 7 / 8))
    assert np.isnan(result.lower) and "fewer than 5" in repr(result)


def every_design(seed, late):
    random, n = np.random.default_rng(seed), 60
    time = random.integers(1, 12, n)
    return pd.DataFrame({
        "time": time, "status": random.choice([0, 1, 1, 2], n), "m": random.integers(0, 9, n),
        "entry": late * random.integers(0, time) * (random.random(n) < 0.3),
        "w": random.choice([1.0, 2.5], n), "site": random.choice(["a", "b"], n),
    })  # fmt: skip


def of(frame, marker="m"):
    design = {"start": "entry", "weight": "w", "strata": "site", "competing_value": 2}
    return hw.Cohort(frame, time="time", event="status", event_value=1, markers=[marker], **design)


def listed(frame, horizon, method, controls):
    """The estimate and its standard error, from a table of all the pairs."""
    time, status, m, entry, w, site = (frame[name].to_numpy() for name in frame)
    observed = np.ones(len(frame))
    for i in range(len(frame) * (method == "uno")):
        own = site == site[i]

        def at_risk(t, own=own):
            return w[own & (entry < t) & (t <= time)].sum()

        earlier = np.unique(time[own & (time < time[i])])
        survival = np.prod(
            [1 - w[own & (time == t) & (status > 0)].sum() / at_risk(t) for t in earlier]
        )
        observed[i] = at_risk(time[i]) / (w[own].sum() * survival)
    weight = np.zeros((len(frame), len(frame)))
    for i, j in product(np.flatnonzero((status == 1) & (time <= horizon)), range(len(frame))):
        if site[i] != site[j]:
            continue
        if entry[j] < time[i] and (time[j] > time[i] or (time[j] == time[i] and status[j] != 1)):
            weight[i, j] = w[i] * w[j] / observed[i] ** 2
        elif status[j] == 2 and time[j] < time[i] and controls == "non_cases":
            weight[i, j] = w[i] * w[j] / (observed[i] * observed[j])
    credit = (np.sign(m[:, None] - m) + 1) / 2
    estimate = (weight * credit).sum() / weight.sum()
    residuals = weight * (credit - estimate) / weight.sum()
    return estimate, np.linalg.norm(residuals.sum(axis=0) + residuals.sum(axis=1))


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("controls", ["non_cases", "event_free"])
@pytest.mark.parametrize("method", ["harrell", "uno"])
def test_against_every_pair_listed(method, controls, late):
    for seed in range(3):
        frame = every_design(seed, late)
        result = hw.concordance(of(frame), 8, method=method, controls=controls)
        assert_allclose(values(result), listed(frame, 8, method, controls))


def test_row_order_units_and_the_markers_scale_do_not_matter():
    frame = every_design(5, late=True)
    other = frame.sample(frac=1, random_state=0).assign(
        time=lambda f: 7 * f["time"],
        entry=lambda f: 7 * f["entry"],
        m=lambda f: np.exp(f["m"]),
        w=lambda f: 30 * f["w"],
    )
    first, second = (
        hw.concordance(of(one), at, method="uno") for one, at in ((frame, 8), (other, 56))
    )
    assert_allclose(values(first), values(second))


def test_visits_that_change_nothing_change_nothing():
    frame = samples.table(n=80).assign(id=np.arange(80), start=0.0)
    early = frame.assign(time=frame["time"] / 2, event=False)
    split = samples.row_cohort(
        pd.concat([early, frame.assign(start=early["time"])], ignore_index=True)
    )
    for method in ("harrell", "uno"):
        results = (hw.concordance(one, 1, method=method) for one in (samples.cohort(frame), split))
        assert_allclose(*map(values, results))


def test_updated_markers_are_judged_at_each_cases_time():
    frame = samples.visit_rows()
    credits = [
        (np.sign(case.m - other.m) + 1) / 2
        for case in frame[frame["event"].astype(bool)].itertuples()
        for other in frame.itertuples()
        if other.start < case.time <= other.time and not (other.event and other.time == case.time)
    ]
    assert hw.concordance(samples.row_cohort(frame)).estimate == pytest.approx(np.mean(credits))


def test_a_difference_pairs_subjects_whatever_their_order():
    frame = samples.table(tied=True).assign(id=np.arange(70))
    new, old = (samples.cohort(frame, name, subject="id") for name in "mz")
    shuffled = samples.cohort(frame.sample(frac=1, random_state=1), "z", subject="id")
    assert_allclose(*(values(hw.concordance(new, against=one)) for one in (old, shuffled)))
    same = hw.concordance(new, against=new)
    assert (same.estimate, same.lower, same.upper) == (0, 0, 0)
    with pytest.raises(hw.DataError, match="same subjects"):
        hw.concordance(new, against=samples.cohort(frame[1:], subject="id"))


def test_direction_certainty_and_saving(tmp_path):
    frame = samples.table()
    backwards = hw.concordance(samples.cohort(frame.assign(m=-frame["m"])))
    assert backwards.estimate == pytest.approx(1 - hw.concordance(samples.cohort(frame)).estimate)
    assert "negate it" in backwards.note
    perfect = hw.concordance(samples.cohort(frame.assign(m=-frame["time"])))
    assert perfect.estimate == 1 and np.isnan(perfect.lower)
    saved = pd.read_csv(hw.save_table(backwards, tmp_path / "c.csv"))
    assert saved["estimate"][0] == pytest.approx(backwards.estimate)


def test_with_several_markers_a_competing_cause_enters_the_ranking():
    frame = samples.table(n=400).assign(status=lambda f: f["event"] * (1 + (f["z"] > 0.5)))
    arguments = {"time": "time", "event": "status", "event_value": 1, "competing_value": 2}
    cohort = hw.Cohort(
        frame.assign(z=frame["z"] + frame["m"].to_numpy()[::-1]), **arguments, markers=["m", "z"]
    )
    ranked, by_score = hw.concordance(cohort, 1), hw.concordance(hw.fixed_score(cohort), 1)
    assert ranked.estimate > by_score.estimate and "predicted cumulative" in ranked.definition


def test_refusals(pbc):
    unsettled = hw.Cohort(
        hw.datasets.table("pbc"), time="time", event="status", event_value=2, markers=["age"]
    )
    for call, words in [
        (lambda: hw.concordance(pbc, method="somers"), "Choose from harrell"),
        (lambda: hw.concordance(pbc, [365, 730]), "one time"),
        (lambda: hw.concordance(pbc, 1), "later horizon"),
        (lambda: hw.concordance(unsettled), "competing_value"),
        (
            lambda: hw.concordance(hw.datasets.pbc_longitudinal().with_competing("transplant")),
            "event_free",
        ),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
