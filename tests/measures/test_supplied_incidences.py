"""A user's own predictions where a cause competes."""

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter, CoxPHFitter
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.survival.predictions.risks import NOT_AN_INCIDENCE

from . import designs
from .designs import cohort, table

TIMES = np.linspace(0.05, 1.5, 30).round(2)


def true_incidences(frame, times=TIMES):
    own = 0.4 * np.exp(frame["m"] + frame["site"]).to_numpy()[:, None]
    total = own + 0.6 * np.exp(frame["z"]).to_numpy()[:, None]
    return pd.DataFrame(own / total * -np.expm1(-total * times), frame.index, times)


def slow_brier(frame, risks, t):
    weight = designs.censoring_weights(frame, t, np.ones(len(frame)))
    return np.average((designs.roles(frame, t)[0] - risks) ** 2, weights=weight)


def test_incidences_stay_matched_in_subsets_groups_and_after_naming_the_causes():
    frame = table(300).sample(frac=1, random_state=0)
    risks, brier = true_incidences(frame), hw.BrierScore("marginal")
    unsettled = cohort(frame, competing_value=None, group="site")
    scored = hw.external_score(unsettled, risks=risks.iloc[::-1]).with_competing(2)
    parts = [(scored, frame), (scored.subset(frame["z"] > 0), frame[frame["z"] > 0])]
    parts += [(part, frame[frame["site"] == site]) for site, part in scored.groups().items()]
    for part, rows in parts:
        own = risks.loc[rows.index, 0.75]
        for estimator in (
            brier,
            brier.clone(risks=risks),
            brier.clone(risks=(TIMES, risks.values)),
        ):
            curve = estimator.fit(part).curve([0.75])
            assert_allclose(curve.estimate, slow_brier(rows, own, 0.75))
            assert curve.note[0] == ""
        auc = designs.auc(rows.assign(risk=own), "risk", 0.75, np.ones(len(rows)))
        assert_allclose(hw.CumulativeAUC("marginal").fit(part).values([0.75]), auc)


def test_a_survival_model_is_judged_as_it_is_with_a_warning():
    frame = table(300)
    model = CoxPHFitter().fit(frame[["time", "m"]].assign(e=frame["status"] == 1), "time", "e")
    survival, built = model.predict_survival_function(frame), cohort(frame)
    expected = slow_brier(frame, 1 - survival.loc[:0.75].iloc[-1], 0.75)
    for given in ({"model": model}, {"survival": survival}):
        curve = hw.BrierScore("marginal", **given).fit(built).curve([0.75])
        assert_allclose(curve.estimate, expected)
        assert NOT_AN_INCIDENCE in curve.note[0]
        assert NOT_AN_INCIDENCE in hw.calibration(built, 0.75, **given).note
    assert hw.BrierScore(model=model).fit(built.with_competing([])).curve([0.75]).note[0] == ""
    # Its ranking from a landmark is its own, but its risks from then on are not known.
    scored = hw.external_score(built, model)
    assert hw.CumulativeAUC(landmark=0.25).fit(scored).values([0.75]) > 0.6
    with pytest.raises(hw.DataError, match="every competing cause"):
        hw.BrierScore(landmark=0.25).fit(scored)


def test_an_aalen_johansen_fitter_is_the_null_model():
    frame = table()
    model = AalenJohansenFitter(calculate_variance=False).fit(frame["time"], frame["status"], 1)
    fitted = hw.BrierScore("marginal", model=model).fit(cohort(frame))
    curve = fitted.curve([0.75])
    assert_allclose(curve.estimate, fitted.null_curve([0.75]).estimate)
    assert curve.note[0] == ""


def test_one_causes_incidences_cannot_be_conditioned_on_a_landmark():
    frame = table(300)
    built, risks = cohort(frame), true_incidences(frame)
    scored = hw.external_score(built, risks=risks)
    named_later = hw.external_score(built.with_competing([]).landmark(0.25), risks=risks)
    for attempt in (
        lambda: hw.BrierScore(landmark=0.25, risks=risks).fit(built),
        lambda: hw.BrierScore(landmark=0.01).fit(scored),
        lambda: hw.CumulativeAUC(landmark=0.25).fit(scored),
        lambda: hw.external_score(built.landmark(0.25), risks=risks),
        lambda: hw.BrierScore().fit(named_later.with_competing(2)),
    ):
        with pytest.raises(hw.DataError, match="every competing cause"):
            attempt()
    # The remedy: these hazards are constant, so risks from the landmark are those from the start.
    from_then = risks.set_axis(TIMES + 0.25, axis=1)
    later = frame["time"] > 0.25
    fitted = hw.BrierScore("marginal", 0.25, risks=from_then).fit(built)
    assert_allclose(fitted.values([1]), slow_brier(frame[later], risks[0.75][later], 1))


def test_absolute_risks_are_right_where_most_die_of_something_else():
    random, n, t = np.random.default_rng(0), 20_000, 5.0
    m = random.normal(size=n)
    own, other = 0.04 * np.exp(0.7 * m), 0.4
    ends = random.exponential(size=(3, n)) / [np.full(n, 0.05), own, np.full(n, other)]
    frame = pd.DataFrame({"time": ends.min(axis=0), "status": ends.argmin(axis=0), "m": m})
    truth, built = own / (own + other) * -np.expm1(-(own + other) * t), cohort(frame)
    fitted = hw.calibration(built, t)
    assert_allclose(fitted.table["predicted"].mean(), truth.mean(), rtol=0.04)
    assert_allclose(hw.roc(built, t).at(0.8)["ppv"], truth[m > 0.8].mean(), rtol=0.06)
    assert min(fitted.p_value, hw.calibration(built, t, risks=truth).p_value) > 0.01
    inflated = -np.expm1(-own * t)
    assert inflated.mean() > 2 * truth.mean()
    assert hw.calibration(built, t, risks=inflated).p_value < 1e-10
