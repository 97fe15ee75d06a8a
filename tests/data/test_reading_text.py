"""Text files as people really save them."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hds_widgets as hw
from hds_widgets.data.file_notes import shown_rows
from hds_widgets.data.io import body

AWKWARD = Path(__file__).parents[1] / "fixtures" / "awkward"
TEXT = (AWKWARD.parent / "study" / "clean.csv").read_text()
CLEAN = pd.read_csv(io.StringIO(TEXT))
HEADER, ROWS = TEXT.split("\n", 1)


def read_bytes(content, name, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        return hw.read_table(path, **options)


def read(content, **options):
    return read_bytes(content.encode() if isinstance(content, str) else content, "a.csv", **options)


def test_a_semicolon_in_text_is_not_the_separator():
    path = AWKWARD / "semicolon_in_text.csv"
    assert_frame_equal(hw.read_table(path), pd.read_csv(path))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("grade", "High; B"),
        ("grade;type", "High;B"),
        ("sites", "1,2,3,4"),
        ("tumour stage", "Stage 2"),
        ("genes", "a|b|c|d|e"),
        ("seen", "12 Jan 2020 08:00"),
    ],
)
def test_other_separators_inside_cells(separator, name, cell):
    table = CLEAN[["id", "time", "status"]].assign(**{name: cell})
    assert_frame_equal(read(table.to_csv(sep=separator, index=False)), table)


@pytest.mark.parametrize(
    ("written", "given"), [(":", ":"), ("::", "::"), (" \t ", r"\s+"), ("\t", r"\t"), ("§", "§")]
)
def test_a_given_separator(written, given):
    assert_frame_equal(read(TEXT.replace(",", written), separator=given), CLEAN)


def test_aligned_columns():
    table = hw.read_table(AWKWARD / "aligned_columns.dat")
    assert table.shape == (8, 4)
    assert table.iloc[2].tolist() == [2, "over 12 years", 4.24, "No"]
    assert_frame_equal(read(CLEAN.to_string(index=False)), CLEAN)
    assert_frame_equal(read("# " + TEXT.replace(",", " ")), CLEAN)
    assert read("id  group  t\n1  arm 1  5\n2  arm 2  7\n")["group"].tolist() == ["arm 1", "arm 2"]
    with pytest.raises(hw.DataError, match=r"Line 3 .*Spaces separate"):
        read("id  t  ended\n1   5  No\n2      Yes\n3   7  No\n")
    with pytest.raises(hw.DataError, match="Spaces separate"):
        read("id tumour size t\n1 5 6\n2 7 8\n")


@pytest.mark.parametrize(
    "content",
    [
        (AWKWARD / "no_header.dat").read_text(),
        "a,10,alive,0\nb,23,died,7\na,36,died,4\n",
        "P1,NA,Dead,5\nP2,3,Alive,6\nP3,4,Alive,7\n",
        "P1,pending,Dead,5\nP2,3,Dead,6\nP3,4,Alive,7\n",
        "P1,5,BLQ\nP2,6,3\nP3,7,4\n",
        "P1,2020-01-05,Dead\nP2,2020-02-07,Alive\n",
    ],
)
def test_the_first_subject_never_becomes_the_header(content):
    with pytest.raises(hw.DataError, match="header=None"):
        read(content)
    table = read(content, header=None)
    assert len(table) == content.count("\n")
    assert list(table) == list(range(table.shape[1]))
    assert shown_rows(table)[0] == 1


def test_a_cohort_from_numbered_columns():
    cohort = hw.Cohort(read(ROWS, header=None), time=1, event=2, markers=[3, 4])
    assert (cohort.n_subjects, cohort.n_events) == (69, 66)


def test_arff():
    table = hw.read_table(AWKWARD / "small.arff")
    assert (len(table), list(table)) == (12, ["arm", "days", "outcome", "score"])
    assert table.iloc[0].tolist() == ["a", 10, "alive", 0]


def test_header_counts_lines_as_pandas_does():
    content = "Trial\n\nwave,2\n\n2019,2020,2021\n1,2,3\n4,5,6\n"
    assert_frame_equal(read(content, header=2), pd.read_csv(io.StringIO(content), header=2))
    with pytest.raises(hw.DataError, match="past the end"):
        read(content, header=9)


@pytest.mark.parametrize(
    "options",
    [{"header": -1}, {"header": True}, {"header": "1"}, {"separator": ""}, {"decimal": ";"}],
)
def test_options_are_checked(options):
    with pytest.raises(hw.DataError, match=f"{next(iter(options))} is"):
        read(TEXT, **options)


def test_further_header_rows():
    with pytest.warns(hw.DataWarning, match="further headers: line 2, 3"):
        table = hw.read_table(AWKWARD / "extra_header_rows.txt")
    assert (len(table), table["days"].sum()) == (10, 4465)
    with pytest.warns(hw.DataWarning, match="further headers: line 3"):
        assert "days_followed" in hw.read_table(AWKWARD / "extra_header_rows.txt", header=1)
    for units in (",days,0/1,%,years", ",-,-,-,-", "----+----"):
        with pytest.warns(hw.DataWarning, match="further headers: line 2"):
            assert_frame_equal(read(f"{HEADER}\n{units}\n{ROWS}"), CLEAN)


@pytest.mark.parametrize(
    "above",
    [
        "Patient,Outcome,Outcome,Marker,Marker\n",
        "Study,Lung,Site,Leeds,UK\n\n",
        "Exported,2024-01-05,by,Ann\n",
        "# a, b\n" * 400,
    ],
    ids=range(4),
)
def test_rows_above_the_header(above):
    assert_frame_equal(read(above + TEXT), CLEAN)


def test_names_can_be_numbers():
    assert list(read("time,status,1007,1053\n5,1,0.2,0.3\n7,0,0.1,0.4\n"))[2:] == ["1007", "1053"]
    assert len(read("time,status,1007\n5,Dead,0.2\n7,Alive,0.1\n8,Dead,0.3\n")) == 3


def test_a_first_subject_with_odd_cells_is_kept():
    for first in ("P1,NA,NA", "P1,ca. 5,", "P1,<5,>90"):
        assert len(read(f"id,a,b\n{first}\nP2,3,4\nP3,5,6\n")) == 3


def test_an_identifier_can_begin_with_a_hash():
    table = read("id,out,status\n1,2020-01-05,dead\n#2,,alive\n# seen, twice, today\n#A,,dead\n")
    assert table["id"].tolist() == ["1", "#2", "#A"]


def test_min_and_max_are_not_subjects():
    with pytest.warns(hw.DataWarning, match=r"Lines 71 \('Min'\), 72 \('Max'\)"):
        assert_frame_equal(hw.read_table(AWKWARD / "summary_rows.csv"), CLEAN)


@pytest.mark.parametrize(
    "labels",
    [["Mean", "SD"], ["N"], ["", "TOTAL:"], ["Mean (SD)", "Q1", "Skew", "max"], ["Total (n=69)"]],
)
@pytest.mark.parametrize("first", ["P0", "1"])
def test_summary_rows(labels, first):
    text = TEXT.replace("P0", first)
    below = "".join(f"{label},1.5,0.9,3,4\n" if label else "\n" for label in labels)
    with pytest.warns(hw.DataWarning, match="left out"):
        assert_frame_equal(read(text + below), read(text))


def test_summaries_between_rows_and_totals_without_a_known_name():
    with pytest.warns(hw.DataWarning, match=r"Line 4 \('Subtotal'\)"):
        table = read(TEXT.replace("P003", "Subtotal,300,2,120,108\nP003"))
    assert_frame_equal(table, CLEAN)
    assert shown_rows(table)[:3].tolist() == [2, 3, 5]
    for label in ("", "Yhteensä"):
        with pytest.warns(hw.DataWarning, match="Line 71 is a footer"):
            assert_frame_equal(read(f"{TEXT}{label},{CLEAN['time'].sum()},66,,\n"), CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        "name,t,status\nAnn,5,Dead\nBob,6,Alive\nMax,7,Dead\n",
        "name,t,status\nAnn,5,1\nBob,6,0\nMax,7,1\n",
        "id,t,status\nUK/1,5,1\nUK/2,6,0\nSE/3,7,1\n",
        "stage,t,status\nT1,5,1\nN,6,0\nT2,7,1\n",
        "smoker,t,status\nY,5,1\nY,6,0\nN,7,1\n",
        "id,t,status\nQ1,5,1\nQ2,6,0\nQ3,7,1\n",
        "id,t,status\nP1,5,1\nP2,6,0\nP3,NA,NA\n",
    ],
)
def test_subjects_that_look_like_summaries_are_kept(content):
    assert len(read(content)) == 3


def test_a_summary_is_found_wherever_the_identifiers_are():
    backwards = CLEAN.iloc[:, ::-1]
    with pytest.warns(hw.DataWarning, match="'Mean'"):
        assert_frame_equal(read(backwards.to_csv(index=False) + "58,60,0.9,115,Mean\n"), backwards)


def test_a_closing_note_is_not_quoted():
    with pytest.warns(hw.DataWarning, match="^Line 71 is a footer, and is left out.$"):
        assert_frame_equal(read(TEXT + "Mrs Jones withdrew\n"), CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        "id,t,status\n1,5,Dead\n\n2,Alive\n3,7,Dead\n4,8,Dead\n",
        "id,t,status\n1,5,Dead\n\n2,6\n3,7,8,Dead\n4,8,Dead\n",
        "id,age,note\n1,5,\n\n2,69,5,\n3,7,\n4,8,\n",
    ],
)
def test_ragged_lines(content):
    with pytest.raises(hw.DataError, match=r"Line 4\b.* different number of cells"):
        read(content)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("é,b\n1,2\n".encode("cp1252"), "utf-8"),
        ("é,b\n1,2\n".encode(), "ascii"),
        (TEXT.encode("utf-8-sig"), "latin-1"),
        (TEXT.encode("utf-16"), "latin-1"),
        (TEXT.encode(), "utf-16"),
        (TEXT.encode(), "utf-16-le"),
        (TEXT.encode(), "utf-9"),
        ((TEXT + ROWS * 300 + "é,1,1,1,1\n").encode("cp1252"), "utf-8"),
    ],
    ids=range(8),
)
def test_a_wrong_encoding_is_an_error(content, encoding):
    with pytest.raises(hw.DataError, match="encoding="):
        read(content, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_first_accent_can_come_late(encoding):
    content = "site,t\n" + f"{'x' * 500},1\n" * 4400 + "Besançon,2\n"
    table = read(content.encode(encoding))
    assert (list(table), table["site"].iloc[-1]) == (["site", "t"], "Besançon")


def test_a_western_accent_beyond_the_sample_asks_for_the_encoding(monkeypatch):
    monkeypatch.setattr("hds_widgets.data.io.text.SAMPLE_BYTES", 100)
    content = "site,t\n" + "Leeds,1\n" * 50 + "Besançon,2\n"
    assert read(content.encode())["site"].iloc[-1] == "Besançon"
    with pytest.raises(hw.DataError, match="encoding="):
        read(content.encode("cp1252"))


def test_a_given_encoding():
    assert list(read("срок,b\n1,2\n".encode("cp1251"), encoding="cp1251")) == ["срок", "b"]


@pytest.mark.parametrize("extra", [0, 100])
def test_missing_words(extra):
    names, more = "".join(f",g{at}" for at in range(extra)), ",1" * extra
    rows = ["None,None,inf", "n/a,[Not Available],Inf", "low,3,2.5"]
    table = read(f"therapy,dose,x{names}\n" + "".join(f"{row}{more}\n" for row in rows))
    assert table["therapy"].fillna("missing").tolist() == ["None", "missing", "low"]
    np.testing.assert_equal(
        table[["dose", "x"]].to_numpy().T, [[np.nan] * 2 + [x] for x in (3, 2.5)]
    )


@pytest.fixture
def long(monkeypatch):
    """More rows than the layout is judged from, in many blocks."""
    monkeypatch.setattr(body, "BLOCK", 500)
    return "id;t;x\n" + "".join(f"{row};{row % 7};3\n" for row in range(1, 1001))


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("007;1;2", ["007", 1, 2]),
        ('"007";1;2', ["007", 1, 2]),
        ("12345678901234567;1;2", ["12345678901234567", 1, 2]),
        ("123456789012345678901234;1;2", ["123456789012345678901234", 1, 2]),
        ("1;1.000;2,5", [1, 1000, 2.5]),
        (" 1 ;1 234;−2", [1, 1234, -2]),
        ("1;2;a\t", [1, 2, "a"]),
        ('1;2;5" wide', [1, 2, '5" wide']),
        ('1;2;"' + "a;\n" * 400 + 'b"', [1, 2, "a;\n" * 400 + "b"]),
    ],
    ids=range(9),
)
def test_what_comes_late_in_a_file_counts_too(long, line, cells):
    table = read(f"{long}{line}\n5;6;7\n")
    assert (len(table), table.iloc[-2].tolist()) == (1002, cells)


def test_late_faults_name_their_line(long):
    for line, message in [
        ("1;2\n1;2;3;4", "Line 1002, 1003 has"),
        ('"1;2;3', "Line 1002 has a stray"),
        ("1;1.000;2", "decimal="),
    ]:
        with pytest.raises(hw.DataError, match=message):
            read(f"{long}{line}\n5;6;7\n")


def test_a_column_is_never_part_numbers_and_part_text():
    table = read("a,b\n" + "1.50,2\n" * 300_000 + "pending,2\n")  # pandas reads it in chunks
    assert set(table["a"]) == {"1.50", "pending"}


@pytest.mark.parametrize("seed", range(20))
def test_rows_and_their_numbers_survive_any_clutter(monkeypatch, seed):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(body, "BLOCK", int(random.integers(1, 300)))
    separator, quoting = random.choice(list(",;\t|")), int(random.choice([0, 1, 2]))
    remarks = ["seen", 'said "no", twice', "a;b|c", "two\nlines", "né"]
    table = CLEAN.assign(remark=random.choice(remarks, 69))
    table.loc[random.integers(69), "id"] = "#2"
    clutter = [[], [""] * 6, ["# checked"], list(table)]
    rows, numbers = [["Title"], [], list(table)], []
    for row in table.to_numpy().tolist():
        if random.random() < 0.1:
            rows.append(clutter[random.integers(4)])
        rows.append(row)
        numbers.append(len(rows))
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    found = read(text.getvalue())
    assert_frame_equal(found, table, check_index_type=True)
    assert shown_rows(found).tolist() == numbers


def test_files_joined_end_to_end():
    assert len(read(TEXT.encode("utf-8-sig") * 2)) == 138


def test_row_numbers_are_forgotten_once_rows_move():
    table = read("Title\n" + TEXT)
    assert shown_rows(table)[0] == 3
    assert shown_rows(table.sort_values("time", ignore_index=True))[0] == 0
