"""The coverage of compare's analytic interval for the same subjects, for docs/validation.md.

python -m benchmarks.paired [--share 0.1] [--write]

Each subject has two standard normal values, a and b, so every true measure is a sum over a grid.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

import hds_widgets as hw

from .runner import run_studies
from .tables import markdown

RATE, COMPETING, END = 0.4, 1 / 3, 2.0
TIMES, SHOWN = 0.06 + np.arange(1, 12) / 8, [1, 5, 10]
VISITS = np.arange(0, END, 0.25)


@dataclass(frozen=True)
class Design:
    """The log hazard ratio is ``first`` times a plus ``second`` times b.

    The old marker is a. With ``new="visits"``, the part of b grows from visit to visit, and the
    log hazard ratio itself is measured at each.
    """

    first: float
    second: float
    new: str = "both"
    subjects: int = 400
    is_designed: bool = False
    is_validated: bool = False

    def log_ratios(self, a, b):
        """From each visit on, along a first axis."""
        growth = VISITS if self.new == "visits" else np.ones_like(VISITS)
        return self.first * a + np.multiply.outer(growth, self.second * b)


DESIGNS = {
    "a useful marker added": Design(0.7, 0.5),
    "the same, 150 subjects": Design(0.7, 0.5, subjects=150),
    "the same, 5,000 subjects": Design(0.7, 0.5, subjects=5000),
    "with a competing cause, weights and strata": Design(0.7, 0.5, "both", 1000, True),
    "a useful marker added, cross-validated": Design(0.7, 0.5, is_validated=True),
    "a weak marker added": Design(0.7, 0.2),
    "a useless marker added": Design(0.7, 0),
    "a useful marker added to a useless one": Design(0, 0.7),
    "two equally good markers": Design(0.6, 0.6, "b"),
    "a weak marker against a useless one": Design(0, 0.25, "b"),
    "updated against baseline values": Design(0.7, 0.6, "visits"),
    "updated, 150 subjects": Design(0.7, 0.6, "visits", 150),
    "updated, 2,000 subjects": Design(0.7, 0.6, "visits", 2000),
    "updated, but changing little": Design(0.7, 0.15, "visits"),
}


def sample(design, seed):
    """The new cohort and the old."""
    random, n = np.random.default_rng(seed), design.subjects
    a, b = random.normal(size=(2, n))
    log_ratios = design.log_ratios(a, b)
    waits = random.exponential(size=log_ratios.shape) / (RATE * np.exp(log_ratios))
    event = np.where(waits < VISITS[1], VISITS[:, None] + waits, np.inf).min(axis=0)
    ends = [random.exponential(3, n).clip(max=END), event, random.exponential(1 / COMPETING, n)]
    ends = np.array(ends[: 2 + design.is_designed])
    frame = pd.DataFrame({"a": a, "b": b, "time": ends.min(axis=0), "status": ends.argmin(axis=0)})
    roles = {"time": "time", "event": "status", "event_value": 1}
    if design.new == "visits":
        visit, subject = np.nonzero(VISITS[:, None] < frame["time"].to_numpy())
        rows = frame.iloc[subject].assign(
            id=subject, day=VISITS[visit], m=log_ratios[visit, subject]
        )
        cohort = hw.Cohort.from_visits(rows, subject="id", visit="day", markers=["m"], **roles)
        return cohort, cohort.baseline()
    if design.is_designed:
        frame = frame.assign(
            w=np.where(frame["status"] == 1, 1, 3), site=random.integers(3, size=n)
        )
        frame = frame[random.random(n) < 1 / frame["w"]]
        roles |= {"competing_value": 2, "weight": "w", "strata": "site"}
    cohort = hw.Cohort(frame, markers=["a", "b"], **roles)
    new = cohort if design.new == "both" else cohort.select(["b"])
    return hw.cross_validated(new) if design.is_validated else new, cohort.select(["a"])


def true_contrasts(design):
    """The ratio of HDS and the difference in information at ``TIMES``, by the midpoint rule."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    edges = np.linspace(0, END, 401)
    times = np.append((edges[1:] + edges[:-1]) / 2, TIMES)
    rates = RATE * np.exp(design.log_ratios(*np.meshgrid(nodes, nodes, indexing="ij")))
    spent = (times[:, None] - VISITS).clip(0, VISITS[1])
    lost = np.tensordot(spent, rates + COMPETING * design.is_designed, 1)
    alive = np.outer(weights, weights) / weights.sum() ** 2 * np.exp(-lost)
    cases = alive * rates[np.searchsorted(VISITS, times) - 1]

    def measures(unseen):
        own, left = (one.sum(axis=unseen, keepdims=True) + 1e-300 for one in (cases, alive))
        events = own.sum(axis=(1, 2))
        ratio = own / left * (left.sum(axis=(1, 2)) / events)[:, None, None]
        steps = (own * np.log(ratio)).sum(axis=(1, 2))[: -len(TIMES)] * edges[1]
        hds = (own * ratio).sum(axis=(1, 2)) / events
        return hds[-len(TIMES) :], np.interp(TIMES, edges[1:], np.cumsum(steps))

    new, old = measures((1,) * (design.new == "b")), measures(2)
    return np.array([new[0] / old[0], new[1] - old[1]])


def _limits(design, seed):
    cohorts, kinds = sample(design, seed), (hw.SmoothHDS, hw.MutualInformation)
    contrasts = [hw.compare(kind(), *cohorts, TIMES, paired=True) for kind in kinds]
    names = "lower", "upper", "band_lower", "band_upper"
    return [[getattr(one, name) for one in contrasts] for name in names]


def paired(run):
    rows = []
    for name, design in DESIGNS.items():
        truth = true_contrasts(design)
        lower, upper, *band = run.repeat(partial(_limits, design), 400).swapaxes(0, 1)
        covered = ((lower <= truth) & (truth <= upper)).mean(axis=0)[:, SHOWN]
        # Before the first repeat visit there is no contrast of updated markers.
        excused = np.isnan(lower) & (VISITS[1] >= TIMES)
        whole = ((band[0] <= truth) & (truth <= band[1]) | excused).all(axis=2).mean(axis=0)
        cells = [
            cell for shares, share in zip(covered, whole, strict=True)
            for cell in (", ".join(f"{one:.2f}" for one in shares), f"{share:.2f}")
        ]  # fmt: skip
        rows.append([name, len(lower), f"{truth[0, SHOWN[1]]:.2f}", *cells])
    header = ["design", "data sets", "true ratio", "HDS", "its band", "information", "its band"]
    return markdown(header, rows)


if __name__ == "__main__":
    run_studies([paired], __doc__)
