"""Weights, strata, groups and subsets, as users give them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.data.file_notes import note_labels

from .test_causes import BY_VISIT, COMMON, PBC, VISITS, assert_same, build

FEMALE = PBC["sex"] == "f"


def pbc(table=PBC, **arguments):
    return build(table, time="time", **arguments)


@pytest.mark.parametrize("outside", [0, np.nan, "NA"])
def test_a_whole_case_cohort_table_is_its_sample(outside):
    table = hw.scenarios.CompetingRisks(competing_rate=30).frame(3000)
    cases = table["status"] == "event"
    sampled = cases | (table.index % 20 == 0)
    weights = pd.Series(np.where(cases, 1, 20), dtype=object).where(sampled, outside)
    table = table.assign(marker=table["marker"].where(sampled), w=weights)
    arguments = {"time": "time", "event": "status", "markers": "marker", "allow": "times"}
    arguments |= {"event_value": "event", "competing_value": "competing"}
    with pytest.warns(hw.DataWarning, match="weight 'w' is zero or missing"):
        whole = hw.Cohort(table, weight="w", **arguments)
    assert_same(whole, hw.Cohort(table[sampled], weight="w", **arguments))
    with pytest.raises(hw.DataError, match=r"bias every result.*weight="):
        hw.Cohort(table, **arguments)


def test_weights_for_the_cases_alone_are_doubted():
    with pytest.raises(hw.DataError, match="187 of the 187 subjects without the event"):
        pbc(PBC.assign(w=PBC["w"].where(PBC["status"] == 2)), weight="w")


@pytest.mark.parametrize(
    "written",
    [
        lambda w: w * 1e9,
        lambda w: w * 1e-200,
        lambda w: w.astype("Int64"),
        lambda w: w.astype("category"),
        lambda w: " " + w.astype(str),
    ],
)
def test_neither_the_scale_nor_the_type_of_weights_matters(written):
    cohort = pbc(PBC.assign(w=written(PBC["w"])), weight="w")
    assert_allclose(cohort.rows.weight, pbc(weight="w").rows.weight, rtol=1e-12)


def test_equal_weights_and_one_stratum_are_none():
    assert_same(pbc(PBC.assign(w=7.5, site="A"), weight="w", strata="site"), pbc())


@pytest.mark.parametrize(
    ("cell", "message"),
    [(-1, "-1 in row 4"), (np.inf, "finite"), ("inf", "finite"), ("2,5", "decimal=','")],
)
def test_a_wrong_weight_is_refused(cell, message):
    with pytest.raises(hw.DataError, match=message):
        pbc(PBC.assign(w=PBC["w"].astype(object).mask(PBC.index == 4, cell)), weight="w")


def test_weights_with_a_decimal_comma_are_read_from_a_file(tmp_path):
    table = PBC.assign(w=PBC["w"] + 0.25)
    table.to_csv(tmp_path / "study.csv", sep=";", decimal=",", index=False)
    read = hw.Cohort(tmp_path / "study.csv", time="time", weight="w", **COMMON)
    assert_same(read, pbc(table, weight="w"))


@pytest.mark.parametrize("role", ["weight", "strata", "group"])
def test_a_subject_has_one_value_on_any_of_their_rows(role):
    once = VISITS.assign(w=VISITS["w"].where(VISITS["day"] == 0))
    cohorts = [build(table, **BY_VISIT, **{role: "w"}) for table in (VISITS, once)]
    assert cohorts[0].to_frame().equals(cohorts[1].to_frame())
    with pytest.raises(hw.DataError, match="'stage' differs between the rows of subjects 5"):
        build(VISITS, **BY_VISIT, **{role: "stage"})


DAYS = pd.to_datetime(FEMALE.map({False: "2020-01-01", True: "2021-01-01"}))
KINDS = {
    "text": (FEMALE.map({False: "a", True: "b "}), ["a", "b"]),
    "spellings": (np.select([~FEMALE, PBC["id"] > 99], ["a", "b\xa0e\u0301"], "b é"), ["a", "b é"]),
    "category": (pd.Categorical(PBC["sex"], ["m", "x", "f"]), ["m", "f"]),
    "boolean": (FEMALE, [False, True]),
    "nullable boolean": (FEMALE.astype("boolean"), [False, True]),
    "boolean objects": (FEMALE.astype(object), [False, True]),
    "number objects": ((2 + 8 * FEMALE).astype(object), [2, 10]),
    "nullable integer": (FEMALE.astype("Int64"), [0, 1]),
    "long integer": (2**60 + FEMALE, [2**60, 2**60 + 1]),
    "single precision": ((0.1 + FEMALE).astype("float32"), [0.1, 1.1]),
    "nullable text": (FEMALE.map({False: "a", True: "b"}).astype("string"), ["a", "b"]),
    "date": (DAYS, ["2020-01-01", "2021-01-01"]),
    "interval": (pd.cut(FEMALE + 1, [0, 1, 2]), ["(0, 1]", "(1, 2]"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_strata_and_groups_of_any_type(kind):
    values, keys = KINDS[kind]
    table = PBC.assign(part=values)
    cohort = pickle.loads(pickle.dumps(pbc(table, strata="part", group="part")))
    groups = cohort.groups()
    assert list(groups) == keys == list(cohort.to_frame()["group"].cat.categories)
    assert [group.n_subjects for group in groups.values()] == [36, 276]
    assert np.bincount(cohort.rows.stratum).tolist() == [36, 276]
    assert_same(eval(groups[keys[1]].source, {"hw": hw, "frame": table}), groups[keys[1]])

    gaps = table.assign(part=table["part"].mask(table.index < 2))
    assert pbc(gaps, strata="part").n_subjects == 310
    ungrouped = pbc(gaps, group="part")
    assert ungrouped.n_subjects == 312 and "2 rows in no group" in repr(ungrouped.audit)


@pytest.mark.parametrize("kind", [list, tuple, pd.Index])
def test_several_columns_are_crossed(kind):
    cohort = hw.Cohort(PBC, time="time", group=kind(["sex", "trt"]), **COMMON)
    assert cohort.groups()["m", 2].selection == "sex = m, trt = 2"


def test_a_files_labels_name_the_groups():
    table = PBC.assign(female=FEMALE.astype(int))
    note_labels(table, {"female": {0: "no", 1: "yes"}})
    assert pbc(table, group="female").groups()[1].selection == "female = yes"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"strata": "age"}, "different values"),
        ({"group": list(PBC.columns.drop(["time", "status"]))}, "different values"),
        ({"group": "blank"}, "missing in every row"),
        ({"strata": "status"}, "is the outcome"),
        ({"strata": "sex", "markers": ["bili", "sex"]}, "adds nothing to the strata"),
        ({"weight": ["w", "trt"]}, "one column"),
        ({"weight": "wt"}, "no column 'wt' for the weight"),
        ({"weight": PBC["w"]}, "names a column"),
    ],
)  # fmt: skip
def test_slips_are_refused(arguments, message):
    with pytest.raises(hw.DataError, match=message):
        hw.Cohort(PBC.assign(blank=None), time="time", **{**COMMON, **arguments})


def test_without_a_table_they_are_arrays():
    outcome = {"time": PBC["time"], "event": PBC["status"], "event_value": 2}
    parts = {"weight": PBC["w"].to_numpy(), "strata": PBC["sex"], "group": PBC["sex"]}
    named = pbc(weight="w", strata="sex", group="sex").to_frame()
    assert hw.Cohort(markers=PBC[COMMON["markers"]], **outcome, **parts).to_frame().equals(named)
    pair = PBC[COMMON["markers"]], PBC[["time", "status"]]
    assert hw.Cohort(pair, time="time", **COMMON, **parts).to_frame().equals(named)
    with pytest.raises(hw.DataError, match="weight= has 311 values"):
        hw.Cohort(markers=PBC["bili"], **outcome, weight=PBC["w"][1:])
    with pytest.raises(hw.DataError, match="weight= has another index"):
        hw.Cohort(markers=PBC["bili"], **outcome, weight=PBC["w"][::-1])


def test_an_identifier_or_one_subjects_remark_names_no_group():
    table = PBC[:150].assign(mrn=lambda table: "MRN" + table["id"].astype(str))
    with pytest.raises(hw.DataError, match="150 different values for 150 subjects"):
        pbc(table, group="mrn")
    table.loc[3, "sex"] = "ask Mr Jones"
    with pytest.warns(hw.DataWarning, match="1 group of a single subject") as caught:
        assert list(pbc(table, group="sex").groups()) == ["f", "m"]
    assert "Jones" not in str(caught[0].message)


def test_to_frame_leaves_the_markers_their_names():
    table = PBC.assign(weight=PBC["age"], group=PBC["ascites"])
    frame = pbc(table, markers=["weight", "group"], weight="w", group="sex").to_frame()
    assert list(frame) == ["start", "stop", "event", "weight_", "group_", "weight", "group"]
    assert_allclose(frame[["weight_", "weight"]], table[["w", "age"]])


# Identifiers that are the table's own index in another order are the easiest to mistake.
MIXED = PBC.assign(id=np.random.default_rng(0).permutation(312))
BY_ID = MIXED.set_index("id")["sex"].sort_index() == "f"
MASKS = {
    "series": FEMALE,
    "array": FEMALE.to_numpy(),
    "list": FEMALE.tolist(),
    "nullable": FEMALE.astype("boolean").where(FEMALE),
    "by id": BY_ID,
    "frame by id": BY_ID.to_frame(),
    "by id, repeated": pd.concat([BY_ID, BY_ID]),
}


@pytest.mark.parametrize("kind", MASKS)
def test_a_mask_picks_its_subjects(kind):
    cohort = pbc(MIXED, subject="id", weight="w").subset(MASKS[kind])
    assert cohort.to_frame().equals(pbc(MIXED[FEMALE], subject="id", weight="w").to_frame())


@pytest.mark.parametrize(
    ("table", "mask", "message"),
    [
        (MIXED, BY_ID.rename_axis(None), "ambiguous"),
        (PBC.sort_values("age"), FEMALE.sample(frac=1, random_state=0, ignore_index=True), "ambiguous"),
        (PBC, FEMALE[:200], "lacks 200"),
        (PBC, FEMALE.to_numpy()[1:], "311 entries"),
        (PBC, FEMALE.to_numpy().reshape(2, -1), "True and False"),
        (PBC, FEMALE.astype(int), "True and False"),
        (PBC, "sex == 'f'", "True and False"),
        (PBC, PBC["status"] == 0, "None of those subjects has the event"),
    ],
)  # fmt: skip
def test_a_doubtful_mask_is_refused(table, mask, message):
    with pytest.raises(hw.DataError, match=message):
        pbc(table, subject="id").subset(mask)


def test_a_mask_takes_whole_subjects_and_follows_a_sorted_table():
    cohort = build(VISITS, **BY_VISIT, weight="w")
    women = build(VISITS[VISITS["sex"] == "f"], **BY_VISIT, weight="w").to_frame()
    assert cohort.subset(VISITS.sort_values("bili")["sex"] == "f").to_frame().equals(women)
    heavy = cohort.subset(cohort.to_frame()["weight"] == 3)
    assert set(heavy.subject_labels) == set(VISITS["id"][VISITS["w"] == 3])
    with pytest.raises(hw.DataError, match="Keep all of a subject's rows"):
        cohort.subset(VISITS["bili"] > 2)


def test_groups_refit_the_score_unless_it_is_fixed():
    cohort = pbc(group="sex", markers=["bili", "sex", "age"])
    men, fixed = cohort.groups()["m"], hw.fixed_score(cohort).groups()["m"]
    assert men.marker_names == ("bili", "age") and "score refitted" in repr(men)
    whole = hw.fixed_score(cohort).to_frame()["Cox score"]
    assert fixed.to_frame()["Cox score"].equals(whole[~FEMALE]) and "refitted" not in repr(fixed)
    assert_same(eval(fixed.source, {"hw": hw, "frame": PBC}), fixed)


def test_half_precision_numbers_can_be_groups():
    table = hw.datasets.table("veteran").astype({"trt": "float16"})
    cohort = hw.Cohort(table, time="time", event="status", markers=["karno"], group="trt")
    assert [group.n_subjects for group in cohort.groups().values()] == [69, 68]
