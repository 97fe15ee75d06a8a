import numpy as np
import pytest
from lifelines import CoxPHFitter, WeibullAFTFitter
from numpy.testing import assert_allclose

import hds_widgets as hw
from hds_widgets.core.resampling import resample

from .. import samples


@pytest.mark.slow
def test_cross_validation_removes_the_optimism_of_noise():
    def mean_hds(cohort):
        return hw.NonparametricHDS().fit(cohort).curve(np.linspace(300, 3000, 10)).estimate.mean()

    cohorts = [samples.noise_on_pbc(seed) for seed in range(6)]
    assert np.mean([mean_hds(cohort) for cohort in cohorts]) > 1.06
    assert np.mean([mean_hds(hw.cross_validated(cohort)) for cohort in cohorts]) == pytest.approx(
        1, abs=0.04
    )


def test_leave_one_out_scores_against_lifelines():
    frame = samples.table(n=30)
    scores = hw.cross_validated(samples.cohort(frame, "mz"), folds=30).to_frame().iloc[:, -1]
    for subject in (0, 7):
        peer = CoxPHFitter().fit(frame.drop(subject), "time", "event")
        assert scores[subject] == pytest.approx(
            peer.predict_log_partial_hazard(frame.loc[[subject]]).item(), abs=1e-3
        )


def test_the_bootstrap_fits_a_cross_validated_score_again(pbc):
    honest = hw.cross_validated(pbc)
    replicate = resample(honest, 1.0 + (np.arange(312) % 2))
    assert not np.allclose(replicate.rows.markers, honest.rows.markers)
    assert hw.bootstrap(hw.CoxHDS(), honest, [1000], replicates=5).score == "cross-validated"


def test_a_marker_that_one_fold_cannot_fit_does_not_stop_it():
    frame = samples.table()
    frame["rare"] = frame.index.isin([frame.index[frame["event"]][0], frame["time"].idxmax()])
    assert np.abs(hw.cross_validated(samples.cohort(frame, ["m", "rare"])).rows.markers).max() < 10


@pytest.mark.parametrize("fitter", [CoxPHFitter, WeibullAFTFitter])
def test_fitted_on_rotterdam_and_judged_on_gbsg(fitter):
    model = fitter().fit(
        hw.datasets.rotterdam()
        .to_frame()
        .drop(columns="start")
        .set_axis(["stop", "event", *"abcdefg"], axis=1),
        "stop",
        "event",
    )
    table = hw.datasets.gbsg().to_frame().set_axis(["start", "stop", "event", *"abcdefg"], axis=1)
    judged = hw.external_score(
        hw.Cohort(table, time="stop", event="event", markers=list("abcdefg")), model
    )
    curve = hw.IncidentAUC().fit(judged).curve([700])
    assert curve.score == "external" and 0.6 < curve.estimate[0] < 0.75
    if fitter is CoxPHFitter:
        assert_allclose(judged.to_frame().iloc[:, -1], model.predict_log_partial_hazard(table))


def test_anything_with_predict():
    class Doubler:
        def predict(self, inputs):
            return 2 * inputs["z"]

    frame = samples.table()
    assert_allclose(
        hw.external_score(samples.cohort(frame), Doubler(), data=frame).to_frame().iloc[:, -1],
        2 * frame["z"],
    )
    with pytest.raises(hw.DataError, match="data="):
        hw.external_score(samples.cohort(frame), Doubler())
    with pytest.raises(hw.DataError, match="same rows"):
        hw.external_score(samples.cohort(frame), Doubler(), data=frame[::-1])
