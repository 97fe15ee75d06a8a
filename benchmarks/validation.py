"""Rerun the simulation studies of docs/validation.md.

python -m benchmarks.validation [STUDY ...] [--share 0.1] [--workers 2] [--write]
"""

from functools import partial

import numpy as np

import hds_widgets as hw
from hds_widgets import scenarios
from hds_widgets.measures.horizon.classification import METHODS

from .binning import binning
from .concordance import concordance
from .runner import QUIET, Runner, run_studies
from .scorecard import scorecard
from .screening import awkward_screening, correlated_screening, screening
from .tables import markdown

COX_TIMES = [0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
LOCAL_TIMES = [0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1, 1.25, 1.5]
NORMAL_TIMES = [-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5]
UPDATED_TIMES = [0.055, 0.105, 0.205, 0.305, 0.405, 0.505, 0.755, 1.005, 1.505, 2.005]


def printed(label, figures):
    return [f"*dissertation{label and ', ' + label}*", "1000", *figures.split()]


def _interval(scenario, n, estimator, times, replicates, seed):
    cohort = scenario.sample(n, seed)
    if replicates:
        curve = hw.bootstrap(estimator, cohort, times, replicates=replicates, seed=seed, **QUIET)
    else:
        curve = estimator.clone().fit(cohort).curve(times)
    return curve.lower, curve.upper, curve.at_risk


class CoverageRunner(Runner):
    def coverage(
        self, label, scenario, estimator, times, count, replicates=0, n=500, at_risk=False
    ):
        """Rows of a table. Data sets that give no interval at a time are not counted there."""
        results = self.repeat(partial(_interval, scenario, n, estimator, times, replicates), count)
        lower, upper, counts = results.transpose(1, 0, 2)
        truth, given = scenario.hds(times), np.isfinite(lower).sum(axis=0)
        covered = ((lower <= truth) & (truth <= upper)).sum(axis=0)
        cells = [
            f"{hits / total:.3f}" if total >= len(results) / 2 else "–"
            for hits, total in zip(covered, given, strict=True)
        ]
        size = f"{len(results)} × {replicates}" if replicates else len(results)
        counts = ["mean number at risk", "", *(f"{value:.0f}" for value in counts.mean(axis=0))]
        return [[label, size, *cells], *[counts] * at_risk]


def coverage_table(times, rows):
    return markdown(["t", "data sets", *times], rows)


def _cox(run, count, replicates, first, second):
    rows = []
    for beta, figures in (((1.0, 1.0), first), ((0.5, 1.5), second)):
        scenario = scenarios.ProportionalHazards(beta)
        rows += run.coverage(f"β = {beta}", scenario, hw.CoxHDS(), COX_TIMES, count, replicates)
        rows.append(printed("", figures))
    return coverage_table(COX_TIMES, rows)


def cox_analytic(run):
    return _cox(
        run, 2000, 0,
        "0.928 0.924 0.916 0.916 0.925 0.933 0.938 0.944 0.952 0.957 0.963 0.960",
        "0.948 0.945 0.935 0.915 0.928 0.935 0.948 0.963 0.967 0.970 0.968 0.981",
    )  # fmt: skip


def cox_bootstrap(run):
    return _cox(
        run, 400, 150,
        "0.944 0.945 0.938 0.935 0.932 0.934 0.935 0.939 0.945 0.940 0.942 0.943",
        "0.948 0.946 0.948 0.942 0.946 0.942 0.938 0.942 0.942 0.940 0.945 0.944",
    )  # fmt: skip


def growing_effect(run):
    light, heavy = scenarios.TimeVaryingEffect(), scenarios.TimeVaryingEffect(censoring=0.6)
    cover = partial(run.coverage, times=LOCAL_TIMES)
    rows = [
        *cover("local Cox, bandwidth 0.4", light, hw.LocalCoxHDS(0.4), count=1000, at_risk=True),
        printed(
            "local Cox", "0.910 0.908 0.918 0.924 0.933 0.934 0.927 0.907 0.899 0.929 0.944 0.958"
        ),
        *cover(
            "local Cox, bandwidth 0.4, 60% censored",
            heavy,
            hw.LocalCoxHDS(0.4),
            count=1000,
            at_risk=True,
        ),
        *cover("local Cox, automatic", light, hw.LocalCoxHDS(), count=400),
        *cover("Cox (a wrong model here)", light, hw.CoxHDS(), count=1000),
        printed("Cox", "0.971 0.968 0.963 0.962 0.955 0.930 0.811 0.565 0.265 0.005 0.013 0.103"),
    ]
    return coverage_table(LOCAL_TIMES, rows)


def growing_effect_bootstrap(run):
    rows = [
        *run.coverage(
            "local Cox, bandwidth 0.4",
            scenarios.TimeVaryingEffect(),
            hw.LocalCoxHDS(0.4),
            LOCAL_TIMES,
            100,
            60,
        ),
        printed("", "0.943 0.942 0.941 0.951 0.952 0.956 0.949 0.952 0.943 0.932 0.960 0.976"),
    ]
    return coverage_table(LOCAL_TIMES, rows)


def updated_markers(run):
    figures = {
        (500, 400): "0.937 0.935 0.933 0.935 0.935 0.937 0.929 0.874 0.754 0.692",
        (2000, 200): "0.943 0.943 0.940 0.942 0.947 0.944 0.933 0.930 0.868 0.774",
        (5000, 100): "0.947 0.951 0.949 0.950 0.953 0.953 0.953 0.946 0.895 0.847",
    }
    rows = []
    for (n, count), theirs in figures.items():
        rows += run.coverage(
            f"n = {n}", scenarios.UpdatedMarker(), hw.RiskSetHDS(), UPDATED_TIMES, count, 80, n
        )
        rows.append(printed("", theirs))
    return coverage_table(UPDATED_TIMES, rows)


def bivariate_normal(run):
    cover = partial(
        run.coverage, scenario=scenarios.BivariateNormal(censoring=0.3), times=NORMAL_TIMES
    )
    rows = [
        *cover(
            "nonparametric, bandwidths 0.2 and 0.4",
            estimator=hw.NonparametricHDS(0.2, 0.4),
            count=400,
            replicates=100,
            at_risk=True,
        ),
        printed("nonparametric", "0.85 0.93 0.95 0.95 0.92 0.88 0.77 0.17 0.00"),
        *cover(
            "nonparametric, automatic", estimator=hw.NonparametricHDS(), count=500, replicates=100
        ),
        *cover("graphical, automatic", estimator=hw.GraphicalHDS(), count=200, replicates=100),
        *cover("local Cox, bandwidth 0.3, analytic", estimator=hw.LocalCoxHDS(0.3), count=400),
        printed("local Cox, bootstrap", "0.92 0.97 0.97 0.96 0.92 0.90 0.89 0.88 0.86"),
    ]
    return coverage_table(NORMAL_TIMES, rows)


def _information(scenario, seed):
    cohort = scenario.sample(500, seed)
    uncorrected = hw.MutualInformation("schoenfeld", "schoenfeld", bias_correction=False)
    estimators = hw.MutualInformation(), hw.MutualInformation(method="strips"), uncorrected
    return [estimator.fit(cohort).extrapolated_ for estimator in estimators]


SKEWED_NOISE = scenarios.Noise(skewed=True, censoring=0.4, censoring_by_marker=1)


def extrapolated_information(run):
    cases = {
        "bivariate normal, ρ = −0.7": scenarios.BivariateNormal(-0.7, censoring=0.33),
        "bivariate normal, ρ = −0.4": scenarios.BivariateNormal(-0.4, censoring=0.33),
        "U-shaped": scenarios.UShaped(),
        "noise": scenarios.Noise(),
        "skewed noise that drives the censoring": SKEWED_NOISE,
    }
    rows = []
    for label, scenario in cases.items():
        results = run.repeat(partial(_information, scenario), 200)
        cells = [f"{values.mean():z.3f} ± {values.std():.3f}" for values in results.T]
        rows.append([label, len(results), f"{scenario.information():z.3f}", *cells])
    return markdown(
        [
            "scenario",
            "data sets",
            "truth",
            "default",
            "strips",
            "uncorrected, Schoenfeld bandwidths",
        ],
        rows,
    )


def _p_value(scenario, n, seed):
    return hw.permutation_test(
        hw.MutualInformation(), scenario.sample(n, seed), [], replicates=39, seed=seed, **QUIET
    ).p_value


def permutation(run):
    cases = {
        "noise, n = 300": (scenarios.Noise(), 300, 1000),
        "noise that drives the censoring, n = 300": (
            scenarios.Noise(censoring=0.4, censoring_by_marker=1),
            300,
            1000,
        ),
        "skewed noise that drives the censoring, n = 300": (SKEWED_NOISE, 300, 3000),
        "updated noise, n = 80": (scenarios.UpdatedMarker(effect=0), 80, 500),
    }
    rows = []
    for label, (scenario, n, count) in cases.items():
        p_values = run.repeat(partial(_p_value, scenario, n), count)
        rows.append([label, f"{len(p_values)} × 39", f"{(p_values <= 0.05).mean():.3f}"])
    return markdown(["marker", "data sets", "rejected at 5%"], rows)


BINARY_HORIZON = 8


def _fractions(scenario, seed):
    cohort = scenario.sample(500, seed)
    results = [
        hw.classification(cohort, BINARY_HORIZON, method=method)
        for method in METHODS[:4] + METHODS[5:6]
    ]
    return [result.to_frame().iloc[:, :4].to_numpy() for result in results]


def _error_cells(results, truth):
    """Bias, standard deviation and coverage from lines of estimate, se, lower and upper."""
    estimate, _, lower, upper = results[np.isfinite(results[:, 0])].T
    return [
        f"{estimate.mean() - truth:+z.4f}",
        f"{estimate.std():.4f}",
        f"{((lower <= truth) & (truth <= upper)).mean():.3f}",
    ]


def antolini(run):
    rows = []
    for label, dependence in (("random", 0), ("marker-dependent", 0.4)):
        scenario = scenarios.BinaryMarker(censoring=0.35, censoring_by_marker=dependence)
        results, (tpf, fpf) = (
            run.repeat(partial(_fractions, scenario), 2000),
            scenario.classification(BINARY_HORIZON, 0.5),
        )
        for index, method in enumerate(METHODS[:4] + METHODS[5:6]):
            cells = [
                *_error_cells(results[:, index, 0], tpf),
                *_error_cells(results[:, index, 1], fpf),
            ]
            rows.append([label, f"`{method}`", len(results), *cells])
    return markdown(
        [
            "censoring",
            "method",
            "data sets",
            "TPF bias",
            "SD",
            "coverage",
            "FPF bias",
            "SD",
            "coverage",
        ],
        rows,
    )


def _continuous(scenario, time, seed):
    cohort = scenario.sample(500, seed)
    tables = [
        hw.CumulativeAUC(censoring).fit(cohort).curve([time]).to_frame()
        for censoring in ("conditional", "marginal")
    ]
    tables.append(hw.classification(cohort, time, threshold=0.3).to_frame())
    return np.vstack([table.iloc[:, :4].to_numpy() for table in tables])


def dependent_censoring(run):
    normal = scenarios.BivariateNormal(censoring=0.33, censoring_by_marker=0.6)
    binary = scenarios.BinaryMarker(censoring=0.35, censoring_by_marker=0.4)
    names = ["AUC, conditional (default)", "AUC, marginal", "TPF above 0.3", "FPF above 0.3"]
    rows = []
    for label, scenario, time in (("normal", normal, 0), ("binary", binary, BINARY_HORIZON)):
        results = run.repeat(partial(_continuous, scenario, time), 2000)
        truths = [*scenario.cumulative_auc([time, time]), *scenario.classification(time, 0.3)]
        for index in range(4 if scenario is normal else 2):
            rows.append(
                [label, names[index], len(results), *_error_cells(results[:, index], truths[index])]
            )
    return markdown(["marker", "measure", "data sets", "bias", "SD", "coverage"], rows)


STUDIES = [
    cox_analytic,
    cox_bootstrap,
    growing_effect,
    growing_effect_bootstrap,
    updated_markers,
    bivariate_normal,
    extrapolated_information,
    permutation,
    antolini,
    dependent_censoring,
    concordance,
    scorecard,
    screening,
    awkward_screening,
    correlated_screening,
    binning,
]


if __name__ == "__main__":
    run_studies(STUDIES, __doc__, CoverageRunner)
