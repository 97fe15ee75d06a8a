"""The strip estimators under competing causes, sampling weights and strata: by definition."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.strata import case_shares
from hds_widgets.data.arrays import divide
from hds_widgets.hazard.strips import bandwidth_selection
from hds_widgets.hazard.strips.kernel_hazard import marginal_hazards, strip_at

from .. import samples, slow
from ..charts.test_descriptions import described

TIMES, BM, BT = np.array([0.15, 0.35, 0.6]), 0.6, 0.45
ALL = {"competing_value": 2, "weight": "w", "strata": "s"}


def table(seed=0, n=80):
    random = np.random.default_rng(seed)
    m, s = random.normal(size=n), random.integers(0, 2, n)
    times = random.exponential([np.full(n, 3), np.exp(-0.8 * m - 0.5 * s), 2 * np.exp(-m)])
    status = times.argmin(axis=0)
    w = random.integers(1, 4, n) * np.where(status == 1, 1, 2) * (1 + s)
    return pd.DataFrame(
        {"time": times.min(axis=0), "status": status, "event": status == 1, "m": m, "s": s, "w": w}
    )


def cohort(frame, competing_value=(), **design):
    design = {"competing_value": competing_value or [], "event_value": 1, **design}
    return hw.Cohort(frame, time="time", event="status", markers=["m"], **design)


def information(corrected=True):
    return hw.MutualInformation(BM, BT, bias_correction=corrected, method="strips")


def results(cohort, corrected=True):
    kinds = hw.NonparametricHDS, hw.GraphicalHDS
    curves = [kind(BM, BT, bias_correction=corrected).fit(cohort).values(TIMES) for kind in kinds]
    fitted = information(corrected).fit(cohort)
    return np.append([*curves, fitted.values(TIMES)], fitted.extrapolated_)


def corrected_steps(d, members):
    """Each case counts in its own risk set at the typical weight there."""
    steps = np.zeros(len(d.cases))
    for place, e in enumerate(d.cases):
        if members[e]:
            w = d.w[members & d.at_risk(d.stop[e])]
            steps[place] = d.w[e] / (w.sum() - d.w[e] + w @ w / w.sum())
    return steps


def nonparametric(frame, weight=None, corrected=True):
    d = slow.Data.of(frame, weight=weight)
    any_cause = slow.Data.of(frame.assign(event=frame["status"] > 0), weight=weight)
    strips = [d.strip(centre, BM) for centre in d.m]
    plain, steadied, leaving = (
        np.array([steps(data, strip) for strip in strips])
        for steps, data in ((slow.steps, d), (corrected_steps, d), (slow.steps, any_cause))
    )
    values = []
    for t in TIMES:
        share = d.w * np.exp(-leaving @ (d.stop[any_cause.cases] <= t))
        a, b = np.array([plain, steadied]) * slow.kernel((d.stop[d.cases] - t) / BT)
        if not corrected:
            values.append(slow.hds(a.sum(axis=1), share))
            continue
        share = share * [(strip & d.at_risk(t)).any() for strip in strips]
        top = share @ (a.sum(axis=1) * b.sum(axis=1) - (a * b).sum(axis=1)) * share.sum()
        values.append(top / ((share @ a).sum() ** 2 - ((share @ a) ** 2).sum()))
    return np.array(values)


def case_ratios(frame):
    d, ratios = slow.Data.of(frame, weight=frame["w"]), []
    for e in d.cases:
        others = np.arange(len(d.m)) != e
        near = slow.kernel((d.stop[d.cases] - d.stop[e]) / BT)
        own, everyone = (near @ corrected_steps(d, others & x) for x in (d.strip(d.m[e], BM), True))
        ratios.append(divide(own, everyone))
    return pd.Series(np.array(ratios), frame.index[d.cases])


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize("weight", [None, "w"])
def test_nonparametric_survivors_are_free_of_every_cause(corrected, weight):
    frame = table()
    fitted = hw.NonparametricHDS(BM, BT, bias_correction=corrected)
    fitted.fit(cohort(frame, 2, weight=weight))
    assert_allclose(fitted.values(TIMES), nonparametric(frame, weight and frame["w"], corrected))


def test_nonparametric_strata_are_averaged_by_their_shares_of_the_cases():
    frame = table(n=120)
    data = cohort(frame, **ALL)
    each = np.transpose([nonparametric(part, part["w"]) for _, part in frame.groupby("s")])
    curve = hw.NonparametricHDS(BM, BT).fit(data).curve(TIMES)
    assert_allclose(curve.estimate, (case_shares(data).at(TIMES)[0] * each).sum(axis=1))
    assert "within strata of s" in curve.definition


def test_graphical_is_the_running_mean_of_ratios_within_strata():
    frame = table(n=120)
    ratios = pd.concat([case_ratios(part) for _, part in frame.groupby("s")]).sort_index()
    fitted = hw.GraphicalHDS(BM, BT).fit(cohort(frame, **ALL))
    assert_allclose(fitted.points()["ratio"].sort_index(), ratios, atol=1e-12)
    d = slow.Data.of(frame, weight=frame["w"])
    assert_allclose(fitted.values(TIMES), slow.smooth(d, ratios.to_numpy(), TIMES, BT, ""))


def test_a_weighted_case_alone_in_its_window_has_no_ratio():
    frame = table().assign(w=np.random.default_rng(0).uniform(0.1, 3, 80))
    ratios = hw.GraphicalHDS(BM, 1e-7).fit(cohort(frame, weight="w")).event_values()
    assert np.isnan(ratios).all()


def test_weights_that_cancel_leave_no_estimate_behind():
    frame = samples.visit_rows(seed=1)
    frame = frame.assign(status=1 * frame["event"], w=1 + frame["id"] % 3)
    repeated = pd.concat(
        [frame[frame["w"] > copy].assign(id=frame["id"] + 100 * copy) for copy in range(3)]
    )
    printed = hw.NonparametricHDS(0.01, 0.1, bias_correction=False)
    times, rows = np.linspace(0.01, 1, 100), {"start": "start", "subject": "id"}
    weighted = printed.fit(cohort(frame, weight="w", **rows)).values(times)
    assert_allclose(weighted, printed.fit(cohort(repeated, **rows)).values(times))


def test_printed_information_is_taken_against_the_cumulative_incidence():
    frame = table()
    d = slow.Data.of(frame, weight=frame["w"])
    any_cause = slow.Data.of(frame.assign(event=frame["status"] > 0), weight=frame["w"])
    shares = slow.kaplan_meier_shares(any_cause)
    own = shares[d.event[any_cause.cases]]
    total = own @ np.log(slow.graphical_ratios(d, BM, BT, leave_out=False))
    fitted = information(False).fit(cohort(frame, 2, weight="w"))
    assert_allclose(
        [fitted.estimate_, fitted.incidence_, fitted.support_, fitted.extrapolated_],
        [total, own.sum(), shares.sum(), total / shares.sum()],
    )
    assert "this cause's part" in fitted.curve().definition


def test_corrected_information_counts_a_competing_event_as_no_censoring():
    frame = table()
    d, any_cause = slow.Data.of(frame), slow.Data.of(frame.assign(event=frame["status"] > 0))
    shares = slow.conditional_shares(any_cause)
    fitted = information().fit(cohort(frame, 2))
    assert_allclose(fitted.points()["weight"].sort_index(), shares[d.event[any_cause.cases]])
    assert_allclose(fitted.points()["log_ratio"].sort_index(), slow.box_log_ratios(d, BM, BT))
    assert fitted.support_ == pytest.approx(shares.sum())


@pytest.mark.parametrize("corrected", [True, False])
def test_information_is_the_mean_of_the_strata_by_their_sizes(corrected):
    frame = table(n=150)
    frame.loc[frame.index[frame["status"] == 0][:5], "s"] = 2  # these tell nothing, but count
    sizes = frame.groupby("s")["w"].sum().to_numpy() / frame["w"].sum()
    each = [
        information(corrected).fit(cohort(frame[frame["s"] == s], 2, weight="w")) for s in (0, 1)
    ]
    fitted = information(corrected).fit(cohort(frame, **ALL))
    assert_allclose(fitted.values(TIMES), sizes[:2] @ [one.values(TIMES) for one in each])
    assert fitted.support_ == pytest.approx(sizes[:2] @ [one.support_ for one in each])
    points = fitted.points()
    assert points["weight"] @ points["log_ratio"] == pytest.approx(fitted.estimate_)


@pytest.mark.parametrize("corrected", [True, False])
def test_a_design_that_says_nothing_changes_nothing(corrected):
    frame = table().assign(w=7.0, s="one")
    frame["status"] %= 2
    plain = results(cohort(frame), corrected)
    assert_allclose(results(cohort(frame, weight="w", strata="s"), corrected), plain)
    # Nor do weights that all but agree, which take the other path.
    frame["w"] += 1e-9 * frame["m"]
    assert_allclose(results(cohort(frame, weight="w"), corrected), plain, rtol=1e-6)


def test_neither_the_scale_of_weights_nor_the_order_of_rows_matters():
    frame = table(n=120)
    other = frame.assign(w=frame["w"] * 37.3).sample(frac=1, random_state=0)
    first, second = (cohort(one, **ALL) for one in (frame, other))
    assert_allclose(results(first), results(second))
    assert_allclose(*map(bandwidth_selection.automatic, (first, second)))


def test_printed_estimates_with_whole_weights_are_those_of_repeated_rows():
    frame = table()
    repeated = frame.loc[frame.index.repeat(frame["w"])].reset_index(drop=True)
    assert_allclose(
        results(cohort(frame, 2, weight="w"), False), results(cohort(repeated, 2), False)
    )


def test_weighted_windows_are_held_to_five_events():
    frame = table()
    fourth = np.sort(frame.loc[frame["event"], "time"])[3]
    data = cohort(frame.assign(w=np.where(frame["event"], 1, 4)), weight="w")
    curve = hw.NonparametricHDS(BM, fourth * 1.0001).fit(data).curve([0.0])
    assert curve.note[0] == "too few events in the time window"


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize("kind", ["baseline", "visits"])
def test_tiny_strata_break_nothing(corrected, kind):
    if kind == "baseline":
        frame, rows = table(n=150), {}
        subject = frame.index
    else:
        frame, rows = samples.visit_rows(n=150), {"start": "start", "subject": "id"}
        subject = frame["id"]
        frame["status"] = frame["event"] * (1 + (subject % 5 == 0))
    frame = frame.assign(
        s=np.where(subject < 21, np.sqrt(2 * subject) // 1, 9), w=0.3 + subject % 3
    )
    assert np.isfinite(results(cohort(frame, **ALL, **rows), corrected)).all()
    assert np.isfinite(bandwidth_selection.automatic(cohort(frame, **ALL, **rows))).all()


@pytest.mark.parametrize("kind", [hw.NonparametricHDS, hw.GraphicalHDS])
def test_a_few_of_many_sparse_strata_do_not_stand_for_all(kind):
    frame = table(n=150)
    frame["s"] = np.maximum(frame["event"].cumsum(), 15)  # all but the first have one event
    curve = kind(BM, BT).fit(cohort(frame, 2, strata="s")).curve(TIMES[:1])
    assert np.isnan(curve.estimate[0]) and curve.note[0].startswith("most cases are in strata")


def test_weighted_bandwidth_scores_leave_out_whole_subjects():
    frame = table(seed=3)
    d = slow.Data.of(frame, weight=frame["w"])
    rows, when = np.arange(len(d.m)), d.stop[d.cases]
    jumps = np.array([slow.steps(d, d.strip(d.m[j], BM) & (rows != j)) for j in rows])
    marginal, scores = slow.steps(d, rows >= 0), []
    for e in d.cases:
        near = slow.kernel((when - d.stop[e]) / BT) * (when != d.stop[e])
        hazard, w = (jumps + 0.05 * marginal) @ near + 1e-12, d.w * d.at_risk(d.stop[e])
        rivals = w * hazard * (rows != e)
        gap = d.m[e] - np.average(d.m, weights=rivals) if rivals.any() else 0
        scores.append([-np.log(hazard[e] / np.average(hazard, weights=w)), gap**2])
    found = _scores(cohort(frame, 2, weight="w"))
    assert_allclose(found, np.average(scores, axis=0, weights=d.w[d.cases]), rtol=1e-6)


def _scores(data):
    grids = np.array([BM]), np.array([BT])
    scores = bandwidth_selection.scores_within_strata(data, *grids, "epanechnikov")
    return scores.likelihood.item(), scores.schoenfeld.item()


def test_bandwidth_scores_are_within_strata():
    frame = table(seed=3)
    each = [_scores(cohort(part, 2, weight="w")) for _, part in frame.groupby("s")]
    events = frame[frame["event"]].groupby("s")["w"].sum()
    assert_allclose(_scores(cohort(frame, **ALL)), np.average(each, axis=0, weights=events))


def test_patil_leaves_out_an_event_with_all_of_its_weight():
    frame = table()
    data, d = cohort(frame, **ALL), slow.Data.of(frame, weight=frame["w"])
    first, last = hw.GraphicalHDS(BM, BT).fit(data).times(None)[[0, -1]]
    when, steps = d.stop[d.cases], slow.steps(d, d.w > 0)

    def terms(times):
        ends = np.clip((np.array([[0], [d.stop.max()]]) - times) / BT, -1, 1)
        mass = BT * np.diff(0.75 * ends - 0.25 * ends**3, axis=0)[0]
        return slow.kernel((times[:, None] - when) / BT) * steps / mass[:, None]

    grid, left_out = np.linspace(first, last, 400), terms(when).sum(axis=1) - terms(when).diagonal()
    fit = (steps * left_out)[(first <= when) & (when <= last)].sum()
    expected = np.trapezoid(terms(grid).sum(axis=1) ** 2, grid) - 2 * fit
    assert hw.patil_scores(data, [BT]).item() == pytest.approx(expected)


@pytest.mark.parametrize("cumulative", [False, True])
def test_a_strip_has_the_errors_of_the_infinitesimal_jackknife(cumulative):
    frame = samples.visit_rows(n=30)
    frame = frame.assign(status=1 * frame["event"], w=0.7 + frame["id"] % 3, s=frame["id"] % 2)

    def curve(weights):
        data = cohort(frame.assign(w=weights), weight="w", strata="s", start="start", subject="id")
        return hw.ConditionalHazard(0.2, 1.0, BT, cumulative=cumulative).fit(data).curve(TIMES)

    def sums(weights):
        d = slow.Data.of(frame, weight=weights)
        gaps = TIMES[:, None] - d.stop[d.cases]
        return (gaps >= 0 if cumulative else slow.kernel(gaps / BT)) @ slow.steps(
            d, d.strip(0.2, 1)
        )

    found, base = curve(frame["w"]), sums(frame["w"])
    slopes = [(sums(frame["w"] * (1 + 1e-7 * (frame["id"] == i))) - base) / 1e-7 for i in range(30)]
    assert_allclose(found.se / found.estimate, np.linalg.norm(slopes, axis=0) / base, rtol=1e-5)
    assert "across strata of s" in found.definition


def test_a_strip_counts_heads_and_ignores_strata():
    frame = table()
    data, inside = cohort(frame, **ALL), frame[(frame["m"] - 0.2).abs() <= BM]
    curve = hw.ConditionalHazard(0.2, BM).fit(data).curve(TIMES)
    assert list(curve.at_risk) == [(inside["time"] >= t).sum() for t in TIMES]
    plain = hw.ConditionalHazard(0.2, BM).fit(cohort(frame, weight="w"))
    assert_allclose(curve.estimate, plain.values(TIMES))
    strip = strip_at(bandwidth_selection.strips_for(data, BM, BT, "box"), 0.2)
    assert (strip.size, strip.events) == (len(inside), inside["event"].sum())
    assert np.isnan(hw.ConditionalHazard(99, BM, BT).fit(data).curve(TIMES).se).all()


def test_the_steps_start_from_the_hazard_of_each_cases_stratum():
    frame = table()
    cases = frame[frame["event"]].sort_values("time")
    strips = bandwidth_selection.strips_for(cohort(frame, **ALL), BM, BT, "epanechnikov")
    found = marginal_hazards(strips, np.arange(len(cases)))
    for s, part in frame.groupby("s"):
        own = hw.ConditionalHazard(None, BM, BT).fit(cohort(part, weight="w"))
        assert_allclose(found[cases["s"] == s], own.values(cases.loc[cases["s"] == s, "time"]))


def test_the_drawn_strips_say_that_they_are_pooled():
    sheet = described("strips", cohort(table(), **ALL), estimator="graphical")
    assert sheet.note.endswith("pooled over strata")


@pytest.mark.parametrize("estimator", [hw.NonparametricHDS(), hw.GraphicalHDS()], ids=repr)
def test_sensitivity_follows_the_design(estimator):
    data = cohort(table(n=120), **ALL)
    widths = {"marker_bandwidths": [BM], "time_bandwidths": [BT]}
    grid = hw.sensitivity(data, TIMES, estimator=estimator, **widths)
    assert_allclose(grid.hds[0, 0], type(estimator)(BM, BT).fit(data).values(TIMES))
    assert grid.information.item() == pytest.approx(information().fit(data).estimate_)
    assert grid.scores.likelihood.item() == pytest.approx(_scores(data)[0])
