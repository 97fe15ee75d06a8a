"""Every estimator's numbers on four small cohorts, so that no change moves one by accident.

After a deliberate change to a number: python -m tests.recorded, and say so in the changelog.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np

import hds_widgets as hw

from . import samples

FILE = Path(__file__).parent / "fixtures" / "recorded_numbers.json"
TIMES = [0.125, 0.25, 0.4, 0.625, 0.9, 1.3]
QUICK = {"replicates": 20, "workers": 1, "progress": False}


def _late_entry():
    frame = samples.table(3, 150)
    start = np.random.default_rng(3).uniform(0, 0.5, 150) * (np.arange(150) % 3 > 0)
    return samples.cohort(frame.assign(start=start, time=frame["time"] + start), start="start")


COHORTS = {
    "plain": lambda: samples.cohort(samples.table(1, 150)),
    "ties": lambda: samples.cohort(samples.table(2, 150, tied=True), ["m", "z"]),
    "visits": lambda: samples.row_cohort(samples.visit_rows(0, 90), ["m", "z"]),
    "late entry": _late_entry,
}


def _estimators(landmark):
    nearest = hw.Nearest(40), hw.Nearest(20)
    for kind in (hw.SmoothHDS, hw.NonparametricHDS, hw.GraphicalHDS, hw.MutualInformation):
        yield from (kind(), kind(0.6, 0.4), kind(*nearest))
    for kind in (hw.NonparametricHDS, hw.GraphicalHDS, hw.MutualInformation):
        yield kind(0.6, 0.4, "box", bias_correction=False)
    yield from (hw.NonparametricHDS("likelihood", "patil"), hw.GraphicalHDS("schoenfeld"))
    yield hw.GraphicalHDS(0.6, 0.4, "biweight", smoother_bandwidth=0.25)
    for divergence in ("kl", "hellinger", "chi_squared"):
        yield hw.MutualInformation(divergence=divergence, method="strips")
    yield hw.MutualInformation(divergence="hellinger")
    yield from (hw.CoxHDS(), hw.RiskSetHDS(), hw.PartialLikelihoodHDS())
    yield hw.PartialLikelihoodHDS(hw.Nearest(25), "box")
    yield from (hw.LocalCoxHDS(), hw.LocalCoxHDS(0.5, "box"), hw.LocalCoxHDS(hw.Nearest(40)))
    yield from (hw.IncidentAUC(method) for method in ("cox", "local_cox", "mean_rank"))
    yield hw.IncidentAUC(static_horizon=1.0)
    yield from (hw.ConditionalHazard(), hw.ConditionalHazard(0.3, 0.6, 0.4))
    yield hw.ConditionalHazard(0.3, cumulative=True)
    for censoring in ("conditional", "marginal"):
        for kind in (hw.CumulativeAUC, hw.BrierScore, hw.DiscriminationSlope):
            yield kind(censoring, landmark)
    yield hw.CumulativeAUC("nearest_neighbour", landmark)
    yield from (hw.ExplainedVariation(weighted, landmark) for weighted in (False, True))


def _lines(curve):
    return [curve.estimate, curve.lower, curve.upper, curve.at_risk]


def _curve(estimator, cohort):
    """As it is, and resampled: a replicate takes the path of weighted rows."""
    resampled = hw.bootstrap(estimator, cohort, TIMES, **QUICK)
    return [*_lines(estimator.fit(cohort).curve(TIMES)), resampled.upper]


def _classification(method, cohort):
    return hw.classification(cohort, 0.625, method=method, threshold=0.1).to_frame()


def _permutation(cohort):
    test = hw.permutation_test(hw.RiskSetHDS(), cohort, TIMES, **QUICK)
    return [*np.ravel(_lines(test.envelope)), *test.null_information, test.p_value]


def recipes(cohort):
    """By name, a function that gives some numbers."""
    landmark = None if cohort.rows.is_baseline else 0.2
    judged = cohort if landmark is None else cohort.landmark(landmark)
    found = {
        repr(estimator): partial(_curve, estimator, cohort)
        for estimator in _estimators(landmark)
        if not estimator.refusal(cohort)
    }
    for method in ("complete_case", "partial_bayes", "full_bayes", "imputation"):
        found[method] = partial(_classification, method, judged)
    return found | {
        "permutation": partial(_permutation, cohort),
        "model": lambda: hw.diagnostics(cohort).table,
        "martingale": lambda: hw.diagnostics(cohort).martingale[::10],
        "calibration": lambda: hw.calibration(judged, 0.625, groups=4).table,
        "roc": lambda: hw.roc(judged, 0.625).to_frame()[::10],
        "patil": lambda: hw.patil_scores(cohort)[::4],
        "concordance": lambda: hw.IncidentAUC().fit(cohort).concordance_,
        "cross-validated": lambda: hw.RiskSetHDS().fit(hw.cross_validated(cohort)).values(TIMES),
    }


def flat(numbers):
    return np.asarray(numbers, dtype=float).ravel()


if __name__ == "__main__":
    lines = [
        f"{json.dumps(f'{label}: {name}')}: {json.dumps([float(f'{x:.10g}') for x in flat(make())])}"
        for label, build in COHORTS.items()
        for name, make in recipes(build()).items()
    ]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
