"""Studies with a competing cause, strata or sampling weights, and their true measures by quadrature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import brentq

import hds_widgets as hw

NODES = np.linspace(-7, 7, 561)


@dataclass(frozen=True)
class Study:
    """A normal marker with constant hazards, in strata of equal size that differ in both.

    Follow-up ends at random with ``censoring_rate``, and for everyone at ``end``.
    """

    size: int
    effect: float = 0.7
    competing_rate: float = 0.0
    competing_effect: float = 0.0
    strata: int = 1
    sampling: str = ""
    end: float = 1.5
    censoring_rate: float = 0.4

    @cached_property
    def _shifts(self):
        """Of the marker's mean, and of the log hazard."""
        return np.linspace(-0.7, 0.7, self.strata) * (self.strata > 1)

    def _rates(self, marker, shift):
        own = np.exp(self.effect * marker + shift)
        return own, own + self.competing_rate * np.exp(self.competing_effect * marker)

    def frame(self, seed, size=None):
        random, n = np.random.default_rng(seed), size or self.size
        stratum = random.integers(self.strata, size=n)
        marker = random.normal(size=n) + self._shifts[stratum]
        own, total = self._rates(marker, self._shifts[stratum])
        time, cause = random.exponential(1 / total), np.where(random.random(n) < own / total, 1, 2)
        lost = np.minimum(random.exponential(1 / self.censoring_rate, n), self.end)
        status = cause * (time <= lost)
        chance = {
            "": np.ones(n),
            "case-cohort": np.where(status == 1, 1, 0.15),
            "survey": np.where(marker > 0.5, 1, 0.4) * random.choice([0.4, 1], n),
        }[self.sampling]
        columns = {"time": np.minimum(time, lost), "status": status, "marker": marker}
        frame = pd.DataFrame({**columns, "stratum": stratum, "weight": 1 / chance})
        return frame[random.random(n) < chance]

    def sample(self, seed, size=None):
        return cohort(self.frame(seed, size))

    # Arrays have the axes time, stratum and node.

    @cached_property
    def _grid(self):
        density = np.exp(-((NODES - self._shifts[:, None]) ** 2) / 2)
        return density / density.sum(), *self._rates(NODES, self._shifts[:, None])

    def _free(self, times):
        return np.exp(-self._grid[2] * np.reshape(times, (-1, 1, 1)))

    def _risk(self, times):
        return (1 - self._free(times)) * self._grid[1] / self._grid[2]

    @cached_property
    def times(self):
        """By which 15, 35, 60 and 85% of the events that are due by the end have happened."""

        def incidence(time):
            return (self._grid[0] * self._risk(time)).sum()

        whole = incidence(self.end)
        shares = 0.15, 0.35, 0.6, 0.85
        return np.array(
            [brentq(lambda t, s=s: incidence(t) - s * whole, 0, self.end) for s in shares]
        )

    @staticmethod
    def _mean_of_cases(cases, value, controls, transform=lambda ratio: ratio):
        usual = (controls * value).sum(axis=2, keepdims=True) / controls.sum(axis=2, keepdims=True)
        return (cases * transform(value / usual)).sum(axis=(1, 2)) / cases.sum(axis=(1, 2))

    def hds(self, times):
        alive, hazard = self._grid[0] * self._free(times), self._grid[1]
        return self._mean_of_cases(alive * hazard, hazard, alive)

    def information(self, until):
        times = (np.arange(400) + 0.5) / 400 * until
        alive, hazard = self._grid[0] * self._free(times), self._grid[1]
        rate = self._mean_of_cases(alive * hazard, hazard, alive, np.log)
        return (rate * (alive * hazard).sum(axis=(1, 2))).mean() * until

    def _controls(self, times, controls):
        return 1 - self._risk(times) if controls == "non_cases" else self._free(times)

    def interval_hds(self, landmark, times, controls="non_cases"):
        alive, lengths = self._grid[0] * self._free(landmark), np.asarray(times) - landmark
        risk = self._risk(lengths)
        return self._mean_of_cases(alive * risk, risk, alive * self._controls(lengths, controls))

    def static_hds(self, horizon, times, controls="non_cases"):
        density, hazard, _ = self._grid
        cases = density * self._free(times) * hazard
        return self._mean_of_cases(cases, hazard, density * self._controls(horizon, controls))

    def auc(self, times):
        cases, controls = (
            (self._grid[0] * p).sum(axis=1) for p in (self._risk(times), 1 - self._risk(times))
        )
        below = np.cumsum(controls, axis=1) - controls / 2
        return (cases * below).sum(axis=1) / cases.sum(axis=1) / controls.sum(axis=1)


def cohort(frame, **changes):
    roles = {"weight": "weight", "strata": "stratum", "markers": ["marker"], "allow": "times"}
    roles["competing_value"] = [2] * bool((frame["status"] == 2).any())
    return hw.Cohort(frame, time="time", event="status", event_value=1, **roles | changes)


_RARE = {"end": 0.1, "censoring_rate": 4}
STUDIES = {
    "strong competing cause": Study(
        1000, competing_rate=3, competing_effect=0.5, end=0.6, censoring_rate=1
    ),
    "the same, protective": Study(
        1000, competing_rate=3, competing_effect=-0.8, end=0.6, censoring_rate=1
    ),
    "15% case-cohort": Study(3000, sampling="case-cohort", **_RARE),
    "15% case-cohort, common event": Study(1500, sampling="case-cohort", end=0.5),
    "survey weights": Study(1200, sampling="survey"),
    "4 strata": Study(500, strata=4),
    "25 strata": Study(500, strata=25),
    "all three": Study(
        4000, competing_rate=3, competing_effect=0.5, strata=4, sampling="case-cohort", **_RARE
    ),
}
