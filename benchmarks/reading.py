"""How read_table's time and memory compare with pandas.read_csv's on clean CSV files.

    python -m benchmarks.reading --megabytes 70 700

Each reading runs in a fresh process, after its imports. Memory is the rise of the process's peak,
so this needs Linux.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import hds_widgets as hw

from .tables import markdown, publish, shown

READERS = {"pandas": pd.read_csv, "read_table": hw.read_table}


def short_integers(random, rows):
    return pd.DataFrame(random.integers(0, 100, (len(rows), 10))).add_prefix("x")


def long_floats(random, rows):
    return pd.DataFrame(random.normal(size=(len(rows), 10))).add_prefix("x")


def study(random, rows):
    n = len(rows)
    return pd.DataFrame(
        {
            "id": [f"P{row:08}" for row in rows],
            "time": random.integers(1, 4000, n),
            "status": random.choice(["Alive", "Dead"], n),
            "site": random.choice(["Leeds", "São Paulo", "Paris, Nord"], n),
            "age": random.uniform(20, 90, n).round(1),
            "bili": np.where(random.random(n) < 0.1, np.nan, random.lognormal(size=n).round(2)),
        }
    )


def dates(random, rows):
    days = pd.date_range("2000-01-01", periods=8000)
    return pd.DataFrame(
        {
            "id": rows,
            "entry": random.choice(days.strftime("%Y-%m-%d"), len(rows)),
            "exit": random.choice(days.strftime("%d/%m/%Y"), len(rows)),
            "status": random.integers(0, 2, len(rows)),
        }
    )


def wide(random, rows):
    return pd.DataFrame(random.normal(size=(len(rows), 5000)).round(3)).add_prefix("gene")


def padded(random, rows):
    return short_integers(random, rows).assign(id=[f"{row:09}" for row in rows])


# The table, and how it is written.
SHAPES = {
    "short integers": (short_integers, {}),
    "long floats": (long_floats, {}),
    "identifiers and text": (study, {}),
    "quoted text, Windows line ends": (study, {"quoting": 2, "lineterminator": "\r\n"}),
    "dates": (dates, {}),
    "5,000 columns": (wide, {}),
    "identifiers with leading zeros": (padded, {}),
}


def write(path, shape, megabytes):
    make, options = SHAPES[shape]
    random, done, step = np.random.default_rng(0), 0, 100 if make is wide else 20_000
    with path.open("w", encoding="utf-8", newline="") as file:
        while file.tell() < megabytes * 1e6:
            part = make(random, np.arange(done, done + step))
            part.to_csv(file, index=False, header=not done, **options)
            done += step


def peak():
    """Unlike getrusage's peak, this one is not inherited from the parent process."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure_here(reader, path):
    before = time.perf_counter(), time.process_time(), peak()
    READERS[reader](path)
    print(
        json.dumps(np.subtract((time.perf_counter(), time.process_time(), peak()), before).tolist())
    )


def measure(reader, path):
    """Seconds, seconds of processor time, and bytes."""
    command = [sys.executable, "-m", "benchmarks.reading", "--one", reader, str(path)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def compare(shape, megabytes, repeats):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clean.csv"
        write(path, shape, megabytes)
        runs = [[measure(reader, path) for reader in READERS] for _ in range(repeats)]
    theirs, ours = np.min(runs, axis=0)
    ratios = [f"{ratio:.2f}" for ratio in ours / theirs]
    return [shape, megabytes, shown(theirs[0]), f"{theirs[2] / 1e6:,.0f} MB", *ratios]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, nargs="+", default=[70])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--repeats", type=int, default=3, help="the best of them is kept")
    parser.add_argument("--write", action="store_true", help="put the table in the manual")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        return measure_here(*options.one)
    rows = [
        compare(shape, megabytes, options.repeats)
        for megabytes in options.megabytes
        for shape in options.shapes
    ]
    header = ["file", "MB", "pandas' time", "pandas' memory"]
    table = markdown([*header, "time ratio", "processor time ratio", "memory ratio"], rows)
    publish("performance.md", "reading", table, options.write)


if __name__ == "__main__":
    main()
