"""Cohorts that are probably not what the user thinks, and ordinary ones that must pass."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import datasets as lifelines_data

import hds_widgets as hw

from ..samples import cohort, data_a, visit_rows

AWKWARD = Path(__file__).parents[1] / "fixtures" / "awkward"
PBC = hw.datasets.table("pbc")[:312]
DEATH = {"time": "time", "event": "status", "event_value": 2, "markers": ["bili"]}


def refusal(frame, match, **arguments):
    with pytest.raises(hw.DataError, match=match) as caught:
        hw.Cohort(frame, **arguments)
    return caught.value


def changed(column, value, rows=1):
    return PBC.assign(**{column: PBC[column].mask(PBC.index.isin(range(5, 5 + rows)), value)})


def test_repeated_patients_are_refused_with_each_remedy():
    path = AWKWARD / "repeated_patients.csv"
    columns = {"time": "time", "event": "event", "markers": ["x"]}
    remedies = r"120 rows hold 40.*subject='patient_id'.*start=.*from_visits.*subject=False"
    answers = refusal(path, remedies, **columns).answers.values()
    assert [hw.Cohort(path, **columns, **answer).n_subjects for answer in answers] == [40, 120]


@pytest.mark.parametrize("name", ["id", "USUBJID", "Patient No.", "zq"])
@pytest.mark.parametrize("form", [int, float, "P{}".format], ids=["int", "float", "text"])
@pytest.mark.parametrize("indexed", [False, True])
def test_visits_are_not_subjects_whatever_the_identifier_is_called(name, form, indexed):
    visits = hw.datasets.table("pbcseq").sample(frac=1, random_state=0)
    visits = visits.assign(id=visits["id"].map(form)).rename(columns={"id": name})
    visits = visits.set_index(name) if indexed else visits
    refusal(visits, "1,945 rows hold 312", **{**DEATH, "time": "futime"})


def test_intervals_are_not_subjects_whatever_the_identifier_is_called():
    rows = visit_rows().rename(columns={"id": "zq"})
    columns = {"start": "start", "time": "time", "event": "event", "markers": ["m"]}
    refusal(rows, "'zq' seems to identify subjects", **columns)
    assert hw.Cohort(rows, **columns, subject="zq").n_subjects == rows["zq"].nunique()


def test_one_repeated_patient_is_found():
    refusal(changed("id", 1), r"rows 0, 5 share one", **DEATH)


def test_an_index_without_a_name_can_identify_subjects():
    visits = hw.datasets.table("pbcseq").set_index("id").rename_axis(None)
    refusal(visits, "The index seems", **{**DEATH, "time": "futime"})


@pytest.mark.parametrize("name", ["cases.submitter_id", "donor_id", "RID", "hospital_number"])
def test_registries_names_for_a_subject(name):
    refusal(changed("id", 1).rename(columns={"id": name}), "seems to identify", **DEATH)


def test_centres_families_and_other_views_of_time_are_not_identifiers():
    wider = PBC.assign(
        PT=PBC["protime"], case_id=PBC.index // 4, STUDYID=PBC.index % 24,
        centre_id=PBC.index % 9, family=PBC.index // 3, weeks=PBC["time"] // 7, again=PBC["time"],
        mrn=np.where(PBC.index < 9, "NA", PBC["id"].astype(str)), case=PBC.index % 2,
    )  # fmt: skip
    for frame in (wider, wider.convert_dtypes(dtype_backend="pyarrow")):
        assert hw.Cohort(frame, **DEATH).n_subjects == 312
    assert hw.Cohort(pd.concat([PBC, PBC])[["time", "status", "bili"]], **DEATH).n_subjects == 624


@pytest.mark.parametrize(
    ("table", "time", "event", "marker"),
    [
        (lifelines_data.load_rossi(), "week", "arrest", "age"),
        (lifelines_data.load_lung(), "time", "status", "age"),
        (lifelines_data.load_gbsg2(), "time", "cens", "age"),
        (lifelines_data.load_kidney_transplant(), "time", "death", "age"),
        (lifelines_data.load_waltons(), "T", "E", "group"),
        (hw.datasets.table("rotterdam"), "dtime", "death", "age"),
        (hw.datasets.table("veteran"), "time", "status", "trt"),
        (hw.datasets.table("veteran")[1::2], "time", "status", "trt"),
    ],
)
def test_published_cohorts_raise_no_doubt(table, time, event, marker):
    found = hw.Cohort(table, time=time, event=event, event_value=1, markers=[marker])
    assert found.n_subjects == len(table)


def test_simulated_long_tails_raise_no_doubt():
    random = np.random.default_rng(0)
    for size in [30, 100, 1000] * 20:
        days = np.ceil(100 * random.lognormal(0, 1.5, size))
        assert cohort(pd.DataFrame({"time": days, "event": 1, "m": range(size)})).n_events == size


def test_losing_the_censored_is_refused():
    path = AWKWARD / "two_time_columns.tsv"
    columns = {"event": "vital_status", "event_value": "Dead", "markers": ["x"]}
    message = r"6 of the 6 subjects without the event.*time=\['days_to_death'"
    both, _ = refusal(path, message, time="days_to_death", **columns).answers.values()
    assert hw.Cohort(path, **columns, **both).n_subjects == 40
    with pytest.warns(hw.DataWarning, match="40 rows read, 34 used"):
        hw.Cohort(path, time="days_to_death", allow="lost_rows", **columns)


@pytest.mark.parametrize(
    ("column", "lost", "message"),
    [
        ("status", PBC["status"] != 2, "blank status means no event"),
        ("bili", PBC["status"] != 2, "other markers"),
        ("time", (PBC["status"] != 2) & (PBC.index > 9), "closing="),
        ("time", (PBC["status"] == 2) & (PBC.index > 3), "subjects with the event"),
    ],
)
def test_losing_one_kind_of_subject_is_refused(column, lost, message):
    refusal(PBC.assign(**{column: PBC[column].mask(lost)}), message, **DEATH)


@pytest.mark.parametrize(
    ("value", "rows"),
    [
        (-400, 1),
        (-99, 16),
        (-1, 100),
        (99999, 16),
        (99999, 1),
        (9999, 16),
        (999, 16),
        (9999, 1),
        (7777, 16),
        (9997, 3),
        (43831, 2),
        (123456.7, 1),
    ],
)
def test_impossible_and_sentinel_times_are_refused_until_they_are_meant(value, rows):
    frame = changed("time", value, rows)
    as_missing, as_meant = refusal(frame, f"{value} in row 5", **DEATH).answers.values()
    assert hw.Cohort(frame, **DEATH, **as_meant).n_subjects == 312
    with pytest.warns(hw.DataWarning, match=f"{(frame['time'] == value).sum()} rows? left out"):
        assert value not in hw.Cohort(frame, **DEATH, **as_missing).rows.stop


def test_zeros_in_place_of_blanks_are_refused():
    frame, columns = (
        PBC.assign(died=PBC["time"] * (PBC["status"] == 2)),
        {**DEATH, "time": ["died", "time"]},
    )
    answer = refusal(frame, "no follow-up to the censored", **columns).answers[
        "Treat them as missing"
    ]
    assert hw.Cohort(frame, **columns, **answer).rows.stop.sum() == PBC["time"].sum()


def test_a_code_for_a_visits_day_is_refused():
    visits = hw.datasets.table("pbcseq").replace({"day": {192: -999}})
    with pytest.raises(hw.DataError, match="'day' look like a code"):
        hw.Cohort.from_visits(visits, subject="id", visit="day", **{**DEATH, "time": "futime"})


def test_losing_all_whose_outcome_is_blank_is_refused():
    dead = PBC["status"] == 2
    frame = PBC.assign(time=PBC["time"].where(dead), status=PBC["status"].where(dead))
    refusal(frame, "187 of the 187", **DEATH)


@pytest.mark.parametrize(
    "other",
    [
        "Died",
        "dead.",
        "1:DECEASED",
        "<b>dead</b>&nbsp;",
        "**dead**",
        "Died (at home)",
        "dead\nsee note",
    ],
)
def test_another_word_for_the_event_is_not_censoring(other):
    frame = data_a().assign(event=["Dead", "Alive", other, "Dead", "Alive", "Dead"])
    columns = {"time": "time", "event": "event", "markers": ["m"]}
    both, _ = refusal(frame, "reads like the event", **columns, event_value="Dead").answers.values()
    assert hw.Cohort(frame, **columns, **both).n_events == 4


@pytest.mark.parametrize("other", ["Relapse-free", "Relapse free", "No relapse"])
def test_the_opposite_of_the_event_is_censoring(other):
    frame = data_a().assign(event=["Relapse", "Lost", other, "Relapse", "Lost", "Relapse"])
    cohort = hw.Cohort(frame, time="time", event="event", event_value="Relapse", markers=["m"])
    assert cohort.n_events == 3


def test_digits_that_cannot_be_read_are_quoted_as_written():
    frame = data_a().assign(m=["1", "2", "４.２", "4", "5", "6"])
    with pytest.raises(hw.DataError, match=r"also '４.２' in row 2"):
        hw.Cohort(frame, time="time", event="event", markers=["m"])


def test_a_time_scale_without_a_zero_is_not_doubted():
    assert hw.Cohort(PBC.assign(time=np.log(PBC["time"] / 1800)), **DEATH).n_subjects == 312


@pytest.mark.parametrize(
    "code", [9, 99, -1, -9, 8, 88, "not known", "9 - Unknown", "Unk.", "NASK", ".a"]
)
def test_an_unknown_status_is_not_censoring(code):
    frame = data_a().assign(event=[1, 0, 1, 1, code, 1])
    columns = {"time": "time", "event": "event", "event_value": 1, "markers": ["m"]}
    as_missing, as_meant = refusal(frame, "in row 4.*unknown status", **columns).answers.values()
    assert hw.Cohort(frame, **columns, **as_meant).n_subjects == 6
    with pytest.warns(hw.DataWarning, match="status 'event' is missing: 4"):
        assert hw.Cohort(frame, **columns, **as_missing).n_subjects == 5


@pytest.mark.parametrize(
    "status",
    [[1, -1, 1, 1, -1, 1], [1, 6, 1, 1, 7, 1], [1, "lost", 1, 1, "died, cause unknown", 1]],
)
def test_other_ways_to_be_censored_are_not_doubted(status):
    assert cohort(data_a().assign(event=status), event_value=1).n_subjects == 6


@pytest.mark.parametrize("words", [["Min", "Max"], ["Mean", "SD"], ["Total"], ["Mean (SD)", "N"]])
@pytest.mark.parametrize("indexed", [False, True])
def test_summary_rows_in_a_frame_are_refused(words, indexed):
    study = pd.read_csv(AWKWARD / "summary_rows.csv")[:69]
    frame = pd.concat([study, study[: len(words)].assign(id=words)], ignore_index=True)
    frame = frame.set_index("id") if indexed else frame
    columns = {"time": "time", "event": "status", "markers": ["karno"]}
    refusal(frame, "summary rows", **columns)
    assert hw.Cohort(frame, **columns, allow="summary_rows").n_subjects == 69 + len(words)


@pytest.mark.parametrize("last", [["PR", "SD"], ["Average", "Average"], ["Ada", "Max"]])
def test_ordinary_words_are_not_summaries(last):
    frame = data_a().assign(note=["SD", "Average", "Good", "PD", *last])
    assert cohort(frame[["note", "time", "event", "m"]]).n_subjects == 6


def test_an_unknown_doubt_is_named():
    refusal(PBC, "allow= takes 'times'", **DEATH, allow="everything")


def test_screening_doubts_what_a_cohort_does():
    path = AWKWARD / "repeated_patients.csv"
    with pytest.raises(hw.DataError, match="subject=False"):
        hw.screen(path, time="time", event="event")
    found = hw.screen(path, time="time", event="event", subject="patient_id", progress=False)
    assert found.loc["x", "subjects"] == 40


def test_no_warning_or_display_names_a_subject():
    frame = data_a().assign(event=[1, 0, 1, 1, "moved to Leeds", 1], m=[5, None, 6, 1, 4, 3])
    with pytest.warns(hw.DataWarning) as caught:
        found = cohort(frame.set_axis([f"MRN{row}" for row in range(6)]), event_value=1)
    shown = f"{caught[0].message} {found!r} {found._repr_html_()} {found.audit.lines(False)}"
    assert "MRN" not in shown and "leeds" not in shown.lower()
    assert "MRN1" in repr(found.audit) and "leeds" in repr(found.audit)
