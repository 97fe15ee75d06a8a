"""Measuring time and memory. The peak of memory is read as Linux reports it."""

import ctypes
import json
import re
import subprocess
import sys
import time
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from .tables import shown


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{shown(self.seconds)}, {self.megabytes:,.0f} MB"


def seconds(work, repeats=5):
    """The median of some runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def _resident(name):
    return int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def cost_of(work, clock=time.perf_counter, whole=False):
    """Of one run. The memory is the peak beyond what was in use, or that of the ``whole`` process."""
    ctypes.CDLL(None).malloc_trim(0)  # or freed memory would be used again unseen
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, began = _resident("VmRSS"), clock()
    work()
    return Cost(clock() - began, _resident("VmHWM") - before * (not whole))


def print_cost(work):
    print(json.dumps(astuple(cost_of(work, whole=True))))


def in_new_process(setup, work, repeats=3):
    """The run with the median time, which includes loading whatever libraries the work needs."""
    script = (
        "import IPython, hds_widgets as hw; from benchmarks.cohorts import *; "
        f"from benchmarks.timing import print_cost; {setup}; print_cost(lambda: {work})"
    )
    command = [sys.executable, "-W", "ignore", "-c", script]
    runs = sorted(json.loads(subprocess.check_output(command)) for _ in range(repeats))
    return Cost(*runs[repeats // 2])
