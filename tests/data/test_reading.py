import bz2
import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.data.io import files

STUDY = Path(__file__).parents[1] / "fixtures" / "study"
CLEAN = pd.read_csv(STUDY / "clean.csv")
TEXT = (STUDY / "clean.csv").read_text()
COLUMNS = {"time": "time", "event": "status", "markers": ["karno", "age"]}


def assert_same_study(table, **columns):
    cohort, clean = hw.Cohort(table, **{**COLUMNS, **columns}), hw.Cohort(CLEAN, **COLUMNS)
    assert (cohort.n_subjects, cohort.n_events) == (69, 66)
    assert_allclose(
        hw.NonparametricHDS().fit(cohort).curve().estimate,
        hw.NonparametricHDS().fit(clean).curve().estimate,
    )


def read(tmp_path, content, name="study.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return hw.read_table(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("clean.csv", {}),
        ("dates.csv", {"time": "last_seen", "origin": "enrolled"}),
        ("spreadsheet_de.csv", {}),
        ("status_1_2.csv", {"event_value": 2}),
        ("status_true_false.csv", {}),
        ("status_words.csv", {"event_value": "dead"}),
        ("trial_cnsr.csv", {"time": "AVAL", "event": "CNSR", "event_value": 0}),
    ],
)
def test_the_study_as_people_save_it(name, columns):
    assert_same_study(hw.read_table(STUDY / name), **columns)


def test_a_portal_export():
    with pytest.warns(hw.DataWarning, match="72 rows read, 69 used"):
        assert_same_study(
            STUDY / "portal_export.txt",
            time="OS_DAYS",
            event="OS_STATUS",
            event_value="1:DECEASED",
            markers=["KARNO", "AGE"],
        )


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace(",", "\t").encode("utf-16"),
        ("Étude à Besançon\n\n" + TEXT.replace(",", ";").replace(".", ",")).encode("cp1252"),
        TEXT.replace("\n", "\r"),
        "sep=|\n" + TEXT.replace(",", "|"),
        "# exported, by hand, today, in haste\n# 69 rows\n" + TEXT + "\n,,,,\n",
        "#" + TEXT,
        TEXT.replace("P0", "#0"),
        "Exported:,2024\n" + TEXT.replace(",", " , "),
        TEXT + TEXT.splitlines()[0],
        TEXT.replace("\n", ",,\n"),
        CLEAN.to_csv(),
        CLEAN.to_csv(sep=" ", index_label=False, quoting=2),
        CLEAN.to_csv(index=False, decimal=","),
    ],
    ids=range(13),
)
def test_text_layouts(tmp_path, content):
    assert_same_study(read(tmp_path, content))


def test_a_total_is_not_a_subject(tmp_path):
    with pytest.warns(hw.DataWarning, match="'Total'. is a footer"):
        assert_same_study(read(tmp_path, TEXT + "Total,8000,66,4000,4000\n"))


def test_compression(tmp_path):
    assert_same_study(read(tmp_path, gzip.compress(TEXT.encode()), "a.csv.gz"))
    assert_same_study(read(tmp_path, bz2.compress(TEXT.encode()), "a.CSV.BZ2"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("inner.csv", TEXT)
    assert_same_study(tmp_path / "a.zip")


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(hw.DataError, match="limit"):
        read(tmp_path, gzip.compress(b"1,2\n" * 100_000), "a.csv.gz")


def test_binary_formats(tmp_path):
    CLEAN.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1, index=False)
    CLEAN.to_parquet(tmp_path / "a.parquet")
    CLEAN.to_stata(
        tmp_path / "a.dta", write_index=False, value_labels={"status": {0: "alive", 1: "dead"}}
    )
    pyreadstat.write_sav(
        CLEAN, str(tmp_path / "a.sav"), variable_value_labels={"karno": {90: "fit"}}
    )
    for name in ("a.xlsx", "a.parquet", "a.dta", "a.sav"):
        assert_same_study(tmp_path / name)


def test_a_sas_transport_zero_is_zero(tmp_path):
    pyreadstat.write_xport(
        CLEAN.assign(CNSR=1 - CLEAN["status"]), str(tmp_path / "a.xpt"), file_format_version=5
    )
    assert_same_study(tmp_path / "a.xpt", event="CNSR", event_value=0)


def test_several_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        CLEAN[:9].to_excel(book, sheet_name="pilot")
        CLEAN.assign(age=CLEAN["age"] / 1000 + 1).to_excel(book, sheet_name="trial")
    with pytest.raises(hw.DataError, match=r"sheet=.*'pilot', 'trial'"):
        hw.read_table(tmp_path / "a.xlsx")
    assert_same_study(hw.read_table(tmp_path / "a.xlsx", sheet="trial"))


def test_other_kinds_of_table():
    assert_same_study(polars.from_pandas(CLEAN))
    outcome = np.array(
        list(zip(CLEAN["status"] == 1, CLEAN["time"], strict=True)),
        [("status", bool), ("time", float)],
    )
    assert_same_study((CLEAN[["karno", "age"]].set_axis(CLEAN["id"]), outcome))


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a;b\n1.234;2,5\n800;3\n", [1234, 800]),
        ('a,b\n"1,234",2.5\n800,3\n', [1234, 800]),
        ("a,b\n1.234,2\n800,3\n", [1.234, 800]),
        ("a;b\n1 234,5;2\n−8;3\n", [1234.5, -8]),
        ("a,b\n1e3,2\nN/A,3\n", [1000, np.nan]),
    ],
)
def test_numbers(tmp_path, content, values):
    assert_allclose(read(tmp_path, content)["a"], values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1.234;2\n800;3\n", "decimal='.' or decimal=','"),
        ("a\tb\n1,234\t2\n800\t3\n", "decimal='.' or decimal=','"),
        (TEXT.replace("69.5", "69,5", 1), "Line 2 has a different number"),
        (TEXT.replace("P002,228,", "P002,"), "Line 3 has a different number"),
        (TEXT.replace(".", ","), "one cell more than the header"),
        (TEXT.replace("P003", '"P003'), "Line 4.*quotation mark"),
        (TEXT.split("\n", 1)[1], "no line of column names"),
        (TEXT.splitlines()[0], "no rows"),
        ("", "no table"),
        (bytes(range(256)), "not text"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(hw.DataError, match=message):
        read(tmp_path, content)


def test_identifiers_keep_their_zeros(tmp_path):
    assert read(tmp_path, "id,b\n007,1\n7,2\n")["id"].tolist() == ["007", "7"]


@pytest.mark.parametrize("form", ["{}%", "{} points"])
def test_numbers_with_units_are_not_taken_for_categories(form):
    with pytest.raises(hw.DataError, match="'karno' looks like numbers"):
        hw.Cohort(CLEAN.assign(karno=CLEAN["karno"].map(form.format)), **COLUMNS)


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%d-%b-%Y",
        "%d%b%Y",
        "%B %d, %Y",
        "%Y/%m/%d",
        "%Y%m%d",
        "%Y-%m-%dT08:00:00",
        None,
    ],
)
def test_dates(tmp_path, form):
    dated = pd.read_csv(STUDY / "dates.csv", parse_dates=["enrolled", "last_seen"])
    table = dated if form is None else read(tmp_path, dated.to_csv(date_format=form))
    assert_same_study(table, time="last_seen", origin="enrolled")


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (["03/04/2021", "05/06/2021"], "could be day-first or month-first"),
        (["13/04/2021", "05/16/2021"], "mix"),
        (["13/04/2021", "March 2021"], "whole dates.*'March 2021'"),
        (["13/04/2021", "31/02/2021"], "whole dates"),
        (["13/04/2021", "13/04/2019"], "before.*rows 1"),
    ],
)
def test_doubtful_dates_are_refused(ends, message):
    frame = pd.DataFrame({"in": "01/02/2020", "out": ends, "dead": 1, "m": [1, 2]})
    with pytest.raises(hw.DataError, match=message):
        hw.Cohort(frame, time="out", origin="in", event="dead", markers=["m"])
