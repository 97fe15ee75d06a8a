"""The targets for time and memory, beside peers in the same run, for docs/performance.md.

python -m benchmarks.speed [PART ...] [--write]
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np

import hds_widgets as hw
from tests import samples

from .browser import browser
from .cohorts import normal, skewed
from .runner import QUIET
from .sliders import other_sliders, sliders, slowest_move
from .tables import markdown, publish, shown
from .timing import in_new_process, seconds

MILLION = 1_000_000


def _slider_rows():
    yield (
        "slider move, default estimator, PBC",
        "30 ms",
        shown(small := slowest_move(hw.datasets.pbc())[0]),
    )
    for n in (MILLION, 10 * MILLION):
        curve, plots = slowest_move(normal(n).cohort())
        measured = (
            f"{shown(curve)}, {curve / small:.1f} times PBC's; the strip after {shown(plots)}"
        )
        yield f"the same, {n:,}", "30 ms, and twice PBC's", measured


def _opening_rows():
    for n, target in ((MILLION, "2 s, 700 MB"), (10 * MILLION, "20 s, 5,000 MB")):
        cost = in_new_process(f"study = normal({n})", "hw.explore(study.cohort())")
        yield f"open the explorer on a table of {n:,}", target, cost


def at_new_bandwidths(kind, cohort, scale=1):
    """The median time of a curve after a move, near a multiple of the automatic bandwidths."""
    automatic, factors = kind().fit(cohort).frozen().get_params(), iter([0.8, 0.9, 1.05, 1.1, 1.2])

    def work():
        factor = scale * next(factors)
        widths = {name: automatic[name] * factor for name in kind().bandwidths}
        kind(**widths).fit(cohort).curve()

    return seconds(work)


def _estimator_rows():
    large = skewed(MILLION).cohort()
    for cohort, target in ((skewed(2000).cohort(), "60 ms"), (large, "1.5 s")):
        work = f"local Cox with errors at a new bandwidth, {cohort.n_subjects:,}"
        yield work, target, shown(at_new_bandwidths(hw.LocalCoxHDS, cohort))
    for kind in (hw.NonparametricHDS, hw.GraphicalHDS):
        usual, narrow = (shown(at_new_bandwidths(kind, large, scale)) for scale in (1, 0.2))
        work = f"the {kind.label.lower()} curve after a move, {MILLION:,}"
        yield work, "100 ms", f"{usual}; at a fifth of both bandwidths, {narrow}"


def _sensitivity_rows():
    def after_fit(cohort):
        hw.SmoothHDS().fit(cohort).curve()
        return seconds(lambda: hw.sensitivity(cohort), 1)

    yield (
        "`sensitivity` after the first fit, PBC",
        "1 s",
        shown(after_fit(hw.datasets.pbc().derive())),
    )
    for n in (MILLION, 10 * MILLION):
        yield f"the same, {n:,}", "1 s", shown(after_fit(skewed(n).cohort()))


def _paper_rows():
    with tempfile.TemporaryDirectory() as folder:
        report, figure = (repr(str(Path(folder, name))) for name in ("report.html", "figure.pdf"))
        for work, target, cohort, call in (
            ("the report, PBC", "3 s", "hw.datasets.pbc()", f"hw.report(cohort, {report})"),
            ("the same, 100,000", "10 s", "skewed(10**5).cohort()", f"hw.report(cohort, {report})"),
            (
                "one figure with its interval, saved, PBC",
                "0.7 s",
                "hw.datasets.pbc()",
                f"hw.save_figure(cohort, {figure}, 'hds')",
            ),
        ):
            yield work, target, shown(in_new_process(f"cohort = {cohort}", call).seconds)


def against(ours, peer, name):
    ours, theirs = seconds(ours, 3), seconds(peer, 1)
    return f"{shown(ours)}; {name} {shown(theirs)}: {theirs / ours:.0f} times"


def _peer_rows():
    from lifelines import CoxPHFitter
    from lifelines.utils import concordance_index
    from sklearn.feature_selection import mutual_info_regression
    from sksurv.metrics import cumulative_dynamic_auc
    from sksurv.util import Surv

    study, panel = normal(100_000), samples.panel(0, 25_000)
    frame, times = study.frame, np.linspace(0.05, 3, 100)
    outcome = Surv.from_dataframe("status", "days", frame)

    def one_marker():
        return hw.Cohort(frame, time="days", event="status", markers=["a"])

    yield (
        "100 marginal AUCs with errors, 100,000",
        "15 times scikit-survival without errors",
        against(
            lambda: hw.CumulativeAUC("marginal").fit(one_marker()).curve(times),
            lambda: cumulative_dynamic_auc(outcome, outcome, frame["a"], times),
            "scikit-survival",
        ),
    )
    yield (
        "screen 25,000 markers on 300 subjects",
        "30 times scikit-learn without censoring",
        against(
            lambda: hw.screen(panel, time="time", event="event", **QUIET),
            lambda: mutual_info_regression(panel.iloc[:, 2:], panel["time"]),
            "scikit-learn",
        ),
    )
    yield (
        "Cox HDS with errors, 100,000",
        "20 times lifelines' fit",
        against(
            lambda: hw.CoxHDS().fit(study.cohort()).curve(),
            lambda: CoxPHFitter().fit(frame, "days", "status"),
            "lifelines",
        ),
    )
    yield (
        "Harrell's C with its error, 100,000",
        "twice lifelines'",
        against(
            lambda: hw.concordance(one_marker()),
            lambda: concordance_index(frame["days"], -frame["a"], frame["status"]),
            "lifelines",
        ),
    )


def targets():
    parts = _slider_rows, _opening_rows, _estimator_rows, _sensitivity_rows, _paper_rows, _peer_rows
    return markdown(["work", "target", "measured"], [row for part in parts for row in part()])


def main():
    parts = {part.__name__: part for part in (targets, sliders, other_sliders, browser)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.names or parts:
        publish("performance.md", name, parts[name](), options.write)


if __name__ == "__main__":
    main()
