"""A slider move in the kernel, drawing included, as a part of benchmarks.speed."""

import time

import numpy as np

import hds_widgets as hw
from hds_widgets.measures.catalog import hds_estimators

from .cohorts import SHAPES, skewed
from .tables import markdown

BANDWIDTHS = "marker_bandwidth", "time_bandwidth"


def moves(explorer, name, count=9):
    """The median seconds until the curve and the information are drawn, and until all plots are."""
    panels = {panel.picture.label: panel for panel in explorer.tabs.children[0].children}
    first = [panels[label] for label in ("HDS(t)", "Mutual information")]
    start, times = getattr(explorer, name), []
    for factor in np.geomspace(0.5, 2, count + 1):
        began = time.perf_counter()
        setattr(explorer, name, start * factor)
        times.append([_drawn(first) - began, _drawn(panels.values()) - began])
    setattr(explorer, name, "auto")
    explorer.wait()
    return np.median(times[1:], axis=0)


def _drawn(panels):
    while any("hds-stale" in panel._dom_classes for panel in panels):
        time.sleep(0.001)
    return time.perf_counter()


def opened(cohort, **settings):
    """As if a browser showed it, and its first background work were done."""
    explorer = hw.explore(cohort, **settings)
    explorer.redraws.go_live()
    explorer.wait()
    return explorer


def slowest_move(cohort):
    """``moves`` with the default estimator, for the slower of the two sliders."""
    explorer = opened(cohort)
    times = np.max([moves(explorer, name) for name in BANDWIDTHS], axis=0)
    explorer.close()
    return times


def _cell(times):
    return " / ".join(f"{1000 * one:.0f}" for one in times)


def sliders():
    rows = [
        [f"{n:,}", *(_cell(slowest_move(shape(n).cohort())) for shape in SHAPES.values())]
        for n in (300, 30_000, 1_000_000)
    ]
    return markdown(["ms, curve / all plots", *SHAPES], rows)


def other_sliders():
    cohorts = {"PBC": hw.datasets.pbc(), "PBC visits": hw.datasets.pbc_longitudinal()}
    cohorts |= {f"{n:,}": skewed(n).cohort() for n in (2000, 30_000)}
    kinds, rows = dict(list(hds_estimators().items())[1:]), []
    for label, cohort in cohorts.items():
        explorer, cells = opened(cohort, band="none"), []
        for name, kind in kinds.items():
            if kind().refusal(cohort):
                cells.append("–")
                continue
            explorer.estimator = name
            explorer.wait()
            cells.append(_cell([moves(explorer, trait, 5)[0] for trait in BANDWIDTHS]))
        explorer.close()
        rows.append([label, *cells])
    return markdown(["ms, marker / time bandwidth", *(kind.label for kind in kinds.values())], rows)
