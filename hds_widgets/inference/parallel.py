"""Running many independent tasks, in this process or through joblib, with the same results."""

import time
import warnings
from collections.abc import Callable, Generator
from numbers import Integral
from typing import TypeVar

from ..data.arrays import chunks
from ..data.progress import Progress, reporter, waiting
from .threads import one_thread

Result = TypeVar("Result")

WORTH_SHARING_SECONDS = 4.0  # starting worker processes takes a second or two
BATCH_SECONDS = 1.0


def _run_batch(task: Callable[[int], Result], numbers: range) -> list[Result]:
    with one_thread(), waiting("", shown=False):
        return [task(number) for number in numbers]


def _configured() -> tuple[int | None, bool]:
    """The ``n_jobs`` of any enclosing ``joblib.parallel_config``, and whether it names a backend."""
    from joblib.parallel import LokyBackend, get_active_backend

    backend, n_jobs = get_active_backend()
    return n_jobs, not isinstance(backend, LokyBackend) and not backend.nesting_level


def _shared(
    task: Callable[[int], Result], batches: list[range], workers: int
) -> Generator[list[Result], None, None]:
    """The batches' results, in order, from the active joblib backend."""
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import get_active_backend

    calls = [delayed(_run_batch)(task, numbers) for numbers in batches]
    if not get_active_backend()[0].supports_return_generator:
        # Such a backend returns only when all is done, so it gets a round at a time.
        with Parallel(n_jobs=workers, batch_size=1) as parallel:
            for part in chunks(len(calls), 2 * effective_n_jobs(workers)):
                yield from parallel(calls[part])
        return
    with Parallel(n_jobs=workers, return_as="generator", batch_size=1) as parallel:
        yield from parallel(calls)


def run_tasks(
    task: Callable[[int], Result], count: int, *, workers: int | None, progress: Progress, name: str
) -> list[Result]:
    """``[task(0), ..., task(count - 1)]``.

    With ``workers=None``, ``joblib.parallel_config`` decides, or else all cores are used if that pays.
    """
    if workers is not None and (not isinstance(workers, Integral) or workers == 0):
        raise ValueError(
            f"workers is {workers!r}. Give a number of processes, -1 for all, or None."
        )
    if workers is None:
        n_jobs, has_backend = _configured()
        workers = n_jobs or (-1 if has_backend else None)
    results: list[Result] = []
    with reporter(progress, count, name) as report:
        each = BATCH_SECONDS
        with one_thread():
            while len(results) < count:
                began = time.perf_counter()
                results.append(task(len(results)))
                took = time.perf_counter() - began
                each = min(each, took) if len(results) > 1 else took
                report(len(results))
                slow = len(results) > 1 and each * (count - len(results)) > WORTH_SHARING_SECONDS
                if slow if workers is None else workers != 1:
                    break
        left = range(len(results), count)
        if left:
            size = min(int(BATCH_SECONDS / max(each, 1e-6)), len(left) // 8)
            batches = [left[part] for part in chunks(len(left), size)]
            finished = _shared(task, batches, workers or -1)
            try:
                for batch in finished:
                    results += batch
                    report(len(results))
            finally:
                with warnings.catch_warnings():  # after an interruption, cancelling is the point
                    warnings.simplefilter("ignore", UserWarning)
                    finished.close()
    return results
