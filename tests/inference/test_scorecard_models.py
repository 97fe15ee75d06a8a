"""What a scorecard takes as a model, what it refuses, and how it is printed and drawn."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.drawing.description import Line
from hds_widgets.drawing.style import SERIES
from hds_widgets.inference.scorecard.plots import AT_ONE_TIME, OVER_TIME
from tests import samples

TABLE = samples.table(n=200).assign(kind=["a", "b", "c", "b"] * 50)
COHORT, TIMES = samples.cohort(TABLE, ["m", "z"]), [0.5, 1.0]
RANKS = {"harrell_c", "hds", "information", "auc"}


@pytest.fixture(scope="module")
def cox():
    return CoxPHFitter().fit(samples.table(5, 200), "time", "event")


def frame_of(model, times=TIMES, cohort=COHORT, **options):
    return hw.scorecard(cohort, {"one": model}, times, **options).to_frame()


def test_columns_and_formulas_are_read_as_a_cohort_reads_them():
    for markers in (["m", "kind"], "ns(m, 3) + kind * z", "m + z"):
        own = hw.Cohort(TABLE, time="time", event="event", markers=markers)
        pd.testing.assert_frame_equal(frame_of(markers, data=TABLE), frame_of(own))


def test_a_model_and_each_form_of_its_predictions_agree(cox):
    expected = frame_of(cox)
    survival = pd.DataFrame({
        time: 1 - pd.Series(hw.BrierScore(model=cox).fit(COHORT).predictions_.risks(time), COHORT.subject_labels)
        for time in TIMES
    })  # fmt: skip
    assert set(expected["score"]) == {"external"}
    for given in (survival, 1 - survival.T, dict((1 - survival).items())):
        found = frame_of(given)
        assert_allclose(found["estimate"], expected["estimate"], rtol=1e-6)
        assert set(found["score"]) == {"supplied"}
    one_time = frame_of((1 - survival[1.0]).sort_index().to_numpy(), [1])
    assert_allclose(one_time["estimate"], expected.query("time != 0.5")["estimate"], rtol=1e-6)
    with pytest.raises(hw.DataError, match=r"Model 'one': .* chances of survival"):
        frame_of(survival[1.0], [1])


def test_a_score_gets_only_the_measures_of_discrimination():
    column, chances = frame_of("m"), 1 / (1 + np.exp(-TABLE["m"]))
    assert set(column["measure"]) == RANKS and set(column["score"]) == {"marker"}
    # One probability a subject cannot be a risk by two times.
    for score in (TABLE["m"][::-1], TABLE["m"].tolist(), chances):
        assert_allclose(frame_of(score)["estimate"], column["estimate"])
    for score in (100 * chances, TABLE["m"] > 0):
        assert set(frame_of(score, [1])["measure"]) == RANKS


def test_awkward_but_usable_input(cox):
    numbered = TABLE.rename(columns={"m": 3, "z": 8})
    found = frame_of([3, 8], cohort=samples.cohort(numbered, [3, 8]))
    assert_allclose(found["estimate"], frame_of("m + z")["estimate"])
    slope = frame_of(hw.external_score(COHORT, cox, recalibrate=True)).iloc[-21]
    assert slope["score"] == "external, recalibrated" and "no real check" in slope["note"]
    assert frame_of("m + z", [1e-9]).query("measure == 'calibration_slope'")["se"].isna().all()
    card = hw.scorecard(COHORT, {"two": 0.3 * (TABLE["m"] > 0)}, [1])
    assert [chart.title for chart in card.chart().charts] == ["HDS", "AUC", "Net benefit"]
    assert "two are read as risks" in card.printed().note
    alone = samples.cohort(TABLE.assign(site=TABLE.index == 0), ["m", "z"], strata="site")
    with pytest.raises(hw.DataError, match="Merge the smallest strata"):
        frame_of("m + z", cohort=alone, folds=5)


def test_updated_markers_get_what_needs_no_common_start():
    cohort = samples.row_cohort(samples.visit_rows(n=150), ["m", "z"])
    card = hw.scorecard(cohort, {"z": "z", "both": cohort}, [0.5])
    assert set(card.contrasts().dropna(subset="se")["measure"]) == RANKS - {"auc"}
    assert "need a landmark" in card.printed().note and len(card.chart().charts) == 2
    later = cohort.landmark(0.25)
    brier = frame_of("m + z", [0.6], later, folds=3).query("measure == 'brier'")
    assert brier["estimate"].item() == pytest.approx(
        hw.BrierScore().fit(later).values([0.6]), abs=0.02
    )


def test_the_users_word_counts_only_where_the_model_cannot_tell(cox):
    models = {"score": TABLE["m"], "column": "z", "here": "m + z", "cox": cox}

    def labels(validation):
        card = hw.scorecard(COHORT, models, [1], validation=validation, measures="auc")
        return card.to_frame()["score"].tolist()

    assert labels("cross-validated") == ["cross-validated", "marker", "apparent", "external"]
    assert labels({"column": "external"}) == ["supplied", "external", "apparent", "external"]
    with pytest.raises(hw.DataError, match="Model 'here': It is known to be apparent"):
        labels({"here": "external"})


@pytest.mark.parametrize(
    ("models", "options", "words"),
    [
        (["m", "z"], {}, "models is a dict"),
        ({"a": None}, {}, "Model 'a': It is None"),
        ({"a": CoxPHFitter}, {}, "Fit one"),
        ({"a": "m + kind"}, {}, "data="),
        ({"a": ["m", "time"]}, {}, "'time' says who was followed"),
        ({"a": []}, {}, "No marker"),
        ({"a": "m + gap"}, {"data": TABLE.assign(gap=TABLE["z"].shift())}, "missing in 1 of"),
        ({"a": np.ones(200) * 2}, {}, "not all equal"),
        ({"a": dict.fromkeys(TIMES, 1 / (1 + np.exp(TABLE["m"])))}, {}, "chances of survival"),
        ({"a": np.arange(5)}, {}, "200"),
        ({"a": samples.cohort(TABLE[1:])}, {}, "same subjects"),
        ({"a": samples.cohort(TABLE, strata="kind")}, {}, "strata are not the cohort's"),
        (dict.fromkeys(range(21), "m"), {}, "limit of 20"),
        ({"a": "m"}, {"measures": ["c"]}, "harrell_c"),
        ({"a": "m"}, {"thresholds": [10]}, "between 0 and 1"),
        ({"a": "m"}, {"validation": "yes"}, "external"),
        ({"a": "m"}, {"times": np.arange(201)}, "200 times"),
    ],
)
def test_refusals_name_the_cause(models, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        hw.scorecard(COHORT, models, **{"times": TIMES, **options})


def test_cumulative_hazards_under_one_are_not_taken_for_risks(cox):
    early = [0.01, 0.02, 0.04]
    hazards = cox.predict_cumulative_hazard(TABLE, early)
    assert hazards.max(axis=None) < 1
    for given in (hazards, hazards.round(6)):
        with pytest.raises(hw.DataError, match=r"Give 1 - exp\(-values\)"):
            frame_of(given, early)
    options = {"times": early, "measures": "brier", "censoring": "marginal"}
    as_risks = frame_of(1 - np.exp(-hazards), **options)["estimate"]
    assert_allclose(
        as_risks, frame_of(cox.predict_survival_function(TABLE, early), **options)["estimate"]
    )
    vouched = frame_of(hw.external_score(COHORT, risks=hazards), **options)["estimate"]
    assert np.isfinite(vouched).all() and not np.allclose(vouched, as_risks)


def test_the_printed_table_has_the_frames_numbers(cox):
    card = hw.scorecard(COHORT, {"m": "m", "Cox": cox}, TIMES)
    table = hw.table(card, against="m")
    assert table.lines[0] == ("Measure", "m (marker)", "Cox (external)", "Cox against m")
    rows = {line[0]: line[1:] for line in table.lines}  # the later time is kept
    own = card.to_frame().query("time == 1 and model == 'Cox'").set_index("measure")
    gain = card.contrasts().query("time == 1").set_index("measure")
    assert rows["IPA"][:2] == (
        "–",
        "{:.3f} ({:.3f} to {:.3f})".format(*own.loc["ipa", ["estimate", "lower", "upper"]]),
    )
    assert rows["AUC"][2].startswith(f"{gain.loc['auc', 'estimate']:.3f}".replace("-", "−"))
    assert f"At time 1 ({(TABLE['time'] >= 1).sum()} at risk)" in rows
    assert not any("benefit" in name for name in rows)
    chosen = hw.scorecard(COHORT, {"Cox": cox}, TIMES, thresholds=[0.075])
    assert "Net benefit at 7.5%" in repr(chosen) and "<table" in chosen._repr_html_()


def test_a_model_keeps_its_colour_in_every_plot(cox):
    card = hw.scorecard(COHORT, {"m": "m", "Cox": cox}, TIMES)
    for name in (*OVER_TIME, *AT_ONE_TIME):
        marks = {mark.label: mark for mark in card.chart(name).marks if isinstance(mark, Line)}
        assert marks["Cox"].colour == SERIES[1] and marks["Cox"].long_label == "Cox (external)"
        assert ("m" in marks) == (name in ("hds", "information", "auc", "uno_c"))
    decision = card.chart("net_benefit").marks[0]
    expected = card.curves("net_benefit", [1], threshold=decision.x[20])["Cox"].estimate
    assert_allclose(decision.y[20], expected)
    with pytest.raises(hw.DataError, match="choose another time"):
        card.chart("calibration", time=99)


def test_a_split_table_has_no_blank_rows_and_plot_takes_names(cox, tmp_path):
    from matplotlib import pyplot

    models = {"m": "m", **dict.fromkeys(["First", "Second", "Third", "Fourth"], cox)}
    card = hw.scorecard(COHORT, models, [1])
    text = hw.save_table(card, tmp_path / "card.tex", against="m").read_text()
    assert text.count("{IPA}") < text.count("{AUC}")
    ax = card.plot("auc")
    assert ax.get_ylabel() == "AUC(t)"
    pyplot.close(ax.figure)


def test_external_score_takes_the_users_word_too(cox):
    given = hw.external_score(
        COHORT, risks=1 / (1 + np.exp(-TABLE["m"])), horizon=1, validation="external"
    )
    assert hw.BrierScore().fit(given).curve([1]).score == hw.roc(given, 1).score == "external"
    assert hw.external_score(COHORT, cox, validation="apparent").provenance == "external"


def test_a_report_leads_with_the_models_that_were_given(cox, tmp_path):
    models = {"Score": "m", "Mine": cox}
    text = hw.report(COHORT, tmp_path / "report.html", models=models, time=1).read_text()
    own = hw.scorecard(COHORT, models, [1]).to_frame().query("measure == 'auc'")["estimate"]
    assert "Performance of 2 models" in text and "external validation of “Mine”" in text
    assert text.index(f"{own.iloc[1]:.3f}") < text.index("the Cox score of m and z")


def test_the_footnote_has_the_strata_and_the_screening():
    cohort = samples.cohort(TABLE, ["m", "z"], strata="kind")
    note = hw.scorecard(cohort.picked_from(50), {"both": cohort}, [1]).printed().note
    assert (
        "50 screened markers, so optimistic; C, HDS and the information are within strata" in note
    )
