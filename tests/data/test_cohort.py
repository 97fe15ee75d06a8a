import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hds_widgets as hw

from ..samples import cohort, data_a, table


@pytest.mark.parametrize(
    ("status", "event_value", "listed"),
    [
        ([2, 1, 2, 2, 1, 2], 2, r"1 \(2 rows\), 2 \(4 rows\)"),
        ([2, 0, 1, 2, 0, 2], [1, 2], r"0 \(2 rows\), 1 \(1 row\)"),
        (["DEAD ", "alive", "dead", "Dead", "Alive", "dead"], "dead", r"'dead' \(4 rows\)"),
    ],
)
def test_the_event_is_never_guessed(status, event_value, listed):
    frame = data_a().assign(event=status)
    with pytest.raises(hw.DataError, match=f"{listed}.*event_value"):
        cohort(frame)
    assert cohort(frame, event_value=event_value).n_events == 4


@pytest.mark.parametrize("name", ["CNSR", "censored", "cens", "alive"])
def test_a_censoring_flag_needs_its_event_value(name):
    frame = data_a().assign(**{name: [0, 1, 0, 0, 1, 0]})
    with pytest.raises(hw.DataError, match="event_value"):
        hw.Cohort(frame, time="time", event=name, markers=["m"])
    assert hw.Cohort(frame, time="time", event=name, markers=["m"], event_value=0).n_events == 4


@pytest.mark.parametrize("dtype", [bool, float, str, "Int64", "boolean", "category"])
def test_zero_one_needs_no_event_value(dtype):
    assert cohort(data_a().astype({"event": dtype})).n_events == 4


def test_an_event_value_that_never_occurs():
    with pytest.raises(hw.DataError, match="no events"):
        cohort(data_a(), event_value=2)
    with pytest.warns(hw.DataWarning, match="2 never occurs"):
        cohort(data_a(), event_value=[1, 2])


def test_only_unusable_rows_are_left_out_and_listed():
    frame = pd.DataFrame(
        {
            "time": [0, "", "[Not Available]", "-Inf", 4, 5, 6, " 7 "],
            "event": [1, 1, 1, 1, None, 1, 0, 1],
            "m": [1, 2, 3, 4, 5, "NA", 7, 2],
            "unused": np.nan,
        },
        index=list("abcdefgh"),
    )
    with pytest.warns(hw.DataWarning, match="8 rows read, 3 used"):
        result = cohort(frame)
    assert result.to_frame()["stop"].to_dict() == {"a": 0, "g": 6, "h": 7}
    reasons = result.audit.to_frame().set_index("row")["reason"].str.split().str[0]
    assert reasons.to_dict() == {
        "b": "time",
        "c": "time",
        "d": "time",
        "e": "status",
        "f": "marker",
    }


@pytest.mark.parametrize("name", ["time", "m"])
def test_stray_text_among_numbers_is_an_error(name):
    frame = data_a().assign(**{name: [1, 2, "<0.1", 4, 5, 6]})
    with pytest.raises(hw.DataError, match=f"'{name}'.*'<0.1' in row 2"):
        cohort(frame)


@pytest.mark.parametrize(
    ("markers", "message"),
    [
        (["flat"], "'flat' is constant"),
        (["m", "z", "sum"], "'sum' is collinear with 'm', 'z'"),
        (["n"], "no column 'n'"),
        ("log(mm)", "no column 'mm'"),
        ("m +", "cannot be read"),
        ("time ~ m", "right-hand side"),
        ("log(m)", "undefined in"),
        ("nonsense(m)", "cannot be evaluated"),
        (["time"], "is the outcome"),
        (["m", "m"], "twice"),
        (["id"], "different text values"),
        ([], "No marker"),
    ],
)
def test_bad_markers_are_named(markers, message):
    frame = table().assign(
        flat=0.1, sum=lambda f: f.m + 2 * f.z, id=lambda f: "P" + f.index.astype(str)
    )
    with pytest.raises(hw.DataError, match=message):
        hw.Cohort(frame, time="time", event="event", markers=markers)


def test_listed_names_are_literal_and_formulas_quote_them():
    frame = table().rename(columns={"m": "a + b", "z": "log"})
    listed = cohort(frame, ["a + b", "log"])
    formula = hw.Cohort(frame, time="time", event="event", markers="`a + b` + `log`")
    assert listed.marker_names == ("a + b", "log")
    assert_allclose(listed.rows.markers, formula.rows.markers)


def test_splines_see_only_complete_rows():
    frame = table()
    frame.loc[3, "m"] = np.nan
    with pytest.warns(hw.DataWarning, match="'m' is missing: 3"):
        result = hw.Cohort(frame, time="time", event="event", markers="bs(m, df=3) + z")
    assert result.rows.markers.shape == (69, 4)


@pytest.mark.parametrize("markers", [["karno", "celltype"], "karno + celltype"])
def test_categories_agree_with_lifelines(markers):
    from lifelines import CoxPHFitter

    peer = CoxPHFitter().fit(
        hw.datasets.table("veteran"), "time", "status", formula="karno + celltype"
    )
    ours = hw.hazard_ratios(hw.datasets.veteran(markers))
    assert_allclose(ours[["coefficient", "se"]], peer.summary[["coef", "se(coef)"]], rtol=1e-4)


def test_a_cohort_is_immutable_and_detached_from_its_table():
    frame = table()
    result = cohort(frame)
    before = result.to_frame(), result.table.copy()
    frame.loc[:, ["time", "m"]] = 1.0
    pd.testing.assert_frame_equal(result.to_frame(), before[0])
    pd.testing.assert_frame_equal(result.table, before[1])
    with pytest.raises(AttributeError):
        result.name = "other"
    with pytest.raises(ValueError, match="read-only"):
        result.rows.stop[0] = 1


def test_repeated_subjects_are_not_counted_twice():
    with pytest.raises(hw.DataError, match=r"subject 2.*from_visits"):
        cohort(data_a().assign(id=[1, 2, 2, 3, 4, 5]), subject="id")


def test_too_many_markers_are_refused():
    frame = pd.concat([data_a(), pd.DataFrame(np.ones((6, 201)))], axis=1)
    with pytest.raises(hw.DataError, match="limit of 200"):
        cohort(frame, range(201))


@pytest.mark.parametrize(
    ("name", "subjects", "events"),
    [("veteran", 137, 128), ("gbsg", 686, 299), ("antolini", 20, None), ("rotterdam", 2982, None)],
)
def test_bundled_cohorts(name, subjects, events):
    result = getattr(hw.datasets, name)()
    assert result.n_subjects == subjects
    assert events in (None, result.n_events)
    assert eval(result.source).n_events == result.n_events
