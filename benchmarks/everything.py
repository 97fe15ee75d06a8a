"""Time and memory of all that users call, on awkward tables of three sizes, for docs/performance.md.

python -m benchmarks.everything [WORK ...] [--shapes ...] [--sizes ...] [--profile] [--write]
"""

import argparse
import cProfile
import io
import multiprocessing
import pstats
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import astuple
from functools import partial, partialmethod
from pathlib import Path

import numpy as np

import hds_widgets as hw
from hds_widgets import commands
from hds_widgets.widgets.tabs import TABS
from hds_widgets.widgets.worker import Worker

from .cohorts import HORIZON, SHAPES
from .runner import QUIET
from .tables import markdown, publish, shown
from .timing import Cost, cost_of

SIZES = [300, 30_000, 1_000_000]
REFUSED = "refused"
REPLICATES = {"replicates": 5, **QUIET}
TIMES = [365, HORIZON, 1460]
ESTIMATORS = [
    kind
    for name in hw.__all__
    if isinstance(kind := getattr(hw, name), type)
    and issubclass(kind, hw.Estimator)
    and kind not in (hw.Estimator, hw.HDSEstimator)
]


def _curve(kind):
    return lambda study, cohort: lambda: kind().fit(cohort).curve()


def _of_cohort(work):
    return lambda study, cohort: lambda: work(cohort)


def _tab(title):
    def prepare(study, cohort):
        explorer = hw.explore(cohort)
        explorer.wait()

        def work():
            explorer.tabs.selected_index = list(explorer.tabs.titles).index(title)
            explorer.wait()

        return work

    return prepare


def _command(name, *extra):
    def work(study):
        words = [name, study.file, *extra]
        for option, value in study.arguments.items():
            words += [f"--{option.replace('_', '-')}", *map(str, np.atleast_1d(value))]
        if commands.main(words):
            raise hw.DataError("The command refused the table.")

    return lambda study, cohort: lambda: work(study)


def _set_up(study, cohort):
    arguments = {name: value for name, value in study.arguments.items() if name != "markers"}
    return lambda: hw.explore(study.frame, **arguments)


def _screen(call):
    def prepare(study, cohort):
        return lambda: call(study.frame, **study.arguments)

    return prepare


def _first(cohort):
    return cohort.select(cohort.marker_names[:1])


def _scorecard(cohort, **options):
    names = list(cohort.marker_names)
    card = hw.scorecard(cohort, {"one": names[:1], "all": names}, TIMES, **options)
    return card.to_frame(), card.contrasts()


def _external(study, cohort):
    risks = np.random.default_rng(0).uniform(size=len(study.frame))
    return lambda: hw.external_score(cohort, risks=risks, horizon=HORIZON)


def _scorer(study, cohort):
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.util import Surv

    frame = study.frame
    x, y = frame[study.markers], Surv.from_arrays(frame["status"] == 1, frame["days"])
    model = CoxPHSurvivalAnalysis(alpha=1).fit(x[:300], y[:300])
    return lambda: hw.scorer(hw.SmoothHDS(), TIMES)(model, x, y)


# Each takes a study and its cohort, makes ready, and returns the work to be timed.
WORK = {
    "Cohort": lambda study, cohort: study.cohort,
    "read_table": lambda study, cohort: lambda: hw.read_table(study.file),
    **{kind.__name__: _curve(kind) for kind in ESTIMATORS},
    "hazard_ratios": _of_cohort(hw.hazard_ratios),
    "diagnostics": _of_cohort(lambda cohort: repr(hw.diagnostics(cohort))),
    "cross_validated": _of_cohort(hw.cross_validated),
    "fixed_score": _of_cohort(hw.fixed_score),
    "shuffled": _of_cohort(hw.shuffled),
    "external_score": _external,
    "roc": _of_cohort(lambda cohort: repr(hw.roc(cohort, HORIZON))),
    "classification": _of_cohort(
        lambda cohort: repr(hw.classification(cohort, HORIZON, threshold=0.5))
    ),
    "calibration": _of_cohort(lambda cohort: repr(hw.calibration(cohort, HORIZON))),
    "concordance": _of_cohort(hw.concordance),
    "scorecard": _of_cohort(_scorecard),
    "scorer": _scorer,
    "patil_scores": _of_cohort(hw.patil_scores),
    "sensitivity": _of_cohort(hw.sensitivity),
    "compare": _of_cohort(lambda c: hw.compare(hw.SmoothHDS(), c, _first(c), **REPLICATES)),
    "bootstrap": _of_cohort(lambda c: hw.bootstrap(hw.SmoothHDS(), c, **REPLICATES)),
    "summarize": _of_cohort(lambda c: hw.summarize(hw.SmoothHDS(), c, **REPLICATES)),
    "permutation_test": _of_cohort(
        lambda cohort: hw.permutation_test(hw.SmoothHDS(), cohort, **REPLICATES)
    ),
    "screen": _screen(hw.screen),
    "MarkerScreen": _screen(hw.MarkerScreen),
    "set-up": _set_up,
    "explore": _of_cohort(lambda cohort: hw.explore(cohort).wait()),
    **{f"tab:{title.split()[0]}": _tab(title) for title in [*list(TABS)[1:], "Data"]},
    "panels": _of_cohort(lambda cohort: hw.panels(cohort, "hds", "roc").wait()),
    "figure": _of_cohort(lambda cohort: hw.figure(cohort, "hds")),
    "save_figure": _of_cohort(lambda cohort: hw.save_figure(cohort, "figure.pdf")),
    "table": _of_cohort(lambda cohort: str(hw.table(cohort))),
    "save_table": _of_cohort(lambda cohort: hw.save_table(cohort, "table.docx")),
    "report": _of_cohort(lambda cohort: hw.report(cohort, "report.html")),
    "share": _of_cohort(lambda cohort: hw.share(cohort, "page.html")),
    "command:table": _command("table", "-o", "table.docx"),
    "command:figure": _command("figure", "-o", "figure.png"),
    "command:report": _command("report"),
    "command:share": _command("share"),
}


def _print(profile, lines):
    stats = pstats.Stats(profile, stream=sys.__stdout__)
    stats.strip_dirs().sort_stats("cumulative").print_stats(lines)


def _profiled(worker, run, lines):
    (profile := cProfile.Profile()).runcall(run, worker)
    _print(profile, lines)


def _measure(name, study, cohort, options, pipe):
    """In a process of its own, so that nothing is cached and the peak of memory is its own."""
    clock = time.process_time if options.processor else time.perf_counter
    with tempfile.TemporaryDirectory() as folder, chdir(folder), io.StringIO() as nowhere:
        try:
            with redirect_stderr(nowhere), redirect_stdout(nowhere):
                work, profile = WORK[name](study, cohort), cProfile.Profile()
                if options.profile:  # the explorer's thread has a profile of its own
                    Worker._run = partialmethod(_profiled, Worker._run, options.profile)
                cost = cost_of(partial(profile.runcall, work) if options.profile else work, clock)
        except (hw.DataError, TypeError) as error:
            pipe.send(f"{REFUSED}: {str(error)[:60]}")
            return
    if options.profile:
        _print(profile, options.profile)
    pipe.send(cost)


def measured(name, study, cohort, options):
    """A ``Cost``, or words that say why there is none."""
    context = multiprocessing.get_context("fork")
    here, there = context.Pipe()
    process = context.Process(target=_measure, args=(name, study, cohort, options, there))
    process.start()
    there.close()
    try:
        return here.recv() if here.poll(options.limit) else f"over {options.limit:g} s"
    except EOFError:
        return "failed"
    finally:
        process.join(0.5)
        process.kill()


def _load_libraries():
    """Their import is timed in benchmarks.speed, and would hide the small cohorts' times here."""
    cohort = SHAPES["skewed"](100).cohort()
    hw.explore(cohort).close()
    with tempfile.TemporaryDirectory() as folder:
        hw.save_figure(cohort, Path(folder, "figure.pdf"))
        hw.save_table(cohort, Path(folder, "table.docx"))


def _costs(options, shape):
    """By the work's name and then by size."""
    costs = {name: [] for name in options.names or WORK}
    for n in options.sizes:
        study = SHAPES[shape](n)
        cohort = study.cohort()
        if any(name == "read_table" or name.startswith("command") for name in costs):
            assert study.file
        for name, own in costs.items():
            own.append(measured(name, study, cohort, options))
            print(f"{name:22}{shape:10}{n:>11,}  {own[-1]}", flush=True)
    return costs


def _summary(name, costs, sizes):
    """From the costs by shape and then by size, a row of the table."""
    taken = {shape: own for shape, own in costs.items() if not str(own[-1]).startswith(REFUSED)}
    for shape, own in taken.items():
        for cost in own:
            if not isinstance(cost, Cost):
                raise SystemExit(f"There is no table, since {name} on {shape}: {cost}")
    values = np.array([[astuple(cost) for cost in own] for own in taken.values()])
    typical, slowest = np.median(values, axis=0), int(np.argmax(values[:, -1, 0]))
    # Memory that was freed is in use again, so a small job can seem to take none.
    growth = (values[:, -1] / np.maximum(values[:, -2], [0, 1])) ** (
        1 / np.log10(sizes[-1] / sizes[-2])
    )
    return [
        name.replace(":", ": ") if not name.isidentifier() else f"`{name}`",
        *(shown(time) for time, _ in typical[:-1]),
        Cost(*typical[-1]),
        f"{Cost(*values[slowest, -1])} ({list(taken)[slowest]})",
        "{:.0f}, {:.0f}".format(*growth.max(axis=0)),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="WORK", help=", ".join(WORK))
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--limit", type=float, default=300, help="seconds for one piece of work")
    parser.add_argument("--processes", type=int, default=1, help="shapes to time at once")
    parser.add_argument("--processor", action="store_true", help="count processor time")
    parser.add_argument("--profile", type=int, nargs="?", const=40, metavar="LINES")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    _load_libraries()
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("fork")) as pool:
        by_shape = list(pool.map(partial(_costs, options), options.shapes))
    costs = {
        name: {shape: own[name] for shape, own in zip(options.shapes, by_shape, strict=True)}
        for name in by_shape[0]
    }
    if len(options.sizes) > 1:
        publish("performance.md", "everything", summary(costs, options.sizes), options.write)


def summary(costs, sizes):
    header = ["work", *(f"{n:,}" for n in sizes), "the slowest table", "growth"]
    return markdown(header, [_summary(name, own, sizes) for name, own in costs.items()])


if __name__ == "__main__":
    main()
