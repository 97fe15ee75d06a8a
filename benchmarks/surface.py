"""Rerun the studies of the default estimator in docs/validation.md.

python -m benchmarks.surface [STUDY ...] [--share 0.1] [--workers 2] [--write]
"""

from functools import cache, partial

import numpy as np

import hds_widgets as hw
from hds_widgets.hazard.surface.dependence import dependence_p_value
from hds_widgets.inference.screening.score_test import cox_score
from tests import laws, samples

from .runner import QUIET, run_studies
from .tables import markdown

SIZES, COUNT = (150, 500, 10_000), 1000
STRIP_COUNT, STRIP_REPLICATES = 300, 60


def _errors(curve, truth):
    return np.log(np.maximum([curve.estimate, curve.lower, curve.upper], 0.05) / truth)


def _smooth(name, n, seed):
    """Lines of errors in log HDS: the estimate's, its limits' and the band's; then the information."""
    law = laws.LAWS[name]
    cohort = law.sample(n, seed)
    curve, total = hw.SmoothHDS().fit(cohort).curve(law.times), hw.MutualInformation().fit(cohort)
    information = np.array([total.estimate_, total.lower_, total.upper_, 0]) / total.support_
    return np.vstack(
        [_errors(curve, law.hds), _errors(curve.simultaneous(), law.hds)[1:], information]
    )


def _strips(name, seed):
    law = laws.LAWS[name]
    cohort = law.sample(500, seed)
    curve = hw.bootstrap(
        hw.NonparametricHDS(), cohort, law.times, replicates=STRIP_REPLICATES, **QUIET
    )
    information = hw.MutualInformation(method="strips").fit(cohort).extrapolated_
    return np.vstack([_errors(curve, law.hds), np.full(4, information)])


@cache
def smooth(run, name, n):
    return run.repeat(partial(_smooth, name, n), COUNT).transpose(1, 0, 2)


@cache
def strips(run, name):
    return run.repeat(partial(_strips, name), STRIP_COUNT).transpose(1, 0, 2)


def _covered(lower, upper):
    return (lower <= 1e-9) & (upper >= -1e-9)


def listed(values, form):
    return ", ".join(f"{value:{form}}" for value in values)


def _accuracy(run, names, signals):
    rows, means = [], []
    for name in names:
        cells, figures = [], []
        for error, lower, upper, *_ in (smooth(run, name, 500), strips(run, name)):
            figures.append([np.sqrt(np.nanmean(error**2)), np.nanmedian(upper - lower)])
            bias = 100 * np.expm1(np.nanmean(error, axis=0))
            cells += [listed(bias, "+z.1f"), f"{figures[-1][0]:.3f}", f"{figures[-1][1]:.2f}"]
        rows.append([name, listed(laws.LAWS[name].hds, ".2f"), *cells])
        means += [figures] * (name in signals)
    cells = [
        cell
        for rmse, width in np.mean(means, axis=0)
        for cell in ("", f"{rmse:.3f}", f"{width:.2f}")
    ]
    rows.insert(len(signals), [f"**mean of the {len(signals)}**", "", *cells])
    header = [
        "scenario",
        "true HDS",
        "bias, %",
        "RMSE",
        "width",
        "strips: bias, %",
        "RMSE",
        "width",
    ]
    return markdown(header, rows)


def _coverage(run, names):
    rows = []
    for name in names:
        results = [smooth(run, name, n) for n in SIZES]
        cells = [listed(_covered(*result[1:3]).mean(axis=0), ".3f") for result in results]
        band = [_covered(*result[3:5]).all(axis=1).mean() for result in results]
        rows.append([name, *cells, listed(band, ".2f")])
    means = [
        np.mean([_covered(*smooth(run, name, n)[1:3]).mean() for name in names]) for n in SIZES
    ]
    rows.append(["**mean**", *(f"{mean:.3f}" for mean in means), ""])
    return markdown(["scenario", *(f"n = {n:,}" for n in SIZES), "band, by n"], rows)


def _information(run, names):
    rows = []
    for name in names:
        truth, (estimate, lower, upper, _) = (
            laws.LAWS[name].information,
            smooth(run, name, 500)[5].T,
        )
        cells = [
            f"{one.mean():z.3f} ± {one.std():.3f}" for one in (estimate, strips(run, name)[3, :, 0])
        ]
        covered = _covered(lower - truth, upper - truth).mean()
        rows.append([name, f"{truth:z.3f}", cells[0], f"{covered:.2f}", cells[1]])
    return markdown(["scenario", "truth", "surface", "its coverage", "strips"], rows)


def surface_accuracy(run):
    return _accuracy(run, [*laws.SIGNALS, *laws.NOISE], laws.SIGNALS)


def surface_coverage(run):
    return _coverage(run, [*laws.SIGNALS, *laws.NOISE, *laws.DESIGNS])


def surface_information(run):
    return _information(run, [*laws.SIGNALS, *laws.NOISE])


def held_out_accuracy(run):
    return _accuracy(run, laws.HELD_OUT, laws.HELD_OUT)


def held_out_coverage(run):
    return _coverage(run, laws.HELD_OUT)


def held_out_information(run):
    return _information(run, laws.HELD_OUT)


def _constant(t, z):
    return np.ones_like(z)


TESTED = {
    "noise, n = 500": (laws.NOISE["noise"], 500),
    "noise, n = 150": (laws.NOISE["noise"], 150),
    "noise, n = 40": (laws.Law(_constant), 40),
    "noise in eight periods, n = 300": (laws.Law(_constant, period=0.3), 300),
    "noise with late entry, n = 300": (laws.Law(_constant, entry=1), 300),
    "noise that 4% carry, n = 300": (laws.Law(_constant, lambda z: z > 1.75), 300),
    "log hazard ratio 0.08, n = 500": (laws.Law(lambda t, z: np.exp(0.08 * z)), 500),
    "log hazard ratio 0.12, n = 500": (laws.Law(lambda t, z: np.exp(0.12 * z)), 500),
    "log hazard ratio 0.16, n = 500": (laws.Law(lambda t, z: np.exp(0.16 * z)), 500),
    "U-shaped, n = 150": (laws.SIGNALS["U-shaped"], 150),
}


def _rejections(name, seed):
    law, n = TESTED[name]
    cohort = law.sample(n, seed)
    cox = cox_score(cohort, cohort.rows.markers.T)[0]
    return dependence_p_value(cohort) < 0.05, abs(cox) > 1.96


def dependence_test(run):
    rows = []
    for name in TESTED:
        results = run.repeat(partial(_rejections, name), 3000)
        rows.append([name, *(f"{rate:.3f}" for rate in results.mean(axis=0))])
    return markdown(["marker", "rejected at 5%", "by Cox's score test"], rows)


def _fitted_to_noise(count, seed):
    cohort, row = samples.noise_on_pbc(seed, count), []
    for scored in (cohort, hw.cross_validated(cohort)):
        fitted = hw.SmoothHDS().fit(scored)
        curve = fitted.curve()
        row += [curve.estimate.mean(), (curve.lower > 1).mean()]
    return [*row, fitted.p_value_ < 0.05]


def fitted_noise(run):
    rows = [
        [
            count,
            *(
                f"{value:.3f}"
                for value in run.repeat(partial(_fitted_to_noise, count), 1000).mean(axis=0)
            ),
        ]
        for count in (5, 20)
    ]
    header = [
        "markers",
        "mean HDS",
        "interval above 1",
        "cross-validated: mean HDS",
        "interval above 1",
    ]
    return markdown([*header, "rejected at 5%"], rows)


STUDIES = [
    surface_accuracy,
    surface_coverage,
    surface_information,
    dependence_test,
    fitted_noise,
    held_out_accuracy,
    held_out_coverage,
    held_out_information,
]

if __name__ == "__main__":
    run_studies(STUDIES, __doc__)
