"""Uploading a file, choosing its sheet, and reading it again."""

import errno
from pathlib import Path

import pandas as pd
import pytest

import hds_widgets as hw
from hds_widgets.widgets.parts import close_all
from hds_widgets.widgets.private import UPLOAD_BYTES
from hds_widgets.widgets.setup.step import SetUp
from hds_widgets.widgets.setup.uploads import save_upload

from .. import samples
from .test_setup import chooser, press

CHOICES = {"time": "time", "event": "event", "event_value": [1], "markers": ["m"]}
TABLE = samples.table()
CSV = TABLE.to_csv(index=False).encode()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    return tmp_path / "notebooks"


@pytest.fixture
def setup():
    Path("study.csv").write_bytes(CSV)
    form = SetUp("study.csv", CHOICES, lambda *_: None)
    yield form
    close_all([form])


def upload(setup, name, content, piece=1000):
    for at in range(0, len(content), piece):
        about = [name, str(len(content)), str(at)]
        setup.file.upload.receive(about, [memoryview(content[at : at + piece])])


def test_an_upload_overwrites_nothing_and_its_code_finds_it(setup, folder):
    shorter = TABLE[:60].to_csv(index=False).encode()
    for content, name in (CSV, "study.csv"), (shorter, "study (2).csv"), (shorter, "study (2).csv"):
        upload(setup, "study.csv", content)
        assert setup.path.value == name and name in setup.file.notice.value
    assert sorted(path.name for path in folder.iterdir()) == ["study (2).csv", "study.csv"]
    assert Path("study.csv").read_bytes() == CSV
    assert len(eval(setup.source.code)) == setup.cohort.n_subjects == 60


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("../a.csv", "a.csv"),
        ("..\\..\\a.CSV.gz", "a.CSV.gz"),
        ("/etc/a.csv", "a.csv"),
        ("C:a.csv", "a.csv"),
        ("..", "upload.txt"),
        ("~a\0:b.csv", "a__b.csv"),
        (".bashrc", "bashrc.txt"),
        ("pandas.py", "pandas.py.txt"),
        ("NUL.csv", "_NUL.csv"),
        pytest.param("é" * 300 + ".csv", "é" * 50 + ".csv", id="long"),
    ],
)
def test_no_name_leaves_the_folder(folder, name, saved):
    assert save_upload(name, b"x") == Path(saved)
    assert [path for path in folder.parent.rglob("*") if path.is_file()] == [folder / saved]


def test_a_link_is_not_written_through(folder):
    Path("a.csv").symlink_to(folder.parent / "elsewhere.csv")
    assert save_upload("a.csv", b"x").name == "a (2).csv"
    assert not (folder.parent / "elsewhere.csv").exists()


@pytest.mark.parametrize(("step", "code"), [("touch", errno.EACCES), ("write_bytes", errno.ENOSPC)])
def test_a_folder_that_cannot_be_written_loses_nothing(setup, folder, monkeypatch, step, code):
    def refuse(*_, **__):
        raise OSError(code, "No way")

    monkeypatch.setattr(Path, step, refuse)
    upload(setup, "other.csv", CSV)
    assert "cannot be saved beside the notebook (No way)" in setup.file.notice.value
    assert setup.arguments == CHOICES and not setup.go.disabled
    assert [path.name for path in folder.iterdir()] == ["study.csv"]


def test_upload_recovers_from_a_file_that_is_too_large_or_arrives_in_part(setup):
    setup.file.upload.receive(["a.csv", str(UPLOAD_BYTES + 1), "0"], [])
    assert "is over 200 MB. Copy it" in setup.file.notice.value
    for at in ("0", "20"):
        setup.file.upload.receive(["a.csv", "30", at], [memoryview(CSV[:10])])
    assert "did not arrive" in setup.file.notice.value and not Path("a.csv").exists()
    upload(setup, "a.csv", CSV)
    assert Path("a.csv").read_bytes() == CSV and setup.file.upload.value == "Upload"


@pytest.mark.parametrize(
    "typed", [None, ["study.csv"], ["", "stud", "~nobody here/x", "study.csv"]]
)
def test_a_corrected_file_is_read_again_with_the_choices(setup, typed):
    setup.file.fields["decimal"].value = "point"
    TABLE[:50].to_csv("study.csv", index=False)
    for text in typed or ():
        setup.path.receive([text], [])
    if typed is None:
        setup.file.again.click()
    assert setup.cohort.n_subjects == 50 and setup.arguments == CHOICES
    assert setup.source.reading == {"decimal": "."}


def test_a_column_that_has_gone_is_forgotten_only_on_request(setup):
    setup.choose(markers=["m", "z"], log=None)
    for table, is_refused in (
        (TABLE.drop(columns="z"), True),
        (TABLE, False),
        (TABLE.drop(columns="z"), True),
    ):
        table.to_csv("study.csv", index=False)
        setup.file.again.click()
        assert setup.go.disabled == is_refused and setup.arguments["markers"] == ["m", "z"]
    assert "has no column &#x27;z&#x27;" in setup.audit.value
    press(setup.audit, "Forget")
    assert setup.cohort.marker_names == ("m",)


def test_an_overruled_doubt_is_not_carried_to_another_file(setup):
    setup.choose(allow=["times"])
    setup.file.again.click()
    assert setup.arguments["allow"] == ["times"]
    upload(setup, "other.csv", CSV)
    assert setup.arguments == CHOICES


@pytest.mark.slow
def test_the_sheet_is_chosen_from_a_menu_which_the_data_tab_has_too():
    with pd.ExcelWriter("book.xlsx") as book:
        TABLE.to_excel(book, sheet_name="all", index=False)
        TABLE[:50].to_excel(book, sheet_name="pilot", index=False)
    explorer = hw.explore("book.xlsx", time="time", event="event")
    setup = explorer.setup
    assert "“Sheet”" in setup.preview.value and list(setup.file.sheet.options) == ["all", "pilot"]
    setup.file.sheet.receive(["pilot"], [])
    setup.markers.value = ["m"]
    setup.go.click()
    assert explorer.cohort.n_subjects == 50 and 'sheet="pilot"' in explorer.cohort.source
    again = chooser(explorer)
    assert again.path.value == "book.xlsx" and '"pilot" selected' in again.file.sheet.answer(0)
    again.file.sheet.receive(["all"], [])
    assert again.cohort.n_subjects == 70
    explorer.close()
