"""Running many independent tasks, in this process or through joblib, with the same results."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

from ..data.arrays import chunks
from .threads import one_thread

Result = TypeVar("Result")
Progress = bool | Callable[[int, int], None]
"""True shows a bar once the work has taken a second; a function gets (done, total) and may raise."""

WORTH_SHARING_SECONDS = 4.0  # starting worker processes takes a second or two
BATCH_SECONDS = 1.0


def _run_batch(task: Callable[[int], Result], numbers: range) -> list[Result]:
    with one_thread():
        return [task(number) for number in numbers]


@contextmanager
def _reporter(progress: Progress, total: int, name: str) -> Iterator[Callable[[int], object]]:
    if callable(progress):
        yield lambda done: progress(done, total)
    elif progress:
        from tqdm import tqdm

        class Bar(tqdm):
            monitor_interval = 0  # tqdm's monitor thread would outlive the work

        with Bar(total=total, desc=name, delay=1, miniters=1, leave=False) as bar:
            yield lambda done: bar.update(done - bar.n)
    else:
        yield lambda done: None


def _backend_was_chosen() -> bool:
    """Whether the caller is inside ``joblib.parallel_config`` with a backend such as Dask."""
    from joblib.parallel import LokyBackend, get_active_backend

    backend = get_active_backend()[0]
    return not isinstance(backend, LokyBackend) and not backend.nesting_level


def run_tasks(
    task: Callable[[int], Result], count: int, *, workers: int | None, progress: Progress, name: str
) -> list[Result]:
    """``[task(0), ..., task(count - 1)]``. With ``workers=None``, all cores are used if that pays."""
    if workers is not None and (not isinstance(workers, Integral) or workers == 0):
        raise ValueError(
            f"workers is {workers!r}. Give a number of processes, -1 for all, or None."
        )
    results: list[Result] = []
    with _reporter(progress, count, name) as report:
        share = workers != 1 and (workers is not None or _backend_was_chosen())
        each = BATCH_SECONDS
        with one_thread():
            while len(results) < count:
                began = time.perf_counter()
                results.append(task(len(results)))
                each = (
                    min(each, time.perf_counter() - began)
                    if len(results) > 1
                    else time.perf_counter() - began
                )
                report(len(results))
                slow = (
                    workers is None
                    and len(results) > 1
                    and each * (count - len(results)) > WORTH_SHARING_SECONDS
                )
                if share or slow:
                    break
        left = range(len(results), count)
        if left:
            from joblib import Parallel, delayed

            size = min(int(BATCH_SECONDS / max(each, 1e-6)), len(left) // 8)
            batches = (delayed(_run_batch)(task, left[part]) for part in chunks(len(left), size))
            with Parallel(n_jobs=workers or -1, return_as="generator", batch_size=1) as parallel:
                finished = parallel(batches)
                try:
                    for batch in finished:
                        results += batch
                        report(len(results))
                finally:
                    with (
                        warnings.catch_warnings()
                    ):  # after an interruption, cancelling is the point
                        warnings.simplefilter("ignore", UserWarning)
                        finished.close()
    return results
