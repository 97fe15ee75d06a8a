"""The studies of ``screen``, which benchmarks.validation runs."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

import hds_widgets as hw
from tests import samples

from .runner import QUIET
from .tables import markdown

SUBJECTS, MARKERS, BLOCK, PANELS = 300, 500, 50, 20
DESIGN = {"event_value": 1, "competing_value": 2, "weight": "w", "strata": "site"}


def _screened(seed):
    results = hw.screen(samples.panel(seed, 25_000), time="time", event="event", seed=seed, **QUIET)
    planted, found = results.index.str.startswith("u"), results["q_value"] <= 0.05
    noise = results["p_value"][~planted]
    rates = [(noise < level).mean() / level for level in (1e-2, 1e-3, 1e-4, 1e-5)]
    return [
        found[planted].mean(),
        (results["cox_q_value"][planted] <= 0.05).mean(),
        (~planted[found]).mean(),
        *rates,
    ]


def screening(run):
    results = run.repeat(_screened, 100)
    header = [
        "panels",
        "U-shapes found",
        "found by Cox",
        "false discoveries",
        "p < 0.01",
        "0.001",
        "0.0001",
        "0.00001",
    ]
    return markdown(header, [[len(results), *(f"{value:.3f}" for value in results.mean(axis=0))]])


def _null_screened(kind, n, seed):
    frame = samples.null_panel(kind, n, 10_000, seed)
    results = hw.screen(frame, time="time", event="event", seed=seed, **QUIET).dropna(
        subset="p_value"
    )
    rates = [(results["p_value"] < level).mean() / level for level in (1e-2, 1e-3, 1e-4)]
    return [(results["q_value"] <= 0.05).any(), *rates]


def awkward_screening(run):
    panels = [
        ("complete", "complete", 400),
        ("90% missing", "most", 1000),
        ("missing in 60% of cases", "cases", 400),
        ("missing in 60% of the censored", "controls", 400),
        ("allele frequency 1%", "rare alleles", 1000),
    ]
    rows = []
    for label, kind, n in panels:
        results = run.repeat(partial(_null_screened, kind, n), 60)
        rows.append([label, n, len(results), *(f"{value:.2f}" for value in results.mean(axis=0))])
    header = ["markers", "subjects", "panels", "with a discovery", "p < 0.01", "0.001", "0.0001"]
    return markdown(header, rows)


def _outcomes(random, is_designed):
    """The subjects; what drives their event; and what drives their competing cause, if any."""
    n = 3 * SUBJECTS
    (risk, other), site = random.normal(size=(2, n)), random.integers(3, size=n) * is_designed
    times = random.exponential(
        [np.full(n, 2.0), np.exp(1 - 1.3 * risk - site / 2), np.exp(1 - other)]
    )
    times = times if is_designed else times[:2]
    frame = pd.DataFrame({"time": times.min(axis=0), "event": times.argmin(axis=0)})
    if is_designed:  # all cases are sampled, and half of the others
        frame = frame.assign(site=site, w=np.where(frame["event"] == 1, 1, 2))
    kept = np.flatnonzero(random.random(n) * frame.get("w", 1) < 1)[:SUBJECTS]
    return frame.iloc[kept].reset_index(drop=True), risk[kept], other[kept]


def _correlated(random, kind, risk, other, true_markers):
    """One line a marker. The first are true, and the others are independent of ``risk``."""
    own, signs = random.normal(size=(MARKERS, SUBJECTS)), random.choice([-1, 1], (MARKERS, 1))
    factors = random.normal(size=(MARKERS // BLOCK if kind == "blocks" else 3, SUBJECTS))
    factors[-1] = other
    if kind == "blocks":
        # All of a block tell of the event if one does, so whole blocks are true.
        factors[: true_markers // BLOCK] = 0.8 * factors[: true_markers // BLOCK] + 0.6 * risk
        shared = random.uniform(0.5, 0.9, (len(factors), 1)).repeat(BLOCK, axis=0)
        return signs * np.sqrt(shared) * factors.repeat(BLOCK, axis=0) + np.sqrt(1 - shared) * own
    # A null marker shares the factors with the true ones, but nothing that bears on the event.
    own[:true_markers] = 0.6 * own[:true_markers] + 0.8 * signs[:true_markers] * risk
    loadings = random.normal(size=(MARKERS, len(factors)))
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    return np.sqrt(0.7) * loadings @ factors + np.sqrt(0.3) * own


def _discoveries(kind, true_markers, is_designed, seed):
    """By test, for each panel: its false discoveries and its true ones.

    Panels of the same subjects are screened in one call, since a p-value ignores the other markers.
    """
    random = np.random.default_rng(seed)
    frame, risk, other = _outcomes(random, is_designed)
    panels = [_correlated(random, kind, risk, other, true_markers) for _ in range(PANELS)]
    markers = pd.DataFrame((np.vstack(panels) + np.asarray(frame.get("site", 0)) / 2).T)
    design = DESIGN if is_designed else {}
    results = hw.screen(
        frame.join(markers), time="time", event="event", seed=seed, **design, **QUIET
    )
    p_values = results.sort_index()[["p_value", "cox_p_value"]].to_numpy().T.reshape(2, PANELS, -1)
    found = false_discovery_control(p_values, axis=2) <= 0.05
    return found[..., true_markers:].sum(axis=2), found[..., :true_markers].sum(axis=2)


def correlated_screening(run):
    rows = []
    for is_designed, kind, true_markers in product((False, True), ("blocks", "factors"), (0, 50)):
        results = run.repeat(partial(_discoveries, kind, true_markers, is_designed), 20)
        false, true = results.transpose(1, 2, 0, 3)
        rates = (false / np.maximum(false + true, 1)).mean(axis=2)
        errors = rates.std(axis=1, ddof=1) / np.sqrt(len(results))
        rows.append([
            kind, true_markers, "all three" if is_designed else "none", PANELS * len(results),
            *(f"{rate:.3f} ± {se:.3f}" for rate, se in zip(rates.mean(axis=1), errors, strict=True)),
            f"{true[0].mean() / true_markers:.2f}" if true_markers else "–", false[0].max(),
        ])  # fmt: skip
    header = ["correlation", "true markers", "causes, weights, strata", "panels"]
    header += ["false discoveries", "by Cox", "true ones found", "most false in a panel"]
    return markdown(header, rows)
