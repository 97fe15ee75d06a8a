"""Large cohorts' results against exact ones, as studies of benchmarks.validation."""

from functools import partial
from itertools import product

import numpy as np

import hds_widgets as hw
from hds_widgets.core.time_grid import GRID_POINTS
from hds_widgets.hazard.strips.bandwidth_selection import bandwidth_scores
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
    # On the marker's own scale: normalised strips would spare the bins every skewed marker.
    automatic = bandwidth_scores(cohort, "epanechnikov").best("auto")
    marker, time = automatic[0] * scale[0], automatic[1] * scale[1]
    local = hw.LocalCoxHDS(hw.LocalCoxHDS().fit(cohort).time_bandwidth_ * scale[1])
    return (
        hw.NonparametricHDS(marker, time),
        hw.GraphicalHDS(marker, time),
        local,
        hw.MutualInformation(marker, time, method="strips"),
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


def _sketch_errors(scale, number):
    """For each estimator, the sketch's error at each time in per cent; NaN if it has no sketch."""
    kind, n = CASES[number % len(CASES)]
    cohort = samples.large(kind, n, FIRST_SEED + number)
    errors = np.full((3, GRID_POINTS), np.nan)
    for line, estimator in zip(errors, _estimators(cohort, scale)[:3], strict=True):
        if sketch := estimator.sketch(cohort):
            true = estimator.fit(cohort).curve().estimate
            line[:] = 100 * np.abs(sketch.curve().estimate - true) / np.maximum(true, 0.5)
    return errors


def sketches(run):
    rows = []
    for scale in (1.5, 0.7, 0.3):
        errors = run.repeat(partial(_sketch_errors, (scale, scale)), len(CASES))
        for place, name in enumerate(("nonparametric", "graphical", "local Cox")):
            known = errors[:, place][np.isfinite(errors[:, place])]
            shares = (f"{(known > limit).mean():.1%}" for limit in (1, 10))
            rows.append([scale, name, f"{np.median(known):.2f}%", *shares, f"{known.max():.0f}%"])
    return markdown(
        [
            "bandwidths, times automatic",
            "estimator",
            "median error",
            "points off by over 1%",
            "by over 10%",
            "largest",
        ],
        rows,
    )
