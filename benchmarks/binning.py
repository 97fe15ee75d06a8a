"""Large cohorts' hazard strips against their definitions, as a study of benchmarks.validation."""

from functools import partial

import numpy as np
import pandas as pd

import hds_widgets as hw
from hds_widgets.core.time_grid import default_times
from hds_widgets.hazard.strips.bandwidth_selection import bandwidth_scores
from tests import exact, samples

from .tables import markdown

# Multiples of the automatic marker and time bandwidths, and the kernel.
SETTINGS = {
    "automatic": (1, 1, "epanechnikov"),
    "a fifth": (0.2, 0.2, "epanechnikov"),
    "double, half": (2, 0.5, "epanechnikov"),
    "automatic, box kernel": (1, 1, "box"),
}
OTHER_KINDS = [
    "heavy tails", "strong", "two clusters", "falling hazard", "cured", "censored by marker",
    "whole months", "age scale",
]  # fmt: skip
SIZES = 3000, 8000, 3000, 8000, 20_000
SAMPLES, FIRST_SEED = 20, 9000


def _other(kind, n, seed):
    """The kinds of cohort that played no part in choosing the thresholds."""
    if kind == "heavy tails":
        return samples.cohort(samples.heavy_tails(seed, n))
    random = np.random.default_rng(seed)
    m, wait, lost = random.normal(size=n), random.exponential(size=n), random.uniform(0, 4, n)
    time = wait * np.exp(-0.7 * m)
    if kind == "strong":
        time = wait * np.exp(-2 * m)
    elif kind == "two clusters":
        m = m / 3 + 3 * (random.random(n) < 0.2)
        time = wait * np.exp(-0.5 * m)
    elif kind == "falling hazard":
        time = time**2
    elif kind == "cured":
        time[random.logistic(size=n) > m] = np.inf
    elif kind == "censored by marker":
        lost *= np.exp(-0.8 * m)
    elif kind == "whole months":
        m, time, lost = m.round(1), np.ceil(60 * time), np.ceil(60 * lost)
    frame = pd.DataFrame({"time": np.minimum(time, lost), "event": time <= lost, "m": m})
    if kind != "age scale":
        return samples.cohort(frame)
    age = random.normal(60, 8, n)
    return samples.cohort(frame.assign(age=age, time=age + 5 * frame["time"]), start="age")


def _estimates(cohort, times, marker, time, kernel):
    """Both HDS curves, then the information."""
    kinds = hw.NonparametricHDS, hw.GraphicalHDS
    curves = [kind(marker, time, kernel).fit(cohort).values(times) for kind in kinds]
    information = hw.MutualInformation(marker, time, method="strips").fit(cohort).estimate_
    return np.array([*curves, np.full(len(times), information)])


def _definitions(cohort, times, marker, time, kernel):
    data, kinds = exact.data_of(cohort), (exact.nonparametric_hds, exact.graphical_hds)
    curves = [kind(data, times, marker, time, kernel) for kind in kinds]
    return np.array([*curves, np.full(len(times), exact.information(data, marker, time))])


def _errors(draw, kinds, number):
    """By setting, estimator and time: the error over what is promised. NaN where it is not judged."""
    kind, n = kinds[number % len(kinds)], SIZES[number % len(SIZES)]
    seed = FIRST_SEED + 100 * number
    cohort = draw(kind, n, seed)
    # On the marker's own scale: normalised strips would spare the bins every skewed marker.
    marker, time = bandwidth_scores(cohort, "epanechnikov").best("auto")
    settings = [
        (default_times(cohort), across * marker, along * time, kernel)
        for across, along, kernel in SETTINGS.values()
    ]

    def at_each_setting(compute, one):
        return np.array([compute(one, *setting) for setting in settings])

    found, true = at_each_setting(_estimates, cohort), at_each_setting(_definitions, cohort)
    repeated = np.ma.masked_invalid(
        [at_each_setting(_estimates, draw(kind, n, seed + 1 + more)) for more in range(SAMPLES)]
    )
    se = np.where(repeated.count(axis=0) >= SAMPLES / 2, repeated.std(axis=0, ddof=1), np.nan)
    error = np.abs(found - true) / np.maximum(np.abs(true) / 100, se / 4).clip(1e-12)
    return np.where(np.isnan(found) == np.isnan(true), error, np.inf)


def _summary(errors):
    worst = np.nan_to_num(errors, posinf=np.inf).max(axis=1)
    return f"{np.median(worst):.2f}, {worst.max():.2f}; {(worst > 1).sum()} of {len(worst)}"


def binning(run):
    rows = []
    for label, draw, kinds in (
        ("used in tuning", samples.large, samples.LARGE_KINDS),
        ("others", _other, 2 * OTHER_KINDS),
    ):
        errors = run.repeat(partial(_errors, draw, kinds), len(kinds))
        for setting, of_setting in zip(SETTINGS, errors.transpose(1, 2, 0, 3), strict=True):
            rows.append([label, setting, *map(_summary, of_setting)])
    return markdown(["kinds", "bandwidths", "nonparametric", "graphical", "information"], rows)
