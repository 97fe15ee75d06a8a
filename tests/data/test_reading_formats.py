"""Spreadsheets, Parquet, and the files of R, Stata, SPSS and SAS."""

import gzip
import json
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

import hds_widgets as hw
from hds_widgets.data.file_notes import shown_rows, value_labels
from hds_widgets.data.io import files

from .test_reading_text import read_bytes

FIXTURES = Path(__file__).parents[1] / "fixtures"
AWKWARD, FORMATS = FIXTURES / "awkward", FIXTURES / "formats"
DATED = pd.read_csv(FIXTURES / "study" / "dates.csv", parse_dates=["enrolled", "last_seen"])
DAYS = (DATED["last_seen"] - DATED["enrolled"]).dt.days


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize(
    ("name", "sheet", "first"),
    [
        ("study.xls", None, 4),
        ("study.ods", None, 4),
        ("study.sas7bdat", None, 1),
        ("workspace.RData", "study", 1),
    ],
)
def test_the_study_in_other_formats(name, sheet, first):
    table = hw.read_table(FORMATS / name, sheet=sheet)
    for column in DATED:
        assert table[column].tolist() == DATED[column].tolist()
    assert table["enrolled"].dtype.kind == "M"
    assert table.index.equals(pd.RangeIndex(69)) and shown_rows(table)[0] == first
    if "wait" in table:
        assert table["wait"].dt.days.tolist() == DAYS.tolist()
    cohort = hw.Cohort(table, time="last_seen", origin="enrolled", event="status", markers=["age"])
    assert (cohort.n_subjects, cohort.n_events) == (69, 66)


def workbook(path, rows, formats=None, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for letter, shown in (formats or {}).items():
        for cell in book.active[letter]:
            cell.number_format = shown
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(path / "a.xlsx")
    return path / "a.xlsx"


@pytest.mark.parametrize("shown", ["[h]:mm", "h:mm", "[mm]:ss"])
def test_excel_durations_do_not_wrap(tmp_path, shown):
    rows = [["id", "wait"], [1, 0.25], [2, 1.5], [3, 100.0], [4, "unknown"]]
    table = hw.read_table(workbook(tmp_path, rows, {"B": shown}))
    assert cells(table["wait"]) == [*(timedelta(hours=hours) for hours in (6, 36, 2400)), None]


def test_excel_cells_keep_their_values(tmp_path):
    rows = [
        ["id", "seen", "x", "mixed", "clock"],
        ["007", date(2020, 3, 4), 1.234, date(2020, 3, 4), time(8)],
        [],
        ["7", datetime(9999, 12, 31, 12), 0.1 + 0.7, "5/3/2020", None],
    ]
    table = hw.read_table(workbook(tmp_path, rows))
    assert table["id"].tolist() == ["007", "7"]
    assert table["seen"].tolist() == [datetime(2020, 3, 4), datetime(9999, 12, 31, 12)]
    assert table["x"].tolist() == [1.234, 0.1 + 0.7]
    assert table["mixed"].tolist() == ["2020-03-04", "5/3/2020"]
    assert cells(table["clock"]) == [timedelta(hours=8), None]
    assert shown_rows(table).tolist() == [2, 4]


def test_a_sheet_has_headers_and_footers_as_text_has(tmp_path):
    path = workbook(tmp_path, [["Trial"], [], [2019, 2020], [1, 5], [2, 6], ["Mean", 5.5]])
    with pytest.warns(hw.DataWarning, match=r"Row 6 \('Mean'\)"):
        assert hw.read_table(path, header=2).to_dict("list") == {"2019": [1, 2], "2020": [5, 6]}


def test_a_sheet_s_total_needs_no_label(tmp_path):
    rows = [["id", "time", "x"], *([f"P{at}", at, at / 3] for at in range(9)), [None, 36, 12]]
    with pytest.warns(hw.DataWarning, match="Row 11 is a footer"):
        assert len(hw.read_table(workbook(tmp_path, rows))) == 9


def test_merges_in_open_documents_are_named():
    with pytest.warns(hw.DataWarning, match="merged across rows"):
        assert cells(hw.read_table(FORMATS / "merged.ods")["arm"]) == ["A", None, "B"]


def test_merged_cells(tmp_path):
    rows = [
        ["id", "Outcome", None, "arm"],
        [None, "time", "status"],
        [1, 5, 1, "A"],
        [2, 6, 0],
        [3, 7, 1, "B"],
    ]
    merges = ["A1:A2", "B1:C1", "D1:D2", "D3:D4"]
    table = hw.read_table(workbook(tmp_path, rows, merges=merges))
    assert (list(table), cells(table["arm"])) == (["id", "time", "status", "arm"], ["A", "A", "B"])
    with pytest.warns(hw.DataWarning, match="Row 5 has cells merged"):
        hw.read_table(workbook(tmp_path, rows, merges=[*merges, "B5:C5"]))


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        DATED.to_excel(book, sheet_name="trial", index=False)
        DATED[:9].to_excel(book, sheet_name="lists", index=False)
        book.sheets["lists"].sheet_state = "hidden"
    assert len(hw.read_table(tmp_path / "a.xlsx")) == 69
    assert len(hw.read_table(tmp_path / "a.xlsx", sheet="lists")) == 9
    with pytest.raises(hw.DataError, match="'trial', 'lists'"):
        hw.read_table(tmp_path / "a.xlsx", sheet="study")


def test_a_parquet_index_becomes_a_column_once(tmp_path):
    for table in (DATED.set_index("id"), DATED.set_index("id", drop=False)):
        table.to_parquet(tmp_path / "a.parquet")
        assert_frame_equal(hw.read_table(tmp_path / "a.parquet"), DATED)
    DATED.rename_axis("age").to_parquet(tmp_path / "a.parquet")
    assert list(hw.read_table(tmp_path / "a.parquet")) == ["age (index)", *DATED]


def test_small_files_that_unpack_past_the_limit(tmp_path, monkeypatch):
    pd.DataFrame({"a": np.zeros(50_000)}).to_parquet(tmp_path / "numbers.parquet")
    pd.DataFrame({"a": ["x" * 500] * 1000}).to_parquet(tmp_path / "words.parquet")
    workbook(tmp_path, [[1, 2]] * 3000)
    (tmp_path / "a.rds").write_bytes(gzip.compress(bytes(200_000)))
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    for path in tmp_path.iterdir():
        assert path.stat().st_size < 100_000
        with pytest.raises(hw.DataError, match="limit"):
            hw.read_table(path)


def test_an_r_data_frame():
    assert hw.read_table(AWKWARD / "small.rds").shape == (40, 4)


def test_the_kinds_of_r_column():
    table = hw.read_table(FORMATS / "kinds.rds")
    paris = [pd.Timestamp(day, tz="Europe/Paris") for day in ("2021-01-01", "2021-04-11")]
    around_a_gap = {
        "count": [1, 3],
        "real": [1.5, 3],
        "flag": [1, 0],
        "word": ["café", "b"],
        "digits": ["10", "30"],
        "grade": ["low", "high"],
        "day": [datetime(2020, 3, 21), datetime(9999, 12, 31)],
        "moment": paris,
        "wait": [timedelta(hours=36), timedelta(hours=1.5)],
        "clock": [timedelta(hours=25), timedelta(minutes=1)],
        "big": [2**53 + 1, 2],
        "stage": ["early", "late"],
        "size": [12, None],
        "outcome.time": [5, 7],
    }
    for name, (first, last) in around_a_gap.items():
        assert cells(table[name]) == [first, None, last], name
    assert table["grade"].cat.categories.tolist() == ["low", "high"]
    assert table["moment"].iloc[2].hour == 0
    assert table["outcome.status"].tolist() == [1, 0, 0]
    assert table["cause.status"].tolist() == ["censored", "relapse", "death"]
    assert table["scaled"].tolist() == [-1, 0, 1]


def test_r_columns_that_cannot_be_used_are_named():
    with pytest.warns(hw.DataWarning) as caught:
        table = hw.read_table(FORMATS / "odd.rds")
    assert [str(one.message).split("'")[1] for one in caught] == ["notes", "between"]
    assert table.to_dict("list") == {"row.names": ["P1", "P2"], "time": [1, 2]}


def test_several_r_objects_need_a_choice():
    with pytest.raises(hw.DataError, match=r"sheet=, from: 'study', 'pilot'\.$"):
        hw.read_table(FORMATS / "workspace.RData")
    pilot = read_bytes((FORMATS / "workspace.RData").read_bytes(), "a.rda", sheet="pilot")
    assert pilot["id"].to_dict() == {0: "P002", 1: "P005", 2: "P009"}
    with pytest.raises(hw.DataError, match="no data frame"):
        hw.read_table(FORMATS / "vector.rds")


def written(tmp_path, suffix, values, **about):
    """The column x, saved with these properties and read again."""
    path = str(tmp_path / f"a.{suffix}")
    writer = getattr(pyreadstat, "write_xport" if suffix == "xpt" else f"write_{suffix}")
    writer(pd.DataFrame({"x": values}), path, **{key: {"x": one} for key, one in about.items()})
    return hw.read_table(path)


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([61, -99, 70], {-99: "Missing"}, [61, None, 70]),
        ([0, 8, 9, 1], {8: "Refused", 9: "Don't know / no answer"}, [0, None, None, 1]),
        ([12, 999, 0], {999: "Size not recorded", 0: "None"}, [12, None, 0]),
        ([0, 1, 2], {1: "Dead", 2: "Dead, cause unknown"}, [0, 1, 2]),
        ([1, 2, 9], {1: "I", 2: "II", 9: "Unknown"}, ["I", "II", "Unknown"]),
        ([0, 1], {0: "Alive", 1: "Dead"}, [0, 1]),
        ([0, 1], {0: "Dead", 1: "Alive"}, ["Dead", "Alive"]),
        ([0, 1, 9], {1: "Alive", 9: "Unknown"}, ["0", "Alive", None]),
    ],
)
@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels(tmp_path, suffix, values, labels, expected):
    assert cells(written(tmp_path, suffix, values, variable_value_labels=labels)["x"]) == expected


def test_labels_are_kept_as_plain_json():
    table = hw.read_table(AWKWARD / "labelled_01.sav")
    table.attrs = json.loads(json.dumps(table.attrs))
    assert value_labels(table, "status") == {0: "Censored", 1: "Relapse"}
    assert value_labels(table, "x") == {}


def test_declared_missing_values(tmp_path):
    ranges = [-1, {"lo": 900, "hi": 999}]
    assert cells(written(tmp_path, "sav", [5, -1, 950], missing_ranges=ranges)["x"]) == [
        5,
        None,
        None,
    ]
    assert cells(written(tmp_path, "sav", ["a", "zz", ""], missing_ranges=["zz"])["x"]) == [
        "a",
        None,
        None,
    ]
    table = written(
        tmp_path, "dta", [5, "a"], missing_user_values=["a"], variable_value_labels={"a": "Lost"}
    )
    assert cells(table["x"]) == [5, None] and table["x"].dtype == float


def test_sas_special_missing_values_and_catalogue():
    table = hw.read_table(FORMATS / "study.sas7bdat")
    assert cells(table["size"][:2]) == [None, 60]
    assert table["arm"][:3].tolist() == ["placebo", "low", "high"]
    alone = read_bytes((FORMATS / "study.sas7bdat").read_bytes(), "study.sas7bdat")
    assert alone["arm"][:3].tolist() == [1, 2, 3]


DAY = datetime(2020, 4, 1)
SINCE_1960, SINCE_1582 = (DAY - datetime(1960, 1, 1)).days, (DAY - datetime(1582, 10, 14)).days


@pytest.mark.parametrize(
    ("suffix", "shown", "stored", "expected"),
    [
        ("dta", "%tcCCYY-NN-DD_HH:MM:SS", SINCE_1960 * 864e5, DAY),
        ("dta", "%tcHH:MM", SINCE_1960 * 864e5, DAY),
        ("dta", "%tcHH:MM", 36 * 36e5, timedelta(hours=36)),
        ("dta", "%tdDD/NN/CCYY", SINCE_1960, DAY),
        ("dta", "%-td", SINCE_1960, DAY),
        ("dta", "%td", 2_936_549, datetime(9999, 12, 31)),
        ("dta", "%tw", 60 * 52 + 13, DAY),
        ("dta", "%tm", 60 * 12 + 3, DAY),
        ("dta", "%tq", 60 * 4 + 1, DAY),
        ("dta", "%th", -1, datetime(1959, 7, 1)),
        ("dta", "%ty", 2020, 2020),
        ("dta", "%9.0g", 5, 5),
        *[("sav", shown, SINCE_1582 * 86400, DAY) for shown in ("MOYR8", "QYR8", "EDATE10")],
        ("sav", "TIME8", 36 * 3600, timedelta(hours=36)),
        ("sav", "DTIME11", 517 * 86400, timedelta(517)),
        *[("xpt", shown, SINCE_1960, DAY) for shown in ("MONYY7.", "YYQ6.", "E8601DA10.")],
        *[("xpt", shown, SINCE_1960 * 86400, DAY) for shown in ("DATETIME20.", "DTDATE9.")],
        ("xpt", "HHMM8.", 36 * 3600, timedelta(hours=36)),
        ("xpt", "BEST12.", 5, 5),
    ],
)
def test_dates_and_durations(tmp_path, suffix, shown, stored, expected):
    table = written(tmp_path, suffix, [stored, np.nan], variable_format=shown)
    assert cells(table["x"]) == [expected, None]


@pytest.mark.parametrize(("shown", "stored"), [("%tbbank", 5.0), ("%td", 1e12)])
def test_dates_that_cannot_be_known_are_not_left_as_numbers(tmp_path, shown, stored):
    with pytest.warns(hw.DataWarning, match="'x' is left out"):
        assert "x" not in written(tmp_path, "dta", [stored], variable_format=shown)


@pytest.mark.parametrize("encoding", ["latin-1", "latin1", "cp1252", "ISO-8859-1"])
def test_a_latin_1_transport_file(tmp_path, encoding):
    table = pd.DataFrame({"SITE": ["Besan_on"], "AVAL": [5.0]})
    pyreadstat.write_xport(table, str(tmp_path / "a.xpt"), column_labels=["r_gion", "days"])
    content = (
        (tmp_path / "a.xpt").read_bytes().replace(b"n_o", b"n\xe7o").replace(b"r_g", b"r\xe9g")
    )
    assert read_bytes(content, "a.xpt", encoding=encoding)["SITE"].tolist() == ["Besançon"]
    for wrong in (None, "utf-8"):
        with pytest.raises(hw.DataError, match="encoding="):
            read_bytes(content, "a.xpt", encoding=wrong)
