"""Predictions that the user computed, and how they find their subjects."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

import hds_widgets as hw

from .. import samples
from .supplied import brier, brier_by_definition, cohort_of, one_by_one, two_sites

SITES = two_sites()
MODEL = CoxPHFitter().fit(SITES, "time", "event", strata="site")
RISKS = pd.Series(one_by_one(MODEL, SITES, 10, SITES["time"]))
TABLE = pd.DataFrame({5.0: RISKS / 2, 10.0: RISKS})
RIGHT = brier_by_definition(SITES, RISKS)

FORMS = {
    "Series": {"risks": RISKS},
    "reordered Series": {"risks": RISKS.sort_values()},
    "list": {"risks": RISKS.tolist()},
    "upright array": {"survival": 1 - RISKS.to_numpy()[:, None]},
    "one named column": {"risks": RISKS.to_frame("risk")},
    "column name": {"risks": "p", "data": SITES.assign(p=RISKS)},
    "columns by time": {"risks": {10: "p", 5: RISKS / 2}, "data": SITES.assign(p=RISKS)},
    "subjects down": {"risks": TABLE[[10.0, 5.0]]},
    "subjects across": {"risks": TABLE.T},
    "lifelines' square table": {"survival": MODEL.predict_survival_function(SITES)},
    "the same, turned": {"survival": MODEL.predict_survival_function(SITES).T},
    "times and array": {"risks": ([5, 10], TABLE.to_numpy())},
    "times and turned array": {"risks": ([5, 10], TABLE.to_numpy().T)},
    "polars Series": {"risks": pl.Series(RISKS.to_numpy())},
    "polars table": {"risks": pl.from_pandas(TABLE.rename(columns=str))},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_score(form):
    curve = hw.BrierScore("marginal", **FORMS[form]).fit(cohort_of(SITES)).curve([10])
    assert curve.estimate[0] == pytest.approx(RIGHT)
    assert (curve.score, curve.note[0]) == ("supplied", "")


def test_a_table_is_a_step_function_within_its_times():
    curve = hw.BrierScore("marginal", risks=TABLE).fit(cohort_of(SITES)).curve([4, 5.1, 9, 11])
    assert curve.estimate[1] == pytest.approx(brier_by_definition(SITES, RISKS / 2, 5.1))
    assert np.isnan(curve.estimate[[0, 2, 3]]).all()
    assert "before 5" in curve.note[0] and "beyond 10" in curve.note[3]
    assert curve.note[1] == "" and "shortly before" in curve.note[2]


def test_a_small_models_own_table_stays_a_step_function_for_a_large_cohort():
    table = samples.table(n=1500)
    model, cohort = CoxPHFitter().fit(table[:30], "time", "event"), samples.cohort(table, "mz")
    steps = model.predict_survival_function(table)
    times, notes = steps.index[1:-1] - 1e-6, set()
    for landmark in (None, times[8], times[12]):
        own, given = (
            hw.BrierScore("marginal", landmark, **one).fit(cohort).curve(times)
            for one in ({"model": model}, {"survival": steps})
        )
        assert_allclose(given.estimate, own.estimate)
        notes.update(given.note)
    assert any("earlier time" in note for note in notes)


def test_a_landmark_far_from_a_tables_times_is_refused():
    cohort, coarse = cohort_of(SITES), MODEL.predict_survival_function(SITES, times=[1.0, 5, 10])
    for judged, given in [
        (cohort.landmark(4), {"survival": coarse}),
        (cohort, {"survival": coarse, "landmark": 4}),
        (hw.external_score(cohort, survival=coarse).landmark(4), {}),
    ]:
        with pytest.raises(hw.DataError, match="Add 4 to their times"):
            brier(judged, **given)
    left, risks = SITES[SITES["time"] > 5], 1 - coarse.loc[10] / coarse.loc[5]
    expected = brier_by_definition(left, risks[left.index])
    assert brier(cohort.landmark(5), survival=coarse) == pytest.approx(expected)


@pytest.mark.parametrize(
    "given", [{"risks": RISKS}, {"risks": RISKS, "horizon": 10}, {"risks": TABLE}]
)
def test_risks_from_the_start_are_not_taken_as_conditional_later(given):
    scored, left = hw.external_score(cohort_of(SITES), **given), SITES[SITES["time"] > 4]
    for judged, landmark in [(scored.landmark(4), None), (scored, 4)]:
        with pytest.raises(hw.DataError, match="run from time 0"):
            brier(judged, landmark=landmark)
    assert brier(scored, landmark=0) == pytest.approx(RIGHT)
    assert np.isfinite(hw.CumulativeAUC(landmark=4).fit(scored).values([10])[0])
    at_landmark = hw.external_score(cohort_of(SITES).landmark(4), **given)
    assert brier(at_landmark) == pytest.approx(brier_by_definition(left, RISKS[left.index]))


SORTED, IDS = SITES.sort_values("time"), np.random.default_rng(0).permutation(40)


@pytest.mark.parametrize(
    ("frame", "given", "message"),
    [
        (SORTED, pd.DataFrame({10: RISKS[SORTED.index].to_numpy()}), "sorted or filtered"),
        (SITES[5:], RISKS[5:].reset_index(drop=True), "lacks 35, 36"),
        (SITES[5:].reset_index(drop=True), RISKS, "sorted or filtered"),
        (SITES.set_axis(np.arange(40) % 20), RISKS.set_axis(np.arange(40) % 20), "repeat"),
        (SITES, pd.DataFrame(np.full((40, 40), 0.5)), "either side"),
        (SITES, (np.arange(40), np.full((40, 40), 0.5)), "square"),
        (SITES, TABLE.to_numpy(), r"\(times, values\)"),
        (SITES, pd.DataFrame(TABLE.to_numpy()), "times of risks= are not known"),
        (SITES, "p", "data="),
        (SITES, RISKS.sort_values(ignore_index=True).to_dict(), "give a Series"),
        (SITES, [RISKS.sort_values()], "what its times are"),
        (SITES, TABLE.set_axis([5, 5], axis=1), "repeated"),
    ],
)
def test_what_could_match_only_by_luck_is_refused(frame, given, message):
    with pytest.raises(hw.DataError, match=message):
        brier(cohort_of(frame), risks=given)


def test_the_remedies_for_a_fresh_index_work():
    in_order = RISKS[SORTED.index].reset_index(drop=True)
    for given in (in_order.set_axis(SORTED.index), RISKS.loc[SORTED.index]):
        assert brier(cohort_of(SORTED), risks=given) == pytest.approx(RIGHT)


def test_a_filtered_table_takes_its_lines_of_a_larger_one():
    part = SITES[SITES["x"] > -1]
    expected = brier_by_definition(part, RISKS[part.index])
    assert brier(cohort_of(part), risks=TABLE[TABLE.index != 9]) == pytest.approx(expected)
    with pytest.raises(hw.DataError, match=r"\.loc\[table.index\]"):
        brier(cohort_of(part), risks=TABLE)


@pytest.mark.parametrize("ids", [IDS + 1, [f"P{number}" for number in IDS]])
def test_subject_ids_match(ids):
    cohort, by_id = cohort_of(SITES.assign(id=ids), subject="id"), TABLE.set_axis(ids).sort_index()
    with_column = by_id.rename_axis("id").reset_index().rename(columns=str)
    for given in (TABLE, by_id, by_id.T, with_column, pl.from_pandas(with_column)):
        assert brier(cohort, risks=given) == pytest.approx(RIGHT)


def test_ids_that_could_be_the_index_must_be_named():
    cohort, by_id = cohort_of(SITES.assign(id=IDS), subject="id"), RISKS.set_axis(IDS).sort_index()
    with pytest.raises(hw.DataError, match="index or its subject ids"):
        brier(cohort, risks=by_id)
    assert brier(cohort, risks=by_id.rename_axis("id")) == pytest.approx(RIGHT)


def test_predictions_for_visits_are_those_of_the_visit_at_the_landmark():
    frame = samples.visit_rows(n=80)
    risks, cohort = 1 / (1 + np.exp(-frame["m"])), samples.row_cohort(frame)
    current = frame[(frame["start"] <= 0.25) & (frame["time"] > 0.25)]
    outcome = frame.groupby("id").last().loc[current["id"]]
    expected = brier_by_definition(outcome, risks[current.index], 0.6)
    for given in (risks, risks[current.index].set_axis(current["id"])):
        assert brier(cohort, 0.6, risks=given, landmark=0.25) == pytest.approx(expected)


def test_data_must_be_the_same_rows_but_may_be_recoded():
    cohort, table = cohort_of(SITES, ["x"]), SITES.assign(p=RISKS)
    for data in (table.sort_values("time"), table.sort_values("time", ignore_index=True)):
        with pytest.raises(hw.DataError, match="same rows"):
            brier(cohort, risks="p", data=data)
    recoded = table.assign(x=table["x"] * 10 + 3, event=table["event"] == 1)
    assert brier(cohort, risks="p", data=recoded) == pytest.approx(RIGHT)


def test_data_needs_a_shared_column_or_an_index_that_identifies_rows():
    alone = pd.DataFrame({"pid": IDS, "p": RISKS})
    for data in (alone.sort_values("pid", ignore_index=True), pl.from_pandas(alone)):
        with pytest.raises(hw.DataError, match=r"Nothing shows.*'time'"):
            brier(cohort_of(SITES.assign(pid=IDS)), risks="p", data=data)
    found = brier(cohort_of(SITES.set_axis(IDS)), risks="p", data=alone.set_index("pid"))
    assert found == pytest.approx(RIGHT)


INDEXES = {
    "counting": np.arange(40),
    "shuffled": IDS,
    "spaced": IDS * 3 + 1,
    "text": [f"P{number}" for number in IDS],
    "repeating": np.arange(40) % 13,
}


@pytest.mark.slow
@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("subject", [None, "id"])
def test_no_permutation_changes_a_result_in_silence(index, subject):
    random, answered = np.random.default_rng(1), 0

    def mixed(frame):
        return frame.iloc[random.permutation(len(frame))]

    for _ in range(2):
        table = SITES.assign(p=RISKS, id=random.permutation(40)).set_axis(INDEXES[index])
        other, risks = mixed(table), TABLE.set_axis(table.index)
        relabelled = table.set_axis(other.index)
        for frame, given in [
            (other, {"model": MODEL}),
            (relabelled, {"model": MODEL}),
            (other, {"model": MODEL, "data": table}),
            (table, {"model": MODEL, "data": other.set_axis(table.index)}),
            (relabelled, {"risks": "p", "data": table.loc[::-1]}),
            (other.reset_index(drop=True), {"risks": "p", "data": table.reset_index(drop=True)}),
            (other, {"risks": risks}),
            (other, {"risks": other["p"].reset_index(drop=True)}),
            (table, {"risks": mixed(risks)}),
            (other, {"risks": mixed(risks).T}),
            (other, {"risks": mixed(table).set_index("id")["p"].rename_axis(subject and "id")})
            if subject
            else (other, {"risks": mixed(table)["p"]}),
        ]:
            try:
                found = brier(cohort_of(frame, subject=subject), **given)
            except hw.DataError:
                continue
            assert found == pytest.approx(RIGHT), given
            answered += 1
    assert answered >= (4 if subject or index == "repeating" else 10)


def test_a_repr_shows_no_subjects():
    shown = repr(hw.BrierScore(risks=RISKS.set_axis(INDEXES["text"]), data=SITES))
    assert shown == "BrierScore(data=<DataFrame>, risks=<Series>)"
