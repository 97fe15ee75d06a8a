"""The last check before Explore, against lifelines."""

from unittest.mock import Mock

import lifelines
import numpy as np
import pytest

import hds_widgets as hw
from hds_widgets.charts.follow_up import follow_up_chart, follow_up_counts, follow_up_sentence
from hds_widgets.core.follow_up import median_follow_up

from .. import samples
from ..data.test_causes import PBC

OUTCOME = {"time": "time", "event": "status", "event_value": 2, "markers": ["bili"]}


def reverse_median(times, censored, **weights):
    return lifelines.KaplanMeierFitter().fit(times, censored, **weights).median_survival_time_


@pytest.mark.parametrize("coarseness", [1, 365])
@pytest.mark.parametrize("competing", [[], [1]])
def test_the_median_follow_up(coarseness, competing):
    table = PBC.assign(time=np.ceil(PBC["time"] / coarseness))
    cohort = hw.Cohort(table, **OUTCOME, competing_value=competing)
    censored = ~table["status"].isin([2, *competing])
    assert median_follow_up(cohort.rows) == reverse_median(table["time"], censored)


def test_weights_count_and_follow_up_runs_from_each_entry():
    table = PBC.assign(w=1 + 4 * (PBC["time"] > 3000), entry=100.0 * PBC["id"])
    cohort = hw.Cohort(
        table.assign(time=table["time"] + table["entry"]), **OUTCOME, start="entry", weight="w"
    )
    expected = reverse_median(table["time"], table["status"] != 2, weights=table["w"])
    assert median_follow_up(cohort.rows) == expected


def test_a_visit_is_not_the_end_of_follow_up():
    visits, last = hw.datasets.table("pbcseq"), hw.datasets.table("pbcseq").groupby("id").last()
    cohort = hw.Cohort.from_visits(
        visits, **OUTCOME | {"time": "futime"}, subject="id", visit="day"
    )
    assert median_follow_up(cohort.rows) == reverse_median(last["futime"], last["status"] != 2)
    assert follow_up_counts(cohort) == ["312 subjects", "140 events", "172 censored"]
    assert follow_up_chart(cohort).at_risk[0] == (0, 312)


def test_without_censoring_the_median_is_not_reached():
    cohort = hw.Cohort(time=[1, 2, 3, 4], event=[1, 1, 1, 1], markers=[1, 3, 2, 4])
    assert "not reached" in follow_up_sentence(cohort)


def test_follow_up_of_no_length_has_an_axis():
    cohort = hw.Cohort(time=[0, 0, 0, 0], event=[1, 0, 1, 1], markers=[1, 3, 2, 4])
    assert follow_up_chart(cohort).x.limits == (0, 1.01)


def test_the_curves():
    table = PBC.assign(time=PBC["time"] + PBC["id"] / 1000)  # lifelines would jitter ties
    survival = lifelines.KaplanMeierFitter().fit(table["time"], table["status"] == 2)
    incidence = lifelines.AalenJohansenFitter(calculate_variance=False)
    incidence.fit(table["time"], table["status"], event_of_interest=2)
    for competing, title, fit in (
        ([], "Kaplan-Meier", survival),
        (1, "Cumulative incidence", incidence),
    ):
        cohort = hw.Cohort(table, **OUTCOME, competing_value=competing)
        chart = follow_up_chart(cohort)
        (line,) = chart.marks
        assert chart.title == title and line.x[-1] == table["time"].max()
        np.testing.assert_allclose(line.y[::2], fit.predict(line.x[::2]), atol=1e-12)
    assert follow_up_counts(cohort)[1:] == ["125 events", "19 competing", "168 censored"]


def test_an_interrupted_check_leaves_no_earlier_cohort_to_explore(monkeypatch):
    explorer = hw.explore(samples.table(), time="time", event="event")
    setup = explorer.setup
    setup.choose(markers=["m"])
    assert not setup.go.disabled
    monkeypatch.setattr(
        "hds_widgets.data.recipe.Source.cohort", Mock(side_effect=KeyboardInterrupt)
    )
    with pytest.raises(KeyboardInterrupt):
        setup.choose(markers=["z"])
    assert setup.go.disabled and setup.cohort is None and "interrupted" in setup.audit.value
    explorer.close()
