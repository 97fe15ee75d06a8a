"""A Dask cluster gives the numbers of one process, under causes, weights and strata."""

import os
import time

import joblib
import pandas as pd
import pytest

import hds_widgets as hw
from hds_widgets.charts.sharing import grid
from hds_widgets.inference import parallel
from hds_widgets.inference.screening import ranking
from tests import samples
from tests.charts.shared_page import contents_of

from .test_resampling_designs import DESIGN, table

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings(
        "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
    ),
]
FRAME, TIMES = table(150), [0.2, 0.5]
COHORT = samples.cohort(FRAME, ["m", "z"], weight="w", **DESIGN)
ONE = COHORT.select(["m"])
FEW = {"replicates": 8, "progress": False}


def screened():
    frame = FRAME.join(samples.panel(0, 600, n=len(FRAME)).iloc[:, 2:])
    return hw.screen(frame, time="time", event="event", weight="w", **DESIGN, progress=False)


def shared(folder):
    page = hw.share(ONE, folder / "page.html", estimator="risk_set")  # which is bootstrapped
    return contents_of(page.read_text("utf-8"))


def tables():
    cox, noise = hw.CoxHDS(), hw.MutualInformation()
    unweighted = samples.cohort(FRAME, **DESIGN)  # a permutation test refuses weights
    return [
        screened(),
        hw.bootstrap(hw.SmoothHDS(), COHORT, TIMES, **FEW).to_frame(),
        hw.bootstrap(hw.BrierScore(), hw.cross_validated(COHORT, 2), TIMES, **FEW).to_frame(),
        hw.compare(hw.CumulativeAUC(), COHORT, ONE, TIMES, **FEW).to_frame(),
        hw.summarize(cox, COHORT, TIMES, old=ONE, **FEW),
        hw.permutation_test(noise, unweighted, TIMES, **FEW).to_frame(),
    ]


@pytest.fixture
def cluster():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local) as client,
    ):
        yield client


def test_the_numbers_are_the_same_even_if_a_worker_dies(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "NOISE_MARKERS", 200)
    for name in ("applicable", "log_ticks"):  # a page of one estimator, at its own bandwidths
        monkeypatch.setattr(grid, name, lambda *_: [])
    with joblib.parallel_config(n_jobs=1):
        expected, page = tables(), shared(tmp_path)
        curve = hw.bootstrap(hw.RiskSetHDS(), ONE, TIMES, replicates=100, progress=False)
    workers, killed = set(cluster.run(os.getpid).values()), []

    def where(_):
        return time.sleep(0.02) or os.getpid()

    def kill_a_worker(done, total):
        if done > 20 and not killed:
            killed.append(workers.pop())
            os.kill(killed[0], 9)

    with joblib.parallel_config(backend="dask"):
        places = parallel.run_tasks(where, 20, workers=None, progress=False, name="")
        assert set(places[1:]) <= workers
        for found, wanted in zip(tables(), expected, strict=True):
            pd.testing.assert_frame_equal(found, wanted, check_exact=True)
        assert shared(tmp_path) == page
        again = hw.bootstrap(hw.RiskSetHDS(), ONE, TIMES, replicates=100, progress=kill_a_worker)
    assert killed
    pd.testing.assert_frame_equal(again.to_frame(), curve.to_frame(), check_exact=True)
