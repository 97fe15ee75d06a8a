"""Large cohorts' results against exact ones, as studies of benchmarks.validation."""

from functools import partial
from itertools import product

import numpy as np

import hds_widgets as hw
from tests import samples

from .tables import markdown

SIZES = [2500, 8000, 25_000]
# Multiples of the automatic marker and time bandwidths.
SETTINGS = {
    "automatic": (1, 1),
    "half": (0.5, 0.5),
    "a fifth": (0.2, 0.2),
    "double, half": (2, 0.5),
    "half, double": (0.5, 2),
}
CASES = list(product(samples.LARGE_KINDS, SIZES))
LARGEST, LARGEST_KINDS = 100_000, samples.LARGE_KINDS[:7]
FIRST_SEED = 9000


def _estimators(cohort, scale):
    automatic = hw.NonparametricHDS().fit(cohort)
    marker, time = automatic.marker_bandwidth_ * scale[0], automatic.time_bandwidth_ * scale[1]
    local = hw.LocalCoxHDS(hw.LocalCoxHDS().fit(cohort).time_bandwidth_ * scale[1])
    return (
        hw.NonparametricHDS(marker, time),
        hw.GraphicalHDS(marker, time),
        local,
        hw.MutualInformation(marker, time),
    )


def _gap(values, exact):
    """The largest error in per cent; of 0.5 where HDS is below that. A missing value counts as 100."""
    errors = 100 * np.abs(values - exact) / np.maximum(exact, 0.5)
    return np.where(np.isnan(values) != np.isnan(exact), 100, np.nan_to_num(errors)).max()


def _errors(cases, scale, number):
    kind, n = cases[number % len(cases)]
    cohort = samples.large(kind, n, FIRST_SEED + number)
    *curves, information = _estimators(cohort, scale)
    errors = np.full(4, np.nan)
    # The exact information needs a table of every marker by every time, and local Cox a fit at each.
    for place, estimator in enumerate(curves if n == SIZES[0] else curves[:2]):
        values = estimator.clone().fit(cohort).curve(with_se=False).estimate
        with samples.unbinned():
            errors[place] = _gap(
                values, estimator.fit(cohort.derive()).curve(with_se=False).estimate
            )
    if n == SIZES[0]:
        running = information.clone().fit(cohort).curve().estimate
        with samples.unbinned():
            errors[3] = np.abs(running - information.fit(cohort.derive()).curve().estimate).max()
    return errors


def _summary(errors, form="{:.2f}%"):
    return ", ".join(map(form.format, (np.nanmedian(errors), np.nanmax(errors))))


def binning(run):
    rows = []
    for label, scale in SETTINGS.items():
        errors = run.repeat(partial(_errors, CASES, scale), len(CASES))
        rows.append([label, *map(_summary, errors.T[:3]), _summary(errors.T[3], "{:.4f}")])
    cases = list(product(LARGEST_KINDS, [LARGEST]))
    errors = run.repeat(partial(_errors, cases, (1, 1)), len(cases))
    rows.append([f"automatic, {LARGEST:,} subjects", *map(_summary, errors.T[:2]), "–", "–"])
    return markdown(
        ["bandwidths", "nonparametric", "graphical", "local Cox", "information, nats"], rows
    )


def _sketch_errors(number):
    """For each estimator: whether it has a sketch, and that one's median and largest error."""
    kind, n = CASES[number % len(CASES)]
    cohort, results = samples.large(kind, n, FIRST_SEED + number), []
    for estimator in _estimators(cohort, (0.7, 0.7))[:3]:
        sketch = estimator.sketch(cohort)
        if sketch is None:
            results.append([0, np.nan, np.nan])
            continue
        exact = estimator.fit(cohort).curve().estimate
        errors = 100 * np.abs(sketch.curve().estimate - exact) / np.maximum(exact, 0.5)
        results.append([1, np.nanmedian(errors), np.nanmax(errors)])
    return results


def sketches(run):
    results = run.repeat(_sketch_errors, len(CASES)).transpose(1, 2, 0)
    rows = [
        [
            name,
            f"{used.sum():.0f} of {len(used)}",
            f"{np.nanmedian(usual):.2f}%",
            f"{np.nanmedian(most):.1f}%",
            f"{np.nanmax(most):.0f}%",
        ]
        for name, (used, usual, most) in zip(
            ("nonparametric", "graphical", "local Cox"), results, strict=True
        )
    ]
    return markdown(
        [
            "estimator",
            "cohorts sketched",
            "usual error",
            "a curve's largest, usually",
            "the very largest",
        ],
        rows,
    )
