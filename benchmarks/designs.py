"""Rerun the studies of competing causes, weights and strata in docs/validation.md.

python -m benchmarks.designs [STUDY ...] [--share 0.1] [--workers 2] [--write]
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np

import hds_widgets as hw
from tests.designs import STUDIES as DESIGNS

from .runner import QUIET, run_studies
from .surface import listed
from .tables import markdown

COUNT = 1000


def _over_truth(curve, truth):
    return np.array([curve.estimate, curve.lower, curve.upper]) / truth


def _truth(name):
    study = DESIGNS[name]
    information = [study.information(time) for time in study.times]
    return study.hds(study.times), study.auc(study.times), information


def _measures(name, truth, seed):
    study = DESIGNS[name]
    cohort, estimators = study.sample(seed), (hw.SmoothHDS, hw.CumulativeAUC, hw.MutualInformation)
    curves = [kind().fit(cohort).curve(study.times) for kind in estimators]
    sizes = np.broadcast_to([[cohort.n_subjects], [cohort.n_events], [0]], (3, 4))
    return np.array([*map(_over_truth, curves, truth), sizes])


@cache
def _results(run, name):
    return run.repeat(partial(_measures, name, _truth(name)), COUNT)


def _bias_and_coverage(ratios):
    """A missing interval counts as one that misses."""
    estimate, lower, upper = ratios.transpose(1, 0, 2)
    bias, coverage = 100 * (estimate.mean(axis=0) - 1), ((lower <= 1) & (upper >= 1)).mean(axis=0)
    return [listed(bias, "+z.1f"), listed(coverage, ".3f")]


def design_accuracy(run):
    rows = []
    for name in DESIGNS:
        hds, auc, _, sizes = _results(run, name).transpose(1, 0, 2, 3)
        size = listed(sizes[:, :2, 0].mean(axis=0), ".0f")
        rows.append([name, size, *_bias_and_coverage(hds), *_bias_and_coverage(auc)])
    header = ["study", "subjects, events", "HDS: bias, %", "coverage", "AUC: bias, %", "coverage"]
    return markdown(header, rows)


def _useless(name, seed):
    study = replace(DESIGNS[name], effect=0)
    fitted = hw.SmoothHDS().fit(study.sample(seed))
    return [fitted.values(DESIGNS[name].times).mean(), fitted.p_value_ < 0.05]


def design_information(run):
    rows = []
    for name in DESIGNS:
        information = _bias_and_coverage(_results(run, name)[:, 2, :, -1:])
        useless = run.repeat(partial(_useless, name), COUNT).mean(axis=0)
        rows.append([name, *information, *(f"{value:.3f}" for value in useless)])
    header = ["study", "information: bias, %", "coverage", "no effect: mean HDS", "rejected at 5%"]
    return markdown(header, rows)


def _other_cases(name, seed):
    study = DESIGNS[name]
    cohort, (first, second, third, last) = study.sample(seed), study.times
    tasks = [
        (hw.IntervalHDS(first), [second, last], study.interval_hds(first, [second, last])),
        (hw.StaticHDS(last), [first, third], study.static_hds(last, [first, third])),
    ]
    return np.array(
        [
            _over_truth(hw.bootstrap(estimator, cohort, times, replicates=40, **QUIET), truth)
            for estimator, times, truth in tasks
        ]
    )


def other_cases(run):
    rows = []
    for name in ("strong competing cause", "15% case-cohort"):
        interval, static = run.repeat(partial(_other_cases, name), 150).transpose(1, 0, 2, 3)
        rows.append([name, *_bias_and_coverage(interval), *_bias_and_coverage(static)])
    header = [
        "study",
        "interval cases: bias, %",
        "coverage",
        "static controls: bias, %",
        "coverage",
    ]
    return markdown(header, rows)


STUDIES = [design_accuracy, design_information, other_cases]

if __name__ == "__main__":
    run_studies(STUDIES, __doc__)
