"""What the set-up form says of a table before anything is chosen."""

import numpy as np
import pandas as pd
import pytest

import hds_widgets as hw
from hds_widgets.data.glance import glance
from hds_widgets.data.suggestions import suggest

from .test_reading_text import AWKWARD

TIMES, STATUS = np.arange(1.0, 41), np.arange(40) % 2


def pairs(frame):
    return [(one["time"], one["event"]) for one in suggest(pd.DataFrame(frame))]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("suggest_empty_column.csv", [("days", "vital_status")]),
        ("suggest_first_match.csv", [("OS.time", "OS")]),
        ("suggest_visit_time.csv", [("TIMEDTH", "DEATH")]),
        ("two_time_columns.tsv", []),
    ],
)
def test_files_whose_first_likely_name_is_wrong(name, expected):
    assert pairs(hw.read_table(AWKWARD / name)) == expected


@pytest.mark.parametrize(
    ("times", "statuses", "expected"),
    [
        (["Age (years)", "Follow-up (months)"], ["Status"], [("Follow-up (months)", "Status")]),
        (["Age (years)"], ["Status"], []),
        (["time"], ["smoking status"], []),
        (["time"], ["status", "event"], []),
        (["days", "months"], ["status"], []),
        (["time", "start"], ["status"], []),
        (["PFS_MONTHS"], ["OS_STATUS"], []),
        (["time to relapse"], ["died"], []),
        (["os_days", "pfs_days"], ["pfs", "os"], [("os_days", "os"), ("pfs_days", "pfs")]),
    ],
)
def test_only_names_that_belong_together_are_paired(times, statuses, expected):
    assert pairs(dict.fromkeys(times, TIMES) | dict.fromkeys(statuses, STATUS)) == expected


@pytest.mark.parametrize(
    ("time", "status"), [(-TIMES, STATUS), (STATUS, STATUS), (TIMES, TIMES), (TIMES, 0 * STATUS)]
)
def test_the_values_must_suit_the_names(time, status):
    assert pairs({"time": time, "status": status}) == []


def test_an_event_value_is_suggested_only_where_it_is_plain():
    (plain,) = suggest(pd.DataFrame({"days": TIMES, "dead": STATUS}))
    assert plain == {"time": "days", "event": "dead", "event_value": [1], "time_unit": "days"}
    for doubtful in ({"status": STATUS + 1}, {"CNSR": STATUS}):
        assert suggest(pd.DataFrame({"time": TIMES, **doubtful}))[0].keys() == {"time", "event"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.25, 2, 3, 4, 12345.6, None], "0.25 to 12,346; 1 missing"),
        ([1, 2, 3, 4, 5, "<0.5", "NA"], "1 to 5; 1 with text; 1 missing"),
        ([0.0, 1.0, 1.0, np.nan], "1 (2), 0 (1); 1 missing"),
        ([*"aaabbcd", ""], "a (3), b (2), c (1) and 1 more; 1 missing"),
        (pd.to_datetime(["2020-03-01", None, "2019-01-02"]), "dates, 2019-01-02 to 2020-03-01; 1 missing"),
        (["21/03/2020", "22/03/2020"], "dates, such as 21/03/2020"),
        (pd.to_timedelta(range(1, 6), "D"), "1 to 5 days"),
        (["12 days 10:00:00"], "12 days 10:00:00 (1)"),
        (["21MAR2020"], "dates, such as 21MAR2020"),
        ([[1, 2], None], "lists"),
        ([b"\xff", b"a", b"a"], "a (2), \\xff (1)"),
        ([None, None], "empty"),
    ],
)  # fmt: skip
def test_a_column_at_a_glance(values, expected):
    assert str(glance(pd.Series(values))) == expected
