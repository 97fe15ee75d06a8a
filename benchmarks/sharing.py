"""Measure how long ``hw.share`` takes and how large its page is, for docs/sharing.md.

python -m benchmarks.sharing [--write]
"""

import argparse
import time
from functools import partial

import hds_widgets as hw
from hds_widgets.analysis.scene import scene_of
from hds_widgets.charts.sharing.page import page_html
from tests import samples
from tests.designs import STUDIES

from .tables import markdown, publish, shown


def simulated(subjects):
    return samples.cohort(samples.table(n=subjects), ["m", "z"])


TRANSPLANT = {"competing_value": ["transplant"], "cause": "transplant"}
CASES = [
    ("PBC", hw.datasets.pbc, {}),
    ("PBC, with its visits", hw.datasets.pbc_longitudinal, {}),
    ("PBC, transplant against death, cross-validated", hw.datasets.pbc, TRANSPLANT),
    ("Rotterdam", hw.datasets.rotterdam, {}),
    ("Simulated, with causes, weights and strata", partial(STUDIES["all three"].sample, 0), {}),
    *(("Simulated", partial(simulated, size), {}) for size in (30, 2000, 10_000, 100_000)),
    (
        "Simulated, sent under Nonparametric",
        partial(simulated, 100_000),
        {"estimator": "nonparametric"},
    ),
]


def measure(name, make, settings):
    cohort, began = make(), time.perf_counter()
    page = page_html(scene_of(cohort, **settings), progress=False).encode()
    took = time.perf_counter() - began
    return [name, f"{len(cohort.rows):,}", shown(took), f"{len(page) / 1e6:.1f} MB"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the table into the manual")
    write = parser.parse_args().write
    table = markdown(["cohort", "rows", "time", "size"], [measure(*case) for case in CASES])
    publish("sharing.md", "sharing", table, write)
