"""Competing values, weights, strata and groups on the command line."""

import argparse
import json
import subprocess
from pathlib import Path

import pytest

from hds_widgets import commands
from hds_widgets.command_options import add_cohort_options, explorer_arguments

from .data.test_causes import PBC

COHORT = "study.csv --time time --event status --event-value 2 --markers bili"


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PBC.to_csv("study.csv", index=False)


def parsed(line):
    parser = argparse.ArgumentParser()
    add_cohort_options(parser, required=False)
    return explorer_arguments(parser.parse_args(line.split()))


def report(options):
    return commands.main(f"report {COHORT} --estimator cox {options}".split())


def test_the_options_become_arguments():
    assert parsed("") == {}
    assert parsed("--no-competing") == {"competing_value": []}
    assert parsed("--competing-value 1 --competing-value 3 --cause 3 --controls event_free") == {
        "competing_value": ["1", "3"], "cause": "3", "controls": "event_free",
    }  # fmt: skip
    assert parsed("--header none --weight 4 --strata 5 6 --group 7") == {
        "header": None, "weight": 4, "strata": [5, 6], "group": 7,
    }  # fmt: skip
    with pytest.raises(SystemExit):
        parsed("--no-competing --competing-value 1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--competing-value 2", "as --event-value or as --competing-value, not both"),
        ("--strata age", "--strata 'age' has 308 different values"),
        ("--group status", "cannot be --group too"),
        ("--weight sex", "list them in --missing."),
    ],
)
def test_a_refusal_names_options(capsys, options, message):
    assert report(options) == 1
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_the_report_asks_about_other_statuses_in_options(capsys):
    assert report("") == 0
    note = capsys.readouterr().err
    assert "with --competing-value, or give --no-competing if" in note and "cohort." not in note


def test_an_unknown_cause_is_refused_in_options(capsys):
    assert report("--cause 1") == 1
    assert "compete with --competing-value." in capsys.readouterr().err


DESIGN = "--competing-value 1 --cause 1 --controls event_free --weight w --strata sex --group trt"


@pytest.mark.slow
def test_the_report_is_of_that_design_and_cause(capsys):
    assert report(DESIGN) == 0 and not capsys.readouterr().err
    page = Path("report.html").read_text("utf-8")
    assert (
        "19 events (status 1) · 125 competing · weighted · 2 strata" in page and "trt = 2" in page
    )


@pytest.mark.slow
def test_the_notebook_opens_with_that_design_and_cause(monkeypatch):
    monkeypatch.setattr(subprocess, "call", lambda command: 0)
    assert commands.main(f"open {COHORT} {DESIGN}".split()) == 0
    exec(json.loads(Path("hds-explorer-1.ipynb").read_text())["cells"][0]["source"], names := {})
    explorer = names["explorer"]
    assert (explorer.cause, explorer.controls) == ("status 1", "event_free")
    assert "weighted · 2 strata" in repr(explorer) and list(explorer.cohort.groups()) == [1, 2]
    explorer.close()
