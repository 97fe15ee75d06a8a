import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from threadpoolctl import threadpool_info

from hds_widgets.inference import parallel, threads


def where(number):
    return number, os.getpid(), threading.get_ident()


def run(workers=None):
    numbers, *places = zip(
        *parallel.run_tasks(where, 40, workers=workers, progress=False, name=""), strict=True
    )
    assert numbers == tuple(range(40))
    return set(zip(*places, strict=True))


def test_one_job_means_this_thread_however_slow_the_work(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_SHARING_SECONDS", 0)
    for backend in ("loky", "threading", "multiprocessing"):
        with joblib.parallel_config(backend, n_jobs=1):
            assert run() == {where(0)[1:]}


def test_the_configured_number_of_jobs_is_kept_unless_workers_is_given():
    with joblib.parallel_config("threading", n_jobs=2):
        assert len(run() - {where(0)[1:]}) in (1, 2)
        assert run(workers=1) == {where(0)[1:]}
    with joblib.parallel_config("sequential"):
        assert run() == {where(0)[1:]}


@pytest.mark.slow
def test_the_multiprocessing_backend_gives_the_same_numbers():
    # In a fresh process, since forking one that has threads is unsafe.
    script = """
import joblib, hds_widgets as hw
arguments = hw.DiscriminationSlope(), hw.datasets.veteran(), [60]
with joblib.parallel_config("multiprocessing", n_jobs=2):
    shared = hw.bootstrap(*arguments, replicates=20)
print(shared.se == hw.bootstrap(*arguments, replicates=20, workers=1).se)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[ True]"


class Shared:
    num_threads = 4

    def set_num_threads(self, count):
        self.num_threads = count


class OfEachThread(Shared, threading.local):
    pass


def overlap(read):
    """What two threads see as the first enters, the second enters, the first leaves, and so on."""
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        one, two, seen = threads.one_thread(), threads.one_thread(), []
        for thread, act in [
            (first, one.__enter__),
            (second, two.__enter__),
            (first, lambda: one.__exit__(None, None, None)),
            (second, lambda: two.__exit__(None, None, None)),
        ]:
            thread.submit(act).result()
            seen.append(tuple(each.submit(read).result() for each in (first, second)))
    return seen


@pytest.mark.parametrize(
    ("library", "expected"),
    [
        (Shared(), [(1, 1), (1, 1), (1, 1), (4, 4)]),
        (OfEachThread(), [(1, 4), (1, 1), (4, 1), (4, 4)]),
    ],
)
def test_limits_of_the_process_and_of_a_thread(library, expected, monkeypatch):
    monkeypatch.setattr(threads, "_libraries", lambda: [library])
    assert overlap(lambda: library.num_threads) == expected


def blas_threads():
    return sorted({one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"})


@pytest.mark.slow
@pytest.mark.skipif(
    os.cpu_count() < 2, reason="OpenBLAS takes no more threads than there are cores"
)
def test_the_installed_libraries_are_limited_until_the_last_holder_leaves():
    # In a fresh process, since conftest.py holds this one to a single thread from the start.
    script = f"from {__name__} import *; print(blas_threads(), overlap(blas_threads))"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    seen = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert seen.strip() == f"[2] {[([1], [1])] * 3 + [([2], [2])]}"
