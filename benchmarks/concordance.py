"""The bias and coverage of the concordance index, as a part of benchmarks.validation."""

from functools import partial

import numpy as np
import pandas as pd

import hds_widgets as hw

from .tables import markdown

DESIGNS = ("censored", "tied times", "late entry", "weights", "strata", "competing cause", "all")
METHODS = ("harrell", "uno")
HORIZON, SUBJECTS, MANY = 1, 400, 2_000_000


def sample(design, n, seed, complete=False):
    """Two cohorts of the same subjects, with the better score and the worse."""
    random = np.random.default_rng(seed)

    def has(feature):
        return design in (feature, "all")

    new, noise = random.normal(size=(2, n))
    site = random.integers(0, 4, n) * has("strata")
    waits = random.exponential(size=(2, n)) / [0.4 * np.exp(new + 0.3 * site), np.full(n, 0.5)]
    lost = np.full(n, 9.0) if complete else random.exponential(1.5, n)
    ends = np.array([lost, waits[0], waits[1] if has("competing cause") else lost + 1])
    time, status = ends.min(axis=0), ends.argmin(axis=0)
    if has("tied times"):
        ends = np.ceil(ends * 10) / 10
        time, status = ends.min(axis=0), (ends[[1, 2, 0]].argmin(axis=0) + 1) % 3
    late = has("late entry") and not complete
    entry = late * random.uniform(-0.5, 0.5, n).clip(0).round(1)
    weight = np.where((status == 1) | complete | (not has("weights")), 1, 3)
    frame = pd.DataFrame(
        {"time": time, "status": status, "entry": entry, "weight": weight, "site": site}
    ).assign(new=new, old=new + noise)[(entry < time) & (random.random(n) < 1 / weight)]
    columns = {
        "time": "time",
        "event": "status",
        "start": "entry",
        "weight": "weight",
        "strata": "site",
    }
    causes = {"event_value": 1, "competing_value": [2] * has("competing cause")}
    return [hw.Cohort(frame, **columns, **causes, markers=[name]) for name in ("new", "old")]


def _results(design, seed):
    new, old = sample(design, SUBJECTS, seed)
    results = [
        hw.concordance(new, HORIZON, method=method, against=against)
        for method in METHODS
        for against in (None, old)
    ]
    return [(one.estimate, one.lower, one.upper) for one in results]


def _truths(design):
    for method in METHODS:
        cohorts = sample(design, MANY, 10**6, complete=method == "uno")
        new, old = (hw.concordance(one, HORIZON, method=method).estimate for one in cohorts)
        yield from (new, new - old)


def concordance(run):
    rows = []
    for design in DESIGNS:
        truth = np.array(list(_truths(design)))
        estimate, lower, upper = run.repeat(partial(_results, design), 2000).transpose(2, 0, 1)
        bias, coverage = (
            (estimate - truth).mean(axis=0),
            ((lower <= truth) & (truth <= upper)).mean(axis=0),
        )
        cells = [f"{one:+.4f}; {other:.3f}" for one, other in zip(bias, coverage, strict=True)]
        rows.append([design, len(estimate), *cells])
    header = ["Harrell's C: bias; coverage", "its difference", "Uno's C", "its difference"]
    return markdown(["design", "data sets", *header], rows)
